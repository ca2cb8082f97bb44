import { invalid } from "../../base/errors.ts";
import { LIMITS, overLimit } from "../../base/limits.ts";
import type { HookClientName } from "./clients.ts";

const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** Where Claude Code says a prompt came from, if not from a person or their script. */
const UNTYPED_SOURCES = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];

/** The fields that Cairn reads, from any client. */
export interface Payload {
  chat?: string;
  folder?: string;
  transcript?: string;
  /** Empty if the client says that no person typed it. A sub-agent's prompt is its parent's. */
  prompt?: string;
  /** Why a chat starts: such as `startup`, `resume` or `compact`. */
  source?: string;
  fromCursor: boolean;
  timestamped: boolean;
}

/** A field of another type counts as absent. It uses no schema, which would take a prompt hook longer to load than to answer. */
function parse(json: string): Payload | undefined {
  let given: Record<string, unknown>;
  try {
    given = JSON.parse(json);
  } catch {
    return undefined;
  }
  const root = Array.isArray(given.workspace_roots) ? text(given.workspace_roots[0]) : undefined;
  const source = text(given.source);
  return {
    chat: text(given.conversation_id) || text(given.session_id) || text(given.sessionId),
    // Cursor writes a Windows folder as /c:/work.
    folder: text(given.cwd) || root?.replace(/^\/(?=[a-z]:)/i, ""),
    transcript: text(given.transcript_path),
    prompt: text(given.agent_id) || UNTYPED_SOURCES.includes(source ?? "") ? "" : text(given.prompt),
    source,
    fromCursor: text(given.cursor_version) !== undefined,
    timestamped: given.timestamp !== undefined,
  };
}

/** Returns once the object is whole, without waiting for the input to close. */
export async function readPayload(input: AsyncIterable<Uint8Array>): Promise<Payload> {
  const decoder = new TextDecoder();
  let json = "";
  for await (const chunk of input) {
    const part = decoder.decode(chunk, { stream: true });
    json += part;
    if (json.length > LIMITS.request.most) throw overLimit("request", "the hook's input");
    const payload = part.trimEnd().endsWith("}") && parse(json);
    if (payload) return payload;
  }
  throw invalid(
    json.trim() ? "The hook's input is not a JSON object." : "The hook got no input.",
    "A client sends it on stdin. To try a hook by hand, pipe in {}.",
  );
}

/**
 * Cursor and VS Code also run the hooks in Claude Code's files. They have entries of their own, so the borrowed ones
 * stay silent. Of the three, only VS Code's input has a timestamp.
 */
export function isForAnotherClient(client: HookClientName, { fromCursor, timestamped }: Payload): boolean {
  return client === "claude-code" && (fromCursor || timestamped);
}
