import { z } from "zod";
import { orNothing } from "../../../../ops/fields.ts";
import {
  branchTo,
  type Conversation,
  dateText,
  type LeaveOut,
  type Message,
  paragraphs,
  text,
  time,
  USER,
} from "./conversation.ts";

const blockSchema = z.object({
  type: z.string(),
  text,
  name: text,
  input: orNothing(z.object({ title: text, content: text })),
});

const messageSchema = z.object({
  uuid: z.string().min(1),
  parent_message_uuid: text,
  sender: z.string(),
  created_at: time,
  text: z.string().nullish(),
  content: z.array(blockSchema).nullish(),
  attachments: z.array(z.object({ file_name: text, extracted_content: text })).nullish(),
  files: orNothing(z.array(z.object({ file_name: text }))),
});
type Raw = z.output<typeof messageSchema>;

const conversationSchema = z.object({
  uuid: text,
  name: text,
  created_at: time,
  current_leaf_message_uuid: text,
  chat_messages: z.array(messageSchema),
});

const NO_PARENT = "00000000-0000-4000-8000-000000000000";

export function readClaude(value: unknown, leaveOut: LeaveOut): Conversation {
  const { uuid, name, created_at, current_leaf_message_uuid, chat_messages } = conversationSchema.parse(value);
  const branch = currentBranch(chat_messages, current_leaf_message_uuid);
  leaveOut("branch", chat_messages.length - branch.length);

  const messages: Message[] = [];
  let ms = created_at;
  for (const message of branch) {
    ms = message.created_at ?? ms;
    if (message.sender === "system") {
      leaveOut("hidden");
      continue;
    }
    const turn = { speaker: message.sender === "assistant" ? "Claude" : USER, date: dateText(ms) };
    const said = spoken(message, leaveOut);
    if (said) messages.push({ ...turn, ref: message.uuid, text: said });
    for (const [index, attached] of attachedTexts(message, leaveOut).entries()) {
      if (attached) messages.push({ ...turn, ref: `${message.uuid}/attachment-${index + 1}`, text: attached });
    }
  }
  const date = dateText(created_at) ?? messages[0]?.date;
  return { source: `claude/${uuid || messages[0]?.ref}`, title: name, date, messages };
}

/** An export lists all branches, oldest message first, and seldom says which was shown. Older ones name no parents. */
function currentBranch(messages: Raw[], leaf = ""): Raw[] {
  const places = new Map(messages.map(({ uuid }, place) => [uuid, place]));
  const parentOf = (place: number): number | undefined => {
    const parent = messages[place]?.parent_message_uuid ?? "";
    if (parent === NO_PARENT) return undefined;
    return places.get(parent) ?? (place > 0 ? place - 1 : undefined);
  };
  return branchTo(places.get(leaf) ?? messages.length - 1, parentOf).flatMap((place) => messages[place] ?? []);
}

/** Where there are blocks, `text` repeats them with the reasoning mixed in and a stock phrase for each tool call. */
function spoken({ text, content }: Raw, leaveOut: LeaveOut): string {
  return paragraphs(content?.length ? content.map((block) => textOfBlock(block, leaveOut)) : [text ?? ""]);
}

function textOfBlock(
  { type, text, name, input }: z.output<typeof blockSchema>,
  leaveOut: LeaveOut,
): string | undefined {
  if (type === "text" || type === "voice_note") return text;
  if (type === "tool_use" && name === "artifacts" && input?.content) return paragraphs([input.title, input.content]);
  if (type === "tool_use" || type === "tool_result") leaveOut("tool");
  else if (type.endsWith("thinking")) leaveOut("reasoning");
  else if (type === "image" || type === "document") leaveOut("media");
  else if (type !== "token_budget") leaveOut("unknown");
  return undefined;
}

/** Long pastes and text files come with their content. Other uploads are only named. */
function attachedTexts({ attachments, files = [] }: Raw, leaveOut: LeaveOut): string[] {
  const attached = attachments ?? [];
  const texts = attached.map(({ file_name, extracted_content }) =>
    extracted_content?.trim() ? paragraphs([file_name, extracted_content]) : "",
  );
  const others = files.filter((file) => !attached.some(({ file_name }) => file_name === file.file_name));
  leaveOut("media", others.length + texts.filter((text) => !text).length);
  return texts;
}
