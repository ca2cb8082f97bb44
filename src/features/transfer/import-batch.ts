import { distinct } from "../../base/lists.ts";
import { optionalTime } from "../../base/time.ts";
import { DEFAULT_TYPE, Names, nameKey, withProperties, withTags } from "../../graph/entities.ts";
import { endingAt, observation, type Period, relation, startingAt } from "../../graph/facts.ts";
import { pinnedRivals } from "../../graph/guard.ts";
import type { Named } from "../../graph/homes.ts";
import { rejectionsOf, type Said, wordingOf } from "../../graph/rejections.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { addExactly, type NewClaim } from "../../knowledge/facts/exact.ts";
import { tripleTypeOf } from "../../knowledge/facts/present.ts";
import type { Search } from "../../knowledge/search.ts";
import { type PreparedSource, prepareSource, storeSource } from "../../knowledge/sources/store.ts";
import { storeExtracted } from "./import-extracted.ts";
import {
  type EntityRecord,
  type ImportRecord,
  observationsOf,
  type Position,
  type RecordDetails,
} from "./import-record.ts";
import { type Amounts, type ImportSummary, noAmounts, type Skipped, skippedAt } from "./import-summary.ts";

export type ImportBatch = (Position & { record: ImportRecord })[];

export interface ImportTotals {
  added: Amounts;
  known: Amounts;
  /** Only a curriculum edits and removes. */
  edited?: Amounts;
  removed?: Amounts;
  /** Left out because the owner rejected it, or pinned another value. */
  rejected: Skipped[];
  secrets: number;
  reviews?: ImportSummary["reviews"];
}

/** Says whether something that the store lacks is new. In a dry run, an earlier batch may have had it. */
export interface NewnessTest {
  entity(name: string): boolean;
  fact(said: string[], period: Period): boolean;
  /** How many of a source's passages are. */
  passages(delivery: PreparedSource, fresh: PreparedSource["pieces"]): number;
}

const partsIn = (pieces: PreparedSource["pieces"]): number => pieces.reduce((sum, { parts }) => sum + parts.length, 0);
const ALL_NEW: NewnessTest = { entity: () => true, fact: () => true, passages: (_, fresh) => partsIn(fresh) };

export type StoreBatch = typeof storeRecords;

/** Stores what is new and not rejected. Names match exactly, and nothing supersedes anything. */
export async function storeRecords(
  tx: Writer,
  batch: ImportBatch,
  search?: Search,
  isNew = ALL_NEW,
): Promise<ImportTotals> {
  if (batch[0]?.record.kind.startsWith("curriculum")) {
    const { storeCurriculum } = await import("./formats/curriculum/store.ts");
    return storeCurriculum(tx, batch, isNew, (plain) => storeRecords(tx, plain, search, isNew));
  }
  const names = await Names.exactly(
    tx,
    batch.flatMap(({ record }) =>
      record.kind === "relation" ? [record.from, record.to] : record.kind === "entity" ? record.name : [],
    ),
  );
  const rejected: Skipped[] = [];
  const records = await withoutRejected(tx, names, await withoutPinClashes(tx, names, batch, rejected), rejected);
  const [added, known] = [noAmounts(), noAmounts()];
  const claims: (NewClaim & { said: string[]; details: Period })[] = [];
  const aliases: [Entity, string[]][] = [];

  const place = (record: Omit<EntityRecord, "kind">): Entity => {
    const { name, type = DEFAULT_TYPE, tags, properties } = record;
    const existing = names.exact(name);
    if (!existing && isNew.entity(name)) added.entities++;
    else if (!record.again) known.entities++;
    if (!existing) return names.create(tx, name, { type, tags, properties });
    return names.edit(tx, existing, {
      type: existing.type === DEFAULT_TYPE && type ? type : existing.type,
      tags: tags?.length ? withTags(existing, tags) : existing.tags,
      properties: withProperties(existing.properties, properties),
    });
  };
  const end = (name: string, type: string | undefined): Entity =>
    type === undefined ? names.endpoint(tx, name) : place({ name, type, again: true });

  for (const record of records) {
    if (record.kind === "relation") {
      const claim = relation(end(record.from, record.fromType), record.relation, end(record.to, record.toType));
      const said = [record.from, record.relation, record.to, ...distinct([tripleTypeOf(record)])];
      claims.push(Object.assign(claim, { details: detailsOf(record), said }));
    } else if (record.kind === "entity") {
      const entity = place(record);
      if (record.aliases?.length) aliases.push([entity, record.aliases]);
      for (const item of observationsOf(record))
        claims.push(
          Object.assign(observation(entity, item.text), { details: detailsOf(item), said: [record.name, item.text] }),
        );
    }
  }
  await addAliases(tx, aliases);
  const lacked = await addExactly(tx, claims, { imported: true });
  for (const [index, { text, said, details }] of claims.entries())
    (lacked[index] && isNew.fact(said, details) ? added : known)[text === null ? "relations" : "observations"]++;

  let secrets = 0;
  const staged = new Set<string>();
  for (const record of records) {
    if (record.kind !== "source") continue;
    // A job's text is kept under its own source, even if another has the same.
    const delivery = { ...(await prepareSource(record)), ...(record.run && { distinctive: false }) };
    secrets += delivery.secrets;
    // Indexing a batch at once is several times faster, so only a source that must see an earlier one flushes.
    if (staged.has(delivery.name) || staged.has(delivery.digest)) {
      await tx.flush();
      staged.clear();
    }
    staged.add(delivery.name).add(delivery.digest);
    const passages = isNew.passages(delivery, await storeSource(tx, delivery, { search, notice: () => {} }));
    if (delivery.pieces.length > 0 && !record.again) (passages > 0 ? added : known).sources++;
    added.passages += passages;
    known.passages += partsIn(delivery.pieces) - passages;
  }
  await storeExtracted(tx, records);
  return { added, known, rejected, secrets };
}

function detailsOf({
  validFrom,
  validUntil,
  properties = null,
  metadata = null,
  source,
}: RecordDetails): Period & NewClaim["details"] {
  const [from, until] = [optionalTime(validFrom, "validFrom"), optionalTime(validUntil, "validUntil")];
  return Object.assign(startingAt(from), endingAt(until), { properties, metadata, source: source ?? null });
}

async function addAliases(tx: Writer, wanted: [Entity, string[]][]): Promise<void> {
  const stored = await tx.find("aliases", "entity_id", distinct(wanted.map(([{ id }]) => id)));
  const held = new Set(stored.map(({ entity_id, name }) => `${entity_id} ${name}`));
  for (const [entity, names] of wanted) {
    for (const name of names) {
      if (name === entity.name || held.has(`${entity.id} ${name}`)) continue;
      held.add(`${entity.id} ${name}`);
      tx.add("aliases", { entity_id: entity.id, name, name_key: nameKey(name) });
    }
  }
}

/** An import ends nothing, so a second value of a single-valued predicate would stand beside the pinned one. */
async function withoutPinClashes(
  view: View,
  names: Names,
  batch: ImportBatch,
  skipped: Skipped[],
): Promise<ImportBatch> {
  if (!view.project.has_pins) return batch;
  const idOf = (name: string): number => names.named(name)?.id ?? 0;
  const types = new Map(
    batch.flatMap(({ record }) => (record.kind === "entity" && record.type ? [[record.name, record.type]] : [])),
  );
  const named = (name: string, type = types.get(name) ?? DEFAULT_TYPE): Named => {
    const stored = names.exact(name);
    return stored && stored.type !== DEFAULT_TYPE ? stored : { name, type };
  };
  const claims = batch.flatMap(({ record }) => {
    if (record.kind !== "relation") return [];
    const ends = { subject_id: idOf(record.from), object_id: idOf(record.to) };
    const [subject, object] = [named(record.from, record.fromType), named(record.to, record.toType)];
    return { ...ends, subject, object, text: null, predicate: record.relation, ...detailsOf(record) };
  });
  const pins = (await pinnedRivals(view, claims)).values();
  return batch.filter(({ record, ...position }) => {
    const pin = record.kind === "relation" && pins.next().value;
    if (!pin) return true;
    const id = view.publicId("fact", pin.id);
    skipped.push(skippedAt(position, `the owner has pinned another value of this relation (${id})`));
    return false;
  });
}

async function withoutRejected(
  view: View,
  names: Names,
  batch: ImportBatch,
  skipped: Skipped[],
): Promise<ImportRecord[]> {
  if (!view.project.has_rejections) return batch.map(({ record }) => record);
  const say = (about: string, text: string | null, predicate: string | null, object: string | null): Said => ({
    about,
    subject_id: names.named(about)?.id ?? null,
    text,
    predicate,
    object,
    object_id: object === null ? null : (names.named(object)?.id ?? null),
    wording: wordingOf({ text, predicate }),
  });
  const statements = batch.flatMap(({ record }) => {
    if (record.kind === "entity") return observationsOf(record).map(({ text }) => say(record.name, text, null, null));
    return record.kind === "relation" ? say(record.from, null, record.relation, record.to) : [];
  });
  const found = (await rejectionsOf(view, statements)).values();
  return batch.flatMap(({ record, ...position }): ImportRecord[] => {
    const allowed = (): boolean => {
      const [rejection] = found.next().value ?? [];
      // A job's result outlives it, so this names the rejection and quotes nothing.
      const what = record.kind === "entity" ? "an observation" : "the relation";
      if (rejection)
        skipped.push(skippedAt(position, `${what} that the owner rejected (${view.publicId("fact", rejection.id)})`));
      return !rejection;
    };
    if (record.kind === "entity") return [{ ...record, observations: observationsOf(record).filter(allowed) }];
    return record.kind !== "relation" || allowed() ? [record] : [];
  });
}
