import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { LIMITS, overLimit } from "../../base/limits.ts";
import type { HookClientName } from "./clients.ts";

const text = z.string().optional().catch(undefined);

/** Where Claude Code says a prompt came from, if not from a person or their script. */
const UNTYPED_SOURCES = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];

/** The fields that Cairn reads, from any client. One of another type counts as absent. */
const payloadSchema = z
  .object({
    session_id: text,
    sessionId: text,
    conversation_id: text,
    cwd: text,
    workspace_roots: z.array(z.string()).optional().catch(undefined),
    transcript_path: text,
    prompt: text,
    source: text,
    agent_id: text,
    cursor_version: text,
    timestamp: z.unknown().optional(),
  })
  .transform((given) => ({
    chat: given.conversation_id || given.session_id || given.sessionId,
    // Cursor writes a Windows folder as /c:/work.
    folder: given.cwd || given.workspace_roots?.[0]?.replace(/^\/(?=[a-z]:)/i, ""),
    transcript: given.transcript_path,
    /** Empty if the client says that no person typed it. A sub-agent's prompt is its parent's. */
    prompt: given.agent_id || UNTYPED_SOURCES.includes(given.source ?? "") ? "" : given.prompt,
    /** Why a chat starts: such as `startup`, `resume` or `compact`. */
    source: given.source,
    fromCursor: given.cursor_version !== undefined,
    timestamped: given.timestamp !== undefined,
  }));

export type Payload = z.output<typeof payloadSchema>;

function parse(json: string): Payload | undefined {
  try {
    return payloadSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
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
