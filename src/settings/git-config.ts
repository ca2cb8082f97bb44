// Reads git's settings without starting git, which would cost a hook more than all its other work.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** `section` and `key` are in lower case. */
interface Entry {
  section: string;
  subsection?: string;
  key: string;
  value: string;
}

/** Git's own limit. */
const DEEPEST_INCLUDE = 10;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", b: "\b", "\n": "" };
/** A comment, a heading, or a key with its value. */
const PART =
  /[#;].*|\[\s*([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\s*\]|([a-z][\w-]*)[ \t]*(?:=((?:"(?:[^"\\\n]|\\[\s\S])*"|\\[\s\S]|[^"#;\\\n])*))?/gi;

/** Empty if it cannot be read, as most of the files that git and ssh look for are not there. */
export function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8").replaceAll("\r\n", "\n");
  } catch {
    return "";
  }
}

export const fromFolder = (folder: string, path: string): string =>
  resolve(
    folder,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );

export function matchesGlob(pattern: string, text: string, flags = ""): boolean {
  const wild: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const source = pattern.replace(/\*\*\/?|[^\w/]/g, (part) => wild[part] ?? `\\${part}`);
  return new RegExp(`^${source}$`, flags).test(text);
}

function holdsFor(condition: string, gitFolder: string, file: string): boolean {
  const [, anyCase, given] = /^gitdir(\/i)?:(.+)/.exec(condition) ?? [];
  if (!given) return false;
  const start = /^([~.]?\/|[a-z]:)/i.test(given) ? fromFolder(dirname(file), given) : `**/${given.replace(/\/$/, "")}`;
  const pattern = `${start.replaceAll("\\", "/")}${given.endsWith("/") ? "/**" : ""}`;
  return matchesGlob(pattern, gitFolder.replaceAll("\\", "/"), anyCase && "i");
}

function* entriesOf(file: string, gitFolder: string, depth = 0): Generator<Entry> {
  let [section, subsection]: [string, string?] = [""];
  for (const [, heading, quoted, name, raw] of textOf(file).matchAll(PART)) {
    if (heading) {
      const [first = "", ...dotted] = heading.toLowerCase().split(".");
      [section, subsection] = [first, quoted?.replace(/\\(.)/g, "$1") ?? (dotted.join(".") || undefined)];
    }
    if (!name || raw === undefined) continue;
    const key = name.toLowerCase();
    const value = raw.replace(/"|\\([\s\S])/g, (_, escaped = "") => ESCAPES[escaped] ?? escaped).trim();
    const includes = section === "include" || (section === "includeif" && holdsFor(subsection ?? "", gitFolder, file));
    if (!includes || key !== "path") yield { section, subsection, key, value };
    else if (depth < DEEPEST_INCLUDE) yield* entriesOf(fromFolder(dirname(file), value), gitFolder, depth + 1);
  }
}

function sharedFiles(): string[] {
  const { GIT_CONFIG_SYSTEM = "/etc/gitconfig", GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  const users = [join(XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "config"), join(homedir(), ".gitconfig")];
  return [GIT_CONFIG_SYSTEM, ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : users)];
}

/** What `git remote get-url origin` gives. */
export function originUrl(gitFolder: string): string | undefined {
  const own = [...entriesOf(join(gitFolder, "config"), gitFolder)];
  const url = own.find(
    ({ section, subsection, key, value }) => section === "remote" && subsection === "origin" && key === "url" && value,
  )?.value;
  if (!url) return undefined;
  const [longest] = [...sharedFiles().flatMap((file) => [...entriesOf(file, gitFolder)]), ...own]
    .filter(({ section, key, value }) => section === "url" && key === "insteadof" && url.startsWith(value))
    .sort((a, b) => b.value.length - a.value.length);
  return longest ? (longest.subsection ?? "") + url.slice(longest.value.length) : url;
}
