import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { distinct } from "../base/lists.ts";
import { absolutePath } from "../base/paths.ts";
import { PERSONAL, type Settings } from "./settings.ts";

/** The main working tree of the git repository around a folder, so that its subfolders and worktrees all agree. */
function repositoryRoot(folder: string): string | undefined {
  const marker = join(folder, ".git");
  if (!existsSync(marker)) return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
  if (statSync(marker).isDirectory()) return folder;
  // A worktree's .git file names a folder whose commondir leads to the main repository. A submodule's has none.
  const gitDir = resolve(
    folder,
    readFileSync(marker, "utf8")
      .replace(/^gitdir:/, "")
      .trim(),
  );
  const pointer = join(gitDir, "commondir");
  if (!existsSync(pointer)) return folder;
  const common = realpathSync(resolve(gitDir, readFileSync(pointer, "utf8").trim()));
  return basename(common) === ".git" ? dirname(common) : common;
}

/** A project name for the enclosing repository: its whole path, since two are often both called `api`. */
export function repositoryProject(folder: string): string | undefined {
  const root = repositoryRoot(realpathSync(folder));
  return root && pathProject(root);
}

/** What the `project` setting stands for. A shell turns an unquoted `~/code/api` into a whole path. */
export function projectNamed(setting: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  if (setting === "auto") return repositoryProject(workspace(env));
  return setting && isAbsolute(setting) ? pathProject(setting) : setting;
}

/** The projects that an agent may use under `auto`, its own first. Undefined if the owner allows it all. */
export function agentProjects(own: string, { agentProjects: more }: Settings): string[] | undefined {
  if (more.includes("all")) return undefined;
  return distinct([own, PERSONAL, ...more.map((name) => (isAbsolute(name) ? pathProject(name) : name))]);
}

function pathProject(root: string): string {
  const fromHome = relative(homedir(), root);
  return (fromHome.startsWith("..") || isAbsolute(fromHome) ? root : join("~", fromHome)).replaceAll("\\", "/");
}

/** The folder that `auto` starts from. A window with no folder open leaves `CAIRN_WORKSPACE` empty or unfilled. */
export function workspace({ CAIRN_WORKSPACE: named }: NodeJS.ProcessEnv): string {
  return named && existsSync(absolutePath(named)) ? absolutePath(named) : process.cwd();
}
