import { FRAMES } from "../../knowledge/frame.ts";
import type { HookClientName } from "./clients.ts";

/** Takes out these elements. One that is never closed runs to the end. */
function without(...tags: string[]): (text: string) => string {
  const elements = new RegExp(`<(${tags.join("|")})(?: [^<>]*)?>[^]*?(?:</\\1>|$)`, "g");
  return (text) => text.replace(elements, "");
}

const claudeAdditions = without(
  "system-reminder",
  "command-(?:name|message)",
  "local-command-[a-z]+",
  "bash-(?:input|stdout|stderr)",
  "ide_[a-z_]+",
  "task-notification",
  "user-prompt-submit-hook",
);
const geminiAdditions = without("hook_context", "session_context", "state_snapshot");

/** Clients put their own additions into the user's message: reminders, attached files, and what hooks gave them. */
const OWN_WORDS: Record<HookClientName, (text: string) => string> = {
  "claude-code": (text) => claudeAdditions(text).replace(/<\/?command-args>|^\[Request interrupted by user.*\]$/g, ""),
  cursor: (text) => /<user_query>(.*)<\/user_query>/s.exec(text)?.[1] ?? text,
  vscode: (text) => text,
  codex: (text) => text.replace(/^# Context from my IDE setup:.*?## My request for Codex:/s, ""),
  gemini: (text) => geminiAdditions(text).split("\n--- Content from referenced files ---")[0] ?? "",
};

export function withoutMemory(text: string): string {
  return text.replace(FRAMES, "").trim();
}

/** What the person wrote, out of a message in the user's name. */
export function spoken(client: HookClientName, text: string): string {
  return withoutMemory(OWN_WORDS[client](text));
}
