import { chunks, groupBy } from "../../base/lists.ts";
import { changes } from "../journal.ts";
import type { Change, Table, Version } from "../schema.ts";
import type { Writer } from "../writer.ts";

/** A change that left a row in some state: the `origin` of its open version, or 0 for absent. */
interface RowEvent {
  change: number;
  state: number;
}

/** What the changes before one did to a row. */
class RowPast {
  /** Oldest first. */
  readonly #events: RowEvent[];
  #byState?: Map<number, RowEvent[]>;

  constructor(versions: Pick<Version, "added_in" | "removed_in" | "origin">[], before: number) {
    const states = new Map<number, number>();
    for (const { removed_in } of versions) if (removed_in !== null) states.set(removed_in, 0);
    for (const { added_in, origin } of versions) states.set(added_in, origin);
    states.delete(before);
    this.#events = [...states].map(([change, state]) => ({ change, state })).sort((a, b) => a.change - b.change);
  }

  /** The `origin` of its first version. */
  get creator(): number | undefined {
    return this.#events[0]?.state;
  }

  stateAfter(change: number): number {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#events[middle] as RowEvent).change <= change) low = middle + 1;
      else high = middle;
    }
    return this.#events[low - 1]?.state ?? 0;
  }

  /** The changes that left it in this state, oldest first. */
  changesTo(state: number): number[] {
    this.#byState ??= groupBy(this.#events, (event) => event.state);
    return (this.#byState.get(state) ?? []).map(({ change }) => change);
  }
}

/** History up to the undo under way. That cannot alter it, so each part is read once, however many steps ask for it. */
export class Past {
  readonly #tx: Writer;
  readonly #rows = new Map<Table, Map<number, RowPast>>();
  readonly #undos: Change[] = [];
  /** Every undo after this change is in `#undos`. */
  #readBackTo: number;

  constructor(tx: Writer) {
    this.#tx = tx;
    this.#readBackTo = tx.changeId;
  }

  /** By id. It may hold other rows too. */
  async of(table: Table, ids: readonly number[]): Promise<ReadonlyMap<number, RowPast>> {
    const known = this.#rows.get(table) ?? new Map<number, RowPast>();
    this.#rows.set(table, known);
    const unread = ids.filter((id) => !known.has(id));
    for (const some of chunks(unread, 5000)) {
      const versions = await this.#tx
        .versions(table as "masks")
        .clearSelect()
        .select(["id", "added_in", "removed_in", "origin"])
        .where("id", "in", some)
        .execute();
      for (const [id, own] of groupBy(versions, (row) => row.id)) known.set(id, new RowPast(own, this.#tx.changeId));
    }
    return known;
  }

  async undosAfter(change: number): Promise<Change[]> {
    if (change < this.#readBackTo) {
      const unread = changes(this.#tx).where("id", ">", change).where("id", "<=", this.#readBackTo);
      for (const undo of await unread.where("reversal", "is not", null).execute()) this.#undos.push(undo);
      this.#readBackTo = change;
    }
    return this.#undos.filter(({ id }) => id > change);
  }
}
