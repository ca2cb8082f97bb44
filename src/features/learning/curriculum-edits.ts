import { z } from "zod";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { quoted, some } from "../../base/text.ts";
import { Names, withTags } from "../../graph/entities.ts";
import { factsTouching } from "../../graph/facts.ts";
import { removeEntities, removeFacts } from "../../graph/removal.ts";
import type { Writer } from "../../graph/writer.ts";
import { mergeEntities } from "../../knowledge/entities/merge.ts";
import { renameEntity } from "../../knowledge/entities/rename.ts";
import { filled, limited, redacted } from "../../ops/define.ts";
import type { ActionFields } from "../../ops/fields.ts";
import { addLinks, findLinks, type NewTopicLink } from "./add-links.ts";
import { addTopics, describe } from "./add-topics.ts";
import { nameField, unitField } from "./fields.ts";
import { isPrerequisite, linkTypeOf } from "./queries/links.ts";
import { requireTopics } from "./resolve.ts";
import { plain } from "./spelling.ts";
import { byEntity, LINKS, loadTopics, TOPIC_TYPE, type Topic } from "./topic.ts";

export const edit = z.object({
  action: z.enum(["add", "link", "unlink", "rename", "merge", "remove"]),
  name: nameField.optional().describe("A topic"),
  description: filled(redacted(limited("fact")))
    .optional()
    .describe("What it covers"),
  domain: nameField.optional().describe("Its subject"),
  difficulty: unitField.optional().describe("0 to 1. Default 0.5"),
  tags: z.array(nameField).optional().describe("Tags to add"),
  requires: z.array(nameField).optional().describe("Topics to learn before it"),
  from: nameField.optional().describe("Of a prerequisite, the topic learned first"),
  to: nameField.optional().describe("The other topic"),
  type: z.enum(LINKS).optional().describe("Default prerequisite"),
  strength: unitField.optional().describe("0 to 1. Default 1"),
  reasoning: filled(redacted(limited("fact")))
    .optional()
    .describe("Why they are linked"),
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

interface Action extends ActionFields<CurriculumEdit> {
  apply(editing: CurriculumEditing, edits: CurriculumEdit[]): Promise<void>;
}

export const ACTIONS: Record<CurriculumEdit["action"], Action> = {
  add: { needs: ["name"], may: ["description", "domain", "difficulty", "tags", "requires"], apply: add },
  link: { needs: ["from", "to"], may: ["type", "strength", "reasoning"], apply: link },
  unlink: { needs: ["from", "to"], may: ["type"], apply: unlink },
  rename: { needs: ["name", "newName"], apply: rename },
  merge: { needs: ["name", "into"], apply: merge },
  remove: { needs: ["name"], apply: remove },
};

const namesIn = (edits: CurriculumEdit[]): string[] => edits.map(({ name = "" }) => name);

/** A topic that is there already takes the fields that are given. */
async function add(editing: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  const { tx, did } = editing;
  const names = await Names.load(tx, namesIn(edits));
  const alike = groupBy(edits, ({ name = "" }) => names.resolve(name)?.id ?? plain(name));
  const known = [...alike.keys()].filter((key) => typeof key === "number");
  const topics = byEntity(await loadTopics(tx, known));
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
  const needs = edits.flatMap(({ name: to, requires = [] }) => requires.map((from) => ({ from, to })));
  await link(editing, needs);
}

async function update(tx: Writer, topic: Topic, fields: CurriculumEdit): Promise<boolean> {
  const { entity, row } = topic;
  const { description, domain = row.domain, difficulty = row.difficulty, tags = [] } = fields;
  let { description_id } = row;
  if (description !== undefined && description !== topic.description) {
    await removeFacts(tx, await tx.find("facts", "id", distinct([description_id])));
    description_id = (await describe(tx, [{ entity, text: description }])).get(entity.id) ?? null;
  }
  const tagged = tx.edit("entities", entity, { tags: withTags(entity, tags) });
  const edited = tx.edit("topics", row, { description_id, domain, difficulty });
  if (tagged === entity && edited === row) return false;
  tx.edit("topics", edited, { updated_at: tx.now });
  return true;
}

async function linksOf(tx: Writer, edits: Partial<CurriculumEdit>[]): Promise<NewTopicLink[]> {
  const ends = edits.flatMap(({ from = "", to = "" }) => [from, to]);
  const topic = await requireTopics(tx, ends);
  return edits.map(({ from = "", to = "", type = "prerequisite", strength, reasoning }) => ({
    from: topic(from).entity.id,
    to: topic(to).entity.id,
    type,
    strength,
    reasoning,
  }));
}

async function link({ tx, did }: CurriculumEditing, edits: Partial<CurriculumEdit>[]): Promise<void> {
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

async function unlink({ tx, did, notice }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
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

async function rename({ tx, did }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  for (const { name = "", newName = "" } of edits) {
    const { entity, row } = (await requireTopics(tx, [name]))(name);
    if (entity.name === newName) continue;
    await renameEntity(tx, entity, newName);
    tx.edit("topics", row, { label: null, updated_at: tx.now });
    await tx.flush();
    did("renamed", 1);
  }
}

async function merge({ tx, did }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  for (const { name = "", into = "" } of edits) {
    const topic = await requireTopics(tx, [name, into]);
    if (topic(name).entity.id === topic(into).entity.id) continue;
    await mergeEntities(tx, topic(name).entity, topic(into).entity);
    await tx.flush();
    did("merged", 1);
  }
}

/** An entity that is more than a topic, such as a tool that is also studied, only leaves the curriculum. */
async function remove({ tx, did, notice }: CurriculumEditing, edits: CurriculumEdit[]): Promise<void> {
  const names = namesIn(edits);
  const topic = await requireTopics(tx, names);
  const entities = [...byId(names.map((name) => topic(name).entity)).values()];
  for (const table of ["topics", "progress", "reviews", "misconceptions"] as const) {
    tx.remove(table, await tx.find(table, "entity_id", idsOf(entities)));
  }
  const going = entities.filter(({ type }) => type === TOPIC_TYPE);
  const staying = entities.filter(({ type }) => type !== TOPIC_TYPE);
  await removeEntities(tx, going);
  const links = (await factsTouching(tx, idsOf(staying))).filter(isPrerequisite);
  await removeFacts(tx, links);
  if (staying.length > 0)
    notice(`No longer topics, but still in memory: ${some(staying.map(({ name }) => quoted(name)))}.`);
  did("removed", entities.length);
}
