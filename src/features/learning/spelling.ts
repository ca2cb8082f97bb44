import { distance } from "fastest-levenshtein";
import { foldAccents, foldCase, head, nearest, squeeze } from "../../base/text.ts";

export const plain = (text: string): string => squeeze(foldCase(text));

/** The one of `names` that `given` could be a slip for. A name that is merely the least unlike it is not offered. */
export function meantBy(given: string, names: readonly string[]): string | undefined {
  const bare = (text: string): string => head(squeeze(foldAccents(text)), 100);
  const [word, known] = [bare(given), names.map(bare)];
  const best = nearest(word, known);
  if (best === undefined || distance(word, best) > Math.max(2, word.length / 3)) return undefined;
  return names[known.indexOf(best)];
}

export function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g);
  return words?.join("_") ?? "node";
}
