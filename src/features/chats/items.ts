import { z } from "zod";
import { groupBy } from "../../base/lists.ts";
import { redactedNotice } from "../../base/secrets.ts";
import { count, digest } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import type { View } from "../../graph/view.ts";
import { searchService } from "../../knowledge/search.ts";
import { deliver, prepareSource } from "../../knowledge/sources/store.ts";
import { changeField, changeLine, defineOp, filled, limited, redacted } from "../../ops/define.ts";
import { removePassages } from "../memory/index.ts";
import { redactItem } from "./redact.ts";
import type { ChatItem } from "./tables.ts";

const source = filled(redacted(limited("name"))).describe("The source that holds the chat");
const item = z.record(z.string(), z.unknown());

const itemsIn = async (view: View, name: string): Promise<ChatItem[]> =>
  (await view.find("chat_items", "source", [name])).sort((a, b) => a.position - b.position);

export const chatAdd = defineOp({
  name: "chat_add",
  summary: "Append a framework's items to a chat, and what they say to its source.",
  access: "agent",
  idempotent: true,
  cli: { unlisted: true, examples: ["--input items.json"] },
  input: z.object({
    source,
    items: z.array(
      z.object({
        ref: filled(limited("name")).describe("Your id for it. One that the chat has already is skipped"),
        item: item.describe(
          "Any JSON object. It is not searched. Keys and passwords are redacted, except in ids, attachments and encrypted fields",
        ),
        message: z
          .object({ speaker: redacted(limited("name")), text: z.string() })
          .optional()
          .describe("What it says, stored as ingest stores a message"),
      }),
    ),
  }),
  output: z.object({ change: changeField, items: z.int().describe("How many were added") }),

  run: ({ source, items }, { graph, notice, runtime }) =>
    graph.write(async (tx) => {
      const given = new Map(items.map((one) => [digest(JSON.stringify([source, one.ref])), one]));
      for (const { key } of await tx.find("chat_items", "key", [...given.keys()])) given.delete(key);
      if (given.size === 0) return { items: 0 };

      const messages = [...given.values()].flatMap(({ ref, message }) => (message ? { ref, ...message } : []));
      const delivery = await prepareSource({ source, messages, date: moment(tx.now).text });
      await deliver(tx, { ...delivery, distinctive: false }, { notice, search: runtime.use(searchService) });
      await tx.flush();
      // Items that say nothing, such as tool calls, need a source to belong to as well.
      if ((await tx.find("sources", "name", [source])).length === 0)
        tx.add("sources", {
          name: source,
          title: null,
          digest: delivery.digest,
          place: null,
          erased: null,
          metadata: null,
        });

      const keys = delivery.pieces.map(({ key }) => key);
      const passages = (await tx.find("passages", "key", keys)).sort((a, b) => a.id - b.id);
      const said = groupBy(passages, ({ ref }) => ref);
      let secrets = 0;
      for (const [key, { ref, item }] of given) {
        const { json, found } = redactItem(item);
        secrets += found;
        const passage_id = said.get(ref)?.[0]?.id ?? null;
        tx.add("chat_items", { source, key, position: tx.nextId(), passage_id, item: json });
      }
      // A message repeats its item's words.
      if (secrets + delivery.secrets > 0) notice(redactedNotice(Math.max(secrets, delivery.secrets)));
      return { items: given.size };
    }),

  text: ({ change, items }) => `Added ${count(items, "item")}. ${changeLine(change)}`,
});

export const chatRead = defineOp({
  name: "chat_read",
  summary: "Give a chat's items, oldest first.",
  // It writes nothing, but masking would spoil an item's opaque fields, and a reader gets nothing unmasked.
  access: "agent",
  idempotent: true,
  freeForm: true,
  unmasked: true,
  cli: { unlisted: true, args: ["source"], examples: ["chats/support-1 --limit 10"] },
  input: z.object({ source, limit: z.int().min(1).optional().describe("Only so many of the latest") }),
  output: z.object({ items: z.array(item) }),

  async run({ source, limit = 0 }, { graph }) {
    const rows = await graph.read((view) => itemsIn(view, source));
    return { items: rows.slice(-limit).map((row) => JSON.parse(row.item)) };
  },

  text: ({ items }) => items.map((one) => JSON.stringify(one)).join("\n") || "No items.",
});

export const chatPop = defineOp({
  name: "chat_pop",
  summary: "Forget a chat's last item and what it says, and give that item.",
  access: "agent",
  destructive: true,
  freeForm: true,
  unmasked: true,
  cli: { unlisted: true, args: ["source"], examples: ["chats/support-1"] },
  input: z.object({ source }),
  output: z.object({ change: changeField, item: item.optional() }),

  run: ({ source }, { graph }) =>
    graph.write(async (tx): Promise<{ item?: z.output<typeof item> }> => {
      const last = (await itemsIn(tx, source)).at(-1);
      if (!last) return {};
      tx.remove("chat_items", [last]);
      const [first] = last.passage_id === null ? [] : await tx.find("passages", "id", [last.passage_id]);
      if (first) await removePassages(tx, await tx.find("passages", "key", [first.key]));
      return { item: JSON.parse(last.item) };
    }),

  text: ({ change, item }) => `${item ? JSON.stringify(item) : "No items."}\n${changeLine(change)}`,
});
