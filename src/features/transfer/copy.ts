import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { using } from "../../base/closing.ts";
import { invalid } from "../../base/errors.ts";
import { databaseLocation, isPostgresUrl } from "../../base/paths.ts";
import { openDatabase } from "../../db/open.ts";
import { defineOp, filled } from "../../ops/define.ts";
import { copyStore, storeCommand } from "./copy-store.ts";

function createPrivately(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch {
    // It exists, or it cannot: opening it tells which, in better words.
  }
}

export const copyOp = defineOp({
  name: "copy",
  summary: "Copy the whole store, history and tokens included, into an empty database, and verify it.",
  ...storeCommand("Copied and verified"),
  cli: { examples: ["--to postgres://cairn@db/team", "--db postgres://cairn@db/team --to team.db"] },
  input: z.object({ to: filled().describe("A SQLite file or a postgres:// URL") }),

  async run({ to }, context) {
    const { db, schema } = context.runtime;
    const location = databaseLocation(to);
    if (!isPostgresUrl(location)) createPrivately(location);
    return using(openDatabase(location, schema), async (target) => {
      if (target.location !== db.location) return copyStore(db, target, context);
      throw invalid(`${db.location} cannot be copied onto itself.`, "Give the source as --db and the target as --to.");
    });
  },
});
