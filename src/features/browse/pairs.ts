import { z } from "zod";
import { shellWord } from "../../base/text.ts";
import type { View } from "../../graph/view.ts";
import { factLine, factSchema, type ShownFact, sentence, showFacts } from "../../knowledge/facts/present.ts";
import { answersTo } from "../../knowledge/pairs/settle.ts";
import { newestPairs } from "../../knowledge/pairs/unsettled.ts";

const MOST_PAIRS = 20;

const edit = z.record(z.string(), z.string());

export const waitingPair = z.object({
  older: factSchema,
  newer: factSchema,
  replaced: edit.describe("The edit for revise that ends the older"),
  bothTrue: edit.describe("The edit for revise that keeps both"),
});
type WaitingPair = z.output<typeof waitingPair>;

export async function waitingPairs(view: View): Promise<WaitingPair[]> {
  const pairs = await newestPairs(view, MOST_PAIRS);
  const shown = await showFacts(
    view,
    pairs.flatMap(({ older, newer }) => [older, newer]),
  );
  return pairs.map((pair, at) => ({
    older: shown[2 * at] as ShownFact,
    newer: shown[2 * at + 1] as ShownFact,
    ...answersTo(view, pair),
  }));
}

export function pairLines({ older, newer, replaced, bothTrue }: WaitingPair): string[] {
  const command = ({ action, ...fields }: Record<string, string>): string =>
    [
      `cairn revise ${action}`,
      ...Object.entries(fields).map(
        ([name, value]) => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()} ${shellWord(value)}`,
      ),
    ].join(" ");
  return [
    "Has the first replaced the second?",
    ...[newer, older].map((fact) => `  ${factLine({ ...fact, text: sentence(fact) })}`),
    `  Replaced: ${command(replaced)}`,
    `  Both are true: ${command(bothTrue)}`,
  ];
}
