import type { CallModelInputFilter, Session, Tool } from "@openai/agents-core";
import type { AdapterOptions, Cairn, ContextOptions } from "../library/api.d.ts";

export interface SessionOptions extends AdapterOptions {
  /** The conversation's id. It is stored in the source `chats/ID`. Default: a new one. */
  sessionId?: string;
}

/** For `session`: keeps a conversation's items, less keys and passwords, and what was said as passages. */
export declare function cairnSession(cairn: Cairn, options: SessionOptions): Session;

/** For `callModelInputFilter`: adds the user's relevant memory to the agent's instructions. */
export declare function cairnContext(cairn: Cairn, options: ContextOptions): CallModelInputFilter;

/** Tools with which the model searches and changes this user's memory, and no other. */
export declare function cairnTools(cairn: Cairn, options: AdapterOptions): Tool[];
