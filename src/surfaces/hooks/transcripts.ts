import { createReadStream, statSync } from "node:fs";
import { z } from "zod";
import { invalid, unreadable } from "../../base/errors.ts";
import { toStorable } from "../../base/text.ts";
import { readJsonValues } from "../../features/transfer/index.ts";
import { HOOK_CLIENT_NAMES, type HookClientName } from "./clients.ts";
import { dialogReader } from "./dialogs.ts";
import { spoken, withoutMemory } from "./spoken.ts";

export interface Turn {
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

/** What a transcript held, to say why it gave no turn. */
interface Found {
  values: number;
  broken: number;
  /** Of the first that is broken. */
  problem?: string;
  messages: number;
  /** A client that writes such lines. */
  writer?: HookClientName;
}

const date = z.iso.datetime({ offset: true }).optional().catch(undefined);
const id = z.string().max(200).optional().catch(undefined);
const role = z.enum(["user", "assistant"]);
const unset = z.literal(false).nullish();
const part = z.preprocess(
  (given) => (typeof given === "string" ? { text: given } : given),
  z.object({ type: z.string().optional(), text: z.string().optional(), thought: z.unknown().optional() }),
);
/** Claude Code also names notifications, schedules and other agents as a message's origin. */
const origin = z.object({ kind: z.literal("human") }).nullish();

/** Only text counts: not tool calls, their results, reasoning or images. */
const content = z.preprocess(
  (given) => (Array.isArray(given) ? given : [given]),
  z.array(part).transform((parts) =>
    parts
      .filter(({ type = "text", text, thought }) => type.toLowerCase() === "text" && text && !thought)
      .map(({ text }) => text)
      .join("\n"),
  ),
);

/** The lines that hold a message; the rest do not match. */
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
        origin,
        promptSource: z
          .string()
          .refine((source) => source !== "system")
          .nullish(),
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
          origin,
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
  // Where it expands a command or a file into the content, it keeps what was typed as the content to display.
  gemini: z
    .object({ type: z.enum(["user", "gemini"]), id, timestamp: date, content, displayContent: content.nullish() })
    .transform((line) => ({
      id: line.id,
      byUser: line.type === "user",
      text: line.displayContent || line.content,
      date: line.timestamp,
    })),
};

/** Gemini CLI has also kept a whole chat as one JSON object. */
const wholeChat = z.object({ sessionId: z.string(), messages: z.array(z.unknown()) });
const dated = z.object({ timestamp: date });

/** What the person and the assistant said, in order. A line that is still being written is left for the next time. */
export async function readTranscript(client: HookClientName, path: string): Promise<Turn[]> {
  // Gemini CLI writes a message again, under the same id, each time it grows.
  const turns = new Map<string, Turn>();
  const found: Found = { values: 0, broken: 0, messages: 0 };
  const dialogsIn = dialogReader(client);

  function add(ref: string, speaker: Turn["speaker"], words: string, when: string | undefined): void {
    const text = toStorable(withoutMemory(words));
    if (text) turns.set(ref, { ref, speaker, text, date: when });
  }

  function read(line: unknown): void {
    const said = SAID[client].safeParse(line).data;
    if (said && withoutMemory(said.text)) {
      // A place counts what is left out too, so that a chat's refs stay the same as Cairn learns to leave out more.
      const place = ++found.messages;
      const words = said.byUser ? spoken(client, said.text) : said.text;
      add(said.id ?? String(place), said.byUser ? "User" : "Assistant", words, said.date);
    }
    for (const dialog of dialogsIn(line)) {
      for (const [index, { question = "", answer }] of dialog.answers.entries()) {
        if (!answer.trim()) continue;
        const { timestamp } = dated.parse(line);
        add(`${dialog.id}:question-${index + 1}`, "Assistant", question, timestamp);
        add(`${dialog.id}:answer-${index + 1}`, "User", answer, timestamp);
      }
    }
    if (found.messages === 0)
      found.writer ??= HOOK_CLIENT_NAMES.find((other) => SAID[other].safeParse(line).data?.text);
  }

  try {
    if (!statSync(path).isFile()) throw new Error("it is not a file");
    for await (const line of readJsonValues(createReadStream(path))) {
      found["value" in line ? "values" : "broken"]++;
      if ("value" in line) (wholeChat.safeParse(line.value).data?.messages ?? [line.value]).forEach(read);
      else found.problem ??= `line ${line.line}: ${line.problem}`;
    }
  } catch (cause) {
    throw unreadable(path, cause, "Nothing was stored. A chat in which nothing was said may have no transcript.");
  }
  if (turns.size > 0) return [...turns.values()];
  const [why, fix] = whyNothing(client, found);
  throw invalid(`Nothing was stored: ${path} ${why}.`, fix);
}

function whyNothing(client: HookClientName, { values, broken, messages, writer, problem }: Found): [string, string] {
  if (messages > 0) return [`has only what ${client} wrote in your name`, "That is never stored."];
  if (writer && writer !== client)
    return [`looks like a transcript of ${writer}`, `Run this hook with --client ${writer}.`];
  if (broken > 0 && broken >= values)
    return [
      `is not JSON Lines (${problem})`,
      `If ${client} is still writing it, run this again. If not, check --client.`,
    ];
  if (values === 0) return ["is empty", "A chat is stored once something is said in it."];
  return [
    `has no message in a form that Cairn knows from ${client}`,
    `If something was said in this chat, ${client} may have changed its format: update Cairn.`,
  ];
}
