import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import { absolutePath } from "../../../base/paths.ts";
import { type Adoption, adoptPart, importCommand, reserve, type StorePart } from "../../../features/transfer/adopt.ts";
import { describeFile, importFile } from "../../../features/transfer/import-file.ts";
import { projectOfStore, suffixFor } from "../../../features/transfer/store-projects.ts";
import type { Original } from "../../original.ts";
import type { Profile } from "../../profile.ts";
import { readMemory } from "./read.ts";

const PACKAGE = join("node_modules", "@modelcontextprotocol", "server-memory", "dist");

/** Where the original may be installed: by npx, in the working folder, globally, or in its Docker image. */
function installFolders(env: NodeJS.ProcessEnv): string[] {
  const npmCache =
    env.npm_config_cache ?? (env.LOCALAPPDATA ? join(env.LOCALAPPDATA, "npm-cache") : join(homedir(), ".npm"));
  const npx = join(npmCache, "_npx");
  const globals = [
    join(env.npm_config_prefix ?? dirname(dirname(process.execPath)), "lib"),
    ...(env.APPDATA ? [join(env.APPDATA, "npm")] : []),
  ];
  const roots = [
    ...(existsSync(npx) ? readdirSync(npx).map((name) => join(npx, name)) : []),
    process.cwd(),
    ...globals,
  ];
  return [...roots.map((root) => join(root, PACKAGE)), "/app/dist"];
}

/** The original keeps its file, and resolves a relative path, inside its own package. The copy written last is the live one. */
function installedFile(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const files = installFolders(env).flatMap(
    (folder) => names.map((name) => resolve(folder, name)).find(existsSync) ?? [],
  );
  return files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];
}

/** The file may not exist yet. */
function adoptFile(key: string, path: string): Adoption {
  return async (graph, log, signal) => {
    if (!existsSync(path)) return reserve(graph, key);
    const part: StorePart = {
      key,
      keyByHand: path,
      fingerprint: (await describeFile(path)).fingerprint,
      name: path,
      command: importCommand(path, graph.scope.project),
      import: (into, options) => importFile(into, path, { ...options, read: readMemory }),
    };
    await adoptPart(graph, part, log, signal);
  };
}

/** Finds the file of `MEMORY_FILE_PATH`, for a server that would otherwise use the first of `defaults` that exists. */
export const storeFinder =
  (defaults: [string, ...string[]]): Profile["findStore"] =>
  async (db, env) => {
    const named = env.MEMORY_FILE_PATH || undefined;
    const here = absolutePath(named ?? defaults[0]);
    const isHere =
      named !== undefined &&
      (isAbsolute(named) ||
        named.startsWith("~") ||
        existsSync(here) ||
        (await projectOfStore(db, `memory ${here}`)) !== undefined);
    const key = isHere ? `memory ${here}` : `memory installed ${named ?? defaults[0]}`;
    const path = isHere ? here : installedFile(named ? [named] : defaults, env);
    const adopted = await projectOfStore(db, key);
    if (!named && !path && !adopted) return undefined;
    const project = adopted ?? parse(here).name.slice(0, 40) + suffixFor(key);
    return { project, adopt: adoptFile(key, path ?? (named ? here : "")) };
  };

export const memoryFile = (names: [string, ...string[]]): Pick<Original, "storeVariables" | "file"> => ({
  storeVariables: /^MEMORY_FILE_PATH$/,
  file: { variable: "MEMORY_FILE_PATH", names, imageFolder: "/app/dist", besideScript: true },
});
