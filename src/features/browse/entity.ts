import { z } from "zod";
import { byPosition } from "../../base/lists.ts";
import { count, indent } from "../../base/text.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factLine } from "../../knowledge/facts/present.ts";
import { newerFirst } from "../../knowledge/pairs/unsettled.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { conceptFields, conceptsOf } from "./concepts.ts";
import { tracedFact, traceFacts } from "./facts.ts";
import { ends, exactCounts, heading, headingLine, headingOf, requireEntity } from "./nodes.ts";
import { cut, DEFAULT_LIMIT, pageInput } from "./pages.ts";

const MOST_ALIASES = 100;

export const entity = defineOp({
  name: "entity",
  summary: "Show one entity with its facts and links, newest first, ended ones included.",
  access: "reader",
  cli: { unlisted: true, args: ["name"], examples: ["Mira", "Mira --only links"] },
  input: z.object({
    name: z.string().describe("Its name, or an alias"),
    only: z.enum(["facts", "links"]).optional().describe("Only statements, or only relations"),
    ...pageInput,
  }),
  output: heading.extend({
    aliases: z.array(z.string()),
    ...conceptFields.shape,
    counts: z.object({ facts: z.int(), links: z.int() }),
    facts: z.array(tracedFact).describe("Statements, and relations in either direction"),
    cursor: cursorField,
  }),

  async run({ name, only, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    return context.graph.read(async (view) => {
      const found = await requireEntity(view, name);
      const asked = limit + 1;
      const rows = await newestFacts(view, found, { only, asked, from: page.from[0] });
      const { items, next } = cut(rows, { asked, limit });
      const aliases = await view.open("aliases").where("entity_id", "=", found.id).limit(MOST_ALIASES).execute();
      return {
        ...headingOf(view, found),
        aliases: namesOf(aliases).sort(),
        ...(await conceptsOf(view, found)),
        counts: await exactCounts(view, found),
        facts: newerFirst(await traceFacts(view, items, [found])),
        cursor: next && page.more("facts", [next.position]),
      };
    });
  },

  text: (result) =>
    [
      indent(`${headingLine(result)}: ${count(result.counts.facts, "fact")}, ${count(result.counts.links, "link")}`),
      ...result.aliases.map((alias) => indent(`Also called ${alias}`)),
      ...listed("Concepts", namesOf(result.concepts)),
      ...listed("Under this concept", [...result.covers.entities, ...result.covers.relations]),
      ...result.facts.map(factLine),
    ].join("\n"),
});

const namesOf = (rows: { name: string }[]): string[] => rows.map(({ name }) => name);
const listed = (label: string, names: string[]): string[] =>
  names.length > 0 ? [indent(`${label}: ${names.join(", ")}`)] : [];

export async function newestFacts(
  view: View,
  entity: Entity,
  { only, asked, from = Number.MAX_SAFE_INTEGER }: { only?: "facts" | "links"; asked: number; from?: number },
): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const rows of ends(view, entity).slice(0, only === "facts" ? 1 : 2)) {
    const wanted = only ? rows.where("predicate", only === "facts" ? "is" : "is not", null) : rows;
    facts.push(...(await wanted.where("position", "<=", from).orderBy("position", "desc").limit(asked).execute()));
  }
  return facts.sort((a, b) => byPosition(b, a)).slice(0, asked);
}
