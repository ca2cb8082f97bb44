import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Runtime } from "../../../ops/invoke.ts";

/** The files that Cairn itself put aside: a store that `restore` replaced, and a log that an earlier file left. */
export async function filesSetAside({ db, settings }: Runtime): Promise<string[]> {
  const store = db.dialect === "sqlite" ? db.location : join(settings.home, "postgres");
  const name = basename(store);
  const isSetAside = (file: string): boolean =>
    (file.startsWith(`${name.replace(/\.db$/, "")}.replaced-`) && file.endsWith(".db")) ||
    (file.startsWith(`${name}.stale-`) && file.endsWith("-wal"));
  const files = existsSync(dirname(store)) ? await readdir(dirname(store)) : [];
  return files
    .filter(isSetAside)
    .sort()
    .map((file) => join(dirname(store), file));
}
