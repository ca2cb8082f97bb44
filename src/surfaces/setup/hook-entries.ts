import { shellWord } from "../../base/text.ts";
import { HOOK_CLIENTS, HOOKS, type Hook, type HookClientName, hookEntries } from "../hooks/clients.ts";
import { cairnIndex } from "./entries.ts";
import type { Draft } from "./files/draft.ts";
import type { KeyPath } from "./files/syntax.ts";
import { programName, splitWords } from "./words.ts";

interface InstalledHook {
  hook: Hook;
  /** Of the object that holds the command. */
  path: KeyPath;
  command: string;
}

/** The words of a hook's command, less PowerShell's call operator. */
export const wordsOf = (command: string): string[] => splitWords(command.replace(/^& /, ""));

/** Whether it runs this hook of Cairn's, wherever that was installed. With anything else before it, it is the user's. */
function runsCairn(command: unknown, hook: Hook): boolean {
  if (typeof command !== "string" || !command.includes(` hook ${hook} --client `)) return false;
  const words = wordsOf(command);
  const at = cairnIndex(words);
  return at === 0 || (at === 1 && programName(words[0] ?? "").includes("node"));
}

/** Cairn's hooks in a file, also where the user has put one of their own in the same group. */
export function hooksIn(draft: Draft, client: HookClientName): InstalledHook[] {
  draft.objectAt(["hooks"]);
  const handlers = (list: KeyPath): KeyPath[] =>
    draft.listAt(list).flatMap((_, index) => {
      const group = [...list, index, "hooks"];
      return Array.isArray(draft.at(group)) ? handlers(group) : [[...list, index]];
    });
  return HOOKS.flatMap((hook) =>
    handlers(["hooks", HOOK_CLIENTS[client].events[hook]])
      .filter((path) => runsCairn(draft.at([...path, "command"]), hook))
      .map((path) => ({ hook, path, command: String(draft.at([...path, "command"])) })),
  );
}

/** On Windows, Claude Code runs a hook in Git Bash, and the others in PowerShell. */
export function commandLine(words: string[], client: HookClientName, platform: NodeJS.Platform): string {
  if (platform !== "win32" || client === "claude-code") return words.map(shellWord).join(" ");
  return `& ${words.map((word) => (/^[\w-]+$/.test(word) ? word : `'${word.replace(/['‘’]/g, "$&$&")}'`)).join(" ")}`;
}

/** Adds the wanted hooks that are missing. One that is there gets the new `cairn`, and keeps all else. */
export function installHooks(draft: Draft, client: HookClientName, cairn: string, wanted: readonly Hook[]): void {
  const present = hooksIn(draft, client);
  for (const { hook, path, command } of present)
    draft.set([...path, "command"], cairn + command.slice(command.lastIndexOf(` hook ${hook} `)));
  for (const [key, value] of Object.entries(HOOK_CLIENTS[client].required ?? {}))
    draft.set([key], draft.at([key]) ?? value);
  const missing = wanted.filter((hook) => !present.some((installed) => installed.hook === hook));
  for (const { path, entry } of hookEntries(client, cairn, missing))
    draft.set([...path, draft.listAt(path).length], entry);
}

/** Returns the lists that it took from. */
export function removeHooks(draft: Draft, client: HookClientName, unwanted: readonly Hook[]): KeyPath[] {
  const going = hooksIn(draft, client).filter(({ hook }) => unwanted.includes(hook));
  return going.reverse().map(({ path }) => {
    const isAloneInGroup = path.length > 3 && draft.listAt(path.slice(0, -1)).length === 1;
    draft.set(isAloneInGroup ? path.slice(0, -2) : path, undefined);
    return path.slice(0, 2);
  });
}
