import { z } from "zod";
import { using } from "../../base/closing.ts";
import { invalid } from "../../base/errors.ts";
import { writeNewFile } from "../../base/new-file.ts";
import { databaseLocation, isPostgresUrl } from "../../base/paths.ts";
import { createBackup, openBackup } from "../../db/open.ts";
import { snapshotFile } from "../../db/sqlite/snapshot.ts";
import { defineOp, filled } from "../../ops/define.ts";
import { contentsOf, copyStore, storeCommand } from "./copy-store.ts";

function backupPath(file: string): string {
  const location = databaseLocation(file);
  if (!isPostgresUrl(location)) return location;
  throw invalid("A backup is a file, not a URL.", "Give a file's path. Between two databases, use `cairn copy`.");
}

export const backupOp = defineOp({
  name: "backup",
  summary: "Save the whole store as one new SQLite file. Others may keep writing.",
  ...storeCommand("Backed up and checked"),
  cli: { args: ["file"], examples: ["~/backups/cairn-2026-03-01.db"] },
  input: z.object({ file: filled().describe("A path where nothing is yet") }),

  async run({ file }, context) {
    const { db, schema } = context.runtime;
    const path = backupPath(file);
    const contents = await writeNewFile(path, async (draft) => {
      if (db.dialect === "sqlite") await snapshotFile(db.location, draft);
      else await using(createBackup(draft, schema), (target) => copyStore(db, target, context));

      return using(openBackup(draft, schema), (backup) => backup.read(contentsOf));
    });
    if (contents.rows === 0) context.notice(`${db.location} is empty. If that is a surprise, check --db.`);
    return { from: db.location, to: path, ...contents };
  },
});

export const restoreOp = defineOp({
  name: "restore",
  summary: "Fill an empty database from a backup, which is only read.",
  ...storeCommand("Restored and verified"),
  cli: { args: ["file"], examples: ["cairn-2026-03-01.db --db restored.db", "team.db --db postgres://cairn@db/team"] },
  input: z.object({ file: filled().describe("A file that backup made") }),

  async run({ file }, context) {
    const { db, schema } = context.runtime;
    const path = backupPath(file);
    if (path === db.location) throw invalid(`${path} cannot be restored onto itself.`, "Name a new file with --db.");
    const summary = await using(openBackup(path, schema), (backup) => copyStore(backup, db, context));
    return { ...summary, from: path };
  },
});
