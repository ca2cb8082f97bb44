import { shellWord } from "../../base/text.ts";
import { HOOK_CLIENTS, HOOKS, type Hook, type HookClientName, type HookCommand } from "../hooks/clients.ts";
import { cairnIndex } from "./entries.ts";
import type { Draft } from "./files/draft.ts";
import type { KeyPath } from "./files/syntax.ts";
import { programName, splitWords } from "./words.ts";

interface InstalledHook {
  hook: Hook;
  /** Of the object that holds the command. */
  path: KeyPath;
  words: string[];
  /** Its command, if that is a line for a shell. */
  line?: string;
}

/** What a shell would not pass on as it stands. */
const SHELL_SYNTAX = /[|&;<>$`~#]/;

function commandAt(draft: Draft, path: KeyPath): Pick<InstalledHook, "words" | "line"> {
  const [command, args] = [String(draft.at([...path, "command"])), draft.at([...path, "args"])];
  if (Array.isArray(args)) return { words: [command, ...args.map(String)] };
  // A line for PowerShell begins with its call operator.
  return { words: splitWords(command.replace(/^& /, "")), line: command };
}

/** Whether it runs this hook of Cairn's, wherever that was installed. With anything else before it, it is the user's. */
function runsCairn({ hook, words, line = words.join(" ") }: InstalledHook): boolean {
  if (!line.includes(` hook ${hook} --client `)) return false;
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
      .map((path) => ({ hook, path, ...commandAt(draft, path) }))
      .filter(runsCairn),
  );
}

/**
 * On Windows, Claude Code gives a line to Git Bash if that is installed, and otherwise to PowerShell, which quotes
 * differently. So there it gets a program and arguments. Elsewhere it gets a line, as older versions ignore `args`.
 */
function needsArguments(client: HookClientName, platform: NodeJS.Platform): boolean {
  return client === "claude-code" && platform === "win32";
}

const withArguments = ([command = "", ...args]: string[]): HookCommand => ({ command, args });

/** On Windows, the clients other than Claude Code run a line in PowerShell. */
function commandLine(words: string[], client: HookClientName, platform: NodeJS.Platform): string {
  if (platform !== "win32" || client === "claude-code") return words.map(shellWord).join(" ");
  return `& ${words.map((word) => (/^[\w-]+$/.test(word) ? word : `'${word.replace(/['‘’]/g, "$&$&")}'`)).join(" ")}`;
}

/**
 * Adds the wanted hooks that are missing. One that is there gets the new `cairn`, which is the words that start Cairn with
 * its settings, and keeps all else.
 */
export function installHooks(
  draft: Draft,
  client: HookClientName,
  platform: NodeJS.Platform,
  cairn: string[],
  wanted: readonly Hook[],
): void {
  const { events, entry, required = {} } = HOOK_CLIENTS[client];
  const started = (rest: string): HookCommand =>
    needsArguments(client, platform) && !SHELL_SYNTAX.test(rest)
      ? withArguments([...cairn, ...splitWords(rest)])
      : { command: commandLine(cairn, client, platform) + rest };
  const present = hooksIn(draft, client);
  for (const { hook, path, words, line } of present) {
    const run = line
      ? started(line.slice(line.lastIndexOf(` hook ${hook} `)))
      : withArguments([
          ...cairn,
          ...words.slice(words.findLastIndex((word, at) => word === "hook" && words[at + 1] === hook)),
        ]);
    draft.set(path, { ...draft.objectAt(path), ...run });
  }
  for (const [key, value] of Object.entries(required)) draft.set([key], draft.at([key]) ?? value);
  for (const hook of wanted.filter((one) => !present.some((installed) => installed.hook === one))) {
    const list = ["hooks", events[hook]];
    draft.set([...list, draft.listAt(list).length], entry(started(` hook ${hook} --client ${client}`), hook));
  }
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
