import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import { CairnError } from "../../../base/errors.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { quoted, shellWord } from "../../../base/text.ts";
import type { FileStore } from "../../../profiles/original.ts";
import type { OldServer } from "./replaced.ts";

export function cannotSwap({ entry }: OldServer, why: string, fix: string): CairnError {
  return new CairnError("cannot_swap", {
    kind: "conflict",
    message: `${quoted(entry.name)} was not swapped: ${why}`,
    fix,
  });
}

const withStore = ({ entry }: OldServer, file: string): string =>
  `run setup again with --store ${shellWord(entry.name)}=${file}`;

/** The file on this machine that a container's store is. */
function mountedFile(old: OldServer, paths: [string, ...string[]]): string {
  const mounts = (old.mounts ?? []).toSorted((a, b) => b.target.length - a.target.length);
  const places = paths.flatMap((path) => {
    const mount = mounts.find(({ target }) => !posix.relative(target, path).startsWith(".."));
    return mount ? [{ source: mount.source, inside: posix.relative(mount.target, path) }] : [];
  });
  const [first] = places;
  if (!first) {
    throw cannotSwap(
      old,
      `its data is inside its container, at ${paths[0]}.`,
      `While it runs, copy that file out with docker cp, and ${withStore(old, "FILE")}`,
    );
  }
  if (!/[/\\$]/.test(first.source)) {
    const copy = `docker run --rm -v ${shellWord(first.source || "VOLUME")}:/from -v "$PWD":/to alpine cp -R /from /to/old-store`;
    throw cannotSwap(
      old,
      `its data is in the Docker volume ${quoted(first.source)}.`,
      `Copy it to a folder that you will keep, with: ${copy}\nThen ${withStore(old, shellWord(`old-store/${first.inside}`))}`,
    );
  }
  const files = places.map(({ source, inside }) =>
    join(source.startsWith(".") ? resolve(old.cwd ?? "", source) : source, inside),
  );
  return files.find(existsSync) ?? (files[0] as string);
}

/** The file that the old server used, where Cairn would not find it from the same variables. */
function movedFile(
  old: OldServer,
  { names, imageFolder, homeFolder, besideScript }: FileStore,
  named: string | undefined,
): string | undefined {
  const candidates = named ? [named] : names;
  if (old.mounts) {
    const home = old.mounts.find(({ target }) => homeFolder && target.endsWith(homeFolder))?.target;
    const folder = named && !besideScript ? "/app" : (home ?? imageFolder);
    return mountedFile(old, candidates.map((name) => posix.resolve(folder, name)) as [string]);
  }
  if (named && (isAbsolute(named) || /^[~$]/.test(named))) return undefined;
  if (!besideScript) return named && old.cwd && resolve(old.cwd, named);
  const folder = old.script && dirname(old.script);
  const files = folder ? candidates.map((name) => resolve(folder, name)) : [];
  return files.find(existsSync) ?? files[0];
}

/** The variables under which Cairn finds the same store as the old server did. `given` is a file that the user names. */
export function storeVariables(old: OldServer, given?: string): Record<string, string> {
  if (old.runners.includes("wsl") && !given)
    throw cannotSwap(old, "it runs inside WSL.", `Find its file under \\\\wsl$, and ${withStore(old, "FILE")}`);
  const env = { ...old.env };
  for (const [name, value] of Object.entries(env))
    if (old.mounts) env[name] = value.replace(/host\.(docker|containers)\.internal/, "localhost");
  const store = old.original.file;
  const address = store?.urlVariable && env[store.urlVariable];
  if (!store || isPostgresUrl(address ?? "")) {
    if (given) throw cannotSwap(old, "its data is in a database server, not a file.", "Leave out --store.");
    return env;
  }
  const named = address?.replace(/^sqlite:\/\//, "") || env[store.variable] || undefined;
  const file = given ?? (named === ":memory:" ? undefined : movedFile(old, store, named));
  if (!file) return env;
  return store.urlVariable && address
    ? { ...env, [store.urlVariable]: `sqlite://${file}` }
    : { ...env, [store.variable]: file };
}

/** The file of variables that it reads, and that Cairn, which may start elsewhere, must be pointed to. */
export function envFileOf(old: OldServer): string | undefined {
  if (old.envFile || !old.original.readsEnvFile) return old.envFile;
  return [old.cwd, old.root].flatMap((folder) => (folder ? [join(folder, ".env")] : [])).find(existsSync);
}
