import { type Entry, Graph, type WriteOptions, type Written } from "../../../../graph/graph.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { importPlaceOf, importUndone, isUndone, saveImportPlace } from "../../import-place.ts";

/** Makes all that several importers write one change. It is noted in the store, so a run after a kill adds to the same. */
export class OneChange extends Graph {
  readonly #store: string;
  #change?: string;

  constructor(graph: Graph, folder: string) {
    super(graph.scope);
    this.#store = `folder ${folder}`;
  }

  override async write<T extends object>(
    work: (tx: Writer, entry: Entry) => Promise<T>,
    options: WriteOptions = {},
  ): Promise<Written<T>> {
    let change: string | undefined;
    const written = await super.write(async (tx, entry) => {
      const place = await importPlaceOf(tx, this.#store);
      const begun = place?.finished === 0 ? (place.change_id ?? undefined) : undefined;
      const undone = await isUndone(tx, begun);
      if (undone && this.#change) throw importUndone();
      const result = await work(tx, entry);
      if (!undone) entry.parent = begun ?? entry.parent;
      const root = entry.parent ?? ((await tx.finish()) ? tx.changeId : undefined);
      if (root === undefined) return result;
      if (root !== begun) await saveImportPlace(tx, this.#store, { fingerprint: "folder", change_id: root });
      change = tx.publicId("change", root);
      return result;
    }, options);
    if (!options.dryRun) this.#change ??= change;
    return written;
  }

  /** Ends the change, and gives its id if there is one. */
  async finish(): Promise<string | undefined> {
    const end = { fingerprint: "folder", finished: 1 };
    if (this.#change) await super.write((tx) => saveImportPlace(tx, this.#store, end).then(() => ({})));
    return this.#change;
  }
}
