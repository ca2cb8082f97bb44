import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { using } from "../../base/closing.ts";
import { invalid } from "../../base/errors.ts";
import { targetOf } from "../../base/links.ts";
import { writeNewFile } from "../../base/new-file.ts";
import { databaseLocation, isPostgresUrl } from "../../base/paths.ts";
import type { Schema } from "../../db/database.ts";
import { currentFormat, EMPTY } from "../../db/format.ts";
import { createBackup, openBackup } from "../../db/open.ts";
import { formatOfFile, snapshotFile } from "../../db/sqlite/snapshot.ts";
import { forbidden } from "../../ops/access.ts";
import { defineOp, filled, type OpContext } from "../../ops/define.ts";
import { mayUse } from "../../ops/project-access.ts";
import {
  type Contents,
  contentsOf,
  copyStore,
  type Source,
  type StoreSummary,
  storeCommand,
  storeSummary,
} from "./copy-store.ts";
import { requireMayName } from "./exposure.ts";

function backupPath(file: string): string {
  const location = databaseLocation(file);
  if (!isPostgresUrl(location)) return location;
  throw invalid("A backup is a file, not a URL.", "Give a file's path. Between two databases, use `cairn copy`.");
}

/** `source` is this process's store, or a transaction on it that has written nothing yet. */
function writeBackup(source: Source, path: string, context: OpContext): Promise<Contents> {
  const { db, schema } = context.runtime;
  return writeNewFile(path, async (draft) => {
    if (db.dialect === "sqlite") await snapshotFile(db.location, draft);
    else await using(createBackup(draft, schema), (target) => copyStore(source, target, context));

    return using(openBackup(draft, schema), (backup) => backup.read(contentsOf));
  });
}

/** Copies a SQLite store of an older format as it is: opening it would upgrade what the backup is to secure. */
export async function backUpOlder(location: string, file: string, schema: Schema): Promise<StoreSummary | undefined> {
  if (isPostgresUrl(location) || !existsSync(location)) return undefined;
  const format = await formatOfFile(location, schema);
  if (format === EMPTY || format === currentFormat(schema)) return undefined;
  const to = backupPath(file);
  const contents = await writeNewFile(to, async (draft) => {
    await snapshotFile(location, draft);
    return using(openBackup(draft, schema), (backup) => backup.read(contentsOf));
  });
  return { from: location, to, ...contents };
}

function placeToKeep({ db, settings }: OpContext["runtime"]): string {
  const store = db.dialect === "sqlite" ? db.location.replace(/\.db$/, "") : join(settings.home, "postgres");
  return `${store}.replaced-${new Date().toISOString().replace(/[:.]/g, "-")}.db`;
}

/** Asked of the backup itself, so that it covers a project that began meanwhile. */
async function requireAllOpenTo({ caller, runtime }: OpContext, backup: string): Promise<void> {
  const projects = await using(openBackup(backup, runtime.schema), (db) =>
    db.read(({ sql }) => sql.selectFrom("projects").selectAll().execute()),
  );
  if (projects.every((project) => mayUse(caller, project))) return;
  throw forbidden(
    "Nothing was written: a backup would hold other members' private projects, or those of an app's users, which this token may not read.",
    "Run `cairn backup` on the server's machine, or export the projects that you need.",
  );
}

export const backupOp = defineOp({
  name: "backup",
  summary: "Save the whole store as one new SQLite file. Others may keep writing.",
  ...storeCommand("Backed up and checked"),
  cli: { args: ["file"], examples: ["~/backups/cairn-2026-03-01.db"] },
  input: z.object({ file: filled().describe("A path where nothing is yet") }),

  async run({ file }, context) {
    requireMayName(context.caller, file);
    const { db } = context.runtime;
    const path = backupPath(file);
    const contents = await writeBackup(db, path, context);
    if (context.caller.remote) await requireAllOpenTo(context, path);
    if (contents.rows === 0) context.notice(`${db.location} is empty. If that is a surprise, check --db.`);
    return { from: db.location, to: path, ...contents };
  },
});

const restored = storeCommand("Restored and verified");

export const restoreOp = defineOp({
  name: "restore",
  summary: "Fill an empty database from a backup, which is only read, or replace a store with one.",
  ...restored,
  cli: {
    args: ["file"],
    examples: [
      "cairn-2026-03-01.db --replace",
      "cairn-2026-03-01.db --db restored.db",
      "team.db --db postgres://cairn@db/team",
    ],
  },
  input: z.object({
    file: filled().describe("A file that backup made"),
    replace: z.boolean().optional().describe("Replace what the store holds, after backing that up. For the owner"),
    keep: filled()
      .optional()
      .describe("With replace, where that backup goes. Default: beside the store, or in Cairn's folder"),
  }),
  output: storeSummary.extend({ kept: z.string().optional().describe("The backup of what was replaced") }),

  async run({ file, replace, keep }, context) {
    const { db, schema } = context.runtime;
    const path = backupPath(file);
    if (targetOf(path) === targetOf(db.location))
      throw invalid(`${path} cannot be restored onto itself.`, "Name a new file with --db.");
    if (keep && !replace) throw invalid("keep is only for a restore that replaces.", "Add replace, or leave keep out.");
    if (replace && context.caller.role !== "owner")
      throw forbidden(
        "Only the owner may replace a store.",
        "If the owner wants this done from a script, add --as-owner.",
      );
    let kept: string | undefined;
    const save = (held: Source): Promise<Contents> => {
      kept = keep ? backupPath(keep) : placeToKeep(context.runtime);
      return writeBackup(held, kept, context);
    };
    const summary = await using(openBackup(path, schema), (backup) =>
      copyStore(backup, db, context, replace ? save : undefined),
    );
    return { ...summary, from: path, ...(kept && { kept }) };
  },

  text: (result) =>
    restored.text(result) +
    (result.kept ? `\nWhat it replaced is kept in ${result.kept}. To go back, restore that.` : ""),
});
