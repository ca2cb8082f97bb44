import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isRecord } from "../../ops/arguments.ts";
import { kebab, LIST_SETTINGS } from "../../settings/settings.ts";
import type { Client, Machine, SetupScope } from "./clients.ts";
import type { Draft } from "./files/draft.ts";
import type { KeyPath } from "./files/syntax.ts";
import { programName, splitAssignment, splitWords } from "./words.ts";

/** The name of the entry that setup adds. */
export const OWN_NAME = "cairn";

/** A server in a client's settings. */
export interface ServerEntry {
  name: string;
  path: KeyPath;
  fields: Record<string, unknown>;
  /** Its command and arguments. Empty for a server that is reached by URL. */
  words: string[];
  env: Record<string, string>;
  /** The one project that it serves, if it is not for all. */
  workspace?: string;
}

function entriesAt(draft: Draft, table: KeyPath, workspace: string | undefined): ServerEntry[] {
  return Object.entries(draft.objectAt(table)).flatMap(([name, fields]) => {
    if (!isRecord(fields)) return [];
    const { command, args } = fields;
    // Cursor also takes a whole command line as the command.
    const isLine = args === undefined && /^[\w-]+ /.test(String(command));
    const start = typeof command !== "string" ? [] : isLine ? splitWords(command) : [command];
    const words = [...start, ...(Array.isArray(args) ? args.map(String) : [])];
    const variables = Object.entries(isRecord(fields.env) ? fields.env : {}).filter(([, value]) => value !== null);
    const env = Object.fromEntries(variables.map(([key, value]) => [key, String(value)]));
    return [{ name, path: [...table, name], fields, words, env, workspace }];
  });
}

/** With those that Claude Code keeps for single projects in its user's file. */
export function entriesIn(draft: Draft, client: Client, scope: SetupScope, place: Machine): ServerEntry[] {
  const projects = client.name === "claude-code" && scope === "user" ? Object.keys(draft.objectAt(["projects"])) : [];
  return [
    ...entriesAt(draft, [client.key], scope === "project" ? place.root : undefined),
    ...projects.flatMap((folder) => entriesAt(draft, ["projects", folder, client.key], folder)),
  ];
}

/** Which word is Cairn's script or command, or -1 if these words start something else. */
export function cairnIndex(words: string[]): number {
  return words.findIndex(
    (word, index) => programName(word) === "cairn.js" || (index === 0 && programName(word) === "cairn"),
  );
}

export const startsCairn = ({ words }: ServerEntry): boolean => cairnIndex(words) >= 0;

/** The `--flag value` and `--flag=value` pairs that follow Cairn's script, as Cairn would read them. */
export function flagsIn(words: string[]): Map<string, string> {
  const own = words.slice(cairnIndex(words) + 1);
  const flags = new Map<string, string>();
  for (const [index, word] of own.entries()) {
    const [flag, value = own[index + 1]] = splitAssignment(word);
    if (!flag.startsWith("--") || value === undefined) continue;
    const addsUp = flags.has(flag) && LIST_SETTINGS.some((key) => flag === `--${kebab(key)}`);
    flags.set(flag, addsUp ? `${flags.get(flag)},${value}` : value);
  }
  return flags;
}

export const profileOf = ({ words, env }: ServerEntry): string | undefined =>
  flagsIn(words).get("--profile") ?? env.CAIRN_PROFILE;

/** The node or script of a command that starts Cairn, if it is gone. */
export function missingPart(words: string[]): string | undefined {
  return [words[0], words[cairnIndex(words)]].find(
    (path) => path && isAbsolute(path) && !path.includes("${") && !existsSync(path),
  );
}
