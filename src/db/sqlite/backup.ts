import { accessSync, constants, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { newDraft } from "../../base/drafts.ts";
import { CairnError, messageOf, unreadable } from "../../base/errors.ts";
import type { Database, Schema } from "../database.ts";
import { currentFormat, EMPTY } from "../format.ts";
import { Connection } from "./connection.ts";
import { openSqlite, SqliteDatabase } from "./database.ts";
import { inspectFile, snapshotFile } from "./snapshot.ts";
import { refuseStaleLog } from "./stale-log.ts";

function noBackup(path: string, reason: string): CairnError {
  return unreadable(`the backup ${path}`, reason, "Give the path of a file that `cairn backup` made.");
}

function damagedBackup(path: string, cause: CairnError): CairnError {
  return new CairnError("database_damaged", {
    kind: "storage",
    message: `Nothing was copied: ${cause.message}`,
    fix: `If ${path} was cut short on its way here, copy it again. Otherwise use an earlier backup. For a JSONL file, use \`cairn import\`.`,
    cause,
  });
}

/** Checks a file and opens it for reading, never creating or changing it. An older one is upgraded in a passing copy. */
export async function openSqliteBackup(path: string, schema: Schema): Promise<Database> {
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    throw noBackup(path, messageOf(error));
  }
  if (!statSync(path).isFile()) throw noBackup(path, "it is not a file");
  refuseStaleLog(path);
  const found = await inspectFile(path, schema).catch((error: unknown) => {
    throw error instanceof CairnError && error.code === "database_damaged" ? damagedBackup(path, error) : error;
  });
  if (found === EMPTY) throw noBackup(path, "it holds no store");
  if (found === currentFormat(schema)) return new SqliteDatabase(new Connection(path, { readOnly: true }), schema);

  const { path: copy, discard } = newDraft(join(tmpdir(), "cairn-restore"));
  try {
    await snapshotFile(path, copy);
    const upgraded = await openSqlite(copy, schema);
    const close = upgraded.close.bind(upgraded);
    return Object.assign(upgraded, { close: () => close().finally(discard) });
  } catch (error) {
    discard();
    throw error;
  }
}
