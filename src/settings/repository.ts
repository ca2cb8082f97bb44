import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { absolutePath } from "../base/paths.ts";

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
  const gitFolder = resolve(
    folder,
    readFileSync(marker, "utf8")
      .replace(/^gitdir:/, "")
      .trim(),
  );
  return outerGitFolder(gitFolder) || isBare(gitFolder) ? rootOf(gitFolder) : folder;
}

export interface Repository {
  /** All of it, since two are often both called `api`. */
  path: string;
  machine: string;
}

export function repositoryAround(folder: string): Repository | undefined {
  const root = repositoryRoot(realpathSync(folder));
  return root === undefined ? undefined : { path: pathProject(root), machine: hostname() };
}

export function pathProject(root: string): string {
  const fromHome = relative(homedir(), root);
  return (fromHome.startsWith("..") || isAbsolute(fromHome) ? root : join("~", fromHome)).replaceAll("\\", "/");
}

/** The folder that `auto` starts from. A window with no folder open leaves `CAIRN_WORKSPACE` empty or unfilled. */
export function workspace({ CAIRN_WORKSPACE: named }: NodeJS.ProcessEnv, cwd = process.cwd()): string {
  return named && existsSync(absolutePath(named, cwd)) ? absolutePath(named, cwd) : cwd;
}
