import { asCairnError, CairnError } from "../../base/errors.ts";
import { PROMPT_HOOK_SECONDS, RELAY_MEASURE } from "../../base/process.ts";
import { printable } from "../cli/terminal.ts";
import { type HookCall, type HookSettings, warning } from "./call.ts";
import type { Hook } from "./clients.ts";
import { readPayload } from "./payload.ts";

/** Time spent waiting for a server counts, but leaves enough to find what is awaited. */
const LEAST_MS = 100;
/** The part of its time after which a hook winds up. */
const CLOSING = 0.9;
const SECONDS: Record<Hook, number> = { start: 5, prompt: PROMPT_HOOK_SECONDS, end: 25 };

export const say = (text: string): string => `cairn: ${printable(text)}\n`;
export const printed = (reply?: object): string => (reply ? `${JSON.stringify(reply)}\n` : "");

type Prepared<S extends HookSettings> = Pick<HookCall<S>, "hook" | "client" | "settings">;

/** Ends the process with 0, in time, whatever is still open. A write that is cut short is rolled back. */
export async function answerInTime<S extends HookSettings>(
  answer: (call: HookCall<S>) => Promise<object | undefined>,
  prepare: () => Promise<Prepared<S>>,
): Promise<void> {
  let over = false;
  let prepared: Prepared<S> | undefined;
  function finish(reply: object | undefined, said = ""): void {
    if (over) return;
    over = true;
    const print = (): void => void process.stdout.write(printed(reply), () => process.exit(0));
    if (said) process.stderr.write(said, print);
    else print();
  }
  function fail(cause: unknown): void {
    const { text: why } = asCairnError(cause);
    const isWithout = prepared?.settings.server && prepared.hook !== "end";
    const text = isWithout ? `This chat has no memory for now: ${why.replace(/^Nothing was done: /, "")}` : why;
    // Clients hide stderr, and a server can be away for days with no other sign.
    finish(prepared?.settings.server ? warning(prepared, printable(text)) : undefined, say(text));
  }
  process.on("uncaughtException", fail);
  try {
    prepared = await prepare();
    const { hook, settings } = prepared;
    const seconds = settings.hookTimeout ?? SECONDS[hook];
    const ms = Math.max(LEAST_MS, seconds * 1000 - (performance.getEntriesByName(RELAY_MEASURE)[0]?.duration ?? 0));
    let awaited = "its JSON on stdin";
    setTimeout(() => {
      const message = `The ${hook} hook gave up after ${seconds} s, waiting for ${awaited}.`;
      const check = settings.server ? "the server, run: cairn status" : "the database, run: cairn doctor";
      const fix = `To check ${check}. To wait longer, set CAIRN_HOOK_TIMEOUT.`;
      fail(new CairnError("hook_timeout", { kind: "unavailable", message, fix }));
    }, ms);
    const closing = AbortSignal.timeout(Math.ceil(ms * CLOSING));
    const payload = await readPayload(process.stdin);
    awaited = settings.server ? `the server at ${settings.server}` : "the database";
    finish(await answer({ ...prepared, payload, closing, tell: (text) => process.stderr.write(say(text)) }));
  } catch (cause) {
    fail(cause);
  }
}
