import { distinct, idsOf } from "../../base/lists.ts";
import { isSecretUnder, REDACTED, redactSecrets } from "../../base/secrets.ts";
import { Names } from "../../graph/entities.ts";
import { foldName } from "../../graph/lineage.ts";
import { statementsOf, wordingOf } from "../../graph/rejections.ts";
import type { View } from "../../graph/view.ts";
import type { Item } from "../../knowledge/facts/place.ts";

/** A fact's text, or the other end of its relation, as it may be stored. */
export function redactedValue({ about, text, relation, to }: Item): { text: string; found: number } {
  const value = to ?? text ?? "";
  // In `has_password` to `hunter2`, or `hunter2` about "Wifi password", no one field shows that there is a secret.
  return isSecretUnder(relation ?? about, value) ? { text: REDACTED, found: 1 } : redactSecrets(value);
}

/**
 * Takes the secrets out of facts. Nothing is kept that could tell whether two secrets were the same, so a fact that
 * would then read like another gets a number: `[redacted 2]`.
 */
export async function redactedApart(view: View, items: Item[]): Promise<Item[]> {
  const values = items.map(redactedValue);
  const subjects = distinct(items.filter((_, index) => values[index]?.found).map(({ about }) => about));
  if (subjects.length === 0) return items;
  const names = await Names.load(view, subjects);
  const keyOf = (
    about: string,
    said: { text: string | null; predicate: string | null; object: string | null },
  ): string =>
    JSON.stringify([foldName(names.resolve(about)?.name ?? about), wordingOf(said), foldName(said.object ?? "")]);
  const keyOfItem = ({ about, text, relation, to }: Item): string =>
    keyOf(about, { text: text ?? null, predicate: relation ?? null, object: to ?? null });

  const facts = await view.find("facts", "subject_id", idsOf(subjects.flatMap((name) => names.resolve(name) ?? [])));
  const stored = [...(await statementsOf(view, facts)), ...(await view.open("proposals").execute())];
  const taken = new Set(stored.map((said) => keyOf(said.about, said)));
  return items.map((item, index) => {
    const value = values[index];
    if (!value?.found) return item;
    for (let number = 1; ; number++) {
      const text = number === 1 ? value.text : value.text.replace(REDACTED, `[redacted ${number}]`);
      const numbered = item.to === undefined ? { ...item, text } : { ...item, to: text };
      if (taken.has(keyOfItem(numbered))) continue;
      taken.add(keyOfItem(numbered));
      return numbered;
    }
  });
}
