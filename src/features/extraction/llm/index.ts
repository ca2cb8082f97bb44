import { chunks, distinct } from "../../../base/lists.ts";
import { digest } from "../../../base/text.ts";
import type { LanguageModel, Question } from "../../../models/models.ts";
import type { Settings } from "../../../settings/settings.ts";
import { conceptsOnPath } from "../concepts/path.ts";
import { type Calls, type ComparisonVerdict, type Concept, type Extractor, TRIPLE_TYPES } from "../extractor.ts";
import { conceptsQuestion } from "./concepts.ts";
import { triplesQuestion } from "./triples.ts";
import { verdictsQuestion } from "./verdicts.ts";

const ELEMENTS_A_CALL = 50;
const COMPARISONS_A_CALL = 20;

export function llmExtractor(model: LanguageModel, method: Settings["extractionMethod"]): Extractor {
  const passes = method === "four-stage" ? TRIPLE_TYPES.map((type) => [type]) : [TRIPLE_TYPES];

  function ask<Item>(question: Question<Item>, calls: Calls, about: unknown = question.input): Promise<Item[]> {
    const request = `${question.list}:${digest(JSON.stringify([model.id, about]))}`;
    return calls.once(request, (spent, reserve) => model.ask(question, spent, calls.signal, reserve));
  }

  return {
    name: model.id,

    async extract(chunk, known, calls) {
      // What is known grows as a run goes on, so it is no part of what makes a call the same one after a restart.
      const asked = passes.map((types) => ask(triplesQuestion(types, chunk, known), calls, [types, chunk]));
      // When one pass fails, the others are paid for all the same: let them finish and be kept.
      await Promise.allSettled(asked);
      return (await Promise.all(asked)).flat(2);
    },

    async conceptualise(elements, calls, inUse) {
      const concepts: Concept[] = [];
      for (const [index, batch] of [...chunks(elements, ELEMENTS_A_CALL)].entries()) {
        for (const { path, of } of await ask(conceptsQuestion(batch, inUse), calls, batch)) {
          for (const at of distinct(of).filter((at) => batch[at]))
            concepts.push(
              ...conceptsOnPath(path).map((found) => ({ element: index * ELEMENTS_A_CALL + at, ...found })),
            );
        }
      }
      return concepts;
    },

    async compare(comparisons, calls) {
      const verdicts = new Map<object, ComparisonVerdict>();
      const open = comparisons.filter(({ stored }) => stored.length > 0);
      for (const batch of chunks(open, COMPARISONS_A_CALL)) {
        for (const { case: index, repeats, contradicts } of await ask(verdictsQuestion(batch), calls)) {
          const comparison = batch[index];
          if (!comparison) continue;
          // A fact that is called both a repeat and a contradiction is taken for neither.
          const only = (named: number[], others: number[]): number[] =>
            distinct(named).filter((at) => comparison.stored[at] && !others.includes(at));
          verdicts.set(comparison, { repeats: only(repeats, contradicts), contradicts: only(contradicts, repeats) });
        }
      }
      return comparisons.map((comparison) => verdicts.get(comparison) ?? { repeats: [], contradicts: [] });
    },
  };
}
