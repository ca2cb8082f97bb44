import { randomUUID } from "node:crypto";
import { type AgentInputItem, tool } from "@openai/agents-core";
import { ChatMemory, chatSource, wordsIn } from "./chat-memory.ts";
import { chatTools } from "./chat-tools.ts";
import type * as Api from "./openai-agents-api.d.ts";

/** What the user or the assistant says in an item, if anything. */
function messageIn(item: AgentInputItem): { speaker: string; text: string } | undefined {
  if (!("role" in item) || (item.role !== "user" && item.role !== "assistant")) return undefined;
  const text = wordsIn(item.content);
  return text ? { speaker: item.role, text } : undefined;
}

export const cairnSession: typeof Api.cairnSession = (cairn, options) => {
  const memory = new ChatMemory(cairn, options);
  const { sessionId = randomUUID() } = options;
  const source = chatSource(sessionId);
  /** The conversation as this object last knew it, on which a chat goes on while memory is down. */
  let known: AgentInputItem[] = [];
  /** Batches that are sent again with the next call. Their refs keep one that did arrive from being stored twice. */
  const unsaved = new Set<object[]>();

  async function save(): Promise<void> {
    for (const items of unsaved) {
      await memory.call("chatAdd", { source, items }, { finish: true }).catch((error: { kind?: string }) => {
        // It would be refused again, and hold up all that follow.
        if (error.kind !== "too_large") throw error;
        memory.report(error);
      });
      unsaved.delete(items);
    }
  }

  async function add(given: AgentInputItem[], said: typeof messageIn): Promise<void> {
    if (given.length === 0) return;
    const items = structuredClone(given);
    known = known.concat(items);
    unsaved.add(items.map((item) => ({ ref: randomUUID(), item, message: said(item) })));
    await save().catch((error: unknown) => memory.report(error));
  }

  return {
    getSessionId: async () => sessionId,
    async getItems(limit) {
      try {
        await save();
        known = (await memory.call<{ items: AgentInputItem[] }>("chatRead", { source })).items;
      } catch (error) {
        memory.report(error);
      }
      return structuredClone(known.slice(Math.max(0, known.length - (limit ?? known.length))));
    },
    addItems: (items) => add(items, messageIn),
    // The runner replays from the last compaction item. Without this it would clear the session, and forget what was said.
    replaceHistoryWithCompaction: (items) => add(items, () => undefined),
    // These two reject when memory is down, since the app would otherwise take the items for gone.
    async popItem() {
      await save();
      const { item } = await memory.call<{ item?: AgentInputItem }>("chatPop", { source });
      known.pop();
      return item;
    },
    async clearSession() {
      await save();
      await memory.call("forget", { source });
      known = [];
    },
  };
};

export const cairnContext: typeof Api.cairnContext = (cairn, options) => {
  const memory = new ChatMemory(cairn, options);
  // Not among the input, since the framework stores in the session what a filter makes of that.
  return async ({ modelData: { input, instructions } }) => {
    const asked = input.findLast((item) => "role" in item && item.role === "user");
    const text = await memory.context((asked && messageIn(asked)?.text) ?? "", asked !== input.at(-1));
    return { input, instructions: [instructions, text].filter(Boolean).join("\n\n") || undefined };
  };
};

export const cairnTools: typeof Api.cairnTools = (cairn, options) =>
  chatTools(cairn, options).map(({ name, description, schema: { properties = {}, required = [] }, run }) =>
    tool({
      name,
      description,
      // Strict mode has no optional fields.
      strict: false,
      parameters: { type: "object", properties: properties as never, required, additionalProperties: true },
      execute: run,
    }),
  );
