import { byId, idsOf } from "../../../../base/lists.ts";
import { count } from "../../../../base/text.ts";
import type { Row } from "../../../../db/pages.ts";
import { columnsWith } from "../../../../db/table.ts";
import { type Importing, type ImportVerdict, knownByIdentity } from "../../../../graph/import-rule.ts";
import { updateControl } from "../../../../graph/projects.ts";
import { type Entity, PINNED, type Table, UNREVIEWED } from "../../../../graph/schema.ts";
import type { Version, VersionedTable } from "../../../../graph/table.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { MOST_REPORTED } from "../../import-lines.ts";
import { noAmounts, type Skipped } from "../../import-summary.ts";
import type { Batch } from "./file.ts";
import { kindOf } from "./tables.ts";

/** A row of any versioned table. */
type Stored = Row & Version;

/**
 * Carries rows from an export's ids to a project's. A row that the project has already maps to that; any other moves up
 * by `base`, into a range that the import's first change reserves, so its id is the same on every run.
 */
export class Merger {
  readonly added = noAmounts();
  readonly known = noAmounts();
  readonly skipped: Skipped[] = [];
  readonly #byOwner: boolean;
  /** The last id that the export gave out. */
  readonly #span: number;
  readonly #matched = new Map<number, number>();
  readonly #dropped = new Set<number>();
  readonly #unstored = new Map<number, Entity>();
  /** Rows that were forgotten here, by their new ids, until something new needs them. */
  readonly #heldBack = new Map<number, { table: Table; row: Stored }>();
  /** What only the owner may bring. */
  readonly #withheld = { standing: 0, rejections: 0 };
  #base = 0;
  #skips = 0;

  constructor(byOwner: boolean, span: number) {
    this.#byOwner = byOwner;
    this.#span = span;
  }

  /** `root` is the import's first change, if it has made one. The rows are open versions. */
  async add(
    tx: Writer,
    definition: VersionedTable,
    given: Batch["rows"],
    run: { root?: number; dryRun: boolean },
  ): Promise<void> {
    const base = run.root ?? tx.changeId;
    this.#base = base;
    tx.project.counter = Math.max(tx.project.counter, base + this.#span);
    const importing: Importing = {
      tx,
      idOf: (id) => this.#matched.get(id) ?? base + id,
      isDropped: (id) => this.#dropped.has(id),
      isImported: (id) => id > base && id <= base + this.#span,
      unstored: this.#unstored,
    };
    const table = definition.name as Table;
    const rule = definition.onImport ?? {};
    const orphan = (line: number, row: Row): void => {
      this.#dropped.add(Number(row.id));
      if (rule.named) this.skipped.push({ line, reason: `${rule.named(row as Stored)}, as what held it was left out` });
    };
    const items = given.flatMap(({ line, row }) => {
      const moved = this.#move(definition, row, importing);
      if (!moved) orphan(line, row);
      return moved ? { line, from: Number(row.id), row: (rule.adapt?.(moved, importing) ?? moved) as Stored } : [];
    });
    const rows = items.map(({ row }) => row);
    // What a killed run stored is known by its id, however it has been edited since.
    const stored = await tx.find(table, "id", run.root ? rows.map(({ id }) => id) : []);
    const present = new Set(stored.map(({ id }) => id));
    const judge = await (rule.prepare?.(rows, importing) ?? knownByIdentity(definition, rows, importing));
    const removerOf = await rule.forgotten?.(rows, importing);

    const fresh: Stored[] = [];
    const matches: { id: number; row: Stored }[] = [];
    for (const [index, { line, from, row }] of items.entries()) {
      const verdict: ImportVerdict<Version> = present.has(row.id) ? { known: row.id } : judge(row, index);
      const kind = kindOf(tx.tables, table, row);
      const remover = "add" in verdict ? removerOf?.(row) : undefined;
      const needed = definition.references.flatMap(([column]) => this.#heldBack.get(Number(row[column])) ?? []);
      if ("skip" in verdict) this.#skip(from, line, verdict.skip, rule.named !== undefined);
      else if (remover && rule.returnsIfNeeded) {
        this.#heldBack.set(row.id, { table, row });
        if (table === "entities") this.#unstored.set(row.id, row as unknown as Entity);
      } else if (remover) {
        const change = tx.publicId("change", remover);
        this.#skip(
          from,
          line,
          `a ${definition.summary?.noun} that ${change} removed from here; undo that to get it back`,
        );
      } else if (needed.length > 0 && !rule.forgotten) orphan(line, { ...row, id: from });
      else if ("known" in verdict) {
        if (verdict.known !== row.id) this.#matched.set(from, verdict.known);
        if (!importing.isImported(verdict.known)) matches.push({ id: verdict.known, row });
        if (kind) (verdict.revealed ? this.added : this.known)[kind]++;
        if (!this.#byOwner && verdict.outranked) this.#withheld.standing++;
      } else if (table === "rejections" && !this.#byOwner) this.#withheld.rejections++;
      else {
        for (const other of needed) this.#bringBack(tx, other.table, other.row);
        if (kind) this.added[kind]++;
        fresh.push(tx.add(table, this.#permitted(table, verdict.add as Stored) as never, row.id) as unknown as Stored);
      }
    }
    await rule.finish?.(fresh, importing);
    if (rule.recordKnown) {
      const own = byId<Version>(await tx.find(table, "id", idsOf(matches)));
      await rule.recordKnown(
        matches.map(({ id, row }) => ({ own: own.get(id) as Version, row })).filter((match) => match.own),
        importing,
      );
    }
    await this.#markControl(tx, table, rows);
    if (run.dryRun && table === "entities")
      for (const row of fresh) this.#unstored.set(row.id, row as unknown as Entity);
  }

  *notices(): Generator<string> {
    const { standing, rejections } = this.#withheld;
    if (standing + rejections > 0)
      yield `Only the owner can bring standing and rejections into a project that is in use. Left out: the standing of ${count(standing, "fact")}, and ${count(rejections, "rejection")}. To bring them, import the file again with --as-owner.`;
    if (this.#skips > MOST_REPORTED)
      yield `${count(this.#skips, "row")} were skipped; the first ${MOST_REPORTED} are listed.`;
  }

  #skip(id: number, line: number, reason: string, always = false): void {
    this.#dropped.add(id);
    if (always || this.#skips++ < MOST_REPORTED) this.skipped.push({ line, reason });
  }

  #bringBack(tx: Writer, table: Table, row: Stored): void {
    if (!this.#heldBack.delete(row.id)) return;
    const kind = kindOf(tx.tables, table, row);
    if (kind) this.added[kind]++;
    tx.add(table, row as never, row.id);
  }

  /** The row under this project's ids, or nothing if what it points at was skipped. */
  #move(table: VersionedTable, row: Row, { tx, idOf, isDropped }: Importing): Stored | undefined {
    const moved: Row = { ...row, id: this.#base + Number(row.id) };
    for (const [column, { reference, counter }] of columnsWith(table, (traits) => traits)) {
      const id = row[column];
      if (typeof id !== "number") continue;
      if (counter) moved[column] = counter === "position" ? this.#base + id : tx.changeId;
      else if (reference && !isDropped(id)) moved[column] = idOf(id);
      else if (reference?.strength === "loose") moved[column] = null;
      else if (reference) return undefined;
    }
    return moved as Stored;
  }

  #permitted(table: Table, row: Stored): Stored {
    if (this.#byOwner || table !== "facts" || row.standing === UNREVIEWED) return row;
    this.#withheld.standing++;
    return { ...row, standing: UNREVIEWED };
  }

  async #markControl(tx: Writer, table: Table, rows: Stored[]): Promise<void> {
    if (!this.#byOwner) return;
    if (table === "rejections") await updateControl(tx, { has_rejections: 1 });
    if (table === "facts" && rows.some(({ standing }) => standing === PINNED)) await updateControl(tx, { has_pins: 1 });
  }
}
