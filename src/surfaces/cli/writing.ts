import { beforeSignalEnds } from "../../base/signals.ts";
import { writeEvents } from "../../db/waiting.ts";

/** Whether this process has begun any commit. */
let mayHaveSaved = false;

function say(text: string): void {
  const { stderr } = process;
  stderr.write(`${stderr.isTTY ? "\r\x1b[K" : ""}cairn: ${text}\n`);
}

/** Call before the store is opened. It tells a command's user, once, that it is held up by another's lock. */
export function watchWrites(): void {
  writeEvents.once("committing", () => {
    mayHaveSaved = true;
  });
  writeEvents.once("waiting", () => say("Waiting for another process to finish writing. Ctrl-C stops this command."));
}

/** Runs a write, and says where it stood if a signal ends the process meanwhile. `work` may give its own words for that. */
export async function tellingIfStopped<T>(work: (ifStopped: (text: string) => void) => Promise<T>): Promise<T> {
  let own: string | undefined;
  const withdraw = beforeSignalEnds(() => {
    const usual = mayHaveSaved
      ? "Some or all of the work may have been saved. To see changes to memory, run: cairn history"
      : "Nothing was saved in the store.";
    say(`Stopped. ${own ?? usual}`);
  });
  try {
    return await work((text) => {
      own = text;
    });
  } finally {
    withdraw();
  }
}
