import type { VNode } from "preact";
import { worldDate } from "../../lib/format.ts";
import { type Fact, Statement } from "../../ui/fact.tsx";

const MOST_SHOWN = 30;

/** When facts began and ended in the world, latest first. An undated fact stands at the day it was learned. */
export function Timeline({ facts, own }: { facts: Fact[]; own: string }): VNode {
  const events = facts
    .flatMap((fact) => [
      ...(fact.validUntil ? [{ fact, at: fact.validUntil, what: fact.ended ? "Ended" : "Ends" }] : []),
      {
        fact,
        at: fact.validFrom ?? fact.learnedAt,
        what: fact.validFrom ? (fact.upcoming ? "Begins" : "Began") : "Learned",
      },
    ])
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || a.what.localeCompare(b.what));
  const dated = events.filter(({ what }) => what !== "Learned");
  return (
    <ol class="timeline">
      {(dated.length > 0 ? dated : events).slice(0, MOST_SHOWN).map(({ fact, at, what }) => (
        <li key={`${fact.id} ${what}`} class={what.toLowerCase()}>
          <div class="meta">
            <time dateTime={at}>{worldDate(at)}</time>
            <span>{what}</span>
          </div>
          <Statement fact={fact} own={own} />
        </li>
      ))}
    </ol>
  );
}
