import { mapPaced } from "../../base/pace.ts";
import { head } from "../../base/text.ts";
import type { Block } from "./outline.ts";

/** A passage is what recall returns: long enough to stand alone, short enough to be about one thing. */
const LONGEST = 2400;
/** A code block, or a table's row, stays whole up to this length. */
const LONGEST_WHOLE = 6000;
/** What is too long is not cut into parts shorter than this, but for its last. */
const SHORTEST_PART = 600;
/** A shorter block says little alone, and is joined to what follows it in its section. */
const SHORTEST = 40;
/** A paragraph up to this length introduces the list, table or code that follows it. */
const LONGEST_LEAD = 200;
const LONGEST_HEADING = 200;
const BREAKS = [/\n/g, /[.!?]["')\]]*\s|[。！？]/g, /\s/g];
const FRONT_MATTER =
  /^(---|\+\+\+)[ \t]*\n(?=(?:#.*\n){0,20}[^\s#][^\n:=]{0,80}[:=])[\s\S]{0,20000}?\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/;

/** What it costs to begin a passage at a line. An item costs more the deeper it is. From `avoid` on, none begins there. */
const COST = { always: 0, block: 1, item: 2, gap: 200, sentence: 201, line: 202, avoid: 255 };

export interface DocumentPart {
  text: string;
  /** Those that it stands under, outermost first. */
  headings: string[];
  /** From 1. A repeated table header or code fence does not count. */
  firstLine: number;
  lastLine: number;
}

/** Code or a table, with the lines that make a part of it whole. The numbers are offsets in the text. */
interface Form {
  start: number;
  body: number;
  end: number;
  opening: string;
  closing: string;
}

/** Cuts text that is over the length of a passage at a line, else a sentence, else a word. */
export function cutToSize(text: string): string[] {
  return sized(text).filter((part) => /\S/.test(part));
}

/** Likewise, with nothing left out. */
export function sized(text: string): string[] {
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
  return [...parts, text.slice(start)];
}

/**
 * A document's paragraphs, lists, tables and code blocks, as passages. Whether one begins at a block depends on that block
 * and the one before alone, so an edit leaves the other passages as they were.
 */
export async function splitDocument(given: string): Promise<DocumentPart[]> {
  const { plainWords, readBlocks } = await import("./outline.ts");
  const text = given.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const front = FRONT_MATTER.exec(text)?.[0] ?? "";
  const cuts = new Cuts(text, plainWords);
  // The parser would take front matter for a rule and a heading. Left out, it is a passage of its own.
  readBlocks(front.replace(/[^\n]/g, "") + text.slice(front.length), (block) => cuts.add(block));
  return mapPaced(cuts.passages(), (part) => part);
}

/** Where a text may be cut, learnt from its blocks in order. */
class Cuts {
  readonly #text: string;
  readonly #plainWords: (markdown: string) => string;
  /** The offset of each line, and then of the end. */
  readonly #starts = [0];
  readonly #costs: Uint8Array;
  readonly #forms: Form[] = [];
  readonly #sections: { start: number; headings: string[] }[] = [];
  #above: { level: number; title: string }[] = [];
  #previous: Block | undefined;

  constructor(text: string, plainWords: (markdown: string) => string) {
    this.#text = text;
    this.#plainWords = plainWords;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.#starts.push(at + 1);
    this.#costs = new Uint8Array(this.#starts.length).fill(COST.line);
    this.#starts.push(text.length);
  }

  #at(line: number): number {
    return this.#starts[line] ?? this.#text.length;
  }

  #lines(from: number, to = from + 1): string {
    return this.#text.slice(this.#at(from), this.#at(to));
  }

  add(found: Block): void {
    const { from, depth, title = "" } = found;
    // A rule right under a paragraph of plain text does not make it a heading.
    const isProse = found.kind === "heading" && (title.length > LONGEST_HEADING || /^>|\n/.test(title));
    const block: Block = isProse ? { ...found, kind: "paragraph" } : found;
    if (block.kind === "code" || block.kind === "table") this.#addForm(block);
    if (depth > 0) {
      if (block.kind === "item" && this.#costs[from] === COST.line) this.#costs[from] = COST.item + depth;
      return;
    }
    this.#costs[from] = this.#costBetween(this.#previous, block);
    this.#previous = block;
    if (block.kind !== "heading") return;
    const { level = 1 } = block;
    this.#above = [...this.#above.filter((one) => one.level < level), { level, title: this.#plainWords(title).trim() }];
    this.#sections.push({ start: this.#at(from), headings: this.#above.flatMap((one) => one.title || []) });
  }

  #costBetween(previous: Block | undefined, { kind, from }: Block): number {
    if (!previous) return COST.always;
    if (previous.kind === "rule") return COST.gap;
    if (previous.kind === "heading") return kind === "heading" ? COST.gap : COST.avoid;
    if (kind === "heading" || kind === "rule") return COST.always;
    const { length } = this.#lines(previous.from, from).trim();
    if (previous.kind === "paragraph" && kind !== "paragraph" && length <= LONGEST_LEAD) return COST.avoid;
    return length < SHORTEST ? COST.block : COST.always;
  }

  #addForm({ kind, from, to, fence }: Block): void {
    const body = from + (kind === "table" ? 2 : fence ? 1 : 0);
    const [start, end] = [this.#at(from), this.#at(to)];
    const isWhole = end - start <= (kind === "code" ? LONGEST_WHOLE : LONGEST);
    this.#costs.fill(COST.avoid, from + 1, isWhole ? to : Math.min(body + 1, to));
    if (fence && to - 1 > from) this.#costs[to - 1] = COST.avoid;
    const lines = this.#lines(from, body);
    const opening = lines.length <= LONGEST ? lines : "";
    const closing = fence && opening ? `\n${" ".repeat(opening.indexOf(fence))}${fence}` : "";
    this.#forms.push({ start, body: this.#at(body), end, opening, closing });
  }

  /** Of lines that cost the same, their own words choose one, so that the same is chosen after an edit further up. */
  #rank(line: number): number {
    let cost = this.#costs[line] ?? COST.avoid;
    const own = this.#text.slice(this.#at(line), Math.min(this.#at(line + 1), this.#at(line) + 24));
    if (cost === COST.avoid || own === "\n") return Number.POSITIVE_INFINITY;
    if (cost === COST.line) {
      const before = this.#text.slice(Math.max(0, this.#at(line) - 2), this.#at(line));
      cost = before === "\n\n" ? COST.gap : /[.!?。！？]/.test(before) ? COST.sentence : cost;
    }
    let hash = 0;
    for (let at = 0; at < own.length; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ own.charCodeAt(at), 0x9e3779b1);
    return cost + (hash >>> 0) / 2 ** 32;
  }

  /** The line after the passage that begins at `from`, in a stretch that ends before `to`. */
  #next(from: number, to: number): number {
    if (this.#at(to) - this.#at(from) <= LONGEST + 2) return to;
    let [best, least] = [to, Number.POSITIVE_INFINITY];
    for (let line = from + 1; line < to; line++) {
      const length = this.#at(line) - this.#at(from);
      if (length > LONGEST && best < to) break;
      const rank = length < SHORTEST_PART ? Number.POSITIVE_INFINITY : this.#rank(line);
      if (rank < Number.POSITIVE_INFINITY && rank <= least) [best, least] = [line, rank];
    }
    return best;
  }

  *#ranges(): Generator<[from: number, to: number]> {
    for (let from = 0; from < this.#costs.length; ) {
      const found = this.#costs.indexOf(COST.always, from + 1);
      const to = found < 0 ? this.#costs.length : found;
      while (from < to) {
        const next = this.#next(from, to);
        yield [from, next];
        from = next;
      }
    }
  }

  *passages(): Generator<DocumentPart> {
    let [line, section, form] = [0, -1, 0];
    const lineAt = (offset: number): number => {
      while (line + 1 < this.#costs.length && this.#at(line + 1) <= offset) line++;
      return line + 1;
    };
    /** The first that ends after an offset. */
    const formAt = (offset: number): Form | undefined => {
      while ((this.#forms[form]?.end ?? Number.POSITIVE_INFINITY) <= offset) form++;
      return this.#forms[form];
    };
    for (const [from, to] of this.#ranges()) {
      const whole = this.#lines(from, to).trimEnd();
      let offset = this.#at(from);
      const hasForm = (formAt(offset)?.start ?? Number.POSITIVE_INFINITY) < offset + whole.length;
      for (const part of hasForm && whole.length <= LONGEST_WHOLE + LONGEST ? [whole] : sized(whole)) {
        const first = part.search(/\S/);
        const start = offset + part.lastIndexOf("\n", first) + 1;
        const end = offset + part.trimEnd().length;
        offset += part.length;
        if (first < 0) continue;
        const begun = formAt(start);
        const opening = begun && start >= begun.body ? begun.opening : "";
        const left = formAt(end - 1);
        const goesOn = left && left.start < end && /\S/.test(this.#text.slice(end, left.end));
        while ((this.#sections[section + 1]?.start ?? end) < end) section++;
        yield {
          text: opening + this.#text.slice(start, end) + (goesOn ? left.closing : ""),
          headings: this.#sections[section]?.headings ?? [],
          firstLine: lineAt(start),
          lastLine: lineAt(end - 1),
        };
      }
    }
  }
}
