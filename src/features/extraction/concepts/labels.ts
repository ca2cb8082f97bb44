import pluralize from "pluralize";
import { distinct, groupBy } from "../../../base/lists.ts";
import { foldCase } from "../../../base/text.ts";
import { nameKey } from "../../../graph/entities.ts";
import type { View } from "../../../graph/view.ts";
import { CONCEPT_TYPE } from "../../concepts/index.ts";
import type { ConceptsInUse, Level } from "../extractor.ts";

const RECORDS_READ = 500;
const MOST_SHOWN: Record<Level, number> = { HIGH: 10, MEDIUM: 15, LOW: 15 };

/** Further names are for a label that is taken by something else. */
export const namesFor = (label: string): string[] => [label, `${label} (concept)`, `${label} (concept 2)`];

const singular = (label: string): string => pluralize.singular(foldCase(label));

/** A label without its case: as given, and in the English singular and plural. */
export const formsOf = (label: string): string[] =>
  distinct([foldCase(label), singular(label), pluralize.plural(singular(label))]).filter(Boolean);

/**
 * One spelling for the labels that differ only in case or number: the stored one, or else the singular if it is among
 * them. None is made up, since "logistics" and "Haus" are no plurals.
 */
export async function spellingsOf(view: View, labels: string[]): Promise<Map<string, string>> {
  const keys = distinct(labels.flatMap(formsOf).flatMap(namesFor).map(nameKey));
  const stored = (await view.find("entities", "name_key", keys))
    .filter(({ type }) => foldCase(type) === CONCEPT_TYPE)
    .map(({ name }) => name.replace(/ \(concept(?: 2)?\)$/, ""));
  const [known, given] = [groupBy(stored, singular), groupBy(labels, singular)];
  return new Map(
    labels.map((label) => {
      const key = singular(label);
      const choices = known.get(key) ?? given.get(key) ?? [];
      return [label, choices.find((choice) => foldCase(choice) === key) ?? choices[0] ?? label];
    }),
  );
}

/** The labels that the latest sources gave most often, for an extractor to use again. */
export async function conceptsInUse(view: View): Promise<ConceptsInUse> {
  const records = await view.open("concepts").orderBy("id", "desc").limit(RECORDS_READ).execute();
  const commonest = (level: Level): string[] => {
    const own = records.filter((record) => record.level === level).reverse();
    return [...groupBy(own, ({ folded }) => singular(folded)).values()]
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_SHOWN[level])
      .flatMap(([first]) => first?.label ?? []);
  };
  return { HIGH: commonest("HIGH"), MEDIUM: commonest("MEDIUM"), LOW: commonest("LOW") };
}
