import { chunks, distinct } from "../../../base/lists.ts";
import type { LanguageModel, Question } from "../../../models/models.ts";
import type { Settings } from "../../../settings/settings.ts";
import { conceptsOnPath, type Filing } from "../concepts/path.ts";
import {
  type Chunk,
  type Comparison,
  type ComparisonVerdict,
  type Concept,
  type Element,
  type Extractor,
  type Finding,
  TRIPLE_TYPES,
} from "../extractor.ts";
import { conceptsQuestion } from "./concepts.ts";
import { askInParts, byEntries, type Divisible, leavingRoom } from "./dividing.ts";
import { bySentences } from "./sentences.ts";
import { triplesQuestion } from "./triples.ts";
import { verdictsQuestion } from "./verdicts.ts";

const ELEMENTS_A_CALL = 50;
const COMPARISONS_A_CALL = 20;
/** For one element's concepts, or one verdict. */
const REPLY_TOKENS_EACH = 25;

type Verdict = ComparisonVerdict & { case: number };

const comparing: Divisible<Comparison[], Verdict> = {
  ...byEntries(REPLY_TOKENS_EACH, (verdict) => [verdict.case]),
  question: verdictsQuestion,
  about: (comparisons) => verdictsQuestion(comparisons).input,
};

export function llmExtractor(model: LanguageModel, method: Settings["extractionMethod"]): Extractor {
  const passes = method === "four-stage" ? TRIPLE_TYPES.map((type) => [type]) : [TRIPLE_TYPES];

  return {
    name: model.id,

    async extract(chunk, known, calls) {
      const asked = passes.map((types) => {
        const question = (part: Chunk): Promise<Question<Finding[]>> =>
          leavingRoom(model, (some) => {
            const { entities, predicates, facts } = known;
            const shown = { entities: some(entities), predicates: some(predicates), facts: some(facts) };
            return triplesQuestion(types, part, { ...known, ...shown });
          });
        // What is known grows as a run goes on, so it is no part of what makes a call the same one after a restart.
        return askInParts(model, calls, { ...bySentences, question, about: (part) => [types, part] }, chunk);
      });
      // When one pass fails, the others are paid for all the same: let them finish and be kept.
      await Promise.allSettled(asked);
      return (await Promise.all(asked)).flat().flatMap(({ items }) => items.flat());
    },

    async conceptualise(elements, calls, inUse) {
      const filing: Divisible<Element[], Filing> = {
        ...byEntries(REPLY_TOKENS_EACH, ({ of }) => of),
        question: (part) =>
          leavingRoom(model, (some) =>
            conceptsQuestion(part, { HIGH: some(inUse?.HIGH), MEDIUM: some(inUse?.MEDIUM), LOW: some(inUse?.LOW) }),
          ),
        about: (part) => part,
      };
      const concepts: Concept[] = [];
      for (const batch of chunks(elements, ELEMENTS_A_CALL)) {
        for (const { part, items } of await askInParts(model, calls, filing, batch)) {
          for (const { path, of } of items) {
            const filed = distinct(of).flatMap((at) => (part[at] ? elements.indexOf(part[at]) : []));
            concepts.push(...filed.flatMap((element) => conceptsOnPath(path).map((found) => ({ element, ...found }))));
          }
        }
      }
      return concepts;
    },

    async compare(comparisons, calls) {
      const verdicts = new Map<object, ComparisonVerdict>();
      const open = comparisons.filter(({ stored }) => stored.length > 0);
      for (const batch of chunks(open, COMPARISONS_A_CALL)) {
        for (const { part, items } of await askInParts(model, calls, comparing, batch)) {
          for (const { case: index, repeats, contradicts } of items) {
            const comparison = part[index];
            if (!comparison) continue;
            // A fact that is called both a repeat and a contradiction is taken for neither.
            const only = (named: number[], others: number[]): number[] =>
              distinct(named).filter((at) => comparison.stored[at] && !others.includes(at));
            verdicts.set(comparison, { repeats: only(repeats, contradicts), contradicts: only(contradicts, repeats) });
          }
        }
      }
      return comparisons.map((comparison) => verdicts.get(comparison) ?? { repeats: [], contradicts: [] });
    },
  };
}
