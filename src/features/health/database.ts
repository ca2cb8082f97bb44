import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Check, check, failed, note, ok, problem, type Verdict } from "../../base/checks.ts";
import { isPostgresUrl } from "../../base/paths.ts";
import { shellWord, some } from "../../base/text.ts";
import type { Schema } from "../../db/database.ts";
import { currentFormat, EMPTY } from "../../db/format.ts";
import { inspectDatabase } from "../../db/inspect.ts";
import { declaredObjects, type Inspection } from "../../db/inspection.ts";
import { unwritablePath } from "../../db/sqlite/inspection.ts";

const GRANT = "Give this user permission to write there, or choose another database with --db or CAIRN_DB.";
const MOVE =
  "If only indexes are affected, `cairn copy --to NEW` and then `cairn reindex --db NEW` make a sound store. Otherwise restore a backup.";

const unborn = (location: string): Verdict =>
  note(`${location} holds no store yet. Cairn makes one at its first start.`);

/** Opens the store for reading, if there is one and it can be. */
export async function reach(location: string, schema: Schema): Promise<{ verdict: Verdict; store?: Inspection }> {
  try {
    if (!isPostgresUrl(location) && !statSync(location, { throwIfNoEntry: false })) {
      const denied = unwritablePath(location);
      return {
        verdict: denied
          ? problem(`${location} cannot be made, as this user may not write to ${denied}.`, GRANT)
          : unborn(location),
      };
    }
  } catch (error) {
    return { verdict: problem(`Cannot reach ${location}: ${(error as Error).message}.`, GRANT) };
  }
  try {
    const store = await inspectDatabase(location, schema);
    const { format, db } = store;
    if (format === EMPTY) return { verdict: unborn(db.location), store };
    const found = `${db.location}, at format version ${format}.`;
    if (format === currentFormat(schema)) return { verdict: ok(found), store };
    const later = `${found} The next start upgrades it to ${currentFormat(schema)}, and its contents are not checked until then.`;
    return { verdict: note(later, "Run `cairn backup` with the older Cairn first, as there is no way back."), store };
  } catch (error) {
    return { verdict: failed(error) };
  }
}

async function checkPermissions(store: Inspection): Promise<Verdict> {
  const denied = await store.unwritable();
  if (denied) return problem(denied, GRANT);
  const { dialect, location } = store.db;
  if (dialect === "sqlite" && process.platform !== "win32" && isOpenToOthers(location))
    return note(`Other users of this machine may read ${location}.`, `Run: chmod 600 ${shellWord(location)}*`);
  return ok("This user may read and write it.");
}

function isOpenToOthers(file: string): boolean {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder))
    if (!(statSync(folder).mode & 0o001)) return false;
  return existsSync(file) && (statSync(file).mode & 0o004) !== 0;
}

export async function checkIntegrity(store: Inspection, schema: Schema): Promise<Verdict> {
  const present = new Set(await store.objects());
  const missing = declaredObjects(schema, store.db.dialect).filter((name) => !present.has(name));
  if (missing.length > 0) return problem(`These tables or indexes are missing: ${some(missing, 10)}.`, MOVE);
  const damage = await store.damage();
  if (damage.length > 0) return problem(`The database is damaged: ${damage.join("; ").replaceAll("\n", " ")}.`, MOVE);
  return ok("Every table and index is there, and the database reports no damage.");
}

async function checkPgvector(look: NonNullable<Inspection["pgvector"]>): Promise<Verdict> {
  const { installed, available } = await look();
  const suffices = (version: string | null): boolean =>
    (version ?? "0").localeCompare("0.8", "en", { numeric: true }) >= 0;
  if (suffices(installed)) return ok(`Version ${installed}.`);
  const scans = "Search by meaning works, but scans, which is slower in a large project.";
  if (!suffices(available))
    return note(`The server has no pgvector 0.8 or later. ${scans}`, "Install it on the server.");
  if (installed)
    return note(`Version ${installed} is too old. ${scans}`, "Have its owner run: ALTER EXTENSION vector UPDATE");
  return note(
    "The server has it, but this database does not yet. Cairn adds it for a large project, if its user may.",
    "Otherwise have an administrator run: CREATE EXTENSION vector",
  );
}

/** The checks that hold whatever the store's format. */
export async function checkAccess(store: Inspection): Promise<Check[]> {
  const { pgvector } = store;
  return [
    await check("permissions", () => checkPermissions(store)),
    ...(pgvector ? [await check("pgvector", () => checkPgvector(pgvector))] : []),
  ];
}
