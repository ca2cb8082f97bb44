import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { profiles } from "../../../catalog.ts";
import type { Clues, Original } from "../../../profiles/original.ts";
import type { ProfileName } from "../../../profiles/profile.ts";
import { type Client, folderWith, type Machine, onPath } from "../clients.ts";
import { type ServerEntry, startsCairn } from "../entries.ts";
import { type Launched, launched } from "./launcher.ts";
import { filledIn } from "./variables.ts";

/** An entry that starts a server that Cairn replaces. */
export interface OldServer extends Launched {
  entry: ServerEntry;
  profile: ProfileName;
  original: Original;
  /** Its working folder, if that is always the same. */
  cwd?: string;
  /** Its script, if that is on this machine. */
  script?: string;
  /** The folder of its package.json or pyproject.toml. */
  root?: string;
}

/** As a whole part of a path, or a package or image with any version. Under another's scope it is another package. */
const named = (name: string): RegExp =>
  new RegExp(`(^|(?<!^@[^/]*)/|:)(${name})($|[/@:=<>~[]|\\.(git|exe|cmd|server|__main__)\\b)`, "m");
const MANIFESTS = ["package.json", "pyproject.toml"];
const LARGEST_SCRIPT = 2 ** 22;

function textOf(file: string | undefined): string {
  try {
    return file && statSync(file).size < LARGEST_SCRIPT ? readFileSync(file, "utf8") : "";
  } catch {
    // Its name may still say what it is.
    return "";
  }
}

const packageName = (root: string): string =>
  /(?:^name\s*=|"name"\s*:)\s*"([^"]+)"/m.exec(MANIFESTS.map((name) => textOf(join(root, name))).join("\n"))?.[1] ?? "";

function profileFor(clues: Clues): ProfileName | undefined {
  const first = (fits: (original: Original) => boolean | undefined): ProfileName | undefined =>
    (Object.keys(profiles) as ProfileName[]).find((name) => fits(profiles[name].original));
  return (
    first(({ hasCode }) => hasCode?.(clues.code)) ??
    first(({ names }) => names !== undefined && clues.isNamed(names)) ??
    first(({ seems }) => seems?.(clues))
  );
}

export function recognise(entry: ServerEntry, client: Client, place: Machine): OldServer | undefined {
  if (entry.words.length === 0 || startsCairn(entry)) return undefined;
  const fill = (text: string): string =>
    (filledIn(text, entry, client, place) ?? text).replace(/^~(?=$|[/\\])/, () => place.home);
  const within = (base: string | undefined, path: unknown): string | undefined => {
    if (typeof path !== "string") return base;
    const filled = fill(path);
    return filled.includes("${") ? undefined : isAbsolute(filled) ? filled : base && resolve(base, filled);
  };
  const line = launched(entry.words);
  const found = { ...line, env: { ...entry.env, ...line.env } };
  const cwd = within(within(entry.workspace, entry.fields.cwd), found.folder);
  const isBare = !/[/\\]/.test(found.target);
  const file = found.mounts
    ? undefined
    : [within(cwd, found.target), isBare && found.runners.length === 0 ? onPath(found.target, place) : undefined].find(
        (path) => path && found.target && existsSync(path),
      );
  const script = file && realpathSync(file);
  // `npm start` and `python server.py` say what they start only by where they are.
  const isGeneric = /^(start|dev|mcp|(src|server|main)\b.*)(:[\w:-]+)?$/.test(found.target);
  const inside = script ? dirname(script) : isGeneric ? cwd : undefined;
  const root = inside && folderWith(MANIFESTS, inside);
  const clues = [found.target, found.source, isGeneric && cwd, root && packageName(root)];
  const text = clues.filter(Boolean).join("\n").replaceAll("\\", "/").replaceAll("_", "-");
  const profile = profileFor({ ...found, script, code: textOf(script), isNamed: (names) => named(names).test(text) });
  if (!profile) return undefined;
  const envFile = found.envFile && within(cwd, found.envFile);
  return { ...found, envFile, entry, profile, original: profiles[profile].original, cwd, script, root };
}
