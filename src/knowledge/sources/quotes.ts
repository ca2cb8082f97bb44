import { sql } from "kysely";
import { chunks, idsOf } from "../../base/lists.ts";
import { redactSecrets } from "../../base/secrets.ts";
import { quoted } from "../../base/text.ts";
import type { Fact, Passage, Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import type { Item } from "../facts/place.ts";
import type { Search } from "../search.ts";

/** Compares passages of one source by where they stand in it. */
export const inOrder = (a: Passage, b: Passage): number =>
  a.source_id - b.source_id || a.ordinal - b.ordinal || a.id - b.id;

export async function passagesOf(view: View, source: string): Promise<Passage[]> {
  const deliveries = await view.find("sources", "name", [source]);
  const passages = await view.find("passages", "source_id", idsOf(deliveries));
  return passages.sort(inOrder);
}

/** Evens out what copying changes (case, curly quotes, dashes, spacing), keeping each character's place in the original. */
export function level(text: string): { text: string; places: number[] } {
  const places: number[] = [];
  const parts: string[] = [];
  for (const { 0: run, index } of text.matchAll(/\s+|\P{M}\p{M}*|\p{M}+/gu)) {
    const plain = /^\s/.test(run) ? " " : run.normalize("NFC").toLowerCase();
    parts.push(plain);
    for (let n = 0; n < plain.length; n++) places.push(index);
  }
  places.push(text.length);
  const levelled = parts.join("").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[‐-―]/g, "-");
  return { text: levelled, places };
}

/** The same text as `level` gives, far faster, for finding which passages hold a quote. */
export function levelText(text: string): string {
  return /^[\t-\r -~]*$/.test(text) ? text.toLowerCase().replace(/\s+/g, " ") : level(text).text;
}

const needleOf = (quote: string): string => levelText(redactSecrets(quote).text).trim();

/** A passage, or the part of it that begins at `offset`. */
interface Stretch {
  passage: Passage;
  offset: number;
  text: string;
}

/** Passages without the header or the fences that were added to the parts of a long table or code block. */
function withoutRepeats(passages: readonly Passage[]): Stretch[] {
  let closed = 0;
  return passages.map((passage) => {
    const lines = passage.text.split("\n");
    const { first_line, last_line } = passage;
    const added = first_line === null || last_line === null ? 0 : lines.length - (last_line - first_line + 1);
    // A header has two lines. A fence is opened again only after it was closed.
    const opening = added > 0 ? closed || (added === 2 ? 2 : 0) : 0;
    closed = added > opening ? 1 : 0;
    const offset = lines.slice(0, opening).reduce((sum, line) => sum + line.length + 1, 0);
    return { passage, offset, text: lines.slice(opening, lines.length - closed).join("\n") };
  });
}

/** Stretches as one text. */
class Joined {
  readonly #parts: (Stretch & { start: number; end: number })[] = [];
  readonly #text: string;

  constructor(stretches: readonly Stretch[]) {
    let start = 0;
    const texts = stretches.map((stretch) => {
      const text = levelText(stretch.text).trim();
      this.#parts.push({ ...stretch, start, end: start + text.length });
      start += text.length + 1;
      return text;
    });
    this.#text = texts.join(" ");
  }

  locate(needle: string): Span[] | undefined {
    const at = this.#text.indexOf(needle);
    if (at < 0) return undefined;
    const until = at + needle.length;
    return this.#parts
      .filter(({ start, end }) => start < until && at < end)
      .map(({ passage, offset, text: own, start, end }) => {
        const { text, places } = level(own);
        const shift = (text.startsWith(" ") ? 1 : 0) - start;
        return {
          passage_id: passage.id,
          span_start: offset + (places[Math.max(at, start) + shift] ?? 0),
          span_end: offset + (places[Math.min(until, end) + shift] ?? own.length),
        };
      });
  }
}

/** A source's text, in which quotes are looked for: as its passages show it, or as it was written. One may run across them. */
export class SourceText {
  readonly #passages: readonly Passage[];
  readonly #shown: Joined;
  #written: Joined | undefined;

  constructor(passages: readonly Passage[]) {
    this.#passages = passages;
    this.#shown = new Joined(passages.map((passage) => ({ passage, offset: 0, text: passage.text })));
  }

  /** Empty if the quote is not there. */
  locate(quote: string): Span[] {
    const needle = needleOf(quote);
    const spans = needle ? this.#shown.locate(needle) : [];
    if (spans) return spans;
    this.#written ??= new Joined(withoutRepeats(this.#passages));
    return this.#written.locate(needle) ?? [];
  }
}

/** A source with no more passages is simply read. A longer one is asked for this many at a time. */
const PASSAGES_A_READ = 100;

/** Looks quotes up in a stored source. Undefined if that has no passages. */
async function finderIn(
  view: View,
  source: string,
  search: Search,
): Promise<((quote: string) => Promise<Span[]>) | undefined> {
  const deliveries = idsOf(await view.find("sources", "name", [source]));
  const ids = view.open("passages").clearSelect().select("id").where("source_id", "in", deliveries);
  const { length } = deliveries.length === 0 ? [] : await ids.limit(PASSAGES_A_READ + 1).execute();
  if (length === 0) return undefined;
  const own = view.open("passages").where(sql`source_id + 0`, "in", deliveries);
  let whole: SourceText | undefined;

  return async (quote) => {
    const likely = length > PASSAGES_A_READ ? await search.passagesWith(view, needleOf(quote)) : [];
    for (const some of chunks(likely, PASSAGES_A_READ)) {
      for (const passage of (await own.where("id", "in", some).execute()).sort(inOrder)) {
        const spans = new SourceText([passage]).locate(quote);
        if (spans.length > 0) return spans;
      }
    }
    // The index cannot find a quote that runs across passages, begins inside a word or is masked.
    whole ??= new SourceText(await passagesOf(view, source));
    return whole.locate(quote);
  };
}

/** Credits items to their source, and looks their quotes up in it. */
export async function cite(
  view: View,
  items: readonly Item[],
  source: string | undefined,
  search: Search,
): Promise<Item[]> {
  const quoting = source !== undefined && items.some(({ quote }) => quote !== undefined);
  const find = quoting ? await finderIn(view, source, search) : undefined;
  const details = { source: source ?? null };
  const cited: Item[] = [];
  for (const item of items) {
    const spans = item.quote === undefined ? undefined : ((await find?.(item.quote)) ?? []);
    const unverified = spans?.length === 0 ? whyUnverified(source, find !== undefined) : undefined;
    cited.push({ ...item, details, ...(spans && { spans, unverified }) });
  }
  return cited;
}

function whyUnverified(source: string | undefined, isStored: boolean): string {
  if (source === undefined) return "The quote was not checked, because no source was named. The fact has no evidence.";
  if (!isStored) return `The quote was not checked: ${quoted(source)} has not been ingested. The fact has no evidence.`;
  return `The quote is not in ${quoted(source)}, so it gives the fact no evidence.`;
}

/** Adds the evidence that facts do not have yet. */
export async function addEvidence(tx: Writer, cited: readonly { fact: Fact; spans: Span[] }[]): Promise<void> {
  const key = (fact: number, span: Span): string => `${fact} ${span.passage_id} ${span.span_start} ${span.span_end}`;
  const existing = await tx.find(
    "evidence",
    "fact_id",
    cited.map(({ fact }) => fact.id),
  );
  const known = new Set(existing.map((row) => key(row.fact_id, row)));
  for (const { fact, spans } of cited) {
    for (const span of spans) {
      if (!known.has(key(fact.id, span))) tx.add("evidence", { ...span, fact_id: fact.id });
      known.add(key(fact.id, span));
    }
  }
}
