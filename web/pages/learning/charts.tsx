import type { VNode } from "preact";
import { count, number } from "../../lib/format.ts";
import { Scheduler } from "./scheduler.tsx";
import { type Overview, percent, shortDay } from "./state.tsx";

interface Bar {
  day: string;
  value: number;
  /** What the bar says, for a pointer and a screen reader. */
  text: string;
}

/** `every` is how many bars share one date on the axis. */
function Bars({ label, bars, every }: { label: string; bars: Bar[]; every: number }): VNode {
  const most = Math.max(1, ...bars.map(({ value }) => value));
  const peak = bars.findLastIndex(({ value }) => value === most);
  return (
    <ol class="bars" aria-label={label}>
      {bars.map(({ day, value, text }, at) => (
        <li key={day} title={text}>
          <span class="unseen">{text}</span>
          <i aria-hidden style={{ height: `${(100 * value) / most}%` }}>
            {value > 0 && (most < 100 || at === peak) && <b>{number(value)}</b>}
          </i>
          {at % every === 0 && <small aria-hidden>{shortDay(day)}</small>}
        </li>
      ))}
    </ol>
  );
}

const total = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

export function ComingWeeks({ days, scheduler }: Overview): VNode {
  const due = days.map((day) => day.due);
  const bars = days.map(({ day, due }) => ({ day, value: due, text: `${shortDay(day)}: ${count(due, "review")}` }));
  return (
    <section class="card padded" aria-label="Coming weeks">
      <h2>Coming weeks</h2>
      <p class="meta">
        {count(due[0] ?? 0, "review")} due by tonight, {number(total(due.slice(0, 7)))} within a week,{" "}
        {number(total(due))} within four weeks
      </p>
      <Bars label="Reviews due each day" bars={bars} every={7} />
      <Scheduler scheduler={scheduler} />
    </section>
  );
}

export function OverTime({ weeks, statuses, topics }: Overview): VNode {
  const reviews = total(weeks.map((week) => week.reviews));
  const passed = total(weeks.map((week) => week.passed));
  const bars = weeks.map(({ from, ...week }) => ({
    day: from,
    value: week.mastered,
    text: `Week from ${shortDay(from)}: ${number(week.mastered)} mastered, ${count(week.reviews, "review")}, ${number(week.passed)} passed`,
  }));
  return (
    <section class="card padded" aria-label="Progress">
      <h2>Progress</h2>
      <p class="meta">
        {number(weeks.at(-1)?.mastered ?? 0)} of {count(topics, "topic")} reached mastery
        {statuses.faded > 0 && `, and ${number(statuses.faded)} faded`}. {count(reviews, "review")} in {weeks.length}{" "}
        weeks
        {reviews > 0 && `, ${percent(passed / reviews)} passed`}
      </p>
      <Bars label="Topics mastered by the end of each week" bars={bars} every={3} />
    </section>
  );
}
