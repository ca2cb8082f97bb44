import { createInterface, type Key } from "node:readline";
import { invalid } from "../../base/errors.ts";

/** Asked to, a terminal marks where a paste starts and ends, so that its line breaks are not taken for Enter. */
const PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l", start: "\x1b[200~", end: "\x1b[201~" };
/** Where it does not, a line that follows this soon was pasted too. */
const PASTE_GAP_MS = 100;

/** Reads what is typed or pasted at the terminal, up to Enter, without showing it. */
export function askUnseen(prompt: string): Promise<string> {
  // With no output, nothing typed is echoed.
  const lines = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(PASTE.on + prompt);
  let [text, pasting, unmarkedLines] = ["", false, 0];
  let timer: NodeJS.Timeout | undefined;
  process.stdin.on("keypress", (_: string, { sequence }: Key) => {
    if (sequence === PASTE.start || sequence === PASTE.end) pasting = sequence === PASTE.start;
  });
  return new Promise((resolve, reject) => {
    function settle(): void {
      // The last line of a paste that ends without a break still waits for Enter.
      if (lines.line === "") {
        resolve(unmarkedLines > 1 ? text : text.slice(0, -1));
        lines.close();
      }
      unmarkedLines = 0;
    }
    lines.on("line", (line) => {
      text += `${line}\n`;
      if (pasting) return;
      unmarkedLines++;
      clearTimeout(timer);
      timer = setTimeout(settle, PASTE_GAP_MS);
    });
    lines.on("close", () => {
      clearTimeout(timer);
      process.stderr.write(`${PASTE.off}\n`);
      reject(
        invalid(
          "Nothing was stored: no value was entered.",
          "Type or paste it and press Enter, or send a file on stdin with --as-owner.",
        ),
      );
    });
  });
}
