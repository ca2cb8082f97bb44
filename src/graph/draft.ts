import type { Fact, Table, Versioned } from "./schema.ts";
import type { Rows, View } from "./view.ts";
import { Writer } from "./writer.ts";

/**
 * A write of the owner's that is only staged, inside a read, to learn what it would do to facts. Its queries never see
 * its edits, so it suits only work that flushes at its end. A dry run has no such limit, but costs a transaction.
 */
export class Draft extends Writer {
  /** By id, the facts that it edited, as they were at first and as they would be. */
  readonly edits = new Map<number, { was: Fact; is: Fact }>();
  readonly #without: number | undefined;

  /** `without` is a fact to take as removed. */
  constructor(view: View, without?: number) {
    super(view.session, view.project, [], { role: "owner", client: "", connection: "", user: view.user }, view.now);
    this.#without = without;
  }

  override open<T extends Table>(table: T): Rows<T> {
    if (table !== "facts" || this.#without === undefined) return super.open(table);
    return super.open("facts").where("id", "!=", this.#without) as unknown as Rows<T>;
  }

  override put<T extends Table>(table: T, current: Versioned[T] | undefined, version: Versioned[T]): Versioned[T] {
    const is = super.put(table, current, version);
    if (table === "facts" && current)
      this.edits.set(is.id, { was: this.edits.get(is.id)?.was ?? (current as Fact), is: is as Fact });
    return is;
  }

  override async flush(): Promise<void> {}
}
