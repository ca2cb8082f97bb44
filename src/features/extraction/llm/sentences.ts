import { groupBy, sum } from "../../../base/lists.ts";
import { SENTENCE_END } from "../../../base/text.ts";
import { type Chunk, type Finding, REPLY_TOKENS_PER_BYTE } from "../extractor.ts";
import type { Divisible } from "./dividing.ts";

/** Text with no punctuation is divided at a space, or anywhere if it has none. */
const STRETCH = /.{1,600}(?:$|(?<=\s))|.{1,600}/gsu;
const BYTES_BEFORE = 400;

interface Sentence {
  passage: Chunk["passages"][number];
  text: string;
}

const bytesOf = (texts: readonly { text: string }[]): number => sum(texts.map(({ text }) => Buffer.byteLength(text)));
/** A model's quote may differ from the text in its spaces, case and punctuation. */
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

/** Divides a chunk between its sentences, within a passage too. */
export const bySentences: Omit<Divisible<Chunk, Finding[]>, "question" | "about"> = {
  replyTokens: ({ passages }) => bytesOf(passages) * REPLY_TOKENS_PER_BYTE,

  halves(chunk) {
    const sentences = sentencesOf(chunk);
    if (sentences.length < 2) return [];
    const sizes = sentences.map(({ text }) => Buffer.byteLength(text));
    const middle = Math.max(1, holding(sizes, sum(sizes) / 2));
    return [stretchOf(chunk, sentences, 0, middle), stretchOf(chunk, sentences, middle)];
  },

  /** Goes on from the sentence of the last quote, which may hold more. Quotes out of order show nothing to be finished. */
  resume(chunk, complete) {
    const sentences = sentencesOf(chunk);
    const texts = sentences.map(({ text }) => letters(text));
    const sizes = texts.map(({ length }) => length);
    const whole = texts.join("");
    const places = complete.map(([first]) => {
      const quote = letters(first?.quote ?? "");
      const at = quote ? whole.indexOf(quote) : -1;
      return at < 0 ? -1 : holding(sizes, at);
    });
    const found = places.filter((place) => place >= 0);
    const last = found.at(-1);
    if (!last || found.some((place, n) => place < (found[n - 1] ?? 0))) return undefined;
    return { kept: complete.slice(0, places.indexOf(last)), rest: [stretchOf(chunk, sentences, last)] };
  },
};

/** Which of some consecutive stretches holds this offset. */
function holding(sizes: number[], offset: number): number {
  let end = 0;
  return sizes.findIndex((size) => {
    end += size;
    return end > offset;
  });
}

function sentencesOf({ passages }: Chunk): Sentence[] {
  const sentences: Sentence[] = [];
  for (const passage of passages) {
    for (const text of passage.text.split(SENTENCE_END).flatMap((sentence) => sentence.match(STRETCH) ?? [])) {
      const previous = sentences.at(-1);
      if (previous?.passage === passage && !(letters(text) && letters(previous.text))) previous.text += text;
      else sentences.push({ passage, text });
    }
  }
  return sentences;
}

/** Some of a chunk's sentences, with the few before them, which say who "she" is. */
function stretchOf(chunk: Chunk, sentences: Sentence[], start: number, end?: number): Chunk {
  let from = Math.max(0, start - 1);
  while (from > 0 && bytesOf(sentences.slice(from - 1, start)) <= BYTES_BEFORE) from--;
  const before = passagesOf(sentences.slice(from, start)).map(({ speaker, text }) =>
    speaker ? `${speaker}: ${text}` : text,
  );
  const earlier = bytesOf(sentences.slice(0, start)) < BYTES_BEFORE ? chunk.before : undefined;
  return {
    ...chunk,
    before: [earlier, ...before].filter(Boolean).join("\n") || undefined,
    passages: passagesOf(sentences.slice(start, end)),
  };
}

function passagesOf(sentences: Sentence[]): Chunk["passages"] {
  return [...groupBy(sentences, ({ passage }) => passage)].map(([passage, own]) => ({
    ...passage,
    text: own
      .map(({ text }) => text)
      .join("")
      .trim(),
  }));
}
