import { type Entry, Graph, type WriteOptions, type Written } from "../../../graph/graph.ts";
import type { Writer } from "../../../graph/writer.ts";

const LONGEST_PAUSE_MS = 60_000;
const LONGEST_SITTING_MS = 15 * 60_000;

/** Makes one change of an editor's saves: readings of the same files, soon after each other, with no write between. */
export class Sitting {
  #last?: { about: string; root: number; counter: number; began: number; at: number };

  /** For one reading. `about` is equal for those of the same files, and undefined for one that joins no other. */
  graphFor(graph: Graph, about: string | undefined): Graph {
    const sitting = this;
    let root: number | undefined;
    return new (class extends Graph {
      override write<T extends object>(
        work: (tx: Writer, entry: Entry) => Promise<T>,
        options?: WriteOptions,
      ): Promise<Written<T>> {
        return super.write(async (tx, entry) => {
          const result = await work(tx, entry);
          if (await tx.finish()) root = sitting.#join(tx, entry, about, root);
          return result;
        }, options);
      }
    })(graph.scope);
  }

  #join(tx: Writer, entry: Entry, about: string | undefined, begun: number | undefined): number {
    const [last, at] = [this.#last, Date.now()];
    const goesOn =
      last !== undefined &&
      last.about === about &&
      tx.changeId === last.counter + 1 &&
      at - last.at < LONGEST_PAUSE_MS &&
      at - last.began < LONGEST_SITTING_MS;
    entry.parent = begun ?? (goesOn ? last.root : entry.parent);
    const root = entry.parent ?? tx.changeId;
    const began = goesOn ? last.began : at;
    this.#last = about === undefined ? undefined : { about, root, counter: tx.project.counter, began, at };
    return root;
  }
}
