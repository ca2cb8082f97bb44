import { groupBy } from "../../base/lists.ts";
import { endsOf, holdsAt } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import { isHome, Slots } from "../../graph/slots.ts";
import type { Writer } from "../../graph/writer.ts";
import { handoverOf } from "../pairs/settle.ts";

const MOST_NAMED = 3;

/** By the id of a new home, a note of the homes from earlier calls that it left standing. */
export async function notesOnEarlierHomes(tx: Writer, added: readonly Fact[]): Promise<Map<number, string>> {
  const fresh = added.filter(isHome);
  const notes = new Map<number, string>();
  if (fresh.length === 0) return notes;
  const current = (await Slots.load(tx, fresh, { since: tx.now })).stored.filter(
    (fact) => isHome(fact) && holdsAt(fact, tx.now),
  );
  const places = await endsOf(tx, current);
  const bySubject = groupBy(current, (fact) => fact.subject_id);
  for (const newer of fresh) {
    const { id, subject_id, learned_in } = newer;
    const homes = bySubject.get(subject_id) ?? [];
    const earlier = homes.filter((home) => home.learned_in !== learned_in).sort((a, b) => b.position - a.position);
    if (earlier.length === 0 || !homes.some((home) => home.id === id)) continue;
    const named = earlier
      .slice(0, MOST_NAMED)
      .map((home) => `[${tx.publicId("fact", home.id)}] ${JSON.stringify(places.get(home.object_id ?? 0)?.name)}`);
    const more = earlier.length > MOST_NAMED ? ` and ${earlier.length - MOST_NAMED} more` : "";
    const [until, ...others] = earlier.map((older) => handoverOf(tx, { older, newer }));
    const dated = until && others.every(Boolean) ? `, with validUntil ${until}` : "";
    notes.set(
      id,
      `Still lives_in ${named.join(", ")}${more}. If no longer true, use revise with end and that id${dated}.`,
    );
  }
  return notes;
}
