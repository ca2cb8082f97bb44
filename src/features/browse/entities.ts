import { z } from "zod";
import { indent } from "../../base/text.ts";
import { nameKey } from "../../graph/entities.ts";
import type { Rows, View } from "../../graph/view.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { labelFilters, labelList, labelsInUse, labelTest } from "./labels.ts";
import { headingLine, node, nodesOf } from "./nodes.ts";
import { cut, DEFAULT_LIMIT, pageInput, pastPrefix, WINDOW } from "./pages.ts";

export const entities = defineOp({
  name: "entities",
  summary: "List entities, newest first or by name, with the types and tags in use.",
  access: "reader",
  cli: { unlisted: true, args: ["prefix?"], examples: ["", "mi --types person"] },
  input: z.object({
    prefix: z
      .string()
      .optional()
      .describe("The start of a name, in any case. With it, even empty, the order is by name"),
    ...labelFilters,
    ...pageInput,
  }),
  output: z.object({ entities: z.array(node), types: labelList, tags: labelList, cursor: cursorField }),

  async run({ prefix, limit = DEFAULT_LIMIT, cursor, ...filters }, context) {
    const page = new Page({ cursor }, context);
    const test = labelTest(filters);
    const asked = test ? WINDOW : 2 * limit + 1;
    return context.graph.read(async (view) => {
      const query =
        prefix === undefined ? newestEntities(view, page.from[2]) : await entitiesByName(view, prefix, page.from);
      const rows = await query.limit(asked).execute();
      const { items, next } = cut(rows, { asked, limit }, (row) => !row.hidden && (test?.(row) ?? true));
      return {
        entities: await nodesOf(view, items),
        types: await labelsInUse(view, "type"),
        tags: await labelsInUse(view, "tag"),
        cursor: next && page.more("entities", [next.id, next.added_in, next.position]),
      };
    });
  },

  text: (result) => result.entities.map((one) => indent(headingLine(one))).join("\n") || "No entities.",
});

export function newestEntities(view: View, from: number = Number.MAX_SAFE_INTEGER): Rows<"entities"> {
  return view.open("entities").where("position", "<=", from).orderBy("position", "desc");
}

/** A cursor names a version, which keeps its name whatever has become of the entity since. */
export async function entitiesByName(
  view: View,
  prefix: string,
  [id = 0, added = 0]: number[],
): Promise<Rows<"entities">> {
  const key = nameKey(prefix);
  const first = await view.versions("entities").where("id", "=", id).where("added_in", "=", added).executeTakeFirst();
  const start = first?.name_key.startsWith(key) ? first.name_key : key;
  return view
    .open("entities")
    .where("name_key", ">=", start)
    .where("name_key", "<", pastPrefix(key))
    .where((eb) => eb.or([eb("name_key", ">", start), eb("id", ">=", id)]))
    .orderBy("name_key")
    .orderBy("id");
}
