import { groupBy } from "../base/lists.ts";
import type { Table, Version, Versioned } from "./schema.ts";
import { versionedTables } from "./table.ts";
import type { View } from "./view.ts";
import { type Delta, perTable, type RowChange } from "./writer.ts";

/** Ids read at a time. */
const STRIDE = 5000;

/** Changes the past, outside the journal, as only erasing, encrypting and the mending of a wrong clock's times may. Call under the project's lock. */
export class Rewriter {
  readonly #view: View;
  /** By id, so that a row that is rewritten twice is one change. */
  readonly #changes = new Map<Table, Map<number, RowChange<Version>>>();

  constructor(view: View) {
    this.#view = view;
  }

  /** What became of the open rows, for the followers. */
  get delta(): Delta {
    const delta: Record<Table, RowChange<Version>[]> = perTable(versionedTables(this.#view.session), () => []);
    for (const [table, changes] of this.#changes) delta[table] = [...changes.values()];
    return delta as Delta;
  }

  /**
   * Offers each row of a table, as its versions, oldest first. `revise` answers with one entry for each: the same
   * version, an altered copy, or nothing to drop it.
   */
  async each<T extends Table>(
    table: T,
    revise: (versions: Versioned[T][]) => Promise<(Versioned[T] | undefined)[]> | (Versioned[T] | undefined)[],
  ): Promise<void> {
    const { session, project } = this.#view;
    // The rows are handled whole, so any one table's type stands for all.
    const name = table as "masks";
    const changes = this.#changes.get(table) ?? new Map<number, RowChange<Version>>();
    this.#changes.set(table, changes);
    for (let from = 0; from <= project.counter; from += STRIDE) {
      const rows: Version[] = await this.#view
        .versions(name)
        .where("id", ">=", from)
        .where("id", "<", from + STRIDE)
        .execute();
      const rewritten = new Map<number, Version[]>();
      for (const [id, versions] of groupBy(rows, (row) => row.id)) {
        const revised = await revise(versions.sort((a, b) => a.added_in - b.added_in) as Versioned[T][]);
        if (versions.every((version, index) => version === revised[index])) continue;
        const left = spliced(versions, revised);
        rewritten.set(id, left);
        const [before, after] = [versions, left].map((all) => all.find((row) => row.removed_in === null));
        if (before) changes.set(id, { before: changes.get(id)?.before ?? before, after });
      }
      if (rewritten.size === 0) continue;
      await session.sql
        .deleteFrom(name)
        .where("project_id", "=", project.id)
        .where("id", "in", [...rewritten.keys()])
        .execute();
      await session.insert(name, [...rewritten.values()].flat() as Versioned["masks"][]);
    }
  }
}

/** The version that followed a dropped one takes its place in time, so that undo still finds an unbroken line. */
function spliced(versions: Version[], revised: (Version | undefined)[]): Version[] {
  let gap: Version | undefined;
  return versions.flatMap((version, index) => {
    const added_in = gap?.removed_in === version.added_in ? gap.added_in : version.added_in;
    const kept = revised[index];
    gap = kept ? undefined : { ...version, added_in };
    return kept ? { ...kept, added_in } : [];
  });
}
