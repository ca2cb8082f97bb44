import { byPosition, distinct, groupBy } from "../../base/lists.ts";
import { moveAttached } from "../../graph/attached/move.ts";
import { DEFAULT_TYPE, nameKey, tagsOf, withProperties } from "../../graph/entities.ts";
import { endOf, factKey, factsTouching, overlap, startOf } from "../../graph/facts.ts";
import { jointRank } from "../../graph/rules.ts";
import { type Entity, type Fact, UNREVIEWED } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { Timelines } from "../facts/timeline.ts";

/** Moves everything about `entity` to `into`. Its name still leads there, as an alias. */
export async function mergeEntities(tx: Writer, entity: Entity, into: Entity): Promise<void> {
  for (const alias of await tx.find("aliases", "entity_id", [entity.id]))
    tx.edit("aliases", alias, { entity_id: into.id });
  tx.add("aliases", { entity_id: into.id, name: entity.name, name_key: nameKey(entity.name) });
  tx.edit("entities", into, {
    type: into.type === DEFAULT_TYPE ? entity.type : into.type,
    tags: JSON.stringify(distinct([...tagsOf(into), ...tagsOf(entity)])),
    properties: withProperties(into.properties, entity.properties),
  });
  await absorb(tx, entity, into);
}

/** Removes `entity`, handing its facts to `into`. A fact that `into` has already adds only its evidence and dates. */
export async function absorb(tx: Writer, entity: Entity, into: Entity): Promise<void> {
  const swap = (id: number): number => (id === entity.id ? into.id : id);
  // Order decides which of two repeats stays, so it must not be left to the database.
  const moves = (await factsTouching(tx, [entity.id])).sort(byPosition).map((fact) => {
    const ends = { subject_id: swap(fact.subject_id), object_id: fact.object_id && swap(fact.object_id) };
    return { fact, patch: { ...ends, key: factKey({ ...fact, ...ends }) } };
  });
  const held = groupBy(
    await tx.find(
      "facts",
      "key",
      moves.map(({ patch }) => patch.key),
    ),
    (fact) => fact.key,
  );
  const evidence = groupBy(
    await tx.find(
      "evidence",
      "fact_id",
      moves.map(({ fact }) => fact.id),
    ),
    (row) => row.fact_id,
  );
  const moved: Fact[] = [];

  for (const { fact, patch } of moves) {
    const twins = held.get(patch.key) ?? [];
    const twin = twins.sort(byPosition).find((other) => overlap(other, fact));
    // The owner kept it as a fact about something else.
    const standing = tx.byOwner ? fact.standing : UNREVIEWED;
    const kept = twin
      ? tx.edit("facts", twin, widened(twin, { ...fact, standing }))
      : tx.edit("facts", fact, { ...patch, standing });
    held.set(patch.key, [...twins.filter((other) => other !== twin), kept]);
    moved.push(kept);
    if (!twin) continue;
    for (const row of evidence.get(fact.id) ?? []) tx.edit("evidence", row, { fact_id: twin.id });
    await moveAttached(tx, "facts", fact.id, twin.id);
    tx.remove("facts", [fact]);
  }
  for (const table of tx.tables) await table.onMerge?.(tx, entity.id, into.id);
  await moveAttached(tx, "entities", entity.id, into.id);
  tx.remove("entities", [entity]);
  await tx.flush();

  // Homes that stood side by side before the merge still do.
  const keys = new Set(moved.map(({ key }) => key));
  const lines = await Timelines.load(tx, moved, { together: (a, b) => keys.has(a.key) && keys.has(b.key) });
  for (const fact of moved) if (lines.isSingle(fact)) lines.settle(fact);
}

function widened(twin: Fact, other: Fact): Partial<Fact> {
  const { valid_from, valid_from_ms } = startOf(other) < startOf(twin) && other.valid_from ? other : twin;
  const { valid_until, valid_until_ms } = endOf(other) > endOf(twin) ? other : twin;
  return {
    valid_from,
    valid_from_ms,
    valid_until,
    valid_until_ms,
    metadata: withProperties(twin.metadata, other.metadata),
    ...jointRank(twin, other),
  };
}
