import { settingsFor } from "../../app.ts";
import { asCairnError, CairnError, invalid } from "../../base/errors.ts";
import { RELAY_MEASURE } from "../../base/process.ts";
import { quoted } from "../../base/text.ts";
import { type Flags, PROMPT_HOOK_SECONDS } from "../../settings/settings.ts";
import { printable } from "../cli/terminal.ts";
import { answerHook } from "./answer.ts";
import { HOOK_CLIENT_NAMES, HOOKS, type Hook } from "./clients.ts";
import { readPayload } from "./payload.ts";

/** Time spent waiting for a server counts, but leaves enough to find what is awaited. */
const LEAST_MS = 100;
const SECONDS: Record<Hook, number> = { start: 5, prompt: PROMPT_HOOK_SECONDS, end: 25 };

export const say = (text: string): string => `cairn: ${printable(text)}\n`;
export const printed = (reply?: object): string => (reply ? `${JSON.stringify(reply)}\n` : "");

function oneOf<T extends string>(known: readonly T[], what: string, given: unknown): T {
  const found = known.find((name) => name === given);
  if (found) return found;
  throw invalid(`There is no ${what} ${quoted(String(given))}.`, `There are: ${known.join(", ")}.`);
}

/** Ends the process with 0, in time, whatever is still open. A write that is cut short is rolled back. */
export async function runHook(event: string, flags: Flags & { client?: string }): Promise<void> {
  let over = false;
  const finish = (stream: NodeJS.WriteStream, text: string): void => {
    if (over) return;
    over = true;
    stream.write(text, () => process.exit(0));
  };
  const fail = (cause: unknown): void => finish(process.stderr, say(asCairnError(cause).text));
  process.on("uncaughtException", fail);
  try {
    const hook = oneOf(HOOKS, "hook", event);
    const client = oneOf(HOOK_CLIENT_NAMES, "client", flags.client);
    const settings = await settingsFor(flags, process.env);
    const seconds = settings.hookTimeout ?? SECONDS[hook];
    let awaited = "its JSON on stdin";
    setTimeout(
      () => {
        const message = `The ${hook} hook gave up after ${seconds} s, waiting for ${awaited}.`;
        const fix = "To check the database, run: cairn doctor. To wait longer, set CAIRN_HOOK_TIMEOUT.";
        fail(new CairnError("hook_timeout", { kind: "unavailable", message, fix }));
      },
      Math.max(LEAST_MS, seconds * 1000 - (performance.getEntriesByName(RELAY_MEASURE)[0]?.duration ?? 0)),
    );
    const payload = await readPayload(process.stdin);
    awaited = "the database";
    const reply = await answerHook({
      hook,
      client,
      payload,
      settings,
      tell: (text) => process.stderr.write(say(text)),
    });
    finish(process.stdout, printed(reply));
  } catch (cause) {
    fail(cause);
  }
}
