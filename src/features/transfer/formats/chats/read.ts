import { z } from "zod";
import { clip, count } from "../../../../base/text.ts";
import type { ReadResult, SourceRecord } from "../../import-record.ts";
import { withFix } from "../../import-summary.ts";
import { readJsonValues } from "../json-values.ts";
import { readChatGpt } from "./chatgpt.ts";
import { readClaude } from "./claude.ts";
import { type Conversation, type LeaveOut, type Message, OMISSIONS, type Omission } from "./conversation.ts";
import type { ChatFile } from "./layout.ts";

/** A conversation beyond this is stored in instalments, so that no batch keeps other writers waiting long. */
const MOST_MESSAGES = 2000;
const MOST_CHARACTERS = 2 ** 20;

const FAULTS = {
  "cut off": "the file is cut off here. Download the export again, and import it to add the rest",
  invalid: "this is not valid JSON, so the file was read no further. Repair it, and import it again to add the rest",
};

/** One source record a conversation. An export is one long line, so a problem also gives the conversation's number. */
export async function* readChats(
  files: Pick<ChatFile, "name" | "read" | "problem" | "fix">[],
  notice: (text: string) => void,
): AsyncGenerator<ReadResult> {
  const omitted = new Map<Omission, number>();
  const leaveOut: LeaveOut = (what, times = 1) => void omitted.set(what, (omitted.get(what) ?? 0) + times);
  let [line, bytes] = [0, 0];

  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      yield chunk;
    }
  }

  for (const file of files) {
    if (file.problem) {
      yield { line: ++line, shownLine: 1, file: file.name, bytes, problem: withFix(file.problem, file.fix) };
      continue;
    }
    let number = 0;
    for await (const item of readJsonValues(counted(file.read()), "document")) {
      number++;
      const place = () => ({ line: ++line, shownLine: item.line, file: file.name, bytes });
      const found =
        "problem" in item ? FAULTS[item.cutOff ? "cut off" : "invalid"] : conversationIn(item.value, leaveOut);
      if (typeof found === "string") yield { ...place(), problem: `conversation ${number}: ${found}` };
      else if (found.messages.length === 0) leaveOut("empty");
      else for (const record of instalments(found)) yield { ...place(), record };
      if ("problem" in item) break;
    }
  }
  const amounts = Object.entries(OMISSIONS).flatMap(([what, [one, many]]) => {
    const times = omitted.get(what as Omission);
    return times ? count(times, one, many) : [];
  });
  if (amounts.length > 0) notice(`Left out: ${amounts.join("; ")}.`);
}

/** The conversation, or why there is none. */
function conversationIn(value: unknown, leaveOut: LeaveOut): Conversation | string {
  const has = (field: string): boolean => typeof value === "object" && value !== null && field in value;
  if (!has("mapping") && !has("chat_messages")) return "it has neither ChatGPT's mapping nor Claude's chat_messages";
  try {
    return has("mapping") ? readChatGpt(value, leaveOut) : readClaude(value, leaveOut);
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return `${clip(error.issues[0]?.path.join(".") ?? "", 120)} is missing or of the wrong type`;
  }
}

function* instalments({ messages, ...heading }: Conversation): Generator<SourceRecord> {
  let [taken, characters, again]: [Message[], number, boolean] = [[], 0, false];
  for (const message of messages) {
    if (taken.length >= MOST_MESSAGES || characters >= MOST_CHARACTERS) {
      yield { kind: "source", ...heading, messages: taken, again };
      [taken, characters, again] = [[], 0, true];
    }
    taken.push(message);
    characters += message.text.length;
  }
  yield { kind: "source", ...heading, messages: taken, again };
}
