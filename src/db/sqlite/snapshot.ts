import { CairnError } from "../../base/errors.ts";
import type { Schema } from "../database.ts";
import { runAside } from "./aside.ts";
import { Connection } from "./connection.ts";
import { patiently } from "./patience.ts";
import { formatOf } from "./schema.ts";

/** Writes one moment of a file, which is only read, into a new or empty one. Writers carry on meanwhile. */
export async function snapshotFile(from: string, to: string): Promise<void> {
  await patiently(() => runAside(from, `VACUUM INTO '${to.replaceAll("'", "''")}'`, { readOnly: true }));
}

export async function formatOfFile(path: string, schema: Schema): Promise<number> {
  const connection = new Connection(path, { readOnly: true });
  try {
    return await patiently(() => formatOf(connection, schema));
  } finally {
    connection.close();
  }
}

/** Only reads. Refuses a damaged file, another program's and a newer Cairn's; else gives its format version. */
export async function inspectFile(path: string, schema: Schema): Promise<number> {
  const found = await formatOfFile(path, schema);
  const [checked] = await patiently(() =>
    runAside<{ integrity_check: string }>(path, "PRAGMA integrity_check(1)", { readOnly: true }),
  );
  const verdict = checked?.integrity_check;
  if (verdict === "ok") return found;
  throw new CairnError("database_damaged", {
    kind: "storage",
    message: `${path} is damaged (${verdict?.replaceAll("\n", " ")}).`,
    fix: "Use an earlier backup, or try `.recover` in the sqlite3 shell on a copy.",
  });
}
