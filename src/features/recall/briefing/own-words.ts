// An app may store only its chats, and never a fact. What matters about its user is then in the user's own turns.
import { masked } from "../../../base/secrets.ts";
import { head, SENTENCE_END } from "../../../base/text.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { framedPassage } from "../../../knowledge/frame-lines.ts";
import { saysAlways, saysChange, saysLimit, saysRequest, takesMany, takesOne } from "../../../knowledge/pairs/cues.ts";
import { type Document, toDocuments } from "../indexes/documents.ts";
import { whenFirstStored } from "../presentation/results.ts";
import type { ScoredLine } from "../prompt.ts";
import { speaksOfSelf } from "../ranking/asker.ts";
import { termsOf } from "../words/terms.ts";

/** Only the latest passages are looked at. */
const WINDOW = 1000;
const MOST_OF_A_KIND = 100;
/** In characters. */
const LONGEST = 280;
const QUESTION = /[?？؟]\s*$/;
const CLAUSE_END = /[,;，；、]| (?:and|but|so|because) /i;
/** Turns are alike if they share so many words, and this share of the longer's. Two allergies share too few. */
const ALIKE = { words: 3, share: 0.5 };

/**
 * The place of the nth newest turn of each kind. Plain statements get one place in three, since news need not be worded as
 * lasting. A repeat is a statement that is like a newer one.
 */
const PLACES = {
  lasting: (n: number) => n,
  statement: (n: number) => 2 * n + 1,
  request: (n: number) => 2 * MOST_OF_A_KIND + n,
  repeat: (n: number) => 3 * MOST_OF_A_KIND + n,
};
type Kind = keyof typeof PLACES;

interface Told {
  passage: Passage;
  source?: string;
  text: string;
  kind: Kind;
}

function kindOf(sentence: string): Kind | undefined {
  if (QUESTION.test(sentence) || !speaksOfSelf(sentence)) return undefined;
  if (saysAlways(sentence)) return "lasting";
  // "I'm diabetic, so I need a recipe" states something too.
  const stated = sentence.split(CLAUSE_END).filter((clause) => speaksOfSelf(clause) && !saysRequest(clause));
  if (stated.length === 0) return "request";
  return [saysLimit, saysChange, takesOne, takesMany].some((says) => stated.some(says)) ? "lasting" : "statement";
}

/** A user's turn from the first sentence that states something of them or, failing that, asks for something. */
function toldIn(document: Document): Told | [] {
  if (document.kind !== "passage") return [];
  const { passage, source, shown } = document;
  const sentences = masked(shown).split(SENTENCE_END);
  const kinds = sentences.map(kindOf);
  const kind = (["lasting", "statement", "request"] as const).find((one) => kinds.includes(one));
  if (!kind) return [];
  const first = kinds.findIndex((one) => one && (one !== "request" || kind === "request"));
  return { passage, source, kind, text: `${first > 0 ? "…" : ""}${sentences.slice(first).join("")}` };
}

function areAlike(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared >= Math.max(ALIKE.words, ALIKE.share * Math.max(a.size, b.size));
}

/** Gives each turn its place. They come newest first, and of requests that are alike only the first is kept. */
function placed(told: Told[]): (Told & { place: number })[] {
  const kept: Record<Kind, Set<string>[]> = { lasting: [], statement: [], request: [], repeat: [] };
  const seen = new Set<string>();
  return told.flatMap((one) => {
    if (seen.has(one.text) || kept[one.kind].length === MOST_OF_A_KIND) return [];
    seen.add(one.text);
    const terms = new Set(termsOf(head(one.text, LONGEST)));
    const kind = kept[one.kind].some((other) => areAlike(terms, other)) ? "repeat" : one.kind;
    const onlyAsks = one.kind !== "lasting" && saysRequest(one.text);
    if (kind === "repeat" && (onlyAsks || kept.repeat.length === MOST_OF_A_KIND)) return [];
    return { ...one, place: PLACES[kind](kept[kind].push(terms) - 1) };
  });
}

/** The turns in which the user tells of themselves, those most worth their room first. */
export async function ownWords(view: View): Promise<ScoredLine[]> {
  const latest = await view.open("passages").orderBy("id", "desc").limit(WINDOW).execute();
  const passages = latest.filter(({ speaker }) => /^(?:user|human)$/i.test(speaker ?? ""));
  const documents = await toDocuments(view, { entities: [], facts: [], passages });
  const told = placed(documents.flatMap(toldIn)).sort((a, b) => a.place - b.place);
  const times = await whenFirstStored(
    view,
    told.map(({ passage: { id } }) => ({ id, kind: "passage" })),
  );
  return told.map(({ passage: { id, speaker, date, date_ms }, source, text, place }) => {
    const stored = times.get(id);
    const framed = {
      id: view.publicId("passage", id),
      text,
      source,
      speaker: speaker ?? undefined,
      date: date ?? undefined,
      stored,
    };
    return { line: framedPassage(framed, { longest: LONGEST }), score: -place, said: [date_ms ?? stored ?? 0, id] };
  });
}
