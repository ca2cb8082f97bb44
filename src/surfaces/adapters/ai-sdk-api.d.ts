import type { LanguageModelMiddleware, Tool } from "ai";
import type { AdapterOptions, Cairn, ContextOptions, ToolName } from "../library/api.d.ts";

export interface MiddlewareOptions extends ContextOptions {
  /** The conversation's id. Its turns are stored in the source `chats/ID`. Default: all go to `chats`. */
  chat?: string;
  /** False only adds memory, for calls whose prompt is not the user's words. Default: true. */
  store?: boolean;
}

/** For `wrapLanguageModel`: adds the user's relevant memory to each prompt, and stores each turn. */
export declare function cairnMiddleware(cairn: Cairn, options: MiddlewareOptions): LanguageModelMiddleware;

/** Tools with which the model searches and changes this user's memory, and no other. */
export declare function cairnTools(cairn: Cairn, options: AdapterOptions): Record<ToolName, Tool<unknown, string>>;
