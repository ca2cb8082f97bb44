import { byId, distinct, idsOf } from "../../../../base/lists.ts";
import { Names, tagsOf } from "../../../../graph/entities.ts";
import { observation, relation } from "../../../../graph/facts.ts";
import { removeFacts } from "../../../../graph/removal.ts";
import { type Entity, type Fact, PINNED } from "../../../../graph/schema.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { findExactly } from "../../../../knowledge/facts/exact.ts";
import { addTopics, slugOf, type TopicRow, tolerateCycles } from "../../../learning/index.ts";
import type { ImportBatch, ImportTotals, NewnessTest } from "../../import-batch.ts";
import type { CurriculumTopic, Position } from "../../import-record.ts";
import { noAmounts, skippedAt } from "../../import-summary.ts";

/** Of the links that an import makes. */
export const SOURCE = "curriculum";

type PlacedTopic = { record: CurriculumTopic; position: Position; entity: Entity; row: TopicRow; isFresh: boolean };

/** Descriptions, tags and links go through `storePlain`, which holds them to the owner's rejections like any import. */
export async function storeCurriculum(
  tx: Writer,
  batch: ImportBatch,
  isNew: NewnessTest,
  storePlain: (batch: ImportBatch) => Promise<ImportTotals>,
): Promise<ImportTotals> {
  // A link that the file turns round is added before the old one is dropped.
  tolerateCycles(tx);
  const topics = await placeTopics(tx, batch);
  const stored = await storePlain(batch.flatMap(asPlain));
  const [edited, removed] = [noAmounts(), noAmounts()];
  await tx.flush();

  const obsolete: Fact[] = [];
  const giveUp = (fact: Fact, position: Position): void => {
    if (fact.standing !== PINNED) obsolete.push(fact);
    else stored.rejected.push(skippedAt(position, `the removal of a pinned fact (${tx.publicId("fact", fact.id)})`));
  };
  const claims = topics.flatMap(({ entity, record }) =>
    record.description ? observation(entity, record.description) : [],
  );
  const descriptions = new Map((await findExactly(tx, claims)).map((fact) => [fact.subject_id, fact.id]));
  const earlier = byId(await tx.find("facts", "id", distinct(topics.map(({ row }) => row.description_id))));
  for (const { record, position, entity, row, isFresh } of topics) {
    const { domain = row.domain, difficulty = row.difficulty, tags = [] } = record;
    const description_id = descriptions.get(entity.id) ?? row.description_id;
    const old = earlier.get(row.description_id ?? 0);
    if (old && old.id !== description_id) giveUp(old, position);
    const differs = domain !== row.domain || difficulty !== row.difficulty || description_id !== row.description_id;
    if (differs) tx.edit("topics", row, { domain, difficulty, description_id, updated_at: tx.now });
    if (isFresh) (isNew.entity(record.name) ? stored.added : stored.known).entities++;
    else (differs || tags.some((tag) => !tagsOf(entity).includes(tag)) ? edited : stored.known).entities++;
  }
  for (const [fact, position] of await droppedLinks(tx, batch)) giveUp(fact, position);
  await removeFacts(tx, obsolete);
  for (const { text } of obsolete) removed[text === null ? "relations" : "observations"]++;
  return { ...stored, edited, removed };
}

function asPlain({ record, ...position }: ImportBatch[number]): ImportBatch {
  if (record.kind === "curriculum-topic") {
    const { name, tags, description } = record;
    const observations = description ? [description] : [];
    return [{ ...position, record: { kind: "entity", name, tags, observations, again: true } }];
  }
  if (record.kind !== "curriculum-link" || record.dropped) return [];
  return [{ ...position, record: { ...record, kind: "relation", source: SOURCE } }];
}

/** Finds or adds the batch's topics. */
async function placeTopics(tx: Writer, batch: ImportBatch): Promise<PlacedTopic[]> {
  const wanted = batch.flatMap(({ record, ...position }) =>
    record.kind === "curriculum-topic" ? { record, position } : [],
  );
  const names = await Names.exactly(
    tx,
    wanted.map(({ record }) => record.name),
  );
  const entities = distinct(wanted.map(({ record }) => names.exact(record.name)));
  const rows = new Map((await tx.find("topics", "entity_id", idsOf(entities))).map((row) => [row.entity_id, row]));
  const placed: PlacedTopic[] = [];
  const missing = wanted.filter((item) => {
    const entity = names.exact(item.record.name);
    const row = rows.get(entity?.id ?? 0);
    if (entity && row) placed.push({ ...item, entity, row, isFresh: false });
    return !row;
  });
  if (missing.length === 0) return placed;

  // Names in other scripts all share one slug, and looking for its next free number would read every one of them.
  const [crowded] = await tx.find("topics", "slug", [slugOf("")]);
  const items = missing.map(({ record: { name, id = "", domain, difficulty, tags } }) => {
    const fallback = crowded?.slug === slugOf(name) ? `${crowded.slug}_${tx.nextId()}` : undefined;
    // A row number means nothing outside its file.
    return { name, slug: /\p{L}/u.test(id) ? id : fallback, domain, difficulty, tags };
  });
  const added = await addTopics(tx, items, { renumber: true, imported: true });
  for (const [index, { entity, row }] of added.entries()) {
    const item = missing[index];
    if (item) placed.push({ ...item, entity, row, isFresh: true });
  }
  return placed;
}

async function droppedLinks(tx: Writer, batch: ImportBatch): Promise<[Fact, Position][]> {
  const links = batch.flatMap(({ record, ...position }) =>
    record.kind === "curriculum-link" && record.dropped ? { ...record, position } : [],
  );
  const names = await Names.exactly(
    tx,
    links.flatMap(({ from, to }) => [from, to]),
  );
  const positions = new Map<number | null, Position>();
  const claims = links.flatMap((link) => {
    const [from, to] = [names.exact(link.from), names.exact(link.to)];
    if (to) positions.set(to.id, link.position);
    return from && to ? relation(from, link.relation, to) : [];
  });
  return (await findExactly(tx, claims)).map((fact) => [fact, positions.get(fact.object_id) ?? { line: 0 }]);
}
