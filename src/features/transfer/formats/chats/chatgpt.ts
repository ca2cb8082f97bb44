import { z } from "zod";
import { unwrap } from "../../../../ops/arguments.ts";
import { orNothing } from "../../../../ops/fields.ts";
import {
  branchTo,
  type Conversation,
  dateText,
  type LeaveOut,
  type Message,
  type Omission,
  paragraphs,
  text,
  time,
  USER,
} from "./conversation.ts";

const messageSchema = z.object({
  id: text,
  author: z.object({ role: z.string() }),
  recipient: text,
  create_time: time,
  content: z
    .object({
      content_type: text,
      text,
      parts: z.array(z.union([z.string(), z.object({ content_type: text, text })]).nullable()).nullish(),
    })
    .nullish(),
  metadata: orNothing(
    z.object({
      is_visually_hidden_from_conversation: orNothing(z.boolean()),
      attachments: orNothing(z.array(z.unknown())),
    }),
  ),
});
type Raw = z.output<typeof messageSchema>;

const conversationSchema = z.object({
  id: text,
  conversation_id: text,
  title: text,
  create_time: time,
  current_node: text,
  mapping: z.record(z.string(), z.object({ parent: text, message: messageSchema.nullish() })),
});

const canvasSchema = z.object({ name: text, content: z.string() });

const UNSPOKEN = new Map<string | undefined, Omission>([
  ["thoughts", "reasoning"],
  ["reasoning_recap", "reasoning"],
  ["user_editable_context", "hidden"],
  ["model_editable_context", "hidden"],
]);

/** Editing a prompt or asking for another answer forks the tree of messages. The branch that was last shown is kept. */
export function readChatGpt(value: unknown, leaveOut: LeaveOut): Conversation {
  const { id, conversation_id, title, create_time, current_node, mapping } = conversationSchema.parse(value);
  const nodes = new Map(Object.entries(mapping).map(([key, node]) => [key, { key, ...node }]));
  const parentOf = ({ parent }: { parent?: string }) => nodes.get(parent ?? "");
  const branch = branchTo(nodes.get(current_node ?? "") ?? newestLeaf([...nodes.values()]), parentOf);
  const filled = (some: Iterable<{ message?: Raw | null }>): number => [...some].filter((node) => node.message).length;
  leaveOut("branch", filled(nodes.values()) - filled(branch));

  const messages: Message[] = [];
  let ms = create_time;
  for (const { key, message } of branch) {
    if (!message) continue;
    ms = message.create_time ?? ms;
    const said = spoken(message, leaveOut);
    const speaker = message.author.role === "user" ? USER : "ChatGPT";
    if (said) messages.push({ ref: message.id || key, speaker, text: said, date: dateText(ms) });
  }
  const source = `chatgpt/${conversation_id || id || messages[0]?.ref}`;
  return { source, title, date: dateText(create_time) ?? messages[0]?.date, messages };
}

function newestLeaf<Node extends { key: string; parent?: string; message?: Raw | null }>(
  nodes: Node[],
): Node | undefined {
  const parents = new Set(nodes.map(({ parent }) => parent));
  const timeOf = (node: Node): number => node.message?.create_time ?? 0;
  return nodes
    .filter(({ key }) => !parents.has(key))
    .sort((a, b) => timeOf(a) - timeOf(b))
    .at(-1);
}

function spoken(message: Raw, leaveOut: LeaveOut): string {
  const { author, recipient, content, metadata } = message;
  const parts = content?.parts ?? [content?.text ?? null];
  const written = paragraphs(parts.map((part) => (typeof part === "string" ? part : part?.text)));
  const canvas = recipient === "canmore.create_textdoc" && canvasSchema.safeParse(unwrap(written)).data;
  if (canvas) return paragraphs([canvas.name, canvas.content]);

  const omission = whyUnspoken(message);
  if (omission) {
    leaveOut(omission);
    return "";
  }
  if (content && !content.parts && content.text === undefined) leaveOut("unknown");
  // An uploaded image is both a part and an attachment.
  const media = parts.filter((part) => part && typeof part !== "string" && part.text === undefined);
  leaveOut("media", Math.max(media.length, metadata?.attachments?.length ?? 0));
  return author.role === "user" ? written : withoutMarkers(written);
}

function whyUnspoken({ author: { role }, recipient, content, metadata }: Raw): Omission | undefined {
  if (role === "tool" || (role === "assistant" && recipient && recipient !== "all")) return "tool";
  const isShown = (role === "user" || role === "assistant") && !metadata?.is_visually_hidden_from_conversation;
  return UNSPOKEN.get(content?.content_type) ?? (isShown ? undefined : "hidden");
}

/** A widget is its kind and arguments between private-use characters. Older citations look like 【3†source】. */
const MARKER = /( ?)(?:\ue200([^\ue200\ue201]*)\ue201|【[\d:]+†[^【】]*】)|[\ue200-\ue206]/g;

/** Citations go. A name or a link that was shown as a widget stays, as plain text. */
function withoutMarkers(answer: string): string {
  return answer.replace(MARKER, (_, space = "", widget = "") => {
    const label = labelOf(widget.split("\ue202"));
    return label && space + label;
  });
}

function labelOf([kind = "", first = "", second = ""]: string[]): string {
  if (kind === "url" || kind === "link_title") return /^https?:/.test(second) ? `${first} (${second})` : first;
  if (!/^(?:\w+_)?entity$|^product$/.test(kind)) return "";
  const fields = unwrap(first) ?? first;
  const name: unknown = Array.isArray(fields) ? fields[1] : fields;
  return typeof name === "string" ? name : "";
}
