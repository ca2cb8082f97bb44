import { byId, byPosition, distinct, groupBy } from "../base/lists.ts";
import {
  type Claim,
  endsOf,
  HOME,
  overlap,
  type Period,
  predicateKey,
  relationsSince,
  singleValuedIn,
} from "./facts.ts";
import { homeKind, type Named } from "./homes.ts";
import type { Entity, Fact } from "./schema.ts";
import type { View } from "./view.ts";

/** A claim, with its ends as they will be if they are not stored so yet. */
export type Value = Claim & { subject?: Named; object?: Named };

export const isHome = ({ predicate }: Pick<Claim, "predicate">): boolean => predicateKey(predicate ?? "") === HOME;

/** Whether two homes, given in one call with these starts, are meant to hold at once. */
export const startTogether = (a: number | null, b: number | null): boolean => a === null || b === null || a === b;

/** Two homes that one call gave for the same time, such as a city and its district. Neither ends the other. */
export function givenTogether(a: Fact, b: Fact): boolean {
  return isHome(a) && a.learned_in === b.learned_in && startTogether(a.valid_from_ms, b.valid_from_ms);
}

export interface SlotOptions {
  /** Entities that queries do not see yet. */
  staged?: readonly Entity[];
  /** Values that ended before this time are left out. By default none is. */
  since?: number;
}

/** Says which claims compete. A slot holds one value at a time, for one subject and one single-valued predicate. */
export class Slots {
  /** The stored values that the claims' subjects have for single-valued predicates. */
  readonly stored: Fact[];
  readonly #isSingle: (claim: Claim) => boolean;
  readonly #ends: Map<number, Entity>;
  #bySlot?: Map<string | undefined, Fact[]>;

  private constructor(view: View, stored: Fact[], ends: Map<number, Entity>) {
    this.stored = stored;
    this.#isSingle = singleValuedIn(view.project);
    this.#ends = ends;
  }

  static async load(
    view: View,
    claims: readonly Claim[],
    { staged = [], since = Number.NEGATIVE_INFINITY }: SlotOptions = {},
  ): Promise<Slots> {
    const isSingle = singleValuedIn(view.project);
    const values = claims.filter(isSingle);
    const subjects = distinct(values.map((claim) => claim.subject_id));
    if (subjects.length === 0) return new Slots(view, [], byId(staged));
    const relations = relationsSince(view, subjects, since);
    // A predicate has many spellings, and most of a subject's relations have other predicates.
    const used = await relations.clearSelect().select("predicate").distinct().execute();
    const spellings = used.filter(isSingle).map(({ predicate }) => predicate);
    const stored = spellings.length === 0 ? [] : await relations.where("predicate", "in", spellings).execute();
    stored.sort(byPosition);
    return new Slots(view, stored, await endsOf(view, [...values, ...stored].filter(isHome), staged));
  }

  /** None for a claim that competes with nothing. */
  of(claim: Value): string | undefined {
    if (!this.#isSingle(claim)) return undefined;
    const slot = `${claim.subject_id} ${predicateKey(claim.predicate ?? "")}`;
    if (!isHome(claim)) return slot;
    const { subject = this.#ends.get(claim.subject_id), object = this.#ends.get(claim.object_id ?? 0) } = claim;
    const kind = subject && object && homeKind(subject, object);
    return kind && `${slot} ${kind}`;
  }

  /** The stored facts that give a claim's slot another value during its period. */
  rivalsOf(claim: Value & Period): Fact[] {
    const slot = this.of(claim);
    if (slot === undefined) return [];
    this.#bySlot ??= groupBy(this.stored, (fact) => this.of(fact));
    return (this.#bySlot.get(slot) ?? []).filter((fact) => fact.object_id !== claim.object_id && overlap(fact, claim));
  }
}
