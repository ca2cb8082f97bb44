// Chats that a server has yet to take. Each is kept whole, since its transcript and its folder may be gone by then.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unreadable, unwritable } from "../../base/errors.ts";
import { masked } from "../../base/secrets.ts";
import { digest } from "../../base/text.ts";
import type { Place } from "../../settings/place.ts";
import { callerOf } from "./call.ts";
import type { HookClientName } from "./clients.ts";
import type { Turn } from "./transcripts.ts";

export interface Chat {
  client: HookClientName;
  id: string;
  place: Place;
  turns: Turn[];
}

/** One for each server, so that a chat never goes to another than it was meant for. */
export const waitingFolder = (home: string, server: string): string =>
  join(home, "hooks", "waiting", digest(server, 12));

/** Their files, oldest first. */
export function waitingChats(home: string, server: string): string[] {
  const folder = waitingFolder(home, server);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.sort().map((name) => join(folder, name));
}

/** Undefined if another hook has stored it meanwhile. */
export function readWaiting(file: string): Chat | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (cause) {
    if (!existsSync(file)) return undefined;
    throw unreadable(file, cause, "Remove it. Its chat is stored when it next ends.");
  }
}

/** Keeps those of a chat's turns that are not waiting already, with their secrets redacted. */
export function keepWaiting(home: string, server: string, chat: Chat): void {
  const { connection } = callerOf(chat.client, chat.id);
  const earlier = waitingChats(home, server).filter((file) => file.endsWith(`-${connection}.json`));
  const kept = new Set(earlier.flatMap((file) => readWaiting(file)?.turns ?? []).map(({ ref }) => ref));
  const turns = chat.turns.filter(({ ref }) => !kept.has(ref)).map((turn) => ({ ...turn, text: masked(turn.text) }));
  if (turns.length === 0) return;
  const folder = waitingFolder(home, server);
  const stem = join(folder, `${Date.now()}-${randomUUID().slice(0, 8)}-${connection}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(stem, JSON.stringify({ ...chat, turns }), { mode: 0o600, flush: true });
    renameSync(stem, `${stem}.json`);
  } catch (cause) {
    throw unwritable(folder, cause);
  }
}
