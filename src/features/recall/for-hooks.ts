import { distinct } from "../../base/lists.ts";
import { tagsOf } from "../../graph/entities.ts";
import type { View } from "../../graph/view.ts";
import { type ShownFact, showFacts } from "../../knowledge/facts/present.ts";
import type { Weights } from "../../settings/weights.ts";
import type { Document } from "./indexes/documents.ts";
import { inflect } from "./indexes/inflections.ts";
import { wordsIn } from "./indexes/word-index.ts";
import { type FilterRequest, type Hit, makeFilter } from "./ranking/filter.ts";
import { keepingPairs } from "./ranking/outdated.ts";
import { isStopWordIn, parseQuery, type QueryWord } from "./ranking/query.ts";
import { search } from "./ranking/search.ts";
import { languageOf } from "./words/detect.ts";
import { STOP_WORDS } from "./words/stop-words.ts";

const FACTS: FilterRequest = { kinds: ["fact"] };
/** How far down the ranking a fact that bears on a prompt is looked for. */
const CONSIDERED = 30;
/** In a prompt with more words than this, two are shared by chance. */
const LONG_PROMPT = 20;
/** Words that steer an agent, and say nothing of the subject. */
const STEERING = new Set(
  `ahead carry continue cool done fine go good great hello hey hi keep going lgtm looks next nice nope now ok okay perfect
  please proceed right sounds stop sure thank thanks try yeah yep yes`.split(/\s+/),
);

interface ScoredFact {
  /** A task's facts come with its tags, which say whether it is still open. */
  fact: ShownFact & { tags?: string[] };
  score: number;
}

/** The words that say what a prompt is about. "Yes, go ahead" has none. */
export function subjectWords(prompt: string): QueryWord[] {
  const own = distinct([languageOf(prompt)]);
  return parseQuery(prompt).filter(
    (one) => !STOP_WORDS.has(one.word) && !STEERING.has(one.word) && !isStopWordIn(own, one),
  );
}

function taskTags(document: Document): string[] | undefined {
  return document.kind === "fact" && document.entity?.type === "task" ? tagsOf(document.entity) : undefined;
}

/** Recall gives whatever shares one word with a query. Nobody asked for these, so they must share more. */
export async function factsBearingOn(view: View, prompt: string, weights: Weights): Promise<ScoredFact[]> {
  const words = await inflect(view, prompt, subjectWords(prompt));
  if (words.length === 0) return [];
  const parsed = { text: prompt, words, periods: [], past: false };
  const found = await first(CONSIDERED, search(view, { parsed, weights }, await makeFilter(view, FACTS), 0));
  return show(
    view,
    keepingPairs(
      found.filter(({ document }) => bearsOn(document, words)),
      found,
    ),
  );
}

function bearsOn(document: Document, words: QueryWord[]): boolean {
  if (document.kind !== "fact") return false;
  const shared = wordsIn(document, words).length;
  if (shared >= Math.min(Math.ceil(words.length / 2), words.length > LONG_PROMPT ? 3 : 2)) return true;
  const asked = new Set(words.flatMap(({ terms }) => terms));
  return [document.entity, document.object].some((entity) => {
    const name = parseQuery(entity?.name ?? "").flatMap(({ terms }) => terms);
    return name.length > 0 && name.every((term) => asked.has(term));
  });
}

async function first(most: number, items: AsyncIterable<Hit>): Promise<Hit[]> {
  const found: Hit[] = [];
  for await (const item of items) if (found.push(item) === most) break;
  return found;
}

async function show(view: View, found: Hit[]): Promise<ScoredFact[]> {
  const facts = found.flatMap(({ document }) => (document.kind === "fact" ? document.fact : []));
  return (await showFacts(view, facts)).map((fact, index) => {
    const { document, score } = found[index] as Hit;
    return { fact: { ...fact, tags: taskTags(document) }, score };
  });
}
