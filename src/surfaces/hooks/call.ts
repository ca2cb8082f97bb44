// What a hook does on the caller's machine, wherever its store is. The bundle of remote-prompt.ts holds this, so it imports little.
import { randomBytes } from "node:crypto";
import { opendirSync } from "node:fs";
import { resolve } from "node:path";
import { invalid, messageOf, unreadable } from "../../base/errors.ts";
import { digest, head, toStorable } from "../../base/text.ts";
import { frame, type Line } from "../../knowledge/frame.ts";
import type { Caller } from "../../ops/define.ts";
import { type Place, placeOf } from "../../settings/place.ts";
import { workspace } from "../../settings/repository.ts";
import type { Settings } from "../../settings/settings.ts";
import { HOOK_CLIENTS, type Hook, type HookClientName } from "./clients.ts";
import { Ledger } from "./ledger.ts";
import type { Payload } from "./payload.ts";
import { spoken } from "./spoken.ts";

/** Of a long prompt, this many characters at each end are searched for. The middle is as a rule something pasted. */
const PROMPT_ENDS = 300;
const GIVEN_KEPT_MS = 30 * 86_400_000;

export type HookSettings = Pick<Settings, "home" | "server" | "project" | "agentProjects" | "hookTimeout" | "env">;

export interface HookCall<S extends HookSettings = HookSettings> {
  hook: Hook;
  client: HookClientName;
  payload: Payload;
  settings: S;
  /** Aborts if the hook's own process has stopped waiting for this one. */
  signal?: AbortSignal;
  /** Aborts shortly before the hook gives up, for work that its answer need not wait for. */
  closing?: AbortSignal;
  /** Says something to the person, and not to the model. */
  tell(text: string): void;
}

export type Framed = { lines: Line[]; ending?: string };

/** One chat is one connection however often it is resumed, so that undo can take all of it back. */
export function callerOf(client: HookClientName, chat: string | undefined): Caller {
  const bytes = chat ? Buffer.from(digest(`${client} ${chat}`), "base64url") : randomBytes(5);
  return { client, connection: bytes.toString("hex", 0, 5), role: "agent" };
}

/** Where the chat stands. A process may answer for many chats, so that need not be its own working folder. */
export function placeOfChat({ settings, payload: { folder } }: HookCall): Place {
  const env = settings.env();
  if (settings.project !== "auto" || !folder) return placeOf(settings, env);
  try {
    opendirSync(folder).closeSync();
  } catch (cause) {
    throw unreadable(folder, cause, "With --project auto, the chat's folder must exist on this machine.");
  }
  return placeOf(settings, { ...env, CAIRN_WORKSPACE: workspace(env, resolve(folder)) });
}

export function queryOf(client: HookClientName, { prompt }: Payload): string {
  if (prompt === undefined) throw invalid("The hook's input has no prompt.", "Run this hook when a prompt is sent.");
  const text = spoken(client, prompt).replace(/^\/[\w:-]+(?=\s|$)/, "");
  return toStorable(text.length > 2 * PROMPT_ENDS ? `${head(text, PROMPT_ENDS)}\n${text.slice(-PROMPT_ENDS)}` : text);
}

function notYetGiven(call: HookCall, lines: Line[]): Line[] {
  const { hook, client, payload, settings } = call;
  if (!payload.chat) return lines;
  const ledger = Ledger.given(settings.home, callerOf(client, payload.chat).connection);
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

/** What to print for the client: those of the lines that its chat lacks, if any. */
export function replyWith(call: HookCall, { lines, ending }: Framed): object | undefined {
  const fresh = notYetGiven(call, lines);
  return fresh.length > 0 ? withContext(call, frame(fresh, ending)) : undefined;
}

type Occasion = Pick<HookCall, "hook" | "client">;

function withContext({ hook, client }: Occasion, context: string): object {
  if (client === "cursor") return { ...(hook === "prompt" && { continue: true }), additional_context: context };
  return { hookSpecificOutput: { hookEventName: HOOK_CLIENTS[client].events[hook], additionalContext: context } };
}

/** A reply that the client shows to the person. Cursor has no field for that, so there the model is asked to say it. */
export function warning(occasion: Occasion, text: string): object | undefined {
  if (occasion.client !== "cursor") return { systemMessage: `Cairn: ${text}` };
  const notice = "Cairn's server gave no memory for this chat. Tell the user once, and that `cairn status` says why.";
  return occasion.hook === "end" ? undefined : withContext(occasion, notice);
}
