import { distinct, groupBy } from "../../base/lists.ts";
import { DEFAULT_TYPE, Names } from "../../graph/entities.ts";
import { earliest, endingAt, factKey, holdsAt, saidOf, singleValuedIn, startingAt } from "../../graph/facts.ts";
import type { Named } from "../../graph/homes.ts";
import { type Fact, KEPT, PINNED } from "../../graph/schema.ts";
import { isHome, Slots, startTogether } from "../../graph/slots.ts";
import type { View } from "../../graph/view.ts";
import type { Item } from "../facts/place.ts";

/** For each item, the kept and pinned facts that it would end as the new value of a single-valued predicate. */
export async function approvedValuesEndedBy(view: View, items: readonly Item[]): Promise<Fact[][]> {
  const isSingle = singleValuedIn(view.project);
  if (!items.some(({ relation: predicate = null }) => isSingle({ predicate }))) return [];
  const names = await Names.load(view, distinct(items.flatMap(({ about, to }) => [about, to])));
  const types = new Map<string | undefined, string>();
  for (const { about, type, to, toType } of items.toReversed()) {
    if (toType) types.set(to, toType);
    if (type) types.set(about, type);
  }
  const named = (name: string): Named => {
    const { type = DEFAULT_TYPE, name: stored = name } = names.resolve(name) ?? {};
    return { name: stored, type: type === DEFAULT_TYPE ? (types.get(name) ?? type) : type };
  };
  const claims = items.map(({ about, relation = null, to, from, until }) => ({
    subject_id: names.resolve(about)?.id ?? 0,
    text: null,
    predicate: relation,
    object_id: to === undefined ? null : (names.resolve(to)?.id ?? 0),
    subject: named(about),
    object: to === undefined ? undefined : named(to),
    ...startingAt(from),
    ...endingAt(until),
  }));
  const slots = await Slots.load(view, claims, { since: earliest(claims.map((claim) => saidOf(claim, view.now))) });
  const homes = groupBy(claims.filter(isHome), (claim) => `${claim.subject_id} ${claim.object_id}`);
  const values = groupBy(slots.stored, (fact) => fact.key);

  return claims.map((claim) => {
    const { valid_from_ms: from, valid_until_ms: until } = claim;
    const at = saidOf(claim, view.now);
    const rivals = slots.rivalsOf(claim).filter((fact) => fact.standing >= KEPT && holdsAt(fact, at));
    if (rivals.length === 0 || values.get(factKey(claim))?.some((twin) => holdsAt(twin, at))) return [];
    const isRestated = (fact: Fact): boolean =>
      isHome(fact) &&
      (homes.get(`${fact.subject_id} ${fact.object_id}`) ?? []).some((one) => startTogether(one.valid_from_ms, from));
    // News of a finished period only gives an undated value a start.
    const isOnlyDated = (fact: Fact): boolean =>
      fact.valid_from === null && holdsAt(fact, view.now) && until !== null && until <= view.now;
    return rivals.filter((fact) => fact.standing === PINNED || !(isRestated(fact) || isOnlyDated(fact)));
  });
}
