import { sql } from "kysely";
import { byId, distinct, idsOf } from "../../base/lists.ts";
import { factKey, factsTouching, openRules } from "../../graph/facts.ts";
import { isProtected } from "../../graph/rules.ts";
import { type Fact, PINNED } from "../../graph/schema.ts";
import { Slots } from "../../graph/slots.ts";
import type { View } from "../../graph/view.ts";
import type { Fix } from "./finding.ts";

/** By fix, the pinned facts and kept rules that it would change. */
export async function protectedBy(view: View, fixes: Fix[]): Promise<Map<Fix, Fact[]>> {
  const merged = distinct(fixes.flatMap(({ merges = [] }) => idsOf(merges)));
  const held = merged.length > 0 ? await protectedAround(view, merged) : [];
  const touched = new Map<Fix, Fact[]>();
  for (const fix of fixes) {
    const [goes, stays] = idsOf(fix.merges ?? []);
    const own = fix.changes && isProtected(fix.changes) ? [fix.changes] : [];
    touched.set(fix, goes && stays ? await touchedByMerge(view, held, goes, stays) : own);
  }
  return touched;
}

async function protectedAround(view: View, ids: number[]): Promise<Fact[]> {
  const found: Fact[] = [];
  const pins = view.project.has_pins ? [view.open("facts").where("standing", "=", sql.lit(PINNED))] : [];
  for (const facts of [openRules(view), ...pins])
    for (const end of ["subject_id", "object_id"] as const)
      found.push(...(await facts.where(end, "in", ids).execute()));
  return [...byId(found.filter(isProtected)).values()].sort((a, b) => a.id - b.id);
}

/** All that moves, and of what stays, a fact that the other has too or gives a second value for. */
async function touchedByMerge(view: View, held: Fact[], goes: number, stays: number): Promise<Fact[]> {
  const around = (id: number): Fact[] => held.filter((fact) => fact.subject_id === id || fact.object_id === id);
  const [moving, staying] = [around(goes), around(stays)];
  if (staying.length === 0) return moving;
  const swap = (id: number): number => (id === goes ? stays : id);
  const arriving = (await factsTouching(view, [goes])).map((fact) => ({
    ...fact,
    subject_id: swap(fact.subject_id),
    object_id: fact.object_id && swap(fact.object_id),
  }));
  const slots = await Slots.load(view, [...arriving, ...staying]);
  const placesOf = (fact: Fact): string[] =>
    distinct([factKey(fact), slots.of(fact) && `${fact.subject_id} ${slots.of(fact)}`]);
  const taken = new Set(arriving.flatMap(placesOf));
  return [...moving, ...staying.filter((fact) => placesOf(fact).some((place) => taken.has(place)))];
}
