import { z } from "zod";
import type { Question } from "../../../models/models.ts";
import type { Comparison, ComparisonVerdict, PlainTriple } from "../extractor.ts";
import { fenced, jsonLines, ONLY_DATA } from "./fence.ts";
import { position } from "./fields.ts";

const INSTRUCTIONS = `You compare new facts with those that a knowledge graph holds. Each numbered case has one new fact and some numbered stored facts.
${ONLY_DATA}

For each case, give the numbers of the stored facts that the new fact:
- repeats: both say the same thing about the same things, in any words. Facts that differ in a name, number or date are not repeats.
- contradicts: both cannot hold at one time, as when someone has moved from one home to another. Facts that can hold side by side, such as a job and a hobby, or two things that someone likes, do not contradict.

Most stored facts are neither. When in doubt, leave a number out.

Reply with JSON alone, in this form: {"verdicts":[{"case":1,"repeats":[],"contradicts":[]}]}`;

export function verdictsQuestion(comparisons: Comparison[]): Question<ComparisonVerdict & { case: number }> {
  const ends = ({ subject, predicate, object }: PlainTriple): PlainTriple => ({ subject, predicate, object });
  const cases = comparisons.map(({ fresh, stored }, index) => ({
    case: index + 1,
    new: ends(fresh),
    stored: stored.map((statement, at) => ({ number: at + 1, ...ends(statement) })),
  }));
  const positions = z
    .array(position)
    .nullish()
    .transform((given) => given ?? []);
  return {
    instructions: INSTRUCTIONS,
    input: fenced("cases", jsonLines(cases)),
    list: "verdicts",
    most: comparisons.length,
    asked: z.object({ case: z.number(), repeats: z.array(z.number()), contradicts: z.array(z.number()) }),
    accepted: z.object({ case: position, repeats: positions, contradicts: positions }),
  };
}
