import { z } from "zod";
import { shellWord } from "../../base/text.ts";
import type { View } from "../../graph/view.ts";
import { requireFact } from "../../knowledge/facts/lookup.ts";
import { factLine, factSchema, type ShownFact, sentence, showFacts } from "../../knowledge/facts/present.ts";
import { answersTo } from "../../knowledge/pairs/settle.ts";
import { newerOf, newestPairs, type Pair, pairsFrom } from "../../knowledge/pairs/unsettled.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { compareWaiting } from "../pairs/index.ts";
import { cut, DEFAULT_LIMIT, pageInput } from "./pages.ts";

const MOST_PAIRS = 20;

const edit = z.record(z.string(), z.string());

export const waitingPair = z.object({
  older: factSchema,
  newer: factSchema,
  replaced: edit.describe("The edit for revise that ends the older"),
  bothTrue: edit.describe("The edit for revise that keeps both"),
});
type WaitingPair = z.output<typeof waitingPair>;

export const unsettledPairs = defineOp({
  name: "pairs",
  summary: "List every pair of facts of which one may outdate the other, whatever their standing.",
  access: "reader",
  cli: { unlisted: true, examples: [""] },
  input: z.object({
    older: z.string().optional().describe("Only the pair that this fact's outdatedBy names"),
    ...pageInput,
  }),
  output: z.object({ pairs: z.array(waitingPair).describe("By their older facts, newest first"), cursor: cursorField }),

  async run({ limit = DEFAULT_LIMIT, cursor, older: id }, context) {
    if (id !== undefined) return context.graph.read(async (view) => ({ pairs: await pairOf(view, id) }));
    const page = new Page({ cursor }, context);
    const [older = Number.MAX_SAFE_INTEGER, newer = Number.MAX_SAFE_INTEGER] = page.from;
    if (!cursor) await compareWaiting(context);
    return context.graph.read(async (view) => {
      const asked = limit + 1;
      const { items, next } = cut(await pairsFrom(view, { older, newer }, asked), { asked, limit });
      return {
        pairs: await showPairs(view, items),
        cursor: next && page.more("pairs", [next.older.id, next.newer.id]),
      };
    });
  },

  text: (result) => result.pairs.flatMap(pairLines).join("\n") || "No unsettled pairs.",
});

export const waitingPairs = async (view: View): Promise<WaitingPair[]> =>
  showPairs(view, await newestPairs(view, MOST_PAIRS));

async function pairOf(view: View, id: string): Promise<WaitingPair[]> {
  const older = await requireFact(view, id);
  const newer = (await newerOf(view, [older])).get(older.id);
  return showPairs(view, newer ? [{ older, newer }] : []);
}

async function showPairs(view: View, pairs: Pair[]): Promise<WaitingPair[]> {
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
