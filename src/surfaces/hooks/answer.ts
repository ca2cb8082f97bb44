import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { asCairnError, CairnError } from "../../base/errors.ts";
import { isPostgresUrl } from "../../base/paths.ts";
import { brief, forPrompt } from "../../features/context/index.ts";
import { subjectWords } from "../../features/recall/index.ts";
import type { Settings } from "../../settings/settings.ts";
import { withBackend } from "./backend.ts";
import { callerOf, type Framed, type HookCall, placeOfChat, queryOf, replyWith, warning } from "./call.ts";
import { isForAnotherClient } from "./payload.ts";
import { storeChat, storeWaiting } from "./store.ts";

/** What to print for the client, if anything. */
export async function answerHook(call: HookCall<Settings>): Promise<object | undefined> {
  const { hook, client, payload, settings } = call;
  if (isForAnotherClient(client, payload)) return undefined;
  if (hook === "end") return void (await storeChat(call));
  const framed = await linesFor(call);
  if (call.signal) {
    // Lines that nobody will print must not be noted as given. Two turns of the loop let the news in.
    await nextTurn().then(() => nextTurn());
    call.signal.throwIfAborted();
  }
  const trouble = hook === "start" && settings.server ? await catchUp(call, settings.server) : undefined;
  const reply = replyWith(call, framed);
  return trouble && client !== "cursor" ? { ...reply, ...warning(call, trouble) } : reply;
}

/** Stores the chats that the server missed. Gives why it could not, unless that is only for want of time. */
async function catchUp(call: HookCall<Settings>, server: string): Promise<string | undefined> {
  try {
    return void (await storeWaiting(call, server));
  } catch (cause) {
    const { text } = asCairnError(cause);
    call.tell(text);
    return call.closing?.aborted ? undefined : text;
  }
}

async function linesFor(call: HookCall<Settings>): Promise<Framed> {
  const { hook, client, payload, settings } = call;
  const prompt = hook === "prompt" ? queryOf(client, payload) : undefined;
  if (prompt !== undefined && subjectWords(prompt).length === 0) return { lines: [] };
  if (!settings.server && !settings.profile && !isPostgresUrl(settings.db) && !existsSync(settings.db)) {
    const fix = "It is made when something is first remembered. If it should be there, check --db.";
    throw new CairnError("no_database", { kind: "not_found", message: `There is no ${settings.db} yet.`, fix });
  }
  const [op, budget] =
    prompt === undefined ? ([brief, "briefingTokens"] as const) : ([forPrompt, "promptTokens"] as const);
  // A server's own budget holds unless this machine has set one.
  const tokens = settings.chosen.includes(budget) ? settings[budget] : undefined;
  const input = { ...(prompt !== undefined && { prompt }), tokens };
  const asked = { caller: callerOf(client, payload.chat), place: placeOfChat(call) };
  return withBackend(settings, async (backend) => (await backend.call(op, input, asked)).result as Framed);
}
