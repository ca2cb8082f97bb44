import { CairnError, invalid } from "../../base/errors.ts";
import { checkSize } from "../../base/limits.ts";
import { distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { optionalTime } from "../../base/time.ts";
import { Names, withSubdomain } from "../../graph/entities.ts";
import {
  type Claim,
  endingAt,
  endOf,
  factKey,
  factsTouching,
  observation,
  type Period,
  relation,
  startingAt,
  startOf,
} from "../../graph/facts.ts";
import { guardPinnedValues } from "../../graph/guard.ts";
import { removeFacts } from "../../graph/removal.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { giveName } from "../../knowledge/entities/rename.ts";
import { restate, settleCorrections } from "../../knowledge/facts/correct.ts";
import { addExactly, findExactly } from "../../knowledge/facts/exact.ts";
import { existing } from "../calls.ts";
import { relationClaim } from "../plain-graph.ts";
import {
  showsTimed,
  type TimedEntity,
  type TimedRelation,
  timedEntities,
  timedFacts,
  timedRelations,
} from "../timed-graph.ts";
import { type TimedObservation, timedObservation } from "./queries.ts";
import type { EntityUpdate, ObservationUpdate, RelationUpdate } from "./schemas.ts";

/** An absent field stays as it is, and `null` clears it. */
type Clearable = string | null | undefined;

export async function updateEntity(tx: Writer, update: EntityUpdate, path: string): Promise<TimedEntity> {
  const { name, newName = name, entityType, subdomain, observations } = update;
  const names = await Names.exactly(tx, [name, newName]);
  const old = existing(names, name);
  const holder = newName === name ? undefined : names.named(newName);
  if (holder && !holder.hidden) throw taken(`an entity named ${quoted(newName)}`);
  if (newName !== name) checkSize("name", newName, `${path}.newName`);
  const entity = tx.edit("entities", await giveName(tx, old, newName), {
    type: entityType ?? old.type,
    properties: subdomain === undefined ? old.properties : withSubdomain(old.properties, subdomain),
  });
  await tx.flush();
  if (holder) await takeOver(tx, holder, entity);
  if (observations) await replaceObservations(tx, entity, distinct(observations));
  return timedEntities([entity], await shownOf(tx, entity))[0] as TimedEntity;
}

export async function updateRelation(tx: Writer, update: RelationUpdate, path: string): Promise<TimedRelation> {
  const { from, to, relationType, newFrom = from, newTo = to, newRelationType = relationType } = update;
  const names = await Names.exactly(tx, [from, to, newFrom, newTo]);
  const [subject, object] = [names.named(from), names.named(to)];
  const fact = subject && object && (await shownFact(tx, relation(subject, relationType, object)));
  if (!fact) throw missing(`relation ${[from, relationType, to].map(quoted).join(" ")}`, "query_relations");
  for (const name of [newFrom, newTo]) if (!names.named(name)) checkSize("name", name, `${path}.newFrom or newTo`);
  const claim = relationClaim(tx, names, { from: newFrom, to: newTo, relationType: newRelationType });
  const period = periodAfter(fact, update, path);
  const described = `a relation ${[newFrom, newRelationType, newTo].map(quoted).join(" ")}`;
  const edited = await updateFact(tx, fact, { ...claim, ...period }, described);
  await guardPinnedValues(tx, edited === fact ? [] : [edited]);
  return (await timedRelations(tx, [edited]))[0] as TimedRelation;
}

export async function updateObservation(
  tx: Writer,
  update: ObservationUpdate,
  path: string,
): Promise<TimedObservation> {
  const { entityName, content, newContent = content } = update;
  const entity = existing(await Names.exactly(tx, [entityName]), entityName);
  const fact = await shownFact(tx, observation(entity, content));
  if (!fact) throw missing(`observation ${quoted(content)} on ${quoted(entityName)}`, "query_observations");
  const stated = { ...observation(entity, newContent), ...periodAfter(fact, update, path) };
  const described = `an observation ${quoted(newContent)} on ${quoted(entityName)}`;
  return timedObservation(entityName, await updateFact(tx, fact, stated, described));
}

/** A fact's period, or with no fact an open one, after the given times are applied. */
export function periodAfter(
  old: Period | undefined,
  times: Pick<RelationUpdate, "validFrom" | "validTo"> & Pick<ObservationUpdate, "occurredAt">,
  path: string,
): Period {
  const read = (field: keyof typeof times, kept: Clearable): ReturnType<typeof optionalTime> =>
    optionalTime((times[field] === undefined ? kept : times[field]) ?? undefined, `${path}.${field}`);
  const period = {
    ...startingAt(read(times.occurredAt === undefined ? "validFrom" : "occurredAt", old?.valid_from)),
    ...endingAt(read("validTo", old?.valid_until)),
  };
  if (endOf(period) >= startOf(period)) return period;
  throw invalid(
    `Nothing was changed: ${path} would end (${period.valid_until}) before it began (${period.valid_from}).`,
    "A validTo may not be before validFrom.",
  );
}

async function shownFact(tx: Writer, claim: Claim): Promise<Fact | undefined> {
  return timedFacts(await findExactly(tx, [claim], showsTimed), tx.now)[0];
}

async function shownOf(tx: Writer, entity: Entity): Promise<Fact[]> {
  return timedFacts(await tx.find("facts", "subject_id", [entity.id]), tx.now);
}

/** As with revise, an end leaves a fact's standing alone, and any other edit makes it its editor's word. */
async function updateFact(tx: Writer, fact: Fact, stated: Claim & Period, described: string): Promise<Fact> {
  const twins = await findExactly(tx, [stated], showsTimed);
  if (twins.length > 0 && !twins.some(({ id }) => id === fact.id)) throw taken(described);
  const { valid_until, valid_until_ms, ...said } = stated;
  const ended = tx.edit("facts", fact, { valid_until, valid_until_ms });
  const edited = restate(tx, ended, { ...said, key: factKey(said) });
  await tx.flush();
  if (edited !== ended) await settleCorrections(tx, [[fact, edited]]);
  return edited;
}

/** Those that stay keep their rows, and with them their times, standing and evidence. */
async function replaceObservations(tx: Writer, entity: Entity, texts: string[]): Promise<void> {
  const wanted = new Set(texts);
  const stored = await tx.find("facts", "subject_id", [entity.id]);
  await removeFacts(
    tx,
    stored.filter((fact) => fact.text !== null && showsTimed(fact, tx.now) && !wanted.has(fact.text)),
  );
  await addExactly(
    tx,
    texts.map((text) => observation(entity, text)),
    { shows: showsTimed },
  );
  await tx.flush();
  const byText = new Map((await shownOf(tx, entity)).map((fact) => [fact.text, fact]));
  let last = 0;
  for (const fact of texts.flatMap((text) => byText.get(text) ?? []))
    last = fact.position > last ? fact.position : tx.edit("facts", fact, { position: tx.nextId() }).position;
  await tx.flush();
}

/** Relations that dangled at an entity's new name become its own, unless it has them already. */
async function takeOver(tx: Writer, placeholder: Entity, entity: Entity): Promise<void> {
  const swap = (id: number): number => (id === placeholder.id ? entity.id : id);
  for (const fact of await factsTouching(tx, [placeholder.id])) {
    const claim = { ...fact, subject_id: swap(fact.subject_id), object_id: fact.object_id && swap(fact.object_id) };
    if (await shownFact(tx, claim)) await removeFacts(tx, [fact]);
    else tx.edit("facts", fact, { subject_id: claim.subject_id, object_id: claim.object_id, key: factKey(claim) });
    await tx.flush();
  }
  tx.remove("entities", [placeholder]);
  await tx.flush();
}

function taken(what: string): CairnError {
  return new CairnError("fact_exists", {
    kind: "conflict",
    message: `Nothing was changed: there is already ${what}.`,
    fix: "Choose other words, or delete one of the two.",
  });
}

function missing(what: string, tool: string): CairnError {
  return new CairnError("unknown_fact", {
    kind: "not_found",
    message: `Nothing was changed: there is no ${what}.`,
    fix: `Look up its exact words with ${tool}.`,
  });
}
