import { setImmediate } from "node:timers/promises";
import { BUILT_IN, type Extractor } from "../extractor.ts";
import { conceptsOf } from "./concepts.ts";
import { triplesBySentence } from "./extract.ts";
import { verdictOn } from "./repeats.ts";

/** A request waits this long at each of its turns on the event loop, and a `recall` takes several. */
const SLICE_MS = 0.25;

async function gather<Item>(steps: Iterable<Item[]>, signal: AbortSignal): Promise<Item[]> {
  const all: Item[] = [];
  let resumed = performance.now();
  signal.throwIfAborted();
  for (const items of steps) {
    all.push(...items);
    if (performance.now() - resumed < SLICE_MS) continue;
    await setImmediate();
    signal.throwIfAborted();
    resumed = performance.now();
  }
  return all;
}

function* each<Input, Item>(inputs: Input[], step: (input: Input, index: number) => Item[]): Generator<Item[]> {
  for (const [index, input] of inputs.entries()) yield step(input, index);
}

/** Finds plain English statements by grammar, with no language model. */
export const builtInExtractor: Extractor = {
  name: BUILT_IN,
  extract: (chunk, known, { signal }) => gather(triplesBySentence(chunk, known), signal),
  conceptualise: (elements, { signal }) => gather(each(elements, conceptsOf), signal),
  compare: (comparisons, { signal }) =>
    gather(
      each(comparisons, (comparison) => [verdictOn(comparison)]),
      signal,
    ),
};
