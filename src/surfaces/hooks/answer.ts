import { existsSync, opendirSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { App, newConnection } from "../../app.ts";
import { CairnError, invalid, messageOf, unreadable } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { plainLog } from "../../base/log.ts";
import { isPostgresUrl } from "../../base/paths.ts";
import { digest, head, toStorable } from "../../base/text.ts";
import { brief, forPrompt } from "../../features/context/index.ts";
import { ingest } from "../../features/memory/index.ts";
import { subjectWords } from "../../features/recall/index.ts";
import { frame, type Line } from "../../knowledge/frame.ts";
import type { Caller } from "../../ops/define.ts";
import { workspace } from "../../settings/repository.ts";
import type { Settings } from "../../settings/settings.ts";
import { HOOK_CLIENTS, type Hook, type HookClientName } from "./clients.ts";
import { Ledger } from "./ledger.ts";
import { isForAnotherClient, type Payload } from "./payload.ts";
import { spoken } from "./spoken.ts";
import { readTranscript } from "./transcripts.ts";

/** Of a long prompt, this many characters at each end are searched for. The middle is as a rule something pasted. */
const PROMPT_ENDS = 300;
const GIVEN_KEPT_MS = 30 * 86_400_000;

interface HookCall {
  hook: Hook;
  client: HookClientName;
  payload: Payload;
  settings: Settings;
  /** Aborts if the hook's own process has stopped waiting for this one. */
  signal?: AbortSignal;
  /** Says something to the person, and not to the model. */
  tell(text: string): void;
}

/** What to print for the client, if anything. */
export async function answerHook(call: HookCall): Promise<object | undefined> {
  const { hook, client, payload } = call;
  if (isForAnotherClient(client, payload)) return undefined;
  if (hook === "end") return void (await storeChat(call));
  const { lines, ending } = await linesFor(call);
  if (call.signal) {
    // Lines that nobody will print must not be noted as given. Two turns of the loop let the news in.
    await nextTurn().then(() => nextTurn());
    call.signal.throwIfAborted();
  }
  const fresh = notYetGiven(call, lines);
  if (fresh.length === 0) return undefined;
  const context = frame(fresh, ending);
  if (client === "cursor") return { ...(hook === "prompt" && { continue: true }), additional_context: context };
  return { hookSpecificOutput: { hookEventName: HOOK_CLIENTS[client].events[hook], additionalContext: context } };
}

/** One chat is one connection however often it is resumed, so that undo can take all of it back. */
function callerOf({ client, payload: { chat } }: HookCall): Caller {
  const connection = chat ? Buffer.from(digest(`${client} ${chat}`), "base64url").toString("hex", 0, 5) : undefined;
  return { client, connection: connection ?? newConnection(), role: "agent" };
}

/** By a variable, since a server may answer for many chats and has one working folder. */
function inFolder(settings: Settings, folder: string): Settings {
  try {
    opendirSync(folder).closeSync();
  } catch (cause) {
    throw unreadable(folder, cause, "With --project auto, the chat's folder must exist on this machine.");
  }
  const env = settings.env();
  return { ...settings, env: () => ({ ...env, CAIRN_WORKSPACE: workspace(env, resolve(folder)) }) };
}

/** Loading a model would take several times as long as all the rest, so a hook asks a running Cairn or does without. */
async function withApp({ settings, payload: { folder } }: HookCall, work: (app: App) => Promise<void>): Promise<void> {
  await App.using(
    settings.project === "auto" && folder ? inFolder(settings, folder) : settings,
    plainLog(settings.log),
    (app) => {
      app.waitForIndexes(0);
      return work(app);
    },
    { sharing: "guest" },
  );
}

type Framed = { lines: Line[]; ending?: string };

async function linesFor(call: HookCall): Promise<Framed> {
  const { hook, client, payload, settings } = call;
  const prompt = hook === "prompt" ? queryOf(client, payload) : undefined;
  if (prompt !== undefined && subjectWords(prompt).length === 0) return { lines: [] };
  if (!settings.profile && !isPostgresUrl(settings.db) && !existsSync(settings.db)) {
    const fix = "It is made when something is first remembered. If it should be there, check --db.";
    throw new CairnError("no_database", { kind: "not_found", message: `There is no ${settings.db} yet.`, fix });
  }
  let framed: Framed = { lines: [] };
  await withApp(call, async (app) => {
    const [op, input] = prompt === undefined ? [brief, {}] : [forPrompt, { prompt }];
    framed = (await app.call(op, input, { caller: callerOf(call) })).result as Framed;
  });
  return framed;
}

function queryOf(client: HookClientName, { prompt }: Payload): string {
  if (prompt === undefined) throw invalid("The hook's input has no prompt.", "Run this hook when a prompt is sent.");
  const text = spoken(client, prompt).replace(/^\/[\w:-]+(?=\s|$)/, "");
  return toStorable(text.length > 2 * PROMPT_ENDS ? `${head(text, PROMPT_ENDS)}\n${text.slice(-PROMPT_ENDS)}` : text);
}

function notYetGiven(call: HookCall, lines: Line[]): Line[] {
  const { hook, client, payload, settings } = call;
  if (!payload.chat) return lines;
  const ledger = new Ledger(settings.home, "given", callerOf(call).connection);
  // Gemini CLI leaves what hooks added out of a resumed chat.
  const emptied = ["compact", "clear", ...(client === "gemini" ? ["resume"] : [])];
  try {
    if (hook === "start") ledger.sweep(Date.now() - GIVEN_KEPT_MS);
    if (hook === "start" && emptied.includes(payload.source ?? "")) ledger.clear();
    const fresh = new Set(ledger.claim(lines.map(({ key }) => key)));
    return lines.filter(({ key }) => fresh.has(key));
  } catch (cause) {
    call.tell(`Facts may be repeated, as what this chat was given cannot be noted: ${messageOf(cause)}`);
    return lines;
  }
}

async function storeChat(call: HookCall): Promise<void> {
  const { client, payload, settings } = call;
  if (!payload.chat || !payload.transcript) {
    throw invalid(
      `Nothing was stored: ${client} named no ${payload.chat ? "transcript" : "chat"}.`,
      "Turn on the client's transcripts, or remove this hook.",
    );
  }
  const caller = callerOf(call);
  // The store knows what it holds, but not what the owner has since undone, forgotten or erased.
  const ledger = new Ledger(settings.home, "stored", caller.connection);
  const turns = ledger.lacking(await readTranscript(client, payload.transcript), ({ ref }) => ref);
  if (turns.length === 0) return;
  await withApp(call, async (app) => {
    for (let start = 0; start < turns.length; start += LIMITS.items.most) {
      const messages = turns.slice(start, start + LIMITS.items.most);
      const outcome = await app.call(ingest, { source: `${client}:${payload.chat}`, messages }, { caller });
      ledger.claim(messages.map(({ ref }) => ref));
      call.tell(outcome.text());
    }
  });
}
