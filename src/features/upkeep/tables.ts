import { opaque } from "../../db/table.ts";
import { type ImportVerdict, knownByIdentity } from "../../graph/import-rule.ts";
import { pointsAt, type VersionedTable, type VersionOf, versionedTable } from "../../graph/table.ts";
import type { Finding } from "./finding.ts";

/**
 * The owner's word that a finding is a false alarm. It names rows and holds none of their words. It only points at
 * them, so that it keeps no entity alive and stands in the way of no undo.
 */
const dismissal = {
  kind: opaque<Finding["kind"]>(),
  entity_id: pointsAt("entities").nullable(),
  other_entity_id: pointsAt("entities").nullable(),
  fact_id: pointsAt("facts").nullable(),
  other_fact_id: pointsAt("facts").nullable(),
  passage_id: pointsAt("passages").nullable(),
};
export type Dismissal = VersionOf<typeof dismissal>;

declare module "../../graph/schema.ts" {
  interface Versioned {
    dismissals: Dismissal;
  }
}

export const dismissals: VersionedTable = versionedTable({
  name: "dismissals",
  columns: dismissal,
  indexed: ["entity_id", "fact_id", "passage_id"],
  history: {
    kind: "dismissal",
    describe(row, then) {
      const names = [then.name(row.entity_id), then.name(row.other_entity_id), then.subject(row.fact_id)];
      return [`${names.filter(Boolean).join(" and ") || "A passage"}: ${row.kind}`, "a false alarm"];
    },
  },
  summary: { noun: "dismissal" },
  onImport: {
    async prepare(rows, importing) {
      if (!importing.tx.byOwner) return () => ({ skip: "a dismissal, which only the owner can bring in" });
      return (await knownByIdentity(dismissals, rows, importing)) as (row: Dismissal) => ImportVerdict<Dismissal>;
    },
  },
});
