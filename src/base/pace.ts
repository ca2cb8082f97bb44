// Long work shares the one thread with every other call, by giving the event loop a turn once a slice of time is used.
import { setTimeout as sleep } from "node:timers/promises";

const SLICE_MS = 8;

/** One piece of work's use of the thread. */
export class Pace {
  #sliceEnds = performance.now() + SLICE_MS;

  restart(): void {
    this.#sliceEnds = performance.now() + SLICE_MS;
  }

  /** Await it between steps. Until the slice is used, there is nothing to wait for. */
  step(): Promise<void> | undefined {
    return performance.now() < this.#sliceEnds
      ? undefined
      : new Promise((resume) => setImmediate(resume)).then(() => this.restart());
  }
}

/** A loop over items that may be very many. */
export async function eachPaced<T>(items: Iterable<T>, visit: (item: T, index: number) => void): Promise<void> {
  const pace = new Pace();
  let index = 0;
  for (const item of items) {
    visit(item, index++);
    const turn = pace.step();
    if (turn) await turn;
  }
}

export async function mapPaced<T, U>(items: Iterable<T>, map: (item: T, index: number) => U): Promise<U[]> {
  const mapped: U[] = [];
  await eachPaced(items, (item, index) => mapped.push(map(item, index)));
  return mapped;
}

/** Work that yields wherever it may pause. */
export type Steps<Result> = Generator<void, Result>;

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

export async function runPaced<Result>(steps: Steps<Result>): Promise<Result> {
  for (const pace = new Pace(); ; await pace.step()) {
    const began = performance.now();
    const { done, value } = steps.next();
    // A read from PostgreSQL takes a turn for each of its statements, so it would sit out several long steps in a row.
    const rest = (performance.now() - began) / 8;
    if (rest > SLICE_MS) await sleep(rest);
    if (done) return value;
  }
}
