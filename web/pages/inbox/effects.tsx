import { CalendarX } from "lucide-preact";
import type { VNode } from "preact";
import { count, prose, worldDate } from "../../lib/format.ts";
import { type Effect, type Item, overrules } from "./review.ts";

/** The server's sentence, with the date that ends it written as the console writes dates. */
export const effectInWords = ({ says }: Effect): string =>
  prose(says).replace(/, (as of|begin at) (\d\S+)\.$/, (_, lead: string, date: string) => {
    const when = `${date.length > 7 ? "on" : "in"} ${worldDate(date)}`;
    return lead === "as of" ? `. That would end ${when}.` : `, begin ${when}.`;
  });

/** What a fact ends or corrects, and why a proposal waits if that is something else. */
export function Effects({ item: { effects = [], clash, causeId, reason } }: { item: Item }): VNode {
  return (
    <>
      {effects.map((effect) => (
        <p key={`${effect.kind} ${effect.id}`} class={`effect ${overrules(effect) ? "clash" : ""}`}>
          <CalendarX size={13} aria-hidden /> <span>{effectInWords(effect)}</span>
        </p>
      ))}
      {clash && !effects.some(({ id }) => id === causeId) && (
        <p class="clash">{reason?.replace(/\bf\d+[a-z]+\b/, () => `“${prose(clash)}”`)}</p>
      )}
    </>
  );
}

/** The facts that would end if all of these were kept at once. */
export function endedByKeeping(items: Item[]): Effect[] {
  const ids = new Set(items.map(({ id }) => id));
  const ends = items
    .flatMap(({ effects = [] }) => effects)
    .filter(({ kind, standing, id }) => kind === "ends" && (standing !== "pending" || ids.has(id)));
  return [...new Map(ends.map((effect) => [effect.id, effect])).values()];
}

export function GroupEffects({ items }: { items: Item[] }): VNode | null {
  const ends = items.length > 1 ? endedByKeeping(items) : [];
  if (ends.length === 0) return null;
  const named = ends.map(
    ({ statement, standing }) => `“${prose(statement)}” (${standing === "pending" ? "proposed" : standing})`,
  );
  return (
    <p class="effect">
      <CalendarX size={13} aria-hidden />
      <span>
        Keeping these {items.length} would end {count(ends.length, "fact")}: {named.join(", ")}.
      </span>
    </p>
  );
}
