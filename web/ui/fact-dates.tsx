import type { VNode } from "preact";
import { actOrThrow } from "../lib/acts.ts";
import { call, Failure } from "../lib/api.ts";
import { dayOf, today } from "../lib/days.ts";
import { worldDate } from "../lib/format.ts";
import { isOwner } from "../lib/session.ts";
import { asShown } from "../lib/shown.ts";
import { Field, FormDialog, type Values } from "./dialog.tsx";
import { type Claim, type Fact, sentence } from "./fact.tsx";

const EXAMPLES = "2024-03-10, March 2024 or 2024";
const MONTHS = "january february march april may june july august september october november december".split(" ");

/** The year, month and day of a date in figures, or with the month's name as the pages write it. */
function partsOf(typed: string): (string | undefined)[] {
  const [, early, name, late, year] = /^(?:(\d\d?) )?([a-z]{3,})\.? (?:(\d\d?),? )?(\d{4})$/i.exec(typed) ?? [];
  if (!name) return /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?$/.exec(typed)?.slice(1) ?? [];
  return [year, String(MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1), early ?? late];
}

/** A start or an end as its field shows it: a year, a month or a day. */
const inField = (written = ""): string => (written.length > 10 ? dayOf(written) : written);

/** The time to store for what was typed, or nothing for an empty field. */
function timeOf(typed: string, field: string): string | undefined {
  if (!typed) return undefined;
  const date = partsOf(typed)
    .flatMap((part) => part?.padStart(2, "0") ?? [])
    .join("-");
  const start = new Date(date);
  if (Number.isNaN(+start) || !start.toISOString().startsWith(date))
    throw new Failure("console", `The ${field}, “${typed}”, is not a date.`, `Write it like ${EXAMPLES}.`);
  // The server begins a day in UTC. Where that is on the other side of now, the day's start here is sent.
  const isAhead = dayOf(date) > today();
  return isAhead === +start > Date.now() ? date : new Date(`${dayOf(date)}T00:00`).toISOString();
}

function checkPeriod(from: string | undefined, until: string | undefined): void {
  if (!from || !until || dayOf(from) < dayOf(until)) return;
  if (dayOf(from) === dayOf(until))
    throw new Failure(
      "console",
      "It would end as it began, and so never hold.",
      "For a single day, month or year, give the next one as the end.",
    );
  throw new Failure(
    "console",
    `It would end (${worldDate(until)}) before it began (${worldDate(from)}).`,
    "Give a later end, or an earlier start.",
  );
}

type Dated = Claim & Pick<Fact, "id" | "standing" | "validFrom" | "validUntil">;

export function DatesDialog({ fact, onClose }: { fact: Dated; onClose(): void }): VNode {
  const { id, validFrom, validUntil } = fact;
  async function save(value: Values): Promise<void> {
    const read = (field: string, stored?: string): string | undefined =>
      value(field) === inField(stored) ? stored : timeOf(value(field), field);
    const from = read("start", validFrom);
    const until = read("end", validUntil);
    if (from === validFrom && until === validUntil) return;
    checkPeriod(from, until);
    const end = until === validUntil ? {} : { validUntil: until ?? "none" };
    const edit =
      from === validFrom
        ? ({ action: "end", id, ...end } as const)
        : ({ action: "correct", id, validFrom: from ?? "none", ...end } as const);
    await actOrThrow(
      ({ change }) => (change ? `Saved the dates of “${sentence(fact)}”` : "The dates stay as they were"),
      asShown([fact], () => call("revise", { edits: [edit] })),
    );
  }
  return (
    <FormDialog title="When was this true?" action="Save" onSubmit={save} onClose={onClose}>
      <p class="target">{sentence(fact)}</p>
      <div class="fields">
        <Field label="Start" name="start" initial={inField(validFrom)} placeholder="Not known" />
        <Field label="End" name="end" initial={inField(validUntil)} placeholder="Still true" />
      </div>
      <p class="muted">
        Write a day, a month or a year: {EXAMPLES}. The end is the first day on which it no longer held. Empty a field
        to take a wrong date away.
        {isOwner.value && fact.standing === "unreviewed" && " Changing the start also keeps this fact."}
      </p>
    </FormDialog>
  );
}
