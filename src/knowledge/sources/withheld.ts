// What was forgotten, rejected or erased from a source, and so must stay out of its other versions.
import { distinct, idsOf } from "../../base/lists.ts";
import { digest } from "../../base/text.ts";
import { ERASED, type Passage, type Source, type Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { hiddenIn, passagesBehind } from "./former.ts";
import { blank } from "./masks.ts";
import { Phrases, SENTENCE } from "./phrases.ts";
import type { Piece } from "./prepare.ts";

/** A shorter sentence may recur by chance. */
const DISTINCTIVE = 20;
/** So much of what stood beside erased words finds their place again. */
const CONTEXT = 16;
const RUN = new RegExp(`${ERASED}+`, "g");

/** A sentence's digest, and the spans in it that were erased. */
type Erasure = [digest: string, ...spans: [number, number][]];

const fingerprint = (sentence: string): string => digest(sentence).slice(0, 12);

const passagesUnder = (view: View, deliveries: readonly Source[]) =>
  view.open("passages").where("source_id", "in", idsOf(deliveries));

/** The words that masks hide in any version of a source. */
export async function hiddenWords(view: View, deliveries: readonly Source[]): Promise<Phrases> {
  if (deliveries.length === 0) return new Phrases([]);
  const own = passagesUnder(view, deliveries).clearSelect().select("id");
  const former = view.open("former_passages").where("source_id", "in", idsOf(deliveries)).where("covered", "!=", "[]");
  const spans: Span[] = [
    ...(await view.open("masks").where("passage_id", "in", own).execute()),
    ...(await former.execute()).flatMap(hiddenIn),
  ];
  const passages = await passagesBehind(view, spans);
  return new Phrases(
    spans.flatMap(({ passage_id, span_start, span_end }) => {
      const words = passages.get(passage_id)?.text.slice(span_start, span_end) ?? "";
      return [words, ...(words.match(SENTENCE) ?? []).filter(({ length }) => length >= DISTINCTIVE)];
    }),
  );
}

export const spansIn = ({ id, text }: Pick<Passage, "id" | "text">, words: Phrases): Span[] =>
  words.in(text).map(([span_start, span_end]) => ({ passage_id: id, span_start, span_end }));

/** A source's `erased`, after these passages have lost words. One that `is` empty went whole. */
export function withErasures(erased: string | null, altered: readonly { was: string; is: string }[]): string | null {
  const added = altered.flatMap(({ was, is }) =>
    [...was.matchAll(SENTENCE)].flatMap(({ 0: sentence, index }): Erasure[] => {
      if (!is && sentence.length < Math.min(DISTINCTIVE, was.trim().length)) return [];
      const left = is ? is.slice(index, index + sentence.length) : ERASED.repeat(sentence.length);
      const runs = [...left.matchAll(RUN)].map((run): [number, number] => [run.index, run.index + run[0].length]);
      return left === sentence ? [] : [[fingerprint(sentence), ...runs]];
    }),
  );
  return added.length === 0 ? erased : JSON.stringify([...JSON.parse(erased ?? "[]"), ...added]);
}

/**
 * Blanks what was erased from a source in its new `texts`. Erased words are not kept, so they are known by the digest
 * of their sentence or, where that was edited, by their length and what stood beside them.
 */
export async function eraserFor(
  view: View,
  deliveries: readonly Source[],
  texts: readonly string[],
): Promise<(text: string) => string> {
  if (deliveries.length === 0) return (text) => text;
  const former = view
    .open("former_passages")
    .clearSelect()
    .select("passage_id")
    .where("source_id", "in", idsOf(deliveries));
  const blanked = [passagesUnder(view, deliveries), view.versions("passages").where("id", "in", former)];
  const remains: string[] = [];
  for (const rows of blanked)
    remains.push(...(await rows.where("text", "like", `%${ERASED}%`).execute()).map(({ text }) => text));
  const gaps = distinct(remains).flatMap(gapsIn);
  const erasures = new Map(
    deliveries.flatMap(({ erased }) => JSON.parse(erased ?? "[]") as Erasure[]).map(([key, ...spans]) => [key, spans]),
  );

  const found = new Set<string>();
  for (const text of erasures.size > 0 ? texts : []) {
    for (let sentence of text.match(SENTENCE) ?? []) {
      // A second erase saw the sentence as the first had left it.
      for (let was = ""; was !== sentence; ) {
        was = sentence;
        const spans = erasures.get(fingerprint(was)) ?? [];
        for (const span of spans) for (const words of was.slice(...span).split(RUN)) found.add(words.trim());
        sentence = blank(was, spans);
      }
    }
  }
  const words = new Phrases(found, [...found]);
  return (text) => blank(text, [...words.in(text), ...gaps.flatMap((gap) => placesOf(gap, text))]);
}

/** A piece's layout as it is stored. */
export function withoutErased(layout: Piece["layout"], erase: (text: string) => string): NonNullable<Piece["layout"]> {
  const { headings = null, first_line = null, last_line = null } = layout ?? {};
  return { headings: headings && JSON.stringify((JSON.parse(headings) as string[]).map(erase)), first_line, last_line };
}

interface Gap {
  before: string;
  length: number;
  after: string;
}

function gapsIn(text: string): Gap[] {
  return [...text.matchAll(RUN)].map(({ 0: { length }, index }) => ({
    before: /[^█\r\n]*$/.exec(text.slice(Math.max(0, index - CONTEXT), index))?.[0] ?? "",
    length,
    after: /^[^█\r\n]*/.exec(text.slice(index + length, index + length + CONTEXT))?.[0] ?? "",
  }));
}

/** Where one side is as it was, and a word ends on the other. */
function placesOf({ before, length, after }: Gap, text: string): [number, number][] {
  const starts = (side: string, shift: number): number[] => {
    const found: number[] = [];
    if (side.trim().length < CONTEXT / 2) return found;
    for (let at = text.indexOf(side); at >= 0; at = text.indexOf(side, at + 1)) found.push(at + shift);
    return found;
  };
  const borders = (at: number, was = ""): boolean => text[at] === was || !/[\p{L}\p{N}]/u.test(text[at] ?? "");
  return [...starts(before, before.length), ...starts(after, -length)]
    .filter(
      (at) => at >= 0 && at + length <= text.length && borders(at - 1, before.at(-1)) && borders(at + length, after[0]),
    )
    .map((at) => [at, at + length]);
}
