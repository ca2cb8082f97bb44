import type { Source } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";

/** A longer silence ends a sitting. */
const PAUSE_MS = 3 * 3600e3;
/** Recall reads a thread whole, so none grows past this. */
const LONGEST = 48;

/** Groups a source's passages into threads, carrying on from its last one, so that turns may arrive one call at a time. */
export class Threads {
  #current: { id: number; size: number; lastMs: number | null } | undefined;

  static async after(view: View, delivery: Source | undefined): Promise<Threads> {
    const threads = new Threads();
    if (!delivery) return threads;
    const last = await view
      .open("passages")
      .where("source_id", "=", delivery.id)
      .orderBy("ordinal", "desc")
      .orderBy((eb) => eb("id", "+", 0), "desc")
      .limit(1)
      .executeTakeFirst();
    if (last)
      threads.#current = {
        id: last.thread,
        size: (await view.find("passages", "thread", [last.thread])).length,
        lastMs: last.date_ms,
      };
    return threads;
  }

  /** The thread of the next passage. */
  place(id: number, ms: number | null): number {
    const current = this.#current;
    const continues = current && current.size < LONGEST && Math.abs((ms ?? 0) - (current.lastMs ?? 0)) <= PAUSE_MS;
    this.#current = continues ? { id: current.id, size: current.size + 1, lastMs: ms } : { id, size: 1, lastMs: ms };
    return this.#current.id;
  }
}
