import { head } from "../../base/text.ts";

/** A passage is what recall returns: long enough to stand alone, short enough to be about one thing. */
const LONGEST = 2400;
/** A heading or a short line is joined to what follows it. */
const SHORTEST = 120;
const BREAKS = [/\n/g, /[.!?]["')\]]*\s|[。！？]/g, /\s/g];

/** Cuts text that is over the length of a passage at a line, else a sentence, else a word. */
export function cutToSize(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > LONGEST) {
    const window = head(text.slice(start, start + LONGEST + 1), LONGEST);
    const ends = BREAKS.map(
      (pattern) => [...window.matchAll(pattern)].map((found) => found.index + found[0].length).at(-1) ?? 0,
    );
    const length = ends.find((end) => end > LONGEST / 3) ?? window.length;
    parts.push(text.slice(start, start + length));
    start += length;
  }
  return [...parts, text.slice(start)].filter((part) => /\S/.test(part));
}

export interface DocumentPart {
  text: string;
  /** Those that it stands under, outermost first. */
  headings: string[];
  /** Counted from 1. */
  firstLine: number;
  lastLine: number;
}

/** A document's paragraphs, as passages. */
export function splitDocument(text: string): DocumentPart[] {
  const paragraphs: string[] = [];
  let start = 0;
  for (const gap of text.matchAll(/\r?\n(?:[ \t]*\r?\n){1,50}/g)) {
    if (gap.index - start < SHORTEST) continue;
    paragraphs.push(text.slice(start, gap.index));
    start = gap.index + gap[0].length;
  }
  const breaks = (some: string): number => some.split("\n").length - 1;
  let [at, firstLine] = [0, 1];
  return [...paragraphs, text.slice(start)]
    .flatMap((paragraph) => cutToSize(paragraph.trimEnd()))
    .map((part) => {
      const from = text.indexOf(part, at);
      const line = firstLine + breaks(text.slice(at, from));
      [at, firstLine] = [from + part.length, line + breaks(part)];
      return { text: part, headings: [], firstLine: line, lastLine: line + breaks(part.trimEnd()) };
    });
}
