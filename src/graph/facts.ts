import { type Expression, type ExpressionBuilder, type SqlBool, sql } from "kysely";
import { byId, distinct } from "../base/lists.ts";
import { digest, foldCase, squeeze } from "../base/text.ts";
import { type AsOf, hadCome, type Moment } from "../base/time.ts";
import type { Tables } from "../db/database.ts";
import { HEAD, HEAD_LENGTH } from "./predicate-heads.ts";
import { type Content, type Entity, type Fact, KEPT, type Project, UNREVIEWED } from "./schema.ts";
import type { Rows, View } from "./view.ts";
import type { Writer } from "./writer.ts";

/** What a fact says. */
export type Claim = Pick<Fact, "subject_id" | "text" | "predicate" | "object_id">;
export type Period = Pick<Fact, "valid_from" | "valid_from_ms" | "valid_until" | "valid_until_ms">;

/** The one predicate that is single-valued in every project. */
export const HOME = "lives_in";

export function observation(subject: Entity, text: string): Claim {
  return { subject_id: subject.id, text, predicate: null, object_id: null };
}

export function relation(subject: Entity, predicate: string, object: Entity): Claim {
  return { subject_id: subject.id, text: null, predicate, object_id: object.id };
}

/** `lives in`, `livesIn` and `LIVES_IN` are one predicate. */
export function predicateKey(predicate: string): string {
  return foldCase(predicate.trim().replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")).replace(/[\s_-]+/g, "_");
}

/** The start of a predicate, short enough for any index. Both databases count characters as this does. */
export function predicateHead(predicate: string): string {
  return Array.from(predicate.slice(0, 2 * HEAD_LENGTH))
    .slice(0, HEAD_LENGTH)
    .join("");
}

/** The open relations with this `predicateHead`. The conditions repeat those of the index `facts_by_predicate`. */
export function factsWithPredicate(view: View, head: string): Rows<"facts"> {
  return view.open("facts").where("predicate", ">", sql.lit("")).where(HEAD, "=", head);
}

/** The open rules, ended ones included. The first condition is that of the index `facts_rules`, and the second seeks in it. */
export const openRules = (view: View): Rows<"facts"> =>
  view.open("facts").where("rule", ">", sql.lit(0)).where("rule", "=", 1);

/** Some subjects' open relations that end no sooner than `since`. The expressions are those of the index `facts_by_end`. */
export function relationsSince(view: View, subjects: number[], since: number): Rows<"facts"> {
  return view
    .open("facts")
    .where("subject_id", "in", subjects)
    .where(sql`length(predicate)`, ">", sql.lit(0))
    .where(sql`coalesce(valid_until_ms, 9007199254740991)`, ">=", Math.max(since, Number.MIN_SAFE_INTEGER));
}

export function singleValued(project: Project): string[] {
  return distinct([HOME, ...(JSON.parse(project.single_valued) as string[])]);
}

/** Tells whether a claim's predicate takes one value at a time in this project. */
export function singleValuedIn(project: Project): (claim: Pick<Claim, "predicate">) => boolean {
  const single = singleValued(project);
  return ({ predicate }) => predicate !== null && single.includes(predicateKey(predicate));
}

/** Equal for claims that differ only in case, spacing or Unicode form. Led by the subject, so that writes stay local. */
export function factKey({ subject_id, text, predicate, object_id }: Claim): string {
  const said = text === null ? `r${object_id} ${predicateKey(predicate ?? "")}` : `t${squeeze(foldCase(text))}`;
  return `${subject_id}:${digest(said, 14)}`;
}

export function sameClaim(a: Claim, b: Claim): boolean {
  return (
    a.subject_id === b.subject_id && a.text === b.text && a.predicate === b.predicate && a.object_id === b.object_id
  );
}

export function startingAt(from: Moment | undefined): Pick<Period, "valid_from" | "valid_from_ms"> {
  return { valid_from: from?.text ?? null, valid_from_ms: from?.ms ?? null };
}

export function endingAt(until: Moment | undefined): Pick<Period, "valid_until" | "valid_until_ms"> {
  return { valid_until: until?.text ?? null, valid_until_ms: until?.ms ?? null };
}

type Bounds = Pick<Period, "valid_from_ms" | "valid_until_ms">;

export const startOf = (period: Bounds): number => period.valid_from_ms ?? Number.NEGATIVE_INFINITY;
export const endOf = (period: Bounds): number => period.valid_until_ms ?? Number.POSITIVE_INFINITY;

export const earliest = (times: readonly number[]): number =>
  times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);

/** When a claim is said to hold: at its start, or else now, or just before its end if that has passed. */
export const saidOf = (period: Bounds, now: number): number => period.valid_from_ms ?? Math.min(now, endOf(period) - 1);

export function holdsAt(period: Bounds & Partial<Period>, at: number | AsOf): boolean {
  return hadCome(period.valid_from, startOf(period), at) && !hadCome(period.valid_until, endOf(period), at);
}

export function overlap(a: Period, b: Period): boolean {
  return Math.max(startOf(a), startOf(b)) < Math.min(endOf(a), endOf(b));
}

/** Whether one claim over these two periods is one fact, and not a recurrence. */
export function coincide(a: Period, b: Period): boolean {
  const isTimeless = (period: Period): boolean => period.valid_from_ms === null && period.valid_until_ms === null;
  return isTimeless(a) || isTimeless(b) || startOf(a) === startOf(b) || overlap(a, b);
}

/** What the start or end of a fact is compared with: the choice of `hadCome`, in SQL. */
export function timeFor(bound: "valid_from" | "valid_until", at: number | AsOf): number | Expression<number> {
  if (typeof at === "number") return at;
  if (at.ms === at.clock) return at.ms;
  return sql`case when ${sql.ref(bound)} like '%:%' then ${sql.lit(at.ms)} else ${sql.lit(at.clock)} end`;
}

/** `holdsAt` as a condition on the facts table. */
export function holdingAt(at: number | AsOf): (eb: ExpressionBuilder<Tables, "facts">) => Expression<SqlBool> {
  return (eb) =>
    eb.and([
      eb.or([eb("valid_from_ms", "is", null), eb("valid_from_ms", "<=", timeFor("valid_from", at))]),
      eb.or([eb("valid_until_ms", "is", null), eb("valid_until_ms", ">", timeFor("valid_until", at))]),
    ]);
}

/** It holds now, or is still to begin. */
export function unendedAt(ms: number): (eb: ExpressionBuilder<Tables, "facts">) => Expression<SqlBool> {
  return (eb) =>
    eb.or([
      eb("valid_until_ms", "is", null),
      eb.and([
        eb("valid_until_ms", ">", ms),
        eb.or([eb("valid_from_ms", "is", null), eb("valid_from_ms", "<", eb.ref("valid_until_ms"))]),
      ]),
    ]);
}

/** A proposal that is kept brings its `id`. */
export type FactDetails = Partial<Content<"facts">> & { id?: number };

export function addFact(tx: Writer, claim: Claim, { id: given, ...rest }: FactDetails = {}): Fact {
  const id = given ?? tx.nextId();
  const content: Content<"facts"> = {
    subject_id: claim.subject_id,
    text: claim.text,
    predicate: claim.predicate,
    object_id: claim.object_id,
    position: id,
    key: rest.key ?? factKey(claim),
    valid_from: null,
    valid_from_ms: null,
    valid_until: null,
    valid_until_ms: null,
    given_until: null,
    source: null,
    unverified_quote: 0,
    standing: tx.byOwner ? KEPT : UNREVIEWED,
    learned_in: tx.changeId,
    properties: null,
    rule: 0,
    metadata: null,
    ...rest,
  };
  return tx.add("facts", content, id);
}

/** The facts that have one of these entities at either end, ended ones included. */
export async function factsTouching(view: View, entityIds: readonly number[]): Promise<Fact[]> {
  const outgoing = await view.find("facts", "subject_id", entityIds);
  return [...byId([...outgoing, ...(await view.find("facts", "object_id", entityIds))]).values()];
}

/** The entities at the ends of some facts, by id. Those in `known` are not read again. */
export async function endsOf(
  view: View,
  facts: readonly Claim[],
  known: Iterable<Entity> = [],
): Promise<Map<number, Entity>> {
  const entities = byId(known);
  const wanted = distinct(facts.flatMap((fact) => [fact.subject_id, fact.object_id])).filter((id) => !entities.has(id));
  for (const entity of await view.find("entities", "id", wanted)) entities.set(entity.id, entity);
  return entities;
}
