import { rmSync } from "node:fs";
import { asCairnError, CairnError, invalid } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { count } from "../../base/text.ts";
import { operations } from "../../catalog.ts";
import { ingest } from "../../features/memory/index.ts";
import { type Call, findOp } from "../../ops/invoke.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Backend } from "../remote/backend.ts";
import { withBackend } from "./backend.ts";
import { callerOf, type HookCall, placeOfChat } from "./call.ts";
import { Ledger } from "./ledger.ts";
import { readTranscript, type Turn } from "./transcripts.ts";
import { type Chat, keepWaiting, readWaiting, waitingChats, waitingFolder } from "./waiting.ts";

/** Refusals of the chat itself, which no later try would change. */
const FINAL = ["policy_gated", "policy_readonly", "invalid_input"];

/** Long enough to learn that the indexes are up to date. Without the wait, a write says that they are being rebuilt. */
const INDEXES_MS = 1000;

const refOf = ({ ref }: Turn): string => ref;

/** The `end` hook. For a server the chat is put aside first, so that nothing is lost however the hook ends. */
export async function storeChat(call: HookCall<Settings>): Promise<void> {
  const { client, payload, settings } = call;
  const { home, server } = settings;
  if (!payload.chat || !payload.transcript) {
    throw invalid(
      `Nothing was stored: ${client} named no ${payload.chat ? "transcript" : "chat"}.`,
      "Turn on the client's transcripts, or remove this hook.",
    );
  }
  const ledger = Ledger.stored(home, server, callerOf(client, payload.chat).connection);
  const turns = ledger.lacking(await readTranscript(client, payload.transcript), refOf);
  if (turns.length > 0) {
    const chat = { client, id: payload.chat, place: placeOfChat(call), turns };
    if (server) keepWaiting(home, server, chat);
    else await withBackend(settings, (backend) => deliver(backend, chat, call), INDEXES_MS);
  }
  if (server) await storeWaiting(call, server);
}

/** Stores the chats that wait for a server, oldest first. One that it refuses does not hold up the others. */
export async function storeWaiting(call: HookCall<Settings>, server: string): Promise<void> {
  const { home } = call.settings;
  const files = waitingChats(home, server);
  if (files.length === 0) return;
  let failure: CairnError | undefined;
  await withBackend(call.settings, async (backend) => {
    for (const file of files) {
      try {
        const chat = readWaiting(file);
        if (chat) await deliver(backend, chat, call, call.closing);
        rmSync(file, { force: true });
      } catch (cause) {
        failure = asCairnError(cause);
        if (FINAL.includes(failure.code) || failure.kind === "too_large") rmSync(file, { force: true });
        if (failure.retryable || failure.kind === "unauthenticated" || call.closing?.aborted) return;
      }
    }
  });
  if (!failure) return;
  const left = waitingChats(home, server).length;
  if (left === 0) throw failure;
  throw new CairnError(failure.code, {
    kind: failure.kind,
    message: call.closing?.aborted ? `${server} did not take a chat in time.` : failure.message,
    fix: `${failure.retryable || call.closing?.aborted ? "" : `${failure.fix}\n`}A later hook will store what waits in ${waitingFolder(home, server)}: ${count(left, "chat")}.`,
  });
}

async function deliver(backend: Backend, chat: Chat, hook: HookCall<Settings>, signal?: AbortSignal): Promise<void> {
  const { home, server } = hook.settings;
  const call = { caller: callerOf(chat.client, chat.id), place: chat.place, signal };
  const source = `${chat.client}:${chat.id}`;
  // The store knows what it holds, but not what the owner has since undone, forgotten or erased.
  const ledger = Ledger.stored(home, server, call.caller.connection);
  // A chat that was moved here from another store must not get back what was erased there.
  const elsewhere = ledger.enteredElsewhere(chat.turns.map(refOf));
  if (elsewhere.length > 0 && (await holds(backend, source, call))) ledger.claim(elsewhere);
  for (const messages of batches(ledger.lacking(chat.turns, refOf), server ? LIMITS.request.most / 2 : Infinity)) {
    const outcome = await backend.call(ingest, { source, messages }, call);
    ledger.claim(messages.map(refOf));
    hook.tell(outcome.text());
  }
}

async function holds(backend: Backend, source: string, call: Call): Promise<boolean> {
  try {
    return Boolean(await backend.call(findOp(operations, "source"), { name: source, limit: 1 }, call));
  } catch (error) {
    if (error instanceof CairnError && error.kind === "not_found") return false;
    throw error;
  }
}

/** As many turns at a time as one call takes. */
function* batches(turns: Turn[], mostBytes: number): Generator<Turn[]> {
  let [batch, bytes]: [Turn[], number] = [[], 0];
  for (const turn of turns) {
    const size = Buffer.byteLength(JSON.stringify(turn));
    if (batch.length === LIMITS.items.most || (batch.length > 0 && bytes + size > mostBytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(turn);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
