import { distinct } from "../../../base/lists.ts";
import { foldCase } from "../../../base/text.ts";
import { Names } from "../../../graph/entities.ts";
import { predicateHead } from "../../../graph/facts.ts";
import type { Content, Entity } from "../../../graph/schema.ts";
import type { Writer } from "../../../graph/writer.ts";
import { CONCEPT_TYPE, type ConceptLink, type ConceptRecord, conceptKey, impliedBy } from "../../concepts/index.ts";
import type { Level } from "../extractor.ts";
import type { Results } from "../run.ts";
import { namesFor } from "./labels.ts";

export interface NewConcept {
  concept: string;
  level: Level;
  confidence?: number;
  source: string;
  sourceType: string;
  /** Its id in the store that it comes from. */
  id?: string;
  /** UTC milliseconds. */
  extractedAt?: number;
  elements: ({ entityId: number } | { predicate: string })[];
}

type NewConceptLink = Content<"concept_links">;

const keyOf = ({ concept, level, source, sourceType }: NewConcept): string =>
  conceptKey({ label: concept, level, source, source_type: sourceType });
const identity = ({ record_id, entity_id, predicate }: NewConceptLink): string =>
  JSON.stringify([record_id, entity_id, predicate]);

/** Stores concepts and their links, and counts those that are new. A repeat can only raise the confidence. */
export async function addConcepts(tx: Writer, given: readonly NewConcept[]): Promise<Results["CONCEPTS"]> {
  await tx.flush();
  const names = await Names.load(tx, distinct(given.flatMap(({ concept }) => namesFor(concept))));
  const stored = await tx.find("concepts", "key", distinct(given.map(keyOf)));
  const records = new Map(stored.map((record) => [record.key, record]));
  const links = new Map<string, NewConceptLink>();

  for (const item of given) {
    const known = records.get(keyOf(item));
    const record = known ? raise(tx, known, item) : addRecord(tx, item, entityFor(tx, names, item.concept));
    records.set(record.key, record);
    for (const element of item.elements) {
      const link: NewConceptLink = {
        record_id: record.id,
        concept_id: record.concept_id,
        entity_id: "entityId" in element ? element.entityId : null,
        predicate: "predicate" in element ? predicateHead(element.predicate) : null,
      };
      links.set(identity(link), link);
    }
  }
  for (const link of await linksLike(tx, [...links.values()])) links.delete(identity(link));
  for (const link of links.values()) tx.add("concept_links", link);
  await tx.flush();
  return { concepts: records.size - distinct(stored.map(({ key }) => key)).length, links: links.size };
}

/** Looked up by element, since a concept may have very many. */
async function linksLike(tx: Writer, links: NewConceptLink[]): Promise<ConceptLink[]> {
  return [
    ...(await tx.find("concept_links", "entity_id", distinct(links.map((link) => link.entity_id)))),
    ...(await tx.find("concept_links", "predicate", distinct(links.map((link) => link.predicate)))),
  ];
}

function entityFor(tx: Writer, names: Names, label: string): Entity {
  const choices = namesFor(label);
  const known = choices.flatMap((name) => names.candidates(name)).find(({ type }) => foldCase(type) === CONCEPT_TYPE);
  if (known) return known;
  const free = choices.find((name) => !names.named(name) && names.candidates(name).length === 0);
  return names.create(tx, free ?? `${label} (concept ${tx.nextId()})`, {
    type: CONCEPT_TYPE,
    properties: impliedBy(label),
  });
}

function addRecord(tx: Writer, item: NewConcept, entity: Entity): ConceptRecord {
  const at = item.extractedAt ?? tx.now;
  return tx.add("concepts", {
    concept_id: entity.id,
    key: keyOf(item),
    label: item.concept,
    folded: foldCase(item.concept),
    level: item.level,
    confidence: item.confidence?.toString() ?? null,
    source: item.source,
    source_type: item.sourceType,
    outside_id: item.id ?? null,
    created_at: at,
    updated_at: at,
    extracted_at: at,
  });
}

function raise(tx: Writer, record: ConceptRecord, { confidence = 0, extractedAt = tx.now }: NewConcept): ConceptRecord {
  if (confidence <= Number(record.confidence)) return record;
  return tx.edit("concepts", record, { confidence: String(confidence), updated_at: extractedAt });
}
