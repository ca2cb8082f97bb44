import { Readable } from "node:stream";
import { invalid } from "../../../../base/errors.ts";
import { byId, groupBy } from "../../../../base/lists.ts";
import { factsWithPredicate, holdsAt } from "../../../../graph/facts.ts";
import type { View } from "../../../../graph/view.ts";
import type { ImportRecord, ReadResult } from "../../import-record.ts";
import type { RecordReader } from "../format.ts";
import { CurriculumPlan, type PlannedLink, type StoredLink } from "./plan.ts";
import { readCsv } from "./read-csv.ts";
import { readJson } from "./read-json.ts";
import { SOURCE } from "./store.ts";
import { type KnownTopic, TopicLookup } from "./topic-lookup.ts";

/** Problems come first, then topics, the links to take away, and those to add. */
export async function* readCurriculum(
  content: Buffer,
  options: Parameters<RecordReader>[1],
): AsyncGenerator<ReadResult> {
  const isJson = /^\s*[[{]/.test(content.toString("utf8", 0, 1024));
  // A key that is not understood is content too.
  const notice = options.discreet ? () => {} : options.notice;
  const draft = await (isJson ? readJson(content, notice) : readCsv(Readable.from([content]), notice));
  const [first] = draft.problems;
  if (draft.entries.length === 0 && first)
    throw invalid(
      `Nothing was imported: the file holds no topics. Line ${first.line}: ${first.problem}.`,
      "Give each row or item a topic.",
    );
  const plan = new CurriculumPlan(draft, await options.graph.read(storedCurriculum), options);

  for (const { line, problem } of plan.problems.sort((a, b) => a.line - b.line))
    yield { line: 0, shownLine: line, bytes: 0, problem };

  // A resumed import finds more in the store, so a record's place is reckoned from the file alone.
  const total = plan.topics.size + plan.dropped.length + plan.links.length;
  let done = 0;
  const reading = (line: number, shownLine: number, record: ImportRecord): ReadResult => ({
    line,
    shownLine,
    bytes: Math.floor((content.length * ++done) / total),
    record,
  });
  const topics = [...plan.topics];
  const dropped = groupBy(plan.dropped, ({ to }) => to);
  for (const [index, [{ name }, { line, id, description, domain, level: difficulty, tags }]] of topics.entries())
    yield reading(1 + index, line, { kind: "curriculum-topic", name, id, description, domain, difficulty, tags });
  for (const [index, [member, { line }]] of topics.entries())
    for (const link of dropped.get(member) ?? []) yield reading(1 + topics.length + index, line, recordOf(link, true));
  for (const [index, link] of plan.links.entries())
    yield reading(1 + 2 * topics.length + index, link.line ?? 0, recordOf(link, false));
}

function recordOf({ from, relation, to, strength, reasoning }: PlannedLink, dropped: boolean): ImportRecord {
  const properties = (strength ?? reasoning) === undefined ? null : JSON.stringify({ strength, reasoning });
  return { kind: "curriculum-link", from: from.name, relation, to: to.name, properties, dropped };
}

async function storedCurriculum(view: View): Promise<{ lookup: TopicLookup; links: StoredLink[] }> {
  const rows = await view.open("topics").orderBy("id").execute();
  const ids = rows.map((row) => row.entity_id);
  const entities = byId(await view.find("entities", "id", ids));
  const aliases = groupBy(await view.find("aliases", "entity_id", ids), (alias) => alias.entity_id);
  const lookup = new TopicLookup();
  const members = new Map<number | null, KnownTopic>();
  for (const { entity_id, slug, label } of rows) {
    const name = entities.get(entity_id)?.name ?? slug;
    const others = [...(label === null ? [] : [label]), ...(aliases.get(entity_id) ?? []).map((alias) => alias.name)];
    const member = lookup.add({ name, isStored: true }, ...others);
    lookup.setSlug(slug, member);
    members.set(entity_id, member);
  }
  const links = (await factsWithPredicate(view, "prerequisite").execute()).flatMap((fact): StoredLink[] => {
    const [from, to] = [members.get(fact.subject_id), members.get(fact.object_id)];
    if (!from || !to || !holdsAt(fact, view.now)) return [];
    return [{ from, to, relation: "prerequisite", imported: fact.source === SOURCE }];
  });
  return { lookup, links };
}
