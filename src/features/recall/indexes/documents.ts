import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { eachPaced } from "../../../base/pace.ts";
import { type IdRange, openRows } from "../../../graph/derived.ts";
import { DEFAULT_TYPE, tagsOf } from "../../../graph/entities.ts";
import { endsOf, predicateKey } from "../../../graph/facts.ts";
import { type Entity, ERASED, type Fact, type Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { type Layout, layoutsOf } from "../../../knowledge/sources/headings.ts";
import { elided } from "../../../knowledge/sources/masks.ts";
import type { Kind } from "./tables.ts";

interface Searchable {
  id: number;
  /** Names, in which every word counts. */
  names: string;
  text: string;
}

/** Something that recall can return, with the words it is found by. */
export type Document =
  | (Searchable & { kind: "entity"; entity: Entity })
  | (Searchable & { kind: "fact"; fact: Fact; entity: Entity; object?: Entity })
  | (Searchable & {
      kind: "passage";
      passage: Passage;
      source: string;
      title?: string;
      shown: string;
      layout: Layout;
      metadata: string | null;
    });

export interface DocumentRows {
  entities: Entity[];
  facts: Fact[];
  passages: Passage[];
}

export async function loadDocuments(
  view: View,
  wanted: readonly { id: number; kind: Kind }[],
): Promise<Map<number, Document>> {
  const ids = (kind: Kind): number[] => wanted.filter((item) => item.kind === kind).map((item) => item.id);
  const entities = await view.find("entities", "id", ids("entity"));
  const facts = await view.find("facts", "id", ids("fact"));
  return byId(
    await toDocuments(view, { entities, facts, passages: await view.find("passages", "id", ids("passage")) }),
  );
}

export async function toDocuments(view: View, { entities, facts, passages }: DocumentRows): Promise<Document[]> {
  const ends = await endsOf(view, facts, entities);
  const aliases = groupBy(await view.find("aliases", "entity_id", idsOf(entities)), (row) => row.entity_id);
  const sources = byId(await view.find("sources", "id", distinct(passages.map((row) => row.source_id))));
  const masks = groupBy(await view.find("masks", "passage_id", idsOf(passages)), (row) => row.passage_id);
  const layoutOf = await layoutsOf(view, passages);
  const documents: Document[] = [];

  for (const entity of entities.filter(({ hidden }) => !hidden)) {
    const names = [entity, ...(aliases.get(entity.id) ?? [])].map(({ name }) => name).join("\n");
    const type = entity.type === DEFAULT_TYPE ? [] : [entity.type];
    documents.push({ kind: "entity", id: entity.id, entity, names, text: [...type, ...tagsOf(entity)].join("\n") });
  }
  for (const fact of facts) {
    const entity = ends.get(fact.subject_id);
    const object = ends.get(fact.object_id ?? 0);
    if (!entity) continue;
    const names = object ? `${entity.name}\n${object.name}` : entity.name;
    documents.push({ kind: "fact", id: fact.id, fact, entity, object, names, text: fact.text ?? fact.predicate ?? "" });
  }
  await eachPaced(passages, (passage) => {
    const { name = "", title = null, metadata = null } = sources.get(passage.source_id) ?? {};
    const shown = elided(passage.text, masks.get(passage.id) ?? []);
    if ((shown !== passage.text || shown.includes(ERASED)) && !/[\p{L}\p{N}]/u.test(shown)) return;
    const layout = layoutOf(passage);
    const text = [...(title === null ? [] : [title]), ...headingsAbove(layout, title, shown), shown].join("\n");
    documents.push({
      kind: "passage",
      id: passage.id,
      passage,
      source: name,
      title: title ?? undefined,
      shown,
      layout,
      metadata,
      names: passage.speaker ?? "",
      text,
    });
  });
  return documents;
}

/** Every document in a range of ids, a few at a time. */
export async function* documentsIn(view: View, range: IdRange): AsyncGenerator<Document[]> {
  for (const table of ["entities", "facts", "passages"] as const) {
    for await (const rows of openRows(view, table, range))
      yield await toDocuments(view, { entities: [], facts: [], passages: [], [table]: rows });
  }
}

/** The headings that neither the title nor the passage itself gives, so that none counts twice. */
function headingsAbove({ headings = [] }: Layout, title: string | null | undefined, shown: string): string[] {
  return headings.filter((heading) => heading !== title && !shown.includes(heading));
}

/** A document as a model should read it: whole sentences, with who or what they are about. */
export function sentenceOf(document: Document): string {
  if (document.kind === "passage") {
    const { title, layout, shown } = document;
    const lead = [title, ...headingsAbove(layout, title, shown), document.passage.speaker].filter(Boolean).join(", ");
    return lead ? `${lead}: ${shown}` : shown;
  }
  const { name } = document.entity;
  if (document.kind === "entity") return document.text ? `${name} (${document.text.replaceAll("\n", ", ")})` : name;
  if (!document.object) return `${name}: ${document.text}`;
  return `${name} ${predicateKey(document.text).replaceAll("_", " ")} ${document.object.name}`;
}

/** What is embedded. Words find an observation by its subject; in a vector the name would only blur a short text. */
export function meaningOf(document: Document): string {
  return document.kind === "fact" && !document.object ? document.text : sentenceOf(document);
}

export const factOf = ({ document }: { document: Document }): Fact | undefined =>
  document.kind === "fact" ? document.fact : undefined;

export function isExtracted(document: Document): boolean {
  return document.kind === "fact" && (document.fact.properties?.includes('"tripleType":') ?? false);
}

export const isByModel = (document: Document): boolean =>
  document.kind === "fact" && (document.fact.properties?.includes('"byModel":true') ?? false);
