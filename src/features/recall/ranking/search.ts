import { groupBy } from "../../../base/lists.ts";
import type { Database } from "../../../db/database.ts";
import { Names } from "../../../graph/entities.ts";
import type { Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Weights } from "../../../settings/weights.ts";
import { isImplied } from "../../concepts/index.ts";
import { isExtracted, loadDocuments, sentenceOf } from "../indexes/documents.ts";
import { explain, isJustified, matchedWords } from "../presentation/why.ts";
import { nearest, type QueryVector } from "../vectors/index.ts";
import { askerFirst, askerOf, namingLast, ownFacts, withStoredNames } from "./asker.ts";
import type { Scored } from "./bm25.ts";
import { addUnderConcepts } from "./concepts.ts";
import { confidenceIn } from "./doubt.ts";
import { foldExtracted } from "./extracted.ts";
import type { Filter, Hit } from "./filter.ts";
import { followLinks } from "./links.ts";
import { Model, type ScoredCandidate, STANDING_LIFT } from "./model.ts";
import { newsFirst, withPairs } from "./outdated.ts";
import { overtakenLast } from "./overtaken.ts";
import { Pool } from "./pool.ts";
import { lookUp, type ParsedQuestion, type Question } from "./question.ts";
import { repeatKey } from "./repeats.ts";
import { Shelf } from "./shelf.ts";
import { reachesBack, Timely } from "./timely.ts";
import { laterFirst, onePerMessage } from "./turns.ts";

/** How many of the best by words, by meaning, and by words among the asker's own facts, are weighed in full. */
const SEEDS = { words: 50, meaning: 30, own: 10 };
/** A result with none of the query's words needs this share of the best score. */
const LEAST_WITHOUT_WORDS = 0.25;
/** Repeats are looked for among this many of the best. */
const COMPARED = 60;
export const NAMED = 1000;

export interface SearchRequest {
  /** With it, what is read is kept for the next search of this store. */
  db?: Database;
  parsed: ParsedQuestion;
  vector?: QueryVector;
  weights: Weights;
}

interface Weighed {
  pool: Pool;
  model: Model;
  /** Best first. */
  rated: ScoredCandidate[];
  /** The entities whose name is the whole query. */
  named: Entity[];
  byWords(most: number): Scored[];
  /** There may be more by words than the pool took. */
  more: boolean;
  /** The question asks only what was learned in a period. */
  datedAlone: boolean;
}

/** Gathers the few hundred documents that are weighed in full, and scores them. */
export async function weigh(
  view: View,
  { db, parsed, vector, weights }: SearchRequest,
  filter: Filter,
): Promise<Weighed> {
  const widened = await withStoredNames(view, parsed);
  const question = await lookUp(view, widened);
  const asker = await askerOf(view, parsed.text);
  const model = new Model(question, weights, vector);
  const terms = [
    ...(weights.words > 0 ? question.words.flatMap((word) => word.weighed) : []),
    ...(weights.time > 0 ? question.dated : []),
  ];
  const byWords = (most: number): Scored[] => question.bm25.best(terms, filter, most, STANDING_LIFT * weights.standing);

  const named = (await Names.load(view, [parsed.text])).candidates(parsed.text, { accents: true });
  const shelf = Shelf.of(db, view);
  const pool = new Pool(view, shelf, question, filter, vector);
  const seeds = byWords(SEEDS.words);
  await pool.add([
    ...named.map(({ id }) => ({ id, kind: "entity" as const })),
    ...seeds,
    ...(vector ? await nearest(view, vector, filter, SEEDS.meaning, shelf) : []),
  ]);
  if (asker?.own && seeds.length === SEEDS.words)
    await pool.add(question.bm25.best(terms, await ownFacts(view, asker.own, filter), SEEDS.own, 0));
  // Many short facts drawn from passages must not take the places of the passages themselves.
  if (filter.kinds.includes("passage") && [...pool.candidates.values()].some(({ document }) => isExtracted(document))) {
    const passages = { ...filter, kinds: ["passage" as const] };
    await pool.add([
      ...question.bm25.best(terms, passages, SEEDS.words, 0),
      ...(vector ? await nearest(view, vector, passages, SEEDS.meaning, shelf) : []),
    ]);
  }
  const timely = new Timely(view, pool, parsed, weights.time);
  await timely.addLearned(question, filter);
  if (weights.links > 0) await addUnderConcepts(view, pool, question);
  await pool.addThreadsOf(model.rank(pool).map(({ candidate }) => candidate.document.id));
  const found = await followLinks(view, pool, model);
  const linked = widened === parsed ? found : namingLast(found);
  const scored = asker ? await askerFirst(view, asker, question, linked) : linked;
  const folded = await foldExtracted(view, pool, scored);
  const asksOfNow = weights.time > 0 && !reachesBack(parsed) && parsed.periods.length === 0;
  const rated = await timely.reorder(asksOfNow ? await overtakenLast(view, question, folded) : folded);
  return { pool, model, rated, named, byWords, more: seeds.length === SEEDS.words, datedAlone: timely.learnedSuffices };
}

/** What matches a query, best first, from rank `from` on: those that are weighed in full, then the rest by words. */
export async function* search(view: View, request: SearchRequest, filter: Filter, from: number): AsyncGenerator<Hit> {
  const { pool, model, rated, named, byWords, more, datedAlone } = await weigh(view, request, filter);
  const first = named.filter((entity) => !isImplied(entity)).flatMap(({ id }) => pool.candidates.get(id) ?? []);
  const confidence = first.length > 0 || datedAlone ? 0 : confidenceIn(rated, model);
  const least = LEAST_WITHOUT_WORDS * (rated[0]?.score ?? 0);
  const worthy = entitiesLast(onePerMessage(rated)).filter(
    ({ candidate, score }) => !first.includes(candidate) && (score >= least || candidate.words.some(Boolean)),
  );
  const wantsLatest = model.weights.time > 0 && !model.question.asksWhen && model.question.periods.length === 0;
  const ranked: ScoredCandidate[] = [
    ...first.map((candidate) => ({ candidate, score: NAMED })),
    ...(model.weights.time > 0 && !reachesBack(request.parsed) ? laterFirst(worthy) : worthy),
  ];
  const alike = groupBy(ranked.slice(0, COMPARED), ({ candidate }) => repeatKey(candidate.document));
  const groups = [...alike.values(), ...ranked.slice(COMPARED).map((item) => [item])];
  const hits: Hit[] = [];
  // An explanation reads the whole text, so only the hits that are taken get theirs.
  const unexplained = new Map<number, ScoredCandidate[]>();
  for (const group of groups) {
    const best = group[0];
    if (!best || (best.score !== NAMED && !isJustified(best, model))) continue;
    const { document, link, thread, at } = best.candidate;
    const before = at > 0 ? thread[at - 1] : undefined;
    const leadIn = link && !link.inQuery ? sentenceOf(link.origin.document) : before?.traits.turn?.asks;
    if (best.score !== NAMED) unexplained.set(document.id, group);
    const why = best.score === NAMED ? "its name" : "";
    hits.push({ document, score: best.score, why, at: [0, 0], leadIn, confidence, loose: best.loose });
  }
  const { past } = request.parsed;
  const paired = await withPairs(view, wantsLatest && !past ? newsFirst(hits, view.now) : hits, filter, past);
  for (const [rank, hit] of paired.entries()) {
    if (rank < from) continue;
    const [best, ...repeats] = unexplained.get(hit.document.id) ?? [];
    yield { ...hit, why: best ? explain(best, repeats.length, model) : hit.why, at: [0, rank] };
  }
  const given = new Set(paired.map(({ document }) => document.id));
  if (!more) return;
  // Every page walks the rest from its start, as a fact that was brought along on an earlier one must not come again.
  for await (const batch of rest(view, model.question, byWords)) {
    const found = batch.filter(({ document }) => !pool.candidates.has(document.id) && filter.passes(document));
    for (const hit of await withPairs(view, found, filter, past)) {
      if (given.has(hit.document.id)) continue;
      const rank = given.size;
      given.add(hit.document.id);
      if (rank >= from) yield { ...hit, at: [0, rank], confidence };
    }
  }
}

/** An entity says nothing by itself, so it follows what does, unless it has every word of the query. */
function entitiesLast(rated: ScoredCandidate[]): ScoredCandidate[] {
  const isBare = ({ candidate }: ScoredCandidate): boolean =>
    candidate.document.kind === "entity" && !candidate.words.every(Boolean);
  return [...rated.filter((item) => !isBare(item)), ...rated.filter(isBare)];
}

async function* rest(view: View, question: Question, byWords: (most: number) => Scored[]): AsyncGenerator<Hit[]> {
  let ranked: Scored[] = [];
  for (let start = SEEDS.words, size = 50, asked = 0; ; start += size, size = Math.min(size * 2, 1000)) {
    if (start + size > asked) {
      asked = (start + size) * 4;
      ranked = byWords(asked);
    }
    const batch = ranked.slice(start, start + size);
    const documents = await loadDocuments(view, batch);
    yield batch.flatMap(({ id }): Hit | [] => {
      const document = documents.get(id);
      const why = document && matchedWords(document, question);
      return why ? { document, score: 0, why, at: [0, 0] } : [];
    });
    if (batch.length < size) return;
  }
}
