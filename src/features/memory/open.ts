import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { byPosition, byText, distinct } from "../../base/lists.ts";
import { count, indent, quoted, some } from "../../base/text.ts";
import { optionalAsOf } from "../../base/time.ts";
import { nameKey, tagsOf } from "../../graph/entities.ts";
import type { Graph } from "../../graph/graph.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { callersNames } from "../../knowledge/entities/me.ts";
import { factLine, factSchema, type ShownFact, sentence, showFacts } from "../../knowledge/facts/present.ts";
import { searchService } from "../../knowledge/search.ts";
import { defineOp, type OpContext } from "../../ops/define.ts";
import { asOfField } from "../../ops/fields.ts";
import { hint } from "../../ops/hints.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { countEnded, factsWhen, type When } from "./facts-in-time.ts";
import { openedSources, openSource, sourcesText } from "./open-source.ts";
import { sharedGraph } from "./shared-project.ts";
import { withNewer } from "./with-newer.ts";

const BATCH = 200;
/** Up to this many facts, if one page has them all, are given in the order in which they were stored. */
const FEW = 20;
/** In the place of a position: no fact has been given yet. */
const NEWEST = 0;
const MOST_SUGGESTED = 5;

const opened = z.object({
  name: z.string(),
  type: z.string(),
  tags: z.array(z.string()),
  facts: z.array(factSchema),
  endedFacts: z.int().optional().describe("How many were left out because they no longer hold"),
});
const unclear = z.object({ name: z.string(), candidates: z.array(z.string()) });

export const open = defineOp({
  name: "open",
  summary: "Read everything known about named entities, incoming relations included, or read a source.",
  access: "reader",
  cli: {
    args: ["names?"],
    examples: ["Mira Oskar", "Mira --as-of 2023-06-01", '--source "*"', "--source handbook", "--around p12wk"],
  },
  input: z.object({
    names: z.array(z.string()).optional().describe("Entity names"),
    source: z.string().optional().describe("Or a source to read. * lists all, docs/* some"),
    around: z.string().optional().describe("Or a passage's id, to read what surrounds it"),
    asOf: asOfField,
    ended: z.boolean().optional().describe("Ended facts too"),
    ...pagingInput,
  }),
  output: z.object({
    entities: z.array(opened),
    missing: z.array(z.string()),
    ambiguous: z.array(unclear).optional(),
    ...openedSources.shape,
    cursor: cursorField,
  }),

  async run(input, context) {
    const asOf = optionalAsOf(input.asOf);
    const page = new Page(input, context);
    if (input.source || input.around) {
      if (input.names?.length || asOf)
        throw invalid("A source is read alone, and as it is now.", "Leave out names and asOf, or source and around.");
      return { entities: [], missing: [], ...(await openSource(input, page, context)) };
    }
    if (!input.names) throw invalid("open needs names, source or around.", 'Give one, such as {"names": ["Mira"]}.');
    const wanted = distinct(input.names);
    const graphs = distinct([context.graph, sharedGraph(context)]);
    const matches: Entity[][][] = [];
    for (const graph of graphs) {
      const names = await graph.read((view) => callersNames(view, wanted));
      matches.push(wanted.map((name) => names.candidates(name, { accents: true })));
    }
    const unresolved = (page.from.length === 0 ? wanted : [])
      .map((name, index) => ({ name, found: matches.map((inProject) => inProject[index] ?? []) }))
      .filter(({ found }) => found.every(({ length }) => length !== 1))
      .map(({ name, found }) => ({ name, candidates: distinct(found.flat().map((entity) => entity.name)) }));
    const missing = unresolved.map(({ name }) => name);
    const ambiguous = unresolved.filter(({ candidates }) => candidates.length > 0);
    page.spend([missing, ambiguous]);
    for (const { name } of unresolved.filter((one) => !ambiguous.includes(one)).slice(0, MOST_SUGGESTED))
      await suggest(name, graphs, page, context);

    const reading: Reading = { page, entities: [], passed: 0 };
    for (const [index, graph] of graphs.entries()) {
      const found = distinct((matches[index] ?? []).map((some) => (some.length === 1 ? some[0] : undefined)));
      if (found.length === 0 || reading.cursor) continue;
      const before = reading.entities.length;
      await graph.read(async (view) => {
        await readEntities(view, found, { asOf, ended: input.ended }, reading);
        if (!asOf)
          for (const one of reading.entities.slice(before))
            one.facts = await withNewer(view, one.name, one.facts, page);
      });
      const shared = index === 0 ? [] : reading.entities.slice(before).map(({ name }) => quoted(name));
      if (shared.length > 0)
        context.notice(
          `From project ${quoted(graph.scope.project)}${before > 0 ? ", at the end" : ""}: ${some(shared)}.`,
        );
    }
    const { entities, cursor } = reading;
    return { entities, cursor, missing, ambiguous: ambiguous.length > 0 ? ambiguous : undefined };
  },

  text: ({ entities, missing, ambiguous = [], sources, passages }) =>
    sources
      ? sourcesText({ sources, passages })
      : [
          ...entities.flatMap(({ name, type, tags, facts, endedFacts }) => [
            indent([`${name} (${type})`, ...tags.map((tag) => `#${tag}`)].join(" ")),
            ...facts.map((fact) => `  ${factLine(fact.about === name ? fact : { ...fact, text: sentence(fact) })}`),
            ...(endedFacts
              ? [
                  `  ${hint(`Left out: ${count(endedFacts, "ended fact")}. For those too, call open with ended: true.`)}`,
                ]
              : []),
          ]),
          ...(missing.length > 0 ? [`Not found: ${missing.map((name) => JSON.stringify(name)).join(", ")}`] : []),
          ...ambiguous.map(({ name, candidates }) => `${quoted(name)} could mean ${some(candidates.map(quoted))}.`),
        ].join("\n") || hint("No names were given."),
});

/** Offers the names and aliases that have all the words of one that was not found, shortest first. */
async function suggest(name: string, graphs: Graph[], page: Page, { runtime, notice }: OpContext): Promise<void> {
  const words: string[] = name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const [longest = ""] = words.toSorted((a, b) => b.length - a.length);
  if (longest.length < 2) return;
  const fits = (other: string): boolean => words.every((word) => other.toLowerCase().includes(word));
  const found: string[] = [];
  for (const graph of graphs) {
    const entities = await graph.read(async (view) => {
      const names = await runtime.use(searchService).namesContaining(view, [longest]);
      const fitting = [...names].filter(([, other]) => fits(other));
      return view.find(
        "entities",
        "id",
        fitting.map(([id]) => id),
      );
    });
    for (const entity of entities) if (!entity.hidden) found.push(entity.name);
    // No index has the words of aliases, which are few.
    const aliases = await graph.read((view) =>
      view
        .open("aliases")
        .where("name_key", "like", `%${nameKey(longest)}%`)
        .execute(),
    );
    for (const alias of aliases) if (fits(alias.name)) found.push(alias.name);
  }
  if (found.length === 0) return;
  const closest = distinct(found).sort((a, b) => a.length - b.length || byText(a, b));
  const text = `For ${quoted(name)}, did you mean ${some(closest.map(quoted), MOST_SUGGESTED)}?`;
  page.spend(text);
  notice(text);
}

/** A page as it fills, from one project and then the next. */
interface Reading {
  page: Page;
  entities: z.output<typeof opened>[];
  /** How many of the call's entities have been come to, on this page or before. */
  passed: number;
  cursor?: string;
}

async function readEntities(view: View, wanted: Entity[], at: When, reading: Reading): Promise<void> {
  const { page, entities } = reading;
  const [first = 0, resumeBefore = NEWEST] = page.from;
  for (const entity of wanted) {
    const index = reading.passed++;
    if (index < first) continue;
    const shown = {
      name: entity.name,
      type: entity.type,
      tags: tagsOf(entity),
      facts: [] as ShownFact[],
      endedFacts: await countEnded(view, entity, at),
    };
    const start = index === first ? resumeBefore : NEWEST;
    let before = start;
    const stop = (): void => {
      if (shown.facts.length > 0) entities.push(shown);
      reading.cursor = page.more(`facts, from ${quoted(entity.name)} on,`, [index, before]);
    };
    if (entities.length === 0) page.spend(shown);
    else if (!page.take(shown)) return stop();

    for await (const [position, fact] of factsOf(view, entity, at, start)) {
      const taken = page.take(fact);
      if (!taken) return stop();
      shown.facts.push(taken);
      before = position;
    }
    if (start === NEWEST && shown.facts.length <= FEW) shown.facts.reverse();
    entities.push(shown);
    if (entities.length === 1 && shown.facts.length === 0) page.take({});
  }
}

/** An entity's facts, newest first, with their positions, read a batch at a time. */
async function* factsOf(view: View, entity: Entity, at: When, start: number): AsyncGenerator<[number, ShownFact]> {
  for (let before = start; ; ) {
    const current = factsWhen(view, at).orderBy("position", "desc").limit(BATCH);
    const next = before === NEWEST ? current : current.where("position", "<", before);
    const outgoing = await next.where("subject_id", "=", entity.id).execute();
    const incoming = await next.where("object_id", "=", entity.id).where("subject_id", "!=", entity.id).execute();
    const facts: Fact[] = [...outgoing, ...incoming].sort((a, b) => byPosition(b, a)).slice(0, BATCH);
    for (const [index, shown] of (await showFacts(view, facts, [entity])).entries()) {
      before = facts[index]?.position ?? before;
      yield [before, shown];
    }
    if (facts.length < BATCH) return;
  }
}
