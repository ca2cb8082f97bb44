import { z } from "zod";
import { count } from "../../../base/text.ts";
import { cleanFiles, requestScrub } from "../../../db/scrub.ts";
import { Rewriter } from "../../../graph/rewrite.ts";
import { defineOp } from "../../../ops/define.ts";
import type { VariableRow } from "../tables.ts";
import { Keyring } from "./keyring.ts";
import { lockedNotice } from "./locked.ts";

export const secretRekey = defineOp({
  name: "secret_rekey",
  summary: "Encrypt every stored secret anew with the first key, so that the other keys can be dropped.",
  guidance: "It covers all projects and earlier values too. No value changes, so there is nothing to undo.",
  access: "owner",
  local: true,
  storeWide: true,
  idempotent: true,
  cli: { command: "secret rekey", examples: [""] },
  input: z.object({}),
  output: z.object({
    encrypted: z.int().describe("Values, earlier ones included, that were under another key"),
    locked: z.int().describe("Values that no key here opens, which are left as they are"),
  }),

  async run(_, { graph, runtime, notice }) {
    const key = new Keyring(runtime);
    const totals = { encrypted: 0, locked: 0 };
    async function resealed(row: VariableRow): Promise<VariableRow> {
      if (row.sealed === null || key.isCurrent(row.sealed)) return row;
      const value = key.open(row.name, row.sealed);
      totals[value === undefined ? "locked" : "encrypted"]++;
      return value === undefined ? row : { ...row, sealed: await key.seal(row.name, value) };
    }
    const holders = await runtime.db.read(({ sql }) =>
      sql
        .selectFrom("projects")
        .selectAll()
        .where("id", "in", sql.selectFrom("variables").select("project_id"))
        .orderBy("name")
        .execute(),
    );
    for (const project of holders.filter((one) => graph.scope.visible?.(one) ?? true)) {
      const within = graph.in(project.name);
      await within.write(async (tx) => {
        // Undo brings earlier versions back, so they must open without the old key too.
        await new Rewriter(tx).each("variables", (versions) => Promise.all(versions.map(resealed)));
        if (totals.encrypted > 0) await requestScrub(tx.session);
        return {};
      });
    }
    if (totals.encrypted > 0) await cleanFiles(runtime.db, notice);
    const locked = await runtime.db.read((session) => lockedNotice(session, runtime));
    if (locked) notice(locked);
    return totals;
  },

  text: ({ encrypted, locked }) =>
    `Encrypted ${count(encrypted, "value")} anew. ${
      locked > 0
        ? `No key here opens ${count(locked, "other")}, so keep any older key that you have.`
        : "Only the first key is needed now, except for older backups and exports."
    }`,
});
