// What was forgotten, rejected or erased from a source, and so must stay out of its other versions.
import { distinct, idsOf } from "../../base/lists.ts";
import { digest } from "../../base/text.ts";
import { ERASED, type Passage, type Source, type Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { hiddenIn, passagesBehind } from "./former.ts";
import { blank } from "./masks.ts";
import { isMidWord, Phrases, SENTENCE } from "./phrases.ts";
import type { Piece } from "./prepare.ts";

/** A shorter sentence may recur by chance. */
const DISTINCTIVE = 20;
/** A shorter part of an erased quote, such as the number of a list item, is not sought by itself. */
const SHORTEST_PART = 10;
const RUN = new RegExp(`${ERASED}+`, "g");
const CLOSING = /[.!?。！？]$/;

/** The digest of erased words, and their length. One with no length is of a sentence from a passage that went whole. */
type Erasure = [digest: string, length?: number];

/** Long enough that other words do not match by chance. */
const fingerprint = (words: string): string => digest(words, 8);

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
  const added = altered.flatMap(({ was, is }): Erasure[] => {
    if (!is)
      return (was.match(SENTENCE) ?? [])
        .filter(({ length }) => length >= Math.min(DISTINCTIVE, was.trim().length))
        .map((sentence) => [fingerprint(sentence)]);
    const lost = [...is.matchAll(RUN)]
      .flatMap((run) => was.slice(run.index, run.index + run[0].length).split(RUN))
      .flatMap((words) => [words, ...(words.match(SENTENCE) ?? []).filter(({ length }) => length >= SHORTEST_PART)])
      .map((words) => words.trim().replace(CLOSING, ""))
      .filter((words) => /[\p{L}\p{N}]/u.test(words));
    return distinct(lost).map((words) => [fingerprint(words), words.length]);
  });
  return added.length === 0 ? erased : JSON.stringify([...JSON.parse(erased ?? "[]"), ...added]);
}

/** Blanks what was erased from a source in its new `texts`. Erased words are not kept, so they are known by digest. */
export function eraserFor(deliveries: readonly Source[], texts: readonly string[]): (text: string) => string {
  const erasures = deliveries.flatMap(({ erased }) => JSON.parse(erased ?? "[]") as Erasure[]);
  if (erasures.length === 0) return (text) => text;
  const digests = new Set(erasures.map(([key]) => key));
  const lengths = distinct(erasures.map(([, length]) => length));
  const isErased = (words: string): boolean => digests.has(fingerprint(words));
  const placesIn = (text: string): [number, number][] => {
    const places: [number, number][] = [];
    for (let at = 0; at < text.length; at++) {
      if (isMidWord(text, at)) continue;
      for (const end of lengths.map((length) => at + length))
        if (end <= text.length && !isMidWord(text, end) && isErased(text.slice(at, end))) places.push([at, end]);
    }
    return places;
  };
  const places = new Map(texts.map((text) => [text, placesIn(text)]));
  const found = [...places].flatMap(([text, spans]) => [
    ...spans.map((span) => text.slice(...span)),
    // A passage may have lost words before it went whole.
    ...(text.match(SENTENCE) ?? []).filter((one) => isErased(one) || isErased(blank(one, placesIn(one)))),
  ]);
  const words = new Phrases(found, found);
  return (text) => blank(text, [...words.in(text), ...(places.get(text) ?? placesIn(text))]);
}

/** A piece's layout as it is stored. */
export function withoutErased(layout: Piece["layout"], erase: (text: string) => string): NonNullable<Piece["layout"]> {
  const { headings = null, first_line = null, last_line = null } = layout ?? {};
  return { headings: headings && JSON.stringify((JSON.parse(headings) as string[]).map(erase)), first_line, last_line };
}
