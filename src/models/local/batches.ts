/**
 * Fewer texts than this are read one by one. An 8-bit model rounds over its whole batch, so a text's vector differs a
 * little with its company (a cosine of 0.99), and that is worth the speed only in bulk.
 */
const BULK = 100;
/** No more than one long text, so that a query waits no longer for its turn. */
const CHARACTERS_A_BATCH = 1200;

/** The places of the texts that go to the model together, which are of like length. */
export function batchesOf(texts: readonly string[]): number[][] {
  if (texts.length < BULK) return texts.map((_, place) => [place]);
  const byLength = texts.map(({ length }, place) => ({ length, place })).sort((a, b) => a.length - b.length);
  const batches: number[][] = [];
  for (const { length, place } of byLength) {
    const last = batches.at(-1);
    if (last && (last.length + 1) * length <= CHARACTERS_A_BATCH) last.push(place);
    else batches.push([place]);
  }
  return batches;
}
