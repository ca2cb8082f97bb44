import { chunks } from "../../../base/lists.ts";
import type { Session } from "../../../db/database.ts";
import { pagesOf } from "../../../db/pages.ts";
import { type IdRange, openRows } from "../../../graph/derived.ts";
import { subdomainOf, tagsOf } from "../../../graph/entities.ts";
import { holdsAt } from "../../../graph/facts.ts";
import type { Entity, Fact, Version } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Delta, RowChange } from "../../../graph/writer.ts";
import type { ConceptRecord } from "../../concepts/index.ts";

/** What a search looks at besides names, types and current observations. */
interface SearchedFields {
  subdomain?: boolean;
  tags?: boolean;
  /** The observations that count, if not those that hold now. */
  shows?(fact: Fact, now: number): boolean;
}

const ENTITY_FIELDS = ["name", "type", "tags", "properties", "hidden"] as const;

/** The index has every field. */
function fieldsOfEntity(
  entity: Pick<Entity, (typeof ENTITY_FIELDS)[number]>,
  reach: SearchedFields = { subdomain: true, tags: true },
): string[] {
  if (entity.hidden) return [entity.name];
  const subdomain = reach.subdomain && subdomainOf(entity);
  return [entity.name, entity.type, ...(subdomain ? [subdomain] : []), ...(reach.tags ? tagsOf(entity) : [])];
}

const fieldsOfFact = (fact: Pick<Fact, "text">): string[] => (fact.text === null ? [] : [fact.text]);
const fieldsOfConcept = ({ folded }: ConceptRecord): string[] => [folded];
const indexedText = (fields: string[]): string => fields.map((field) => field.toLowerCase()).join("\n");

/** Keeps the substring index in step with entities' fields, observations and concepts' labels. */
export async function followSubstrings({ session, project }: View, delta: Delta): Promise<void> {
  const removed: number[] = [];
  const added: { id: number; text: string }[] = [];
  function follow<Row extends { id: number }>(changes: RowChange<Row>[], fieldsOf: (row: Row) => string[]): void {
    const textOf = (row: Row | undefined): string => (row ? indexedText(fieldsOf(row)) : "");
    for (const { before, after } of changes) {
      const [was, is] = [textOf(before), textOf(after)];
      if (before && was && was !== is) removed.push(before.id);
      if (after && is && was !== is) added.push({ id: after.id, text: is });
    }
  }
  follow(delta.entities, fieldsOfEntity);
  follow(delta.facts, fieldsOfFact);
  follow(delta.concepts, fieldsOfConcept);
  if (removed.length > 0) await session.substrings.remove(project.id, removed);
  if (added.length > 0)
    await session.substrings.add(
      project.id,
      added.sort((a, b) => a.id - b.id),
    );
}

/** What the index should hold for a range of ids. */
export async function textsIn(view: View, range: IdRange): Promise<{ id: number; text: string }[]> {
  const texts: { id: number; text: string }[] = [];
  async function take<Row extends { id: number }>(
    pages: AsyncIterable<Row[]>,
    fieldsOf: (row: Row) => string[],
  ): Promise<void> {
    for await (const rows of pages)
      texts.push(...rows.map((row) => ({ id: row.id, text: indexedText(fieldsOf(row)) })));
  }
  await take(openRows(view, "entities", range, ENTITY_FIELDS), fieldsOfEntity);
  await take(openRows(view, "facts", range, ["text"]), fieldsOfFact);
  await take(openRows(view, "concepts", range), fieldsOfConcept);
  return texts.filter(({ text }) => text).sort((a, b) => a.id - b.id);
}

/** Fills an empty substring index from the open rows of every project. */
export async function rebuildSubstrings(session: Session): Promise<void> {
  async function fill<Row extends Version>(name: string, fieldsOf: (row: Row) => string[]): Promise<void> {
    for await (const rows of pagesOf<Row>(session, { name, key: ["project_id", "id", "added_in"] })) {
      for (const project of new Set(rows.map((row) => row.project_id))) {
        const texts = rows
          .filter((row) => row.project_id === project && row.removed_in === null)
          .map((row) => ({ id: row.id, text: indexedText(fieldsOf(row)) }))
          .filter(({ text }) => text);
        if (texts.length > 0) await session.substrings.add(project, texts);
      }
    }
  }
  await fill<Entity>("entities", fieldsOfEntity);
  await fill<Fact>("facts", fieldsOfFact);
  await fill("concepts", fieldsOfConcept);
}

/** The entities whose name, type or one current observation contains the text, ignoring case. It must not be empty. */
export async function entitiesContaining(view: View, text: string, reach: SearchedFields = {}): Promise<Entity[]> {
  const { shows = holdsAt } = reach;
  const needle = text.toLowerCase();
  const contains = (field: string): boolean => field.toLowerCase().includes(needle);
  const found = new Map<number, Entity>();
  for (const ids of chunks(await view.session.substrings.candidates(view.project.id, needle), 5000)) {
    const facts = await view.find("facts", "id", ids);
    const subjects = new Set(
      facts.filter((fact) => shows(fact, view.now) && fieldsOfFact(fact).some(contains)).map((fact) => fact.subject_id),
    );
    for (const entity of await view.find("entities", "id", [...ids, ...subjects])) {
      if (subjects.has(entity.id) || (!entity.hidden && fieldsOfEntity(entity, reach).some(contains)))
        found.set(entity.id, entity);
    }
  }
  return [...found.values()];
}

/** By id, the names of entities and placeholders that contain any of the words, which are in lower case. */
export async function namesContaining(view: View, words: readonly string[]): Promise<Map<number, string>> {
  const ids = new Set<number>();
  for (const word of words)
    for (const id of await view.session.substrings.candidates(view.project.id, word)) ids.add(id);
  const rows = await view
    .open("entities")
    .clearSelect()
    .select(["id", "name"])
    .where("id", "in", [...ids])
    .execute();
  const matches = rows.filter(({ name }) => words.some((word) => name.toLowerCase().includes(word)));
  return new Map(matches.map(({ id, name }) => [id, name]));
}
