import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Change } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { differenceLines, differencesOf } from "../../knowledge/changes/differences.ts";
import { defineOp } from "../../ops/define.ts";
import { changeFilters, changesMatching } from "./history.ts";
import { namedChanges, takeBack, undo } from "./undo.ts";

const DEFAULT_LIMIT = 100;
const LONGEST_TEXT = 4000;

export const undoPreview = defineOp({
  name: "undo_preview",
  summary: "Show what it would do to undo some changes, or all that history lists under the same filters.",
  guidance: "To take back exactly that, give undone to undo as its changes.",
  access: "agent",
  idempotent: true,
  cli: { unlisted: true, args: ["changes?"], examples: ["c12ab", "--since 2h --writer claude-code"] },
  input: undo.input.pick({ changes: true, cascade: true }).extend({
    ...changeFilters.shape,
    limit: z.int().min(1).optional().describe(`The most differences to show. Default ${DEFAULT_LIMIT}`),
  }),
  output: undo.output.omit({ change: true, dryRun: true }).extend({
    more: z.literal(true).optional().describe("A higher limit shows more"),
  }),

  run: ({ changes, cascade, limit = DEFAULT_LIMIT, ...filters }, context) =>
    context.graph.write(
      async (tx, entry) => {
        const targets = await targetsOf(tx, changes, filters);
        const named = { changes: targets.map(({ id }) => tx.publicId("change", id)), cascade, dryRun: true };
        const outcome = await takeBack(tx, entry, targets, named, context);
        const { differences, next } = await differencesOf(tx, [tx.changeId], { limit, length: LONGEST_TEXT });
        return { ...outcome, preview: differences, more: next && (true as const) };
      },
      { dryRun: true },
    ),

  text: ({ undone, preview = [], more }) =>
    [
      `Would undo ${count(undone.length, "change")}. ${undone.join(" ")}`.trim(),
      ...preview.flatMap(differenceLines),
      ...(more ? ["A higher limit shows more."] : []),
    ].join("\n"),
});

async function targetsOf(
  view: View,
  changes: string[] | undefined,
  filters: z.output<typeof changeFilters>,
): Promise<Change[]> {
  if ((changes !== undefined) === Object.values(filters).some((value) => value !== undefined))
    throw invalid("A preview needs either changes or filters.", "Give changes, or about, since, writer or connection.");
  return changes ? namedChanges(view, changes) : changesMatching(view, filters);
}
