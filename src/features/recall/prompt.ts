// A prompt as a search: for what the model should know before it answers, if anything.

import { distinct } from "../../base/lists.ts";
import { masked } from "../../base/secrets.ts";
import { SENTENCE_END } from "../../base/text.ts";
import type { View } from "../../graph/view.ts";
import { showFacts } from "../../knowledge/facts/present.ts";
import type { Line } from "../../knowledge/frame.ts";
import { framedFact, framedPassage } from "../../knowledge/frame-lines.ts";
import { isHandOff } from "../../knowledge/hand-offs.ts";
import { taskTags } from "../../knowledge/tasks.ts";
import type { Weights } from "../../settings/weights.ts";
import { inflect } from "./indexes/inflections.ts";
import { bearingOn } from "./ranking/bearing.ts";
import { type Filter, type Hit, makeFilter } from "./ranking/filter.ts";
import { isStopWordIn, parseQuery, type QueryWord } from "./ranking/query.ts";
import type { SearchRequest } from "./ranking/search.ts";
import type { QueryVector } from "./vectors/index.ts";
import { languageOf } from "./words/detect.ts";
import { STOP_WORDS } from "./words/stop-words.ts";
import { termsOf } from "./words/terms.ts";

/** Words that steer an agent, and say nothing of the subject. */
const STEERING = new Set(
  `ahead carry continue cool done fine go good great hello hey hi keep going lgtm looks next nice nope now ok okay perfect
  please proceed right sounds stop sure thank thanks try yeah yep yes`.split(/\s+/),
);

/** In characters. */
const LONGEST_PASSAGE = 280;

export interface ScoredLine {
  line: Line;
  score: number;
  /** For a passage, its time and its id, which put turns in order. */
  said?: [number, number];
}

export interface Prompt {
  text: string;
  vector?: QueryVector;
  weights: Weights;
}

/** The words that say what a prompt is about. "Yes, go ahead" has none. */
export function subjectWords(prompt: string): QueryWord[] {
  const own = distinct([languageOf(prompt)]);
  return parseQuery(prompt).filter(
    (one) => !STOP_WORDS.has(one.word) && !STEERING.has(one.word) && !isStopWordIn(own, one),
  );
}

export async function searchFor(view: View, { text, vector, weights }: Prompt): Promise<[SearchRequest, Filter]> {
  const words = await inflect(view, text, subjectWords(text));
  const filter = await makeFilter(view, { kinds: ["fact", "passage"] });
  return [{ parsed: { text, words, periods: [], past: false }, vector, weights }, filter];
}

/** Likeliest first, by scores that can be compared between projects. */
export async function bearingOnPrompt(view: View, prompt: Prompt, project?: string): Promise<ScoredLine[]> {
  const [request, filter] = await searchFor(view, prompt);
  const { words } = request.parsed;
  return linesOfHits(view, words.length === 0 ? [] : await bearingOn(view, request, filter), words, project);
}

/** A line for each fact and passage. One that has no date shows when it was `stored`, if that is given by its id. */
export async function linesOfHits(
  view: View,
  hits: readonly Hit[],
  words: readonly QueryWord[],
  project?: string,
  stored?: ReadonlyMap<number, number>,
): Promise<ScoredLine[]> {
  const facts = await showFacts(
    view,
    hits.flatMap(({ document }) => (document.kind === "fact" ? document.fact : [])),
  );
  return hits.flatMap(({ document, score }): ScoredLine | [] => {
    if (document.kind === "passage") {
      const { source, passage, shown, layout } = document;
      const [speaker, date] = [passage.speaker ?? undefined, passage.date ?? undefined];
      // Masked first, since a key without its first line no longer looks like one.
      const text = fromBestSentence(masked(shown), words);
      const framed = { id: view.publicId("passage", document.id), text, source, speaker, date, project, ...layout };
      const at = stored?.get(document.id);
      return {
        line: framedPassage({ ...framed, stored: at }, { longest: LONGEST_PASSAGE }),
        score,
        said: [passage.date_ms ?? at ?? 0, document.id],
      };
    }
    const fact = facts.shift();
    // Another project's hand-off would pass for where this work stands.
    if (project !== undefined && isHandOff(document.entity)) return [];
    // A task's tags say whether it is still open.
    const tags = document.kind === "fact" ? taskTags(document.entity, document.fact) : undefined;
    return fact ? { line: framedFact({ ...fact, tags, project }), score } : [];
  });
}

/** Only the beginning of a long passage is given, so it begins where most of the prompt's words are. */
function fromBestSentence(text: string, words: readonly QueryWord[]): string {
  if (text.length <= LONGEST_PASSAGE) return text;
  const asked = new Set(words.flatMap(({ terms }) => terms));
  const sentences = text.split(SENTENCE_END);
  const shared = sentences.map((sentence) => distinct(termsOf(sentence)).filter((term) => asked.has(term)).length);
  const best = shared.indexOf(Math.max(...shared));
  return best === 0 ? text : `…${sentences.slice(best).join("")}`;
}
