import { sql } from "kysely";
import { distinct, groupBy, idsOf } from "../../base/lists.ts";
import { foldCase, quoted } from "../../base/text.ts";
import { DEFAULT_TYPE } from "../../graph/entities.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { isImplied } from "../concepts/index.ts";
import { type Finding, type Fix, revising } from "./finding.ts";
import { type Variant, variantsOf } from "./look-alikes.ts";
import { supportOf, weightOf } from "./support.ts";

/** A shortened name stays only on this many times the evidence that the whole one has. */
const WHOLE_NAME = 2.5;
const MOST_TWINS = 5;
const MOST_NAMESAKES = 20;

const variantsFor = ({ name_key, type }: Entity): Map<string, Variant> =>
  variantsOf(name_key, { person: foldCase(type) === "person" });

export async function examineEntities(view: View, given: readonly Entity[]): Promise<Finding[]> {
  const entities = given.filter((entity) => !entity.hidden);
  const pairs = await lookAlikes(view, entities);
  const support = await supportOf(view, distinct(idsOf([...entities, ...pairs.map(({ other }) => other)])));
  const weight = ({ id }: Entity): number => weightOf(support(id));
  const unused = entities.filter((entity) => support(entity.id).facts === 0 && entity.properties === null);
  const orphans = unused.map((entity): Finding => {
    const name = quoted(entity.name);
    const fix: Fix = {
      label: `Forget ${name}`,
      operation: "forget",
      input: { ids: [view.publicId("entity", entity.id)] },
    };
    return { kind: "orphan", at: entity.id, reason: `${name} has no facts and no links.`, entities: [entity], fix };
  });
  const duplicates = pairs.map(({ entity, other, why, shortened }): Finding => {
    // On equal evidence, the older stays.
    const lesser = (weight(entity) * (shortened ? WHOLE_NAME : 1) - weight(other) || other.id - entity.id) < 0;
    const [goes, stays] = lesser ? [entity, other] : [other, entity];
    return {
      kind: "duplicate",
      at: entity.id,
      reason: `${quoted(stays.name)} and ${quoted(goes.name)} ${why}.`,
      entities: [goes, stays],
      fix: merging(goes, stays),
      swapped: merging(stays, goes),
    };
  });
  return [...duplicates, ...orphans];
}

function merging(goes: Entity, stays: Entity): Fix {
  const label = `Merge ${quoted(goes.name)} into ${quoted(stays.name)}`;
  return { ...revising(label, { action: "merge", name: goes.name, into: stays.name }), merges: [goes, stays] };
}

/** `other` has a variant of the name of `entity`. */
interface EntityPair extends Variant {
  entity: Entity;
  other: Entity;
}

/** Other entities that may be the same thing as these. */
export async function lookAlikes(view: View, entities: Entity[]): Promise<EntityPair[]> {
  const variants = entities.map(variantsFor);
  const keys = distinct(variants.flatMap((found) => [...found.keys()]));
  const stored = (await view.find("entities", "name_key", keys)).filter((entity) => !entity.hidden);
  stored.sort((a, b) => a.id - b.id);
  const byKey = groupBy(stored, (entity) => entity.name_key);
  const pairs: EntityPair[] = [];
  for (const [index, entity] of entities.entries()) {
    const found: EntityPair[] = [];
    for (const [key, variant] of variants[index] ?? []) {
      for (const other of byKey.get(key)?.slice(0, MOST_TWINS) ?? []) {
        if (other.id === entity.id || !mayBeOne(entity, other)) continue;
        // Where each leads to the other, the newer reports it.
        if (other.id > entity.id && variantsFor(other).has(entity.name_key)) continue;
        if (variant.firstName && (await sharedFirstName(view, key, entity))) continue;
        found.push({ entity, other, ...variant });
      }
    }
    pairs.push(...found.slice(0, MOST_TWINS));
  }
  const linked = await linkedPairs(view, pairs);
  return pairs.filter(({ entity, other }) => !linked.has(`${entity.id} ${other.id}`));
}

/** Two types mean two things. So do two names that are too long for their keys to tell apart. */
function mayBeOne(a: Entity, b: Entity): boolean {
  if (isImplied(a) !== isImplied(b)) return false;
  const typed = distinct([a.type, b.type].map(foldCase)).filter((type) => type !== DEFAULT_TYPE);
  return typed.length < 2 && (a.name_key.length < 199 || foldCase(a.name) === foldCase(b.name));
}

async function sharedFirstName(view: View, key: string, entity: Entity): Promise<boolean> {
  const starting = view.open("entities").where("name_key", ">", `${key} `).where("name_key", "<", `${key}!`);
  const namesakes = await starting.orderBy("name_key").limit(MOST_NAMESAKES).execute();
  return namesakes.some((other) => other.id !== entity.id && mayBeOne(entity, other));
}

/** A relation between two entities says that they are two. */
async function linkedPairs(view: View, pairs: EntityPair[]): Promise<Set<string>> {
  const ids = distinct(pairs.flatMap(({ entity, other }) => [entity.id, other.id]));
  if (ids.length === 0) return new Set();
  // It is looked for from the lesser known end, so that a hub's facts are not read.
  const support = await supportOf(view, ids);
  const lesser = pairs.map(({ entity: { id: a }, other: { id: b } }) => (support(a).facts < support(b).facts ? a : b));
  const from = (near: "subject_id" | "object_id", far: string): Promise<Fact[]> =>
    view
      .open("facts")
      .where(near, "in", lesser)
      .where(sql<number>`${sql.ref(far)} + 0`, "in", ids)
      .execute();
  const links = [...(await from("subject_id", "object_id")), ...(await from("object_id", "subject_id"))];
  return new Set(links.flatMap(({ subject_id: a, object_id: b }) => [`${a} ${b}`, `${b} ${a}`]));
}
