import { join } from "node:path";

/** `end` stores the conversation, so it is installed only if the user asks. */
export const HOOKS = ["start", "prompt", "end"] as const;
export type Hook = (typeof HOOKS)[number];

export const HOOK_CLIENT_NAMES = ["claude-code", "cursor", "vscode", "codex", "gemini"] as const;
export type HookClientName = (typeof HOOK_CLIENT_NAMES)[number];

/** A line for a shell or, with `args`, a program that is started without one. */
export interface HookCommand {
  command: string;
  args?: string[];
}

/** Every client's file is JSON, with a list of entries at `hooks.<event>`. */
interface HookClient {
  userFile(home: string, env: NodeJS.ProcessEnv): string;
  /** From the repository's root. */
  projectFile: string;
  /** Keys that the file needs at its top level. */
  required?: Record<string, unknown>;
  events: Record<Hook, string>;
  entry(run: HookCommand, hook: Hook): object;
  /** What the user must still do before the hooks run. */
  afterwards?: string;
}

/** How long a client is asked to wait. Cairn gives up sooner by itself. */
const SECONDS: Record<Hook, number> = { start: 10, prompt: 10, end: 30 };
const CODEX_LONGEST_END = 3;

const USUAL_EVENTS = { start: "SessionStart", prompt: "UserPromptSubmit", end: "SessionEnd" };

export const HOOK_CLIENTS: Record<HookClientName, HookClient> = {
  "claude-code": {
    userFile: (home, env) => join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json"),
    // The command holds this machine's paths, so it goes in the file that is not committed.
    projectFile: ".claude/settings.local.json",
    events: USUAL_EVENTS,
    entry: (run, hook) => ({ hooks: [{ type: "command", ...run, timeout: SECONDS[hook] }] }),
  },
  cursor: {
    userFile: (home) => join(home, ".cursor", "hooks.json"),
    projectFile: ".cursor/hooks.json",
    required: { version: 1 },
    events: { start: "sessionStart", prompt: "beforeSubmitPrompt", end: "sessionEnd" },
    entry: (run, hook) => ({ ...run, timeout: SECONDS[hook] }),
  },
  vscode: {
    userFile: (home) => join(home, ".copilot", "hooks", "cairn.json"),
    projectFile: ".github/hooks/cairn.json",
    // It has no event for the end of a chat. Stop comes after each answer.
    events: { ...USUAL_EVENTS, end: "Stop" },
    entry: (run, hook) => ({ type: "command", ...run, timeout: SECONDS[hook] }),
  },
  codex: {
    userFile: (home, env) => join(env.CODEX_HOME || join(home, ".codex"), "hooks.json"),
    projectFile: ".codex/hooks.json",
    events: USUAL_EVENTS,
    entry: (run, hook) => ({
      hooks: [{ type: "command", ...run, timeout: hook === "end" ? CODEX_LONGEST_END : SECONDS[hook] }],
    }),
    afterwards: "Codex runs a new or changed hook only once you trust it: start codex, and review them in /hooks.",
  },
  gemini: {
    userFile: (home, env) => join(env.GEMINI_CLI_HOME || home, ".gemini", "settings.json"),
    projectFile: ".gemini/settings.json",
    events: { ...USUAL_EVENTS, prompt: "BeforeAgent" },
    entry: (run, hook) => ({
      hooks: [{ name: `cairn-${hook}`, type: "command", ...run, timeout: SECONDS[hook] * 1000 }],
    }),
  },
};
