import type { WordSigns } from "../models.ts";

const LETTER = /[\p{L}\p{N}]/u;
/** In these scripts no space ends a word, so each token is one. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** Joins tokens into words, by either convention: `##` goes on with a word, and `▁` or `Ġ` begins one. */
export function wordSigns(tokens: readonly (string | undefined)[], states: Float32Array, width: number): WordSigns {
  const marksStarts = tokens.some((token) => /^[▁Ġ]/.test(token ?? ""));
  const found: { word: string; from: number; until: number }[] = [];
  for (const [at, token = ""] of tokens.entries()) {
    const piece = token.replace(/^(##|[▁Ġ])/, "");
    if (!LETTER.test(piece)) continue;
    const last = found.at(-1);
    const goesOn = (marksStarts ? piece === token : piece !== token) && !UNSPACED.test(piece);
    if (goesOn && last?.until === at) Object.assign(last, { word: last.word + piece, until: at + 1 });
    else found.push({ word: piece, from: at, until: at + 1 });
  }
  const stride = Math.ceil(width / 32);
  const signs = new Uint32Array(found.length * stride);
  for (const [index, { from, until }] of found.entries()) {
    for (let dimension = 0; dimension < width; dimension++) {
      let sum = 0;
      for (let at = from; at < until; at++) sum += states[at * width + dimension] as number;
      if (sum > 0) (signs[index * stride + (dimension >> 5)] as number) |= 1 << (dimension & 31);
    }
  }
  return { words: found.map(({ word }) => word), signs };
}
