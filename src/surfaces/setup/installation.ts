import { existsSync, realpathSync } from "node:fs";
import { isPostgresUrl } from "../../base/paths.ts";
import {
  type Flags,
  kebab,
  loadSettings,
  SETTING_GROUPS,
  STORE_SETTINGS,
  variableOf,
} from "../../settings/settings.ts";
import { cairnIndex, flagsIn, type ServerEntry } from "./entries.ts";
import { programName, splitAssignment } from "./words.ts";

/** This copy of Cairn, and the settings that a client must repeat, since it does not start from this shell. */
export interface CairnInstallation {
  node: string;
  script: string;
  home: string;
  /** The store that is used if no server is. */
  db: string;
  /** The server that is used, however that is set. */
  server?: string;
  /** The settings that entries must lose, since they belong to the other kind of store. */
  dropped: readonly string[];
  /** By setting, such as `db`. */
  carried: Record<string, string>;
  /** As they are set here, in any way. */
  models: { llm: string; embeddings: string };
}

const KEYS = ["home", ...Object.keys(SETTING_GROUPS.general), ...Object.keys(SETTING_GROUPS.tuning)];

/** Homebrew's links outlive an upgrade, and the folders that they lead to do not. */
const LASTING_LINKS = ["/opt/homebrew/bin/node", "/usr/local/bin/node", "/home/linuxbrew/.linuxbrew/bin/node"];

export function thisInstallation(
  flags: Flags & { local?: boolean },
  env: NodeJS.ProcessEnv,
  script: string,
): CairnInstallation {
  const settings = loadSettings(flags, env);
  const { home, db, modelCache, embeddings, reranker } = settings;
  const server = flags.local ? undefined : settings.server;
  const isGiven = (key: "db" | "server"): boolean => Boolean(flags[key] || env[variableOf(key)]);
  const goesBack = !server && (flags.local || isGiven("db"));
  const dropped = server && isGiven("server") ? STORE_SETTINGS : goesBack ? ["server"] : [];
  const unfit = server ? STORE_SETTINGS : ["server"];
  const absolute: Record<string, string | undefined> = { home, db, server, modelCache, embeddings, reranker };
  const carried = KEYS.filter((key) => !unfit.includes(key)).flatMap((key) => {
    const given = flags[key as keyof Flags] || env[variableOf(key)] || (key === "home" && env.XDG_DATA_HOME);
    return given ? [[key, absolute[key] ?? String(given)]] : [];
  });
  return {
    node: LASTING_LINKS.find((link) => existsSync(link) && realpathSync(link) === process.execPath) ?? process.execPath,
    script: realpathSync(script),
    home,
    db,
    server,
    dropped,
    carried: Object.fromEntries(carried),
    models: { llm: settings.llm, embeddings },
  };
}

export function holdsPassword(location: string | undefined): boolean {
  return location !== undefined && isPostgresUrl(location) && /\/\/[^/]*:.*@|[?&]password=/.test(location);
}

/** Cairn's settings in an entry, by key. */
export function settingsIn({ words, env }: Pick<ServerEntry, "words" | "env">): Record<string, string> {
  const flags = flagsIn(words);
  const pairs = KEYS.map((key) => [key, flags.get(`--${kebab(key)}`) ?? env[variableOf(key)]]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

export const asFlags = (settings: Record<string, string>): string[] =>
  Object.entries(settings).flatMap(([key, value]) => [`--${kebab(key)}`, value]);

/** A command with this installation's paths in place of any other's. A wrapper or flag of the user's stays. */
export function repointed(words: string[], { node, script }: CairnInstallation): string[] {
  const at = cairnIndex(words);
  if (at <= 0) return [node, script, ...words.slice(1)];
  const before = words.slice(0, at).map((word) => (programName(word) === "node" ? node : word));
  // Any other path is inside a container, or on another machine.
  return /^(docker|podman|ssh|wsl)$/.test(programName(words[0] ?? ""))
    ? words
    : [...before, script, ...words.slice(at + 1)];
}

/**
 * An entry's fields once it runs `words` with these settings, and without the `dropped` ones. Each stays where the entry has
 * it, as a flag or a variable.
 */
export function entryFields(
  fields: Record<string, unknown>,
  words: string[],
  settings: Record<string, string>,
  dropped: readonly string[] = [],
): Record<string, unknown> {
  const [command, ...args] = words;
  const env: Record<string, unknown> = { ...(fields.env as object | undefined) };
  function replaceFlag(flag: string, ...others: string[]): boolean {
    const at = args.findLastIndex((word) => splitAssignment(word)[0] === flag);
    if (at >= 0) args.splice(at, args[at] === flag ? 2 : 1, ...others);
    return at >= 0;
  }
  for (const key of dropped) {
    while (replaceFlag(`--${kebab(key)}`));
    delete env[variableOf(key)];
  }
  for (const [key, value] of Object.entries(settings)) {
    const flag = `--${kebab(key)}`;
    if (replaceFlag(flag, flag, value)) continue;
    // Other users of the machine can read a process's arguments.
    if (variableOf(key) in env || holdsPassword(value)) env[variableOf(key)] = value;
    else args.push(flag, value);
  }
  return { ...fields, command, args, ...(fields.env || Object.keys(env).length > 0 ? { env } : {}) };
}
