import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { absolutePath } from "../base/paths.ts";
import { fromFolder, originUrl } from "./git-config.ts";
import { networkOrigin } from "./origin.ts";

const isGitFolder = (folder: string): boolean => existsSync(join(folder, "HEAD"));

function isBare(folder: string): boolean {
  const config = join(folder, "config");
  const isFile = isGitFolder(folder) && statSync(config, { throwIfNoEntry: false })?.isFile();
  return !!isFile && /^\s*bare\s*=\s*true\b/im.test(readFileSync(config, "utf8"));
}

/** The git folder that this one is part of. A worktree's names it in commondir, and a submodule's is in its modules. */
function outerGitFolder(gitFolder: string): string | undefined {
  const pointer = join(gitFolder, "commondir");
  if (existsSync(pointer)) return realpathSync(resolve(gitFolder, readFileSync(pointer, "utf8").trim()));
  for (let above = dirname(gitFolder); above !== dirname(above); above = dirname(above))
    if (basename(above) === "modules" && isGitFolder(dirname(above))) return realpathSync(dirname(above));
  return undefined;
}

const pointedAt = (marker: string): string =>
  resolve(
    dirname(marker),
    readFileSync(marker, "utf8")
      .replace(/^gitdir:/, "")
      .trim(),
  );

function rootOf(gitFolder: string): string {
  const outer = outerGitFolder(gitFolder);
  if (outer && outer !== gitFolder) return rootOf(outer);
  return basename(gitFolder) === ".git" ? dirname(gitFolder) : realpathSync(gitFolder);
}

/**
 * The main working tree of the git repository around a folder, or the repository itself if it is bare, so that its
 * subfolders, worktrees and submodules all agree.
 */
function repositoryRoot(folder: string): string | undefined {
  const marker = join(folder, ".git");
  if (!existsSync(marker)) {
    if (isBare(folder)) return rootOf(folder);
    return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
  }
  if (statSync(marker).isDirectory()) return folder;
  const gitFolder = pointedAt(marker);
  return outerGitFolder(gitFolder) || isBare(gitFolder) ? rootOf(gitFolder) : folder;
}

/** Where a root's settings are: in `.git`, in the folder that a `.git` file names, or in itself. */
function gitFolderOf(root: string): string {
  const marker = join(root, ".git");
  const found = statSync(marker, { throwIfNoEntry: false });
  if (!found) return root;
  return found.isDirectory() ? marker : pointedAt(marker);
}

/** A remote on this machine is often a clone itself, so its own origin is followed, so many times at most. */
const MOST_CLONES = 5;

function originOf(root: string, clones = 0): string | undefined {
  const url = originUrl(gitFolderOf(root));
  if (url === undefined) return undefined;
  const remote = networkOrigin(url);
  if (remote !== undefined) return remote;
  const named = fromFolder(
    root,
    /^file:/i.test(url) ? percentDecoded(url.replace(/^file:(\/\/[^/]*)?(\/(?=[a-z]:))?/i, "")) : url,
  );
  const there = [named, `${named}.git`].find((path) => existsSync(`${path}/.`));
  const source = (there ? realpathSync(there) : named).replace(/[\\/]\.git$/, "");
  const further = there && clones < MOST_CLONES ? originOf(source, clones + 1) : undefined;
  return further ?? pathProject(source).replace(/\.git$/, "");
}

/** A git folder keeps its number and its birth when it is moved on one disk, and a copy has others. Numbers alone are reused. */
function markOf(gitFolder: string): string | undefined {
  const { ino, birthtimeNs } = statSync(gitFolder, { bigint: true, throwIfNoEntry: false }) ?? {};
  return birthtimeNs ? `${ino?.toString(36)}.${birthtimeNs.toString(36)}` : undefined;
}

export interface Repository {
  /** All of it, since two are often both called `api`. */
  path: string;
  machine: string;
  /** Given to a server, whose callers may have the same host name. */
  machineId?: string;
  /** `host/path`, or a path on that machine. */
  origin?: string;
  /** What it is recognised by after a move. */
  mark?: string;
}

export function repositoryAround(folder: string): Repository | undefined {
  const root = repositoryRoot(realpathSync(folder));
  if (root === undefined) return undefined;
  return { path: pathProject(root), machine: hostname(), origin: originOf(root), mark: markOf(gitFolderOf(root)) };
}

/** Whether it is as `pathProject` gives. */
export const isPath = (text: string): boolean => /^(~(\/|$)|\/|[a-z]:\/)/i.test(text);

export function pathProject(root: string): string {
  const fromHome = relative(homedir(), root);
  return (fromHome.startsWith("..") || isAbsolute(fromHome) ? root : join("~", fromHome)).replaceAll("\\", "/");
}

/** The folder that `auto` starts from. A window with no folder open leaves `CAIRN_WORKSPACE` empty or unfilled. */
export function workspace({ CAIRN_WORKSPACE: named }: NodeJS.ProcessEnv, cwd = process.cwd()): string {
  return named && existsSync(absolutePath(named, cwd)) ? absolutePath(named, cwd) : cwd;
}
