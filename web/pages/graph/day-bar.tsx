import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { today } from "../../lib/days.ts";
import { worldDate } from "../../lib/format.ts";
import { setParams } from "../../lib/route.ts";
import { Button } from "../../ui/button.tsx";
import { ANY_TIME, step } from "./exploration.ts";

const DAY = 86_400_000;
/** A date is typed a digit at a time, and only the one that stays is a step. */
const PAUSE_MS = 350;

const numberOf = (date: string): number => Math.floor(Date.parse(date) / DAY);
const dayWith = (number: number): string => new Date(number * DAY).toISOString().slice(0, 10);

/** The day that the map shows, to type or to slide to. The slider covers today and all the `dates` it has been given. */
export function DayBar({ asOf, dates }: { asOf?: string; dates: string[] }): VNode {
  const anyTime = asOf === ANY_TIME;
  const shown = anyTime ? "" : (asOf ?? today());
  const [draft, setDraft] = useState(shown);
  const drag = useRef<{ stepped: boolean }>();
  useLayoutEffect(() => setDraft(shown), [shown]);

  // A year that is half typed reads as 0020.
  const isWhole = /^[1-9]\d{3}-/.test(draft);

  function commit(): void {
    if (draft === shown || !isWhole) return;
    (drag.current?.stepped ? setParams : step)({ asOf: draft });
    if (drag.current) drag.current.stepped = true;
  }
  useEffect(() => {
    const timer = setTimeout(commit, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, shown]);

  const now = numberOf(today());
  const range = useRef({ first: now, last: now }).current;
  for (const day of dates.map(numberOf)) {
    // A day to spare, in whichever zone the date falls.
    range.first = Math.min(range.first, day - 2);
    range.last = Math.max(range.last, day < now ? now : day + 1);
  }
  const slid = Number.isNaN(numberOf(draft)) ? now : numberOf(draft);

  return (
    <div class="day-bar">
      <label class="inline-field">
        As of
        <input
          type="date"
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && commit()}
          onBlur={() => (isWhole ? commit() : setDraft(shown))}
        />
      </label>
      <input
        type="range"
        aria-label="Slide through time"
        aria-valuetext={worldDate(dayWith(slid))}
        min={range.first}
        max={range.last}
        value={slid}
        disabled={range.first === range.last}
        onPointerDown={() => {
          drag.current = { stepped: false };
        }}
        onPointerUp={() => {
          commit();
          drag.current = undefined;
        }}
        onInput={(event) => setDraft(dayWith(event.currentTarget.valueAsNumber))}
      />
      <Button tone="quiet" pressed={shown === today()} onClick={() => step({ asOf: "" })}>
        Today
      </Button>
      <Button tone="quiet" pressed={anyTime} onClick={() => step({ asOf: ANY_TIME })}>
        Any time
      </Button>
    </div>
  );
}
