// Matching word by word: each word of a query against the word of a document that is closest to it in meaning.
import { foldAccents } from "../../../base/text.ts";
import type { WordSigns } from "../../../models/models.ts";
import { STOP_WORDS } from "../words/stop-words.ts";
import { bitsSet } from "./scan.ts";

function signsAt({ words, signs }: WordSigns, at: number): Uint32Array {
  const stride = signs.length / words.length;
  return signs.subarray(at * stride, (at + 1) * stride);
}

/** What is stored of a document: the first use of each word that carries meaning. */
export function storedSigns(byWord: WordSigns = { words: [], signs: new Uint32Array() }): Uint8Array {
  const words = byWord.words.map(foldAccents);
  const kept = words.flatMap((word, at) =>
    STOP_WORDS.has(word) || words.indexOf(word) < at ? [] : [...signsAt(byWord, at)],
  );
  return new Uint8Array(Uint32Array.from(kept).buffer);
}

/** The signs of those of the model's words that spell each of the query's. The two may cut a text differently. */
export function signsOfWords(byWord: WordSigns, wanted: readonly string[]): Int32Array[][] {
  const words = byWord.words.map(foldAccents);
  const spelt = words.join("");
  const owners = words.flatMap((word, at) => Array<number>(word.length).fill(at));
  return wanted.map((given) => {
    const word = given.replace(/'s$|[^\p{L}\p{N}\p{M}]/gu, "");
    const start = spelt.indexOf(word);
    const places = words.includes(word)
      ? [words.indexOf(word)]
      : start < 0
        ? []
        : owners.slice(start, start + word.length);
    return [...new Set(places)].map((at) => new Int32Array(signsAt(byWord, at)));
  });
}

/** For each word of a query, the cosine of its closest word in a document, as far as signs can tell. */
export function closestWords(query: readonly Int32Array[][], stored: Uint8Array, dimensions: number): number[] {
  const aligned = stored.byteOffset % 4 === 0 ? stored : new Uint8Array(stored);
  const signs = new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4);
  const cosines: number[] = [];
  for (const parts of query) {
    let sum = 0;
    for (const part of parts)
      sum += Math.cos((Math.PI * Math.min(dimensions / 2, fewestDiffering(part, signs))) / dimensions);
    cosines.push(sum / (parts.length || 1));
  }
  return cosines;
}

/** The fewest bits in which a word differs from any of several. Three numbers are added bit by bit, and counted as two. */
function fewestDiffering(word: Int32Array, signs: Int32Array): number {
  const stride = word.length;
  let fewest = stride * 32;
  for (let from = 0; from < signs.length; from += stride) {
    let differing = 0;
    let at = 0;
    for (; at + 3 <= stride && differing < fewest; at += 3) {
      const a = (word[at] as number) ^ (signs[from + at] as number);
      const b = (word[at + 1] as number) ^ (signs[from + at + 1] as number);
      const c = (word[at + 2] as number) ^ (signs[from + at + 2] as number);
      differing += bitsSet(a ^ b ^ c) + 2 * bitsSet((a & b) | (c & (a ^ b)));
    }
    for (; at < stride && differing < fewest; at++)
      differing += bitsSet((word[at] as number) ^ (signs[from + at] as number));
    if (differing < fewest) fewest = differing;
  }
  return fewest;
}
