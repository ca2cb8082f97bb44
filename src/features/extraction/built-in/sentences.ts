import { UNSETTLED, unsettlesSection } from "./doubts.ts";
import { wordSet } from "./lexicon.ts";

/** Nobody writes a plain statement this long, and the cap keeps the work on each sentence small. */
const LONGEST_SENTENCE = 600;
/** A line shorter than this was ended by its writer, not wrapped. */
const WRAPPED_LINE = 60;

const FENCE = /^\s{0,8}(?:```|~~~)/;
const MARKER = /^\s{0,12}(?:[-*+•]|\d{1,3}[.)])\s/;
const LABEL = /^[\p{L} .*_]{1,40}:[*_]{0,2}\s/u;
const NOT_PROSE = /^(?: {4}|\t|\s{0,3}[#>])|[|{}\t]|=>| = |^\s{0,12}\[ \]/;
/** A short line with no full stop, or one that leads in with a colon. */
const HEADING_LIKE = /^(?:\S+\s+){0,4}\S*[^\s.!?,]$|:[*_]{0,2}$/;
/** Markdown's headings rank from 1 to 6, and list items below this by their indent. */
const PLAIN_HEADING = 7;
const ABBREVIATION = /(?:^|[\s(.])(?:\p{Lu}|\d|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Corp|Co|Ltd|No|vs|e\.g|i\.e)$/u;
const OPENERS = wordSet("The A An He She It They We I His Her Its Their Our My This That There In On But");

/** Follows headings and lists from line to line, and from one passage to the next. */
export class Outline {
  /** The rank of the unsettled heading or item that the text is under. */
  #under: number | undefined;
  #listed = false;

  /** Whether a line comes under something like "Rejected" or "Next steps". */
  unsettles(line: string, isItem: boolean): boolean {
    const text = line.trim();
    if (!text) return false;
    const indent = line.length - line.trimStart().length;
    const hashes = /^#{1,6}(?=\s)/.exec(text)?.[0].length;
    // "Pat leads Search" is short too, but has no heading's form.
    const heads =
      text.length < LONGEST_SENTENCE &&
      HEADING_LIKE.test(text) &&
      (UNSETTLED.test(text) || /^(?:\S+(?: \S+)?|\*.*\*|.*:)$/.test(text)) &&
      /\p{L}/u.test(text);
    const rank = hashes ?? (isItem ? PLAIN_HEADING + 1 + indent : heads ? PLAIN_HEADING : undefined);
    if (this.#under !== undefined) {
      const leavesList = indent === 0 && this.#under >= PLAIN_HEADING && this.#listed;
      if (rank === undefined ? leavesList : rank <= this.#under) this.#under = undefined;
    }
    const under = this.#under !== undefined;
    if (!under && rank !== undefined && unsettlesSection(text.slice(0, LONGEST_SENTENCE)))
      [this.#under, this.#listed] = [rank, false];
    this.#listed ||= isItem;
    return under;
  }
}

/** Runs of prose, verbatim. Code, tables, headings, quotations and what is only planned give "". */
export function* blocks(text: string, outline: Outline): Generator<string> {
  let block = "";
  let last = "";
  let fenced = false;
  for (const [line] of text.matchAll(/[^\n]*\n?/g)) {
    const marker = MARKER.exec(line)?.[0] ?? "";
    const content = line.slice(marker.length);
    const trimmed = content.trim();
    if (FENCE.test(line)) fenced = !fenced;
    const unsettled = !fenced && outline.unsettles(line, marker !== "");
    const skipped = fenced || FENCE.test(line) || !trimmed || NOT_PROSE.test(content) || unsettled;
    const wrapped =
      last.length >= WRAPPED_LINE || /^\p{Ll}/u.test(trimmed) || /(?:^| )(?:if|that|at|in|of|and|the|,)$/i.test(last);
    if (skipped || marker || !wrapped || LABEL.test(trimmed)) {
      yield block;
      block = "";
    }
    if (!skipped) block += content;
    last = trimmed;
  }
  yield block;
}

/** Each sentence of a block verbatim, or "" for a stretch that was skipped, so that the caller can pause there too. */
export function* sentences(block: string): Generator<string> {
  const kept = (sentence: string): string => (sentence.length > LONGEST_SENTENCE ? "" : sentence.trim());
  let start = 0;
  for (const { 0: stop, index } of block.matchAll(/[.!?]["'”’)*]{0,3}(?=\s)/g)) {
    const end = index + stop.length;
    const next = /\S+/.exec(block.slice(end, end + 20))?.[0] ?? "";
    if (stop === "." && ABBREVIATION.test(block.slice(Math.max(0, index - 6), index)) && !OPENERS.has(next)) continue;
    yield kept(block.slice(start, end));
    start = end;
  }
  yield kept(block.slice(start));
}
