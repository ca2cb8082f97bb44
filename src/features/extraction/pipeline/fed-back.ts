import { distinct, idsOf } from "../../../base/lists.ts";
import { nameKey } from "../../../graph/entities.ts";
import { endsOf, predicateKey } from "../../../graph/facts.ts";
import type { Table, Versioned } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Search } from "../../../knowledge/search.ts";
import type { CheckedFinding } from "./checked.ts";
import { Words } from "./words.ts";

const MOST_READ = 2000;

/**
 * The findings in which an assistant or a tool only repeats what Cairn has, or had until lately. Memory that is fed
 * back is no evidence for itself, and must not bring back what was forgotten.
 */
export async function fedBackAmong(
  view: View,
  findings: readonly CheckedFinding[],
  search: Search,
): Promise<Set<CheckedFinding>> {
  const relayed = findings.filter((finding) => finding.type !== "ENDED").filter((finding) => finding.relayed);
  if (relayed.length === 0) return new Set();
  const entities = [
    ...(await view.find("entities", "name_key", distinct(relayed.map(({ subject }) => nameKey(subject))))),
    ...(await lastRemoved(view, "entities")),
  ];
  const subjects = (name: string): number[] => idsOf(entities.filter((entity) => entity.name_key === nameKey(name)));
  const wanted = new Set(relayed.flatMap(({ subject }) => subjects(subject)));
  const held = view.open("facts").where("subject_id", "in", [...wanted]);
  const facts = [...(await held.limit(MOST_READ).execute()), ...(await lastRemoved(view, "facts"))].filter((fact) =>
    wanted.has(fact.subject_id),
  );
  const ends = await endsOf(view, facts, entities);
  const said = facts.map(({ subject_id, text, predicate, object_id }) => ({
    subject_id,
    words: new Words(
      text ?? `${predicateKey(predicate ?? "").replaceAll("_", " ")} ${ends.get(object_id ?? 0)?.name ?? ""}`,
      search,
    ),
  }));
  return new Set(
    relayed.filter((finding) => {
      const ids = subjects(finding.subject);
      const [object, objectType] = finding.type === "STATEMENT" ? [finding.text] : [finding.object, finding.objectType];
      return said.some(({ subject_id, words }) => ids.includes(subject_id) && words.have(object, objectType));
    }),
  );
}

function lastRemoved<T extends Table>(view: View, table: T): Promise<Versioned[T][]> {
  const removed = view.versions(table as "facts").where("removed_in", ">", 0);
  return removed.orderBy("removed_in", "desc").limit(MOST_READ).execute() as Promise<Versioned[T][]>;
}
