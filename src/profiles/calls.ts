import type { z } from "zod";
import { CairnError } from "../base/errors.ts";
import { checkSize } from "../base/limits.ts";
import { distinct } from "../base/lists.ts";
import { some } from "../base/text.ts";
import { Names, unknownEntity, withSubdomain } from "../graph/entities.ts";
import { observation, relation } from "../graph/facts.ts";
import { removeFacts } from "../graph/removal.ts";
import type { Entity } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import type { Writer } from "../graph/writer.ts";
import { addExactly, type FactFilter, findExactly } from "../knowledge/facts/exact.ts";
import { proposeStaged } from "../knowledge/review/proposals.ts";
import { isRecord, unwrap } from "../ops/arguments.ts";
import type { Op, OpContext } from "../ops/define.ts";
import type { PlainEntity, PlainRelation } from "./plain-graph.ts";

/** A tool as a profile writes it, before that profile's envelope is put around its result. */
export interface Tool<Input extends z.ZodObject, Result>
  extends Pick<Op, "name" | "summary" | "guidance" | "access" | "adapt" | "destructive"> {
  input: Input;
  run(input: z.output<Input>, context: OpContext): Promise<Result>;
}

export const pretty = (value: unknown): string => JSON.stringify(value, null, 2);

export function tool(name: string): Pick<Op, "name" | "foreign"> {
  return { name, foreign: { title: name.replaceAll("_", " ").replace(/\b\w/g, (letter) => letter.toUpperCase()) } };
}

/** These tools have no field for the change's id; history has it. Nor can they say "pending", except as an error. */
export async function write<T>({ graph }: OpContext, work: (tx: Writer) => Promise<T>): Promise<T> {
  const { value, pending } = await graph.write(async (tx) => ({
    value: await work(tx),
    pending: await proposeStaged(tx),
  }));
  if (pending.length === 0) return value;
  throw new CairnError("pending", {
    kind: "forbidden",
    message: `Not in the graph yet: this project is gated, so the observations and relations wait for the owner as ${some(distinct(pending))}.`,
    fix: "There is no need to send them again. They appear, with the entities that they name, once the owner keeps them.",
  });
}

/** Items of `list` may call their strings `contents` or `observations`; both are moved to `field`. */
export function eitherSpelling(list: string, field: string): Op["adapt"] {
  const join = (item: unknown): unknown => {
    if (!isRecord(item)) return item;
    const given = [item.contents, item.observations]
      .filter((value) => value !== undefined && value !== null)
      .map(unwrap);
    return {
      ...item,
      [field]: given.find((value) => !Array.isArray(value)) ?? (given.length > 0 ? given.flat() : undefined),
    };
  };
  return (args) => {
    const items = unwrap(args[list]);
    return Array.isArray(items) ? { ...args, [list]: items.map(unwrap).map(join) } : args;
  };
}

export const endsOf = (relations: readonly PlainRelation[]): string[] =>
  relations.flatMap(({ from, to }) => [from, to]);

export function namesIn(tx: Writer, items: readonly { entityName: string }[]): Promise<Names> {
  return Names.exactly(
    tx,
    items.map(({ entityName }) => entityName),
  );
}

export function existing(names: Names, name: string): Entity {
  const entity = names.exact(name);
  if (!entity) throw unknownEntity(name);
  return entity;
}

export async function entitiesNamed(view: View, wanted: readonly string[]): Promise<Entity[]> {
  const names = await Names.exactly(view, wanted);
  return distinct(wanted.map((name) => names.exact(name)));
}

type GivenEntity = PlainEntity & { tags?: string[]; subdomain?: string };

/** Says of each whether it was added. A name that exists is left as it is. */
export async function addEntities(tx: Writer, entities: readonly GivenEntity[]): Promise<boolean[]> {
  const wanted = entities.map(({ name }) => name);
  const names = await Names.exactly(tx, wanted);
  const claims = entities.map(({ name, entityType: type, observations, tags, subdomain = null }, index) => {
    if (names.exact(name)) return undefined;
    checkSize("name", name, `entities[${index}].name`);
    const entity = names.create(tx, name, { type, tags, properties: withSubdomain(null, subdomain) });
    return observations.map((text) => observation(entity, text));
  });
  await addExactly(tx, distinct(claims).flat());
  return claims.map(Boolean);
}

/** Removes those that are there, and says how many that was. */
export async function removeObservations(
  tx: Writer,
  deletions: readonly { entityName: string; observations: string[] }[],
  shows?: FactFilter,
): Promise<number> {
  const names = await namesIn(tx, deletions);
  const claims = deletions.flatMap(({ entityName, observations }) => {
    const entity = names.exact(entityName);
    return entity ? observations.map((text) => observation(entity, text)) : [];
  });
  const facts = await findExactly(tx, claims, shows);
  await removeFacts(tx, facts);
  return facts.length;
}

/** Likewise. */
export async function removeRelations(
  tx: Writer,
  relations: readonly PlainRelation[],
  shows?: FactFilter,
): Promise<number> {
  const names = await Names.exactly(tx, endsOf(relations));
  const claims = relations.flatMap(({ from, to, relationType }) => {
    const [subject, object] = [names.named(from), names.named(to)];
    return subject && object ? relation(subject, relationType, object) : [];
  });
  const facts = await findExactly(tx, claims, shows);
  await removeFacts(tx, facts);
  return facts.length;
}
