import { z } from "zod";
import { distinct, groupBy, idsOf } from "../../base/lists.ts";
import { quoted, some } from "../../base/text.ts";
import { Names, withTags } from "../../graph/entities.ts";
import { factsTouching } from "../../graph/facts.ts";
import { removeEntities, removeFacts } from "../../graph/removal.ts";
import type { Writer } from "../../graph/writer.ts";
import { mergeEntities } from "../../knowledge/entities/merge.ts";
import { renameEntity } from "../../knowledge/entities/rename.ts";
import { filled, limited } from "../../ops/define.ts";
import { addLinks, findLinks, type NewTopicLink } from "./add-links.ts";
import { addTopics, describe } from "./add-topics.ts";
import { nameField, unitField } from "./fields.ts";
import { linkTypeOf } from "./queries/links.ts";
import { requireTopics } from "./resolve.ts";
import { plain } from "./spelling.ts";
import { LINKS, loadTopics, TOPIC_TYPE, type Topic } from "./topic.ts";

export const edit = z.object({
  action: z.enum(["add", "link", "unlink", "rename", "merge", "remove"]),
  name: nameField.optional().describe("A topic"),
  description: filled(limited("fact")).optional().describe("What it covers"),
  domain: nameField.optional().describe("Its subject"),
  difficulty: unitField.optional().describe("0 to 1. Default 0.5"),
  tags: z.array(nameField).optional().describe("Tags to add"),
  requires: z.array(nameField).optional().describe("Topics to learn before it"),
  from: nameField.optional().describe("Of a prerequisite, the topic learned first"),
  to: nameField.optional().describe("The other topic"),
  type: z.enum(LINKS).optional().describe("Default prerequisite"),
  strength: unitField.optional().describe("0 to 1. Default 1"),
  reasoning: filled(limited("fact")).optional().describe("Why they are linked"),
  newName: nameField.optional().describe("Its new name"),
  into: nameField.optional().describe("The topic that stays"),
});

export type CurriculumEdit = z.output<typeof edit>;
export const DONE = ["added", "updated", "linked", "unlinked", "renamed", "merged", "removed"] as const;

export interface CurriculumEditing {
  tx: Writer;
  did(what: (typeof DONE)[number], times: number): void;
  notice(text: string): void;
}

/** A topic that is there already takes the fields that are given. */
export async function add(editing: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  const { tx, did } = editing;
  const names = await Names.load(
    tx,
    edits.map(({ name = "" }) => name),
  );
  const alike = groupBy(edits, ({ name = "" }) => names.resolve(name)?.id ?? plain(name));
  const known = await loadTopics(
    tx,
    [...alike.keys()].filter((key) => typeof key === "number"),
  );
  const topics = new Map(known.map((topic) => [topic.entity.id, topic]));
  const fresh = [];
  for (const same of alike.values()) {
    const given = same[0]?.name ?? "";
    const entity = names.resolve(given);
    const fields: CurriculumEdit = Object.assign({}, ...same, {
      tags: distinct(same.flatMap(({ tags = [] }) => tags)),
    });
    const topic = topics.get(entity?.id ?? 0);
    if (topic) did("updated", Number(await update(tx, topic, fields)));
    else fresh.push({ ...fields, name: entity?.name ?? given });
  }
  did("added", (await addTopics(tx, fresh, { renumber: true })).length);
  await link(
    editing,
    edits.flatMap(({ name, requires = [] }) =>
      requires.map((from): CurriculumEdit => ({ action: "link", from, to: name })),
    ),
  );
}

async function update(tx: Writer, topic: Topic, fields: CurriculumEdit): Promise<boolean> {
  const { entity, row } = topic;
  const { description, domain = row.domain, difficulty = row.difficulty, tags = [] } = fields;
  let { description_id } = row;
  if (description !== undefined && description !== topic.description) {
    await removeFacts(tx, await tx.find("facts", "id", distinct([description_id])));
    description_id = (await describe(tx, [[entity, description]])).get(entity.id) ?? null;
  }
  const tagged = tx.edit("entities", entity, { tags: withTags(entity, tags) });
  const edited = tx.edit("topics", row, { description_id, domain, difficulty });
  if (tagged === entity && edited === row) return false;
  tx.edit("topics", edited, { updated_at: tx.now });
  return true;
}

async function linksOf(tx: Writer, edits: CurriculumEdit[]): Promise<NewTopicLink[]> {
  const topic = await requireTopics(
    tx,
    edits.flatMap(({ from = "", to = "" }) => [from, to]),
  );
  return edits.map(({ from = "", to = "", type = "prerequisite", strength, reasoning }) => ({
    from: topic(from).entity.id,
    to: topic(to).entity.id,
    type,
    strength,
    reasoning,
  }));
}

export async function link({ tx, did }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  const links = await linksOf(tx, edits);
  const results = await addLinks(tx, links);
  did("linked", results.filter(({ added }) => added).length);
  for (const [index, { fact, added }] of results.entries()) {
    const { strength, reasoning } = links[index] as NewTopicLink;
    if (added || (strength ?? reasoning) === undefined) continue;
    const properties = JSON.stringify({
      ...JSON.parse(fact.properties ?? "{}"),
      ...JSON.parse(JSON.stringify({ strength, reasoning })),
    });
    did("updated", Number(tx.edit("facts", fact, { properties }) !== fact));
  }
}

export async function unlink({ tx, did, notice }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  const links = await linksOf(tx, edits);
  const facts = await findLinks(tx, links);
  await removeFacts(tx, facts);
  did("unlinked", facts.length);
  const found = new Set(facts.map((fact) => `${fact.subject_id} ${linkTypeOf(fact)} ${fact.object_id}`));
  const absent = links.flatMap(({ from, type, to }, index) =>
    found.has(`${from} ${type} ${to}`)
      ? []
      : `${type} from ${quoted(edits[index]?.from ?? "")} to ${quoted(edits[index]?.to ?? "")}`,
  );
  if (absent.length > 0) notice(`There was no such link: ${some(absent)}.`);
}

export async function rename({ tx, did }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  for (const { name = "", newName = "" } of edits) {
    const { entity, row } = (await requireTopics(tx, [name]))(name);
    if (entity.name === newName) continue;
    await renameEntity(tx, entity, newName);
    tx.edit("topics", row, { label: null, updated_at: tx.now });
    await tx.flush();
    did("renamed", 1);
  }
}

export async function merge({ tx, did }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  for (const { name = "", into = "" } of edits) {
    const topic = await requireTopics(tx, [name, into]);
    if (topic(name).entity.id === topic(into).entity.id) continue;
    await mergeEntities(tx, topic(name).entity, topic(into).entity);
    await tx.flush();
    did("merged", 1);
  }
}

/** An entity that is more than a topic, such as a tool that is also studied, only leaves the curriculum. */
export async function remove({ tx, did, notice }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  const names = edits.map(({ name = "" }) => name);
  const topic = await requireTopics(tx, names);
  const entities = [...new Map(names.map((name) => [topic(name).entity.id, topic(name).entity])).values()];
  for (const table of ["topics", "progress", "reviews", "misconceptions"] as const) {
    tx.remove(table, await tx.find(table, "entity_id", idsOf(entities)));
  }
  await removeEntities(
    tx,
    entities.filter(({ type }) => type === TOPIC_TYPE),
  );
  const staying = entities.filter(({ type }) => type !== TOPIC_TYPE);
  await removeFacts(
    tx,
    (await factsTouching(tx, idsOf(staying))).filter((fact) => linkTypeOf(fact) === "prerequisite"),
  );
  if (staying.length > 0)
    notice(`No longer topics, but still in memory: ${some(staying.map(({ name }) => quoted(name)))}.`);
  did("removed", entities.length);
}
