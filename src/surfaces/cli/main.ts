import { CommanderError } from "commander";
import { asCairnError } from "../../base/errors.ts";
import { keepHeapSmall } from "./heap.ts";
import { isHookCall } from "./hook.ts";
import { createProgram } from "./program.ts";
import { closeAtEnd } from "./shutdown.ts";
import { printable } from "./terminal.ts";

const EXIT = { done: 0, failed: 1, usage: 2 };
const USAGE_CODES = ["invalid_input", "bad_setting"];

// A reader that has seen enough, such as `head`, or a client that has gone, is no failure of ours.
const readerGone = (error: unknown): boolean => error instanceof Error && "code" in error && error.code === "EPIPE";

export async function main(): Promise<void> {
  // Only now that the program has loaded, which is quicker with room for new objects.
  keepHeapSmall();
  closeAtEnd();
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (readerGone(error)) return;
    process.stderr.write(`cairn: Cannot write the output: ${error.message}\n`);
    process.exitCode = EXIT.failed;
  });

  const program = createProgram();
  try {
    // Left to find them itself, Commander counts the arguments differently under Electron, as in Claude Desktop.
    await program.parseAsync(process.argv);
  } catch (cause) {
    if (cause instanceof CommanderError) {
      process.exitCode = cause.exitCode === 0 ? EXIT.done : EXIT.usage;
    } else {
      const error = asCairnError(cause);
      if (!readerGone(error.cause)) {
        process.stderr.write(
          program.opts().json ? `${JSON.stringify({ error })}\n` : `cairn: ${printable(error.text)}\n`,
        );
        process.exitCode = USAGE_CODES.includes(error.code) ? EXIT.usage : EXIT.failed;
      }
    }
    if (isHookCall(program, process.argv.slice(2))) process.exitCode = EXIT.done;
  }
}
