import { createReadStream, statSync } from "node:fs";
import { z } from "zod";
import { invalid, unreadable } from "../../base/errors.ts";
import { toStorable } from "../../base/text.ts";
import { readJsonValues } from "../../features/transfer/index.ts";
import type { HookClientName } from "./clients.ts";
import { spoken, withoutMemory } from "./spoken.ts";

interface Turn {
  ref: string;
  speaker: "User" | "Assistant";
  text: string;
  date?: string;
}

interface TranscriptMessage {
  id?: string;
  byUser: boolean;
  text: string;
  date?: string;
}

const date = z.iso.datetime({ offset: true }).optional().catch(undefined);
const id = z.string().max(200).optional().catch(undefined);
const role = z.enum(["user", "assistant"]);
const unset = z.literal(false).nullish();
const part = z.object({ type: z.string().optional(), text: z.string().optional(), thought: z.unknown().optional() });

/** Only text counts: not tool calls, their results, reasoning or images. */
const content = z.union([
  z.string(),
  z.array(part).transform((parts) =>
    parts
      .filter(({ type = "text", text, thought }) => type.toLowerCase() === "text" && text && !thought)
      .map(({ text }) => text)
      .join("\n"),
  ),
]);

/** Every client writes JSON Lines. These are the lines that hold something said; the rest do not match. */
const SAID: Record<HookClientName, z.ZodType<TranscriptMessage>> = {
  "claude-code": z.union([
    z
      .object({
        type: role,
        uuid: id,
        timestamp: date,
        message: z.object({ content, model: z.string().regex(/^[^<]/).optional() }),
        isMeta: unset,
        isSidechain: unset,
        isCompactSummary: unset,
        toolUseResult: z.undefined().optional(),
      })
      .transform((line) => ({
        id: line.uuid,
        byUser: line.type === "user",
        text: line.message.content,
        date: line.timestamp,
      })),
    // What was typed while the agent was at work.
    z
      .object({
        uuid: id,
        timestamp: date,
        isSidechain: unset,
        attachment: z.object({
          type: z.literal("queued_command"),
          commandMode: z.literal("prompt"),
          prompt: content,
          isMeta: unset,
        }),
      })
      .transform((line) => ({ id: line.uuid, byUser: true, text: line.attachment.prompt, date: line.timestamp })),
  ]),
  cursor: z
    .object({ role, message: z.object({ content }) })
    .transform((line) => ({ byUser: line.role === "user", text: line.message.content })),
  // Its ids are new whenever it rebuilds a transcript, so turns are known by their place.
  vscode: z
    .object({ type: z.enum(["user.message", "assistant.message"]), timestamp: date, data: z.object({ content }) })
    .transform((line) => ({ byUser: line.type === "user.message", text: line.data.content, date: line.timestamp })),
  // Its events are what the person saw. Its response items also hold instructions in the user's name.
  codex: z
    .object({
      type: z.literal("event_msg"),
      timestamp: date,
      payload: z.union([
        z
          .object({
            type: z.literal("item_completed"),
            item: z.object({ type: z.enum(["UserMessage", "AgentMessage"]), id, content }),
          })
          .transform(({ item }) => ({ id: item.id, byUser: item.type === "UserMessage", text: item.content })),
        z
          .object({ type: z.enum(["user_message", "agent_message"]), message: z.string() })
          .transform(({ type, message }) => ({ byUser: type === "user_message", text: message })),
      ]),
    })
    .transform((line) => ({ ...line.payload, date: line.timestamp })),
  gemini: z
    .object({ type: z.enum(["user", "gemini"]), id, timestamp: date, content })
    .transform((line) => ({ id: line.id, byUser: line.type === "user", text: line.content, date: line.timestamp })),
};

/** What the person and the assistant said, in order. A line that is still being written is left for the next time. */
export async function readTranscript(client: HookClientName, path: string): Promise<Turn[]> {
  const turns = new Map<string, Turn>();
  const lines = { read: 0, broken: 0 };
  try {
    if (!statSync(path).isFile()) throw new Error("it is not a file");
    for await (const line of readJsonValues(createReadStream(path))) {
      lines["value" in line ? "read" : "broken"]++;
      const said = "value" in line ? SAID[client].safeParse(line.value).data : undefined;
      if (!said) continue;
      const text = toStorable(said.byUser ? spoken(client, said.text) : withoutMemory(said.text));
      // Gemini CLI writes a message again, under the same id, each time it grows.
      const ref = said.id ?? String(turns.size + 1);
      if (text) turns.set(ref, { ref, speaker: said.byUser ? "User" : "Assistant", text, date: said.date });
    }
  } catch (cause) {
    throw unreadable(path, cause, "Nothing was stored. A chat in which nothing was said may have no transcript.");
  }
  if (turns.size === 0 && lines.broken > Math.max(1, lines.read)) {
    throw invalid(`Nothing was stored: ${path} is not JSON Lines.`, `Update ${client}, or check --client.`);
  }
  return [...turns.values()];
}
