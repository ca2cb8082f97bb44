import { z } from "zod";
import { byPosition, distinct } from "../../base/lists.ts";
import { indent, quoted, some } from "../../base/text.ts";
import { optionalTime } from "../../base/time.ts";
import { Names, tagsOf } from "../../graph/entities.ts";
import { holdingAt } from "../../graph/facts.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factLine, factSchema, type ShownFact, showFacts } from "../../knowledge/facts/present.ts";
import { defineOp, type OpContext } from "../../ops/define.ts";
import { asOfField } from "../../ops/fields.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";

const BATCH = 200;

const opened = z.object({ name: z.string(), type: z.string(), tags: z.array(z.string()), facts: z.array(factSchema) });
const unclear = z.object({ name: z.string(), candidates: z.array(z.string()) });

export const open = defineOp({
  name: "open",
  summary: "Read everything known about named entities, incoming relations included.",
  access: "reader",
  cli: { args: ["names"], examples: ["Mira Oskar", "Mira --as-of 2023-06-01"] },
  input: z.object({ names: z.array(z.string()).describe("Entity names"), asOf: asOfField, ...pagingInput }),
  output: z.object({
    entities: z.array(opened),
    missing: z.array(z.string()),
    ambiguous: z.array(unclear).optional(),
    cursor: cursorField,
  }),

  async run(input, context) {
    const asOf = optionalTime(input.asOf, "asOf");
    const page = new Page(input, context);
    if (page.from.length === 0) await noteShared(input.names, context);
    return context.graph.read(async (view) => {
      const names = await Names.load(view, input.names);
      const matches = distinct(input.names).map((name) => ({ name, found: names.candidates(name, { accents: true }) }));
      const unresolved = page.from.length === 0 ? matches.filter(({ found }) => found.length !== 1) : [];
      const missing = unresolved.map(({ name }) => name);
      const ambiguous = unresolved
        .filter(({ found }) => found.length > 1)
        .map(({ name, found }) => ({ name, candidates: found.map((entity) => entity.name) }));
      page.spend([missing, ambiguous]);
      const entities = distinct(matches.map(({ found }) => (found.length === 1 ? found[0] : undefined)));
      const read = await readEntities(view, entities, asOf?.ms ?? view.now, page);
      return { ...read, missing, ambiguous: ambiguous.length > 0 ? ambiguous : undefined };
    });
  },

  text: ({ entities, missing, ambiguous = [] }) =>
    [
      ...entities.flatMap(({ name, type, tags, facts }) => [
        indent([`${name} (${type})`, ...tags.map((tag) => `#${tag}`)].join(" ")),
        ...facts.map((fact) => `  ${factLine(fact)}`),
      ]),
      ...(missing.length > 0 ? [`Not found: ${missing.map((name) => JSON.stringify(name)).join(", ")}`] : []),
      ...ambiguous.map(({ name, candidates }) => `${quoted(name)} could mean ${some(candidates.map(quoted))}.`),
    ].join("\n") || "No names were given.",
});

/** Recall also searches the fallback project, so a name that it gave may be known only there. */
async function noteShared(wanted: string[], { graph, fallbackProject, notice }: OpContext): Promise<void> {
  if (fallbackProject === undefined || fallbackProject === graph.scope.project) return;
  const names = await graph.in(fallbackProject).read((view) => Names.load(view, wanted));
  const shared = distinct(wanted).filter((name) => names.candidates(name, { accents: true }).length > 0);
  if (shared.length > 0)
    notice(
      `Project ${quoted(fallbackProject)} knows of ${some(shared.map(quoted))}: call open again with that project.`,
    );
}

async function readEntities(
  view: View,
  wanted: Entity[],
  at: number,
  page: Page,
): Promise<{ entities: z.output<typeof opened>[]; cursor?: string }> {
  const [first = 0, resumeAfter = 0] = page.from;
  const entities: z.output<typeof opened>[] = [];
  for (const [index, entity] of wanted.entries()) {
    if (index < first) continue;
    const shown = { name: entity.name, type: entity.type, tags: tagsOf(entity), facts: [] as ShownFact[] };
    let after = index === first ? resumeAfter : 0;
    const stop = (): string => page.more(`facts, from ${quoted(entity.name)} on,`, [index, after]);
    if (entities.length === 0) page.spend(shown);
    else if (!page.take(shown)) return { entities, cursor: stop() };

    for await (const [position, fact] of factsOf(view, entity, at, after)) {
      const taken = page.take(fact);
      if (!taken) return { entities: shown.facts.length > 0 ? [...entities, shown] : entities, cursor: stop() };
      shown.facts.push(taken);
      after = position;
    }
    entities.push(shown);
    if (entities.length === 1 && shown.facts.length === 0) page.take({});
  }
  return { entities };
}

/** An entity's facts in order, with their positions, read a batch at a time. */
async function* factsOf(view: View, entity: Entity, at: number, start: number): AsyncGenerator<[number, ShownFact]> {
  for (let after = start; ; ) {
    const next = view.open("facts").where("position", ">", after).where(holdingAt(at)).orderBy("position").limit(BATCH);
    const outgoing = await next.where("subject_id", "=", entity.id).execute();
    const incoming = await next.where("object_id", "=", entity.id).where("subject_id", "!=", entity.id).execute();
    const facts: Fact[] = [...outgoing, ...incoming].sort(byPosition).slice(0, BATCH);
    for (const [index, shown] of (await showFacts(view, facts, [entity])).entries()) {
      after = facts[index]?.position ?? after;
      yield [after, shown];
    }
    if (facts.length < BATCH) return;
  }
}
