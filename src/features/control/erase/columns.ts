import { columnsWith } from "../../../db/table.ts";
import { foldName } from "../../../graph/lineage.ts";
import type { Rewriter } from "../../../graph/rewrite.ts";
import { cell, type Erased, ownerColumn, type Version, type VersionedTable } from "../../../graph/table.ts";

export interface Blanking extends Erased {
  /** Of erased entities and people, as `foldName` gives them. */
  names: ReadonlySet<string>;
  blanked(text: string): string;
}

function blankedJson(json: string, blanked: Blanking["blanked"]): string {
  const revised = JSON.stringify(
    JSON.parse(json, (_, value: unknown) => {
      if (typeof value === "string") return blanked(value);
      if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [blanked(key), inner]));
    }),
  );
  return revised === JSON.stringify(JSON.parse(json)) ? json : revised;
}

/** Takes the erased words out of a table's content and name columns. A person with an erased name loses every row. */
export async function blankColumns(rewriter: Rewriter, table: VersionedTable, erased: Blanking): Promise<void> {
  const person = ownerColumn(table, "person");
  // The name of a source or a predicate must stay as its owner has it.
  const columns = columnsWith(
    table,
    (traits) => traits.text && traits.text !== "opaque" && (traits.owner ?? "person") === "person" && traits,
  );
  if (columns.length === 0) return;

  async function revise(row: Version): Promise<Version | undefined> {
    const patch = columns.flatMap(([column, { json }]) => {
      const text = cell<string | null>(row, column);
      return text ? [[column, json ? blankedJson(text, erased.blanked) : erased.blanked(text)]] : [];
    });
    const blanked = { ...row, ...Object.fromEntries(patch) };
    const kept = table.onErase ? await table.onErase(row, blanked, erased) : blanked;
    return kept && Object.keys(kept).every((column) => cell(kept, column) === cell(row, column)) ? row : kept;
  }
  await rewriter.each(table.name, async (versions) => {
    if (person && versions.some((row) => cell(row, person) && erased.names.has(foldName(cell<string>(row, person)))))
      return [];
    const kept = await Promise.all(versions.map(revise));
    return kept.includes(undefined) ? [] : (kept as typeof versions);
  });
}
