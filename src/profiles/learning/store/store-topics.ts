import { distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { foldCase } from "../../../base/text.ts";
import { addTopics, loadTopics, type Topic, tolerateCycles } from "../../../features/learning/index.ts";
import { type StoreBatch, storeRecords } from "../../../features/transfer/import-batch.ts";
import type { ImportRecord } from "../../../features/transfer/import-record.ts";
import { Names } from "../../../graph/entities.ts";
import { observation } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import { findExactly } from "../../../knowledge/facts/exact.ts";
import type { LearningRecord, OldConcept } from "./rows.ts";
import { type Arrival, storeProgress } from "./store-progress.ts";

/** Stores a batch from the file of `knowledge-graph-mcp`. Descriptions and edges go the way of any imported fact. */
export const storeTopics: StoreBatch = async (tx, batch, search, isNew) => {
  tolerateCycles(tx);
  const read = batch.map((item) => ({ ...item, record: item.record as LearningRecord }));
  const records = read.flatMap(({ record }) => ("node" in record ? record : []));
  const ends = read.flatMap(({ record }) => ("edge" in record ? [record.from, record.to] : []));
  const topics = await knownTopics(tx, [...records.map(({ node }) => node), ...ends]);
  const fresh = records.map(({ node }) => node).filter(({ id }) => !topics.has(id));
  const items = fresh.map(({ id, concept, domain, difficulty, tags, created_at, updated_at }) => ({
    name: concept,
    slug: id,
    domain,
    difficulty,
    tags,
    createdAt: created_at ?? undefined,
    updatedAt: updated_at ?? undefined,
  }));
  const added = await addTopics(tx, items, { renumber: true, unlimited: true });
  for (const [index, topic] of added.entries()) topics.set(fresh[index]?.id ?? "", topic);

  // In a dry run, the topics of earlier batches are gone again.
  const nameOf = ({ id, name }: OldConcept): string => topics.get(id)?.entity.name ?? name;
  function asFacts(record: LearningRecord): ImportRecord {
    if ("node" in record) {
      const { description, tags } = record.node;
      return { kind: "entity", name: nameOf(record.node), tags, observations: distinct([description]), again: true };
    }
    const { relation_type: relation, strength, reasoning, created_at } = record.edge;
    const createdAt = created_at === null ? undefined : new Date(created_at).toISOString();
    const properties = JSON.stringify({ strength, reasoning: reasoning ?? undefined, createdAt });
    return { kind: "relation", from: nameOf(record.from), relation, to: nameOf(record.to), properties };
  }
  const facts = read.map((item) => ({ ...item, record: asFacts(item.record) }));
  const stored = await storeRecords(tx, facts, search, isNew);
  const entities = added.filter(({ entity }) => entity.id > tx.changeId).length;
  stored.added.entities += entities;
  stored.known.entities += records.length - entities;

  const arrivals = records.flatMap((record): Arrival[] => {
    const topic = topics.get(record.node.id);
    return topic ? [{ ...record, topic }] : [];
  });
  await updateRows(tx, arrivals);
  return { ...stored, reviews: await storeProgress(tx, arrivals) };
};

/** By their old ids, the topics that these concepts already are, even if renamed since or given another slug. */
async function knownTopics(view: View, concepts: readonly OldConcept[]): Promise<Map<string, Topic>> {
  const texts = distinct(concepts.map(({ concept }) => concept));
  const names = await Names.exactly(view, texts);
  const rows = [
    ...(await view.find("topics", "slug", distinct(concepts.map(({ id }) => id)))),
    ...(await view.find("topics", "label", texts)),
  ];
  const named = idsOf(distinct(texts.map((text) => names.exact(text))));
  const candidates = await loadTopics(view, [...rows.map((row) => row.entity_id), ...named]);
  const bySlug = new Map(candidates.map((topic) => [topic.row.slug, topic]));
  const byName = groupBy(candidates, ({ name }) => name);
  const known = new Map<string, Topic>();
  for (const { id, concept, created_at } of concepts) {
    const holder = bySlug.get(id);
    if (!holder) continue;
    const isSame = holder.row.created_at === created_at || foldCase(holder.name) === foldCase(concept);
    const topic = isSame ? holder : byName.get(concept)?.find(({ row }) => row.slug.replace(/_\d+$/, "") === id);
    if (topic) known.set(id, topic);
  }
  return known;
}

/** A topic gains the description and domain that it lacks, and a difficulty that was set after its own. */
async function updateRows(tx: Writer, arrivals: readonly Arrival[]): Promise<void> {
  await tx.flush();
  const claims = arrivals.flatMap(({ topic, node }) =>
    topic.description === null && node.description !== null ? observation(topic.entity, node.description) : [],
  );
  const descriptions = new Map((await findExactly(tx, claims)).map((fact) => [fact.subject_id, fact.id]));
  for (const { topic, node } of arrivals) {
    const { row } = topic;
    const { difficulty, updated_at } = node;
    const regraded = difficulty !== row.difficulty && updated_at !== null && updated_at > row.updated_at;
    tx.edit("topics", row, {
      description_id: descriptions.get(row.entity_id) ?? row.description_id,
      domain: row.domain ?? node.domain,
      ...(regraded && { difficulty, updated_at }),
    });
  }
}
