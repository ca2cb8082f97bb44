import { sql } from "kysely";
import { byId, chunks, distinct, groupBy } from "../../base/lists.ts";
import { excerpt, head } from "../../base/text.ts";
import { endsOf, holdsAt } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Search } from "../../knowledge/search.ts";
import { idsWith, readPostings } from "./indexes/postings.ts";
import { termsOf } from "./words/terms.ts";

/** The least share of their words that two facts have in common. */
const OVERLAP = 0.7;
const MOST_SHOWN = 3;
const SHOWN_LENGTH = 200;
/** A bulk load is not slowed, nor its reply swollen: only this many of a call's facts are looked at. */
const MOST_CHECKED = 100;
/** Up to this many facts are simply read. Beyond that, the word index picks this many for each new fact. */
const CANDIDATES = { read: 300, picked: 100 };

const wordsIn = (fact: Fact): Set<string> => new Set(termsOf(head(fact.text ?? fact.predicate ?? "", 2000)));
/** Statements are compared with statements, and relations with those that have the same two ends. */
const lineOf = (fact: Fact): string => `${fact.subject_id} ${fact.object_id}`;

/** By words alone: a new fact has no vector yet, and a write never waits for one. */
export const similarFacts: Search["similar"] = async (view, facts) => {
  const checked = facts.slice(0, MOST_CHECKED);
  const current = (await candidatesFor(view, checked)).filter((fact) => holdsAt(fact, view.now));
  const lines = groupBy(
    current.map((fact) => ({ fact, words: wordsIn(fact) })),
    ({ fact }) => lineOf(fact),
  );
  const alike = checked.map((fact): [number, Fact[]] => {
    const own = wordsIn(fact);
    const closest = (lines.get(lineOf(fact)) ?? [])
      .filter((other) => other.fact.id < fact.id)
      .map((other) => ({ ...other, overlap: overlapOf(own, other.words) }))
      .filter(({ overlap }) => overlap >= OVERLAP)
      .sort((a, b) => b.overlap - a.overlap || b.fact.id - a.fact.id);
    return [fact.id, closest.slice(0, MOST_SHOWN).map((other) => other.fact)];
  });

  const found = alike.filter(([, others]) => others.length > 0);
  const relations = found.flatMap(([, others]) => others).filter((fact) => fact.text === null);
  const ends = await endsOf(view, relations, []);
  const textOf = (fact: Fact): string => fact.text ?? `${fact.predicate} ${ends.get(fact.object_id ?? 0)?.name}`;
  return new Map(
    found.map(([id, others]) => [
      id,
      others.map((fact) => ({ id: fact.id, text: excerpt(textOf(fact), SHOWN_LENGTH) })),
    ]),
  );
};

/** Dice's coefficient. */
function overlapOf(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}

async function candidatesFor(view: View, facts: readonly Fact[]): Promise<Fact[]> {
  const subjects = distinct(facts.map((fact) => fact.subject_id));
  if (subjects.length === 0) return [];
  const most = CANDIDATES.read + subjects.length * 20;
  const read = await view.open("facts").where("subject_id", "in", subjects).limit(most).execute();
  if (read.length < most) return read;

  // A fact is indexed under its subject's name too, which leaves few of other subjects to pass over.
  const ends = await endsOf(view, facts);
  const asked = facts.map((fact) => ({
    subject: fact.subject_id,
    all: termsOf(ends.get(fact.subject_id)?.name ?? "", { stopWords: true }),
    some: [...wordsIn(fact)].slice(0, 40),
  }));
  const postings = await readPostings(
    view,
    asked.flatMap(({ all, some }) => [...all, ...some]),
  );
  const picked: number[] = [];
  for (const { subject, all, some } of asked) {
    const ranked = idsWith(postings, { kind: "fact", all, some, least: Math.floor(some.length / 2) + 1 });
    picked.push(...(await firstAbout(view, subject, ranked)));
  }
  return view.find("facts", "id", distinct(picked));
}

async function firstAbout(view: View, subject: number, ranked: number[]): Promise<number[]> {
  const own = view.open("facts").clearSelect().select("id").where(sql`subject_id + 0`, "=", subject);
  const found: number[] = [];
  for (const some of chunks(ranked, 2 * CANDIDATES.picked)) {
    const ours = byId(await own.where("id", "in", some).execute());
    if (found.push(...some.filter((id) => ours.has(id))) >= CANDIDATES.picked) break;
  }
  return found.slice(0, CANDIDATES.picked);
}
