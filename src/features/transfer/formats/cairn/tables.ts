import { byText } from "../../../../base/lists.ts";
import type { Schema } from "../../../../db/database.ts";
import type { Row } from "../../../../db/pages.ts";
import type { TableDefinition } from "../../../../db/table.ts";
import { isCounted, isVersioned, type VersionedTable } from "../../../../graph/table.ts";
import type { Amounts } from "../../import-summary.ts";

/** The journal, then each versioned table after those that it points at, then the rest by name. */
export function exportedTables({ tables }: Schema): TableDefinition[] {
  const data = tables.filter(({ holds }) => holds === "data");
  const leads = (table: TableDefinition): boolean => table.name === "changes" || isVersioned(table);
  return [...data.filter(leads), ...data.filter((table) => !leads(table)).sort((a, b) => byText(a.name, b.name))];
}

export const exportedColumns = ({ columns }: TableDefinition): string[] =>
  Object.keys(columns).filter((column) => column !== "project_id");

/** What a row counts as in a summary. Closed versions and placeholders count as nothing. */
export function kindOf(tables: readonly VersionedTable[], table: string, row: Row): keyof Amounts | undefined {
  if (row.removed_in !== null || !isCounted(tables, table, row)) return undefined;
  if (table === "facts") return row.text === null ? "relations" : "observations";
  return table === "entities" || table === "sources" || table === "passages" ? table : undefined;
}
