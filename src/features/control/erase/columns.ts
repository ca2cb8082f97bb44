import { randomBytes } from "node:crypto";
import { z } from "zod";
import { distinct } from "../../../base/lists.ts";
import type { Session } from "../../../db/database.ts";
import { pagesOf, type Row } from "../../../db/pages.ts";
import { type ColumnTraits, columnsWith, type TableDefinition } from "../../../db/table.ts";
import { foldName } from "../../../graph/lineage.ts";
import type { Rewriter } from "../../../graph/rewrite.ts";
import { cell, type Erased, ownerColumn, type Version, type VersionedTable } from "../../../graph/table.ts";
import { blank } from "../../../knowledge/sources/masks.ts";
import type { Phrases } from "../../../knowledge/sources/phrases.ts";

export const cellsSchema = z.object({ table: z.string(), columns: z.array(z.string()), rows: z.int() });
type Cells = z.output<typeof cellsSchema>;

/** Such a column holds another in a form for looking it up, so a report names that other. */
export const isLookupKey = (column: string): boolean => column.endsWith("_key");
export const shownColumn = (column: string): string => column.replace(/_key$/, "");

/** The columns that hold a user's words. */
export const wordedColumns = (table: TableDefinition): [string, ColumnTraits][] =>
  columnsWith(table, (traits) => traits.text && traits.text !== "opaque" && traits);

/** Takes erased words out of the content and name columns of any table, and counts the rows that it alters. */
export class Blanker {
  /** By spelling, what stands for it in every name. So names that were equal stay equal, and no two become one. */
  readonly #standIns = new Map<string, string>();
  /** Those that were stored. A table's `onErase` may do without one. */
  readonly used = new Set<string>();
  readonly #altered = new Map<string, Cells>();

  get altered(): Cells[] {
    return [...this.#altered.values()];
  }

  /** A person with one of the erased `names`, as `foldName` gives them, loses every row. */
  async versions(
    rewriter: Rewriter,
    table: VersionedTable,
    phrases: Phrases,
    erased: Erased & { names: ReadonlySet<string> },
  ): Promise<void> {
    const person = ownerColumn(table, "person");
    const worded = wordedColumns(table);
    if (worded.length === 0 || (phrases.longest === 0 && !person)) return;
    await rewriter.each(table.name, async (versions) => {
      if (person && versions.some((row) => cell(row, person) && erased.names.has(foldName(cell<string>(row, person)))))
        return [];
      const [kept, columns]: [(Version | undefined)[], string[]] = [[], []];
      for (const row of versions) {
        const patch = this.#patch(worded, row as Row, phrases);
        const blanked = Object.keys(patch).length > 0 ? { ...row, ...patch } : row;
        const left = table.onErase ? await table.onErase(row, blanked, erased) : blanked;
        const differing = Object.keys(left === row ? {} : (left ?? patch)).filter(
          (name) => !left || cell(left, name) !== cell(row, name),
        );
        kept.push(left && differing.length === 0 ? row : left);
        columns.push(...differing);
        if (left && differing.length > 0) this.#noteUsed(left);
      }
      this.count(table.name, columns);
      return kept.includes(undefined) ? [] : (kept as typeof versions);
    });
  }

  /** For a table with no history: one project's rows or, with none given, those that are no project's. */
  async rows(session: Session, table: TableDefinition, phrases: Phrases, project?: number): Promise<void> {
    if (wordedColumns(table).length === 0 || phrases.longest === 0) return;
    const [worded, about] = [wordedColumns(table), projectColumn(table)];
    for await (const rows of pagesOf(session, table, project)) {
      for (const row of rows) {
        const patch = about && row[about] ? {} : this.#patch(worded, row, phrases);
        if (Object.keys(patch).length === 0) continue;
        let update = session.sql.updateTable(table.name as "changes").set(patch);
        for (const column of table.key) update = update.where(column as "client", "=", row[column] as string);
        await update.execute();
        this.#noteUsed(patch);
        this.count(table.name, Object.keys(patch));
      }
    }
  }

  #patch(worded: [string, ColumnTraits][], row: Row, phrases: Phrases): Record<string, string> {
    const inName = (text: string): string => this.#renamed(text, phrases);
    const inContent = (text: string): string => blank(text, phrases.in(text));
    const patch: Record<string, string> = {};
    for (const [column, { text: kind, json, owner }] of worded) {
      const text = row[column] as string | null;
      // Clients ask for a project by its name, so only its owner may change that.
      if (!text || owner === "project") continue;
      const revise = kind === "name" ? inName : inContent;
      const revised = json ? revisedJson(text, inName, revise) : revise(text);
      if (revised !== text) patch[column] = revised;
    }
    return patch;
  }

  #noteUsed(row: object): void {
    const stored = JSON.stringify(row);
    for (const standIn of this.#standIns.values()) if (stored.includes(standIn)) this.used.add(standIn);
  }

  #renamed(name: string, phrases: Phrases): string {
    let [renamed, done] = ["", 0];
    for (const [start, end] of phrases.in(name).sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
      if (end <= done) continue;
      const spelling = name.slice(Math.max(start, done), end);
      if (!this.#standIns.has(spelling)) this.#standIns.set(spelling, `erased_${randomBytes(4).toString("hex")}`);
      renamed += name.slice(done, Math.max(start, done)) + this.#standIns.get(spelling);
      done = end;
    }
    return renamed + name.slice(done);
  }

  /** Counts one row, if any of its columns was altered. */
  count(table: string, columns: string[]): void {
    if (columns.length === 0) return;
    const known = this.#altered.get(table) ?? { columns: [], rows: 0 };
    this.#altered.set(table, {
      table,
      columns: distinct([...known.columns, ...columns.map(shownColumn)]),
      rows: known.rows + 1,
    });
  }
}

/** For one of the store's own tables, the column that names the project that a row is about. */
export function projectColumn(table: TableDefinition): string | undefined {
  return columnsWith(table, ({ owner, json }) => owner === "project" && !json)[0]?.[0];
}

function revisedJson(json: string, inKey: (key: string) => string, inValue: (text: string) => string): string {
  const revised = JSON.stringify(
    JSON.parse(json, (_, value: unknown) => {
      if (typeof value === "string") return inValue(value);
      if (typeof value === "number") return inValue(String(value)) === String(value) ? value : inValue(String(value));
      if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [inKey(key), inner]));
    }),
  );
  return revised === JSON.stringify(JSON.parse(json)) ? json : revised;
}
