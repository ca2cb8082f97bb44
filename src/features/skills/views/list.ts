import { z } from "zod";
import { byPosition, distinct, groupBy } from "../../../base/lists.ts";
import { holdingAt } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import { defineOp } from "../../../ops/define.ts";
import { cursorField, Page, pagingInput } from "../../../ops/paging.ts";
import { listNodes } from "../find-nodes.ts";
import { loadNodes, type SkillNode } from "../node.ts";
import { kindField, storedKind } from "../tools/fields.ts";
import { brief, briefLine, briefsFor } from "./shown.ts";

const PAGE = 50;
const MOST_NAMED = 6;

export const skillNodes = defineOp({
  name: "skill_nodes",
  summary: "List skills, scripts, documents and environments, newest first, with what each contains.",
  access: "reader",
  cli: { unlisted: true, args: ["name?"], examples: ["", "fetch --kind script"] },
  input: z.object({
    name: z.string().optional().describe("Part of the name"),
    kind: kindField.optional().describe("Only this kind"),
    cursor: pagingInput.cursor,
  }),
  output: z.object({
    nodes: z.array(
      brief.extend({
        contains: z.array(z.string()).describe(`The first ${MOST_NAMED} names`),
        more: z.int().describe("How many more it contains"),
      }),
    ),
    empty: z.boolean().describe("The project has none of any kind"),
    cursor: cursorField,
  }),

  async run({ name, kind, cursor }, context) {
    const page = new Page({ cursor }, context);
    const offset = Math.max(0, page.from[0] ?? 0);
    return context.graph.read(async (view) => {
      const found = await listNodes(view, storedKind(kind), { name, offset, limit: PAGE + 1 });
      const nodes = found.slice(0, PAGE);
      const contents = await contentsOf(view, nodes);
      const briefOf = await briefsFor(view, nodes);
      return {
        nodes: nodes.map((node) => {
          const names = contents(node.entity.id);
          return { ...briefOf(node), contains: names.slice(0, MOST_NAMED), more: names.slice(MOST_NAMED).length };
        }),
        empty: !(await view.open("skill_nodes").limit(1).executeTakeFirst()),
        cursor: found.length > PAGE ? page.more("nodes", [offset + PAGE]) : undefined,
      };
    });
  },

  text: ({ nodes }) => nodes.map(briefLine).join("\n") || "None.",
});

async function contentsOf(view: View, holders: SkillNode[]): Promise<(id: number) => string[]> {
  const ids = holders.map(({ entity }) => entity.id);
  const leaving = view.open("facts").where("subject_id", "in", ids).where("object_id", "is not", null);
  const facts = await leaving.where(holdingAt(view.now)).execute();
  const links = facts.filter(({ predicate }) => predicate === "CONTAINS").sort(byPosition);
  const ends = await loadNodes(view, distinct(links.map((link) => link.object_id)));
  const names = new Map(ends.map(({ entity, name }) => [entity.id, name]));
  const byHolder = groupBy(links, (link) => link.subject_id);
  return (id) => distinct(byHolder.get(id)?.map((link) => link.object_id) ?? []).flatMap((end) => names.get(end) ?? []);
}
