// Days are written as a date field gives them, 2026-03-10, and are those of the browser's time zone.

const minutesAhead = (time: Date): number => -Math.round(time.getTimezoneOffset());

/** An instant by the clock here, in the form that a datetime-local field takes. */
export const localTime = (time: Date): string =>
  new Date(+time + minutesAhead(time) * 60_000).toISOString().slice(0, 19);

const dayAt = (time: Date): string => localTime(time).slice(0, 10);

export const today = (): string => dayAt(new Date());

/** The day of a fact's start or end. One that was written with no offset is that day everywhere. */
export function dayOf(written: string): string {
  const instant = new Date(written);
  if (/:\d\d.*[Z+-]/i.test(written) && !Number.isNaN(+instant)) return dayAt(instant);
  return `${written.trim()}-01-01`.slice(0, 10);
}

/**
 * What "as of" a day means on every page, as the `asOf` to send: the day's last instant here. So what began on that day
 * holds, and what ended on it does not. What is no day is passed on, for the server to read or refuse.
 */
export function endOfDay(day: string | undefined): string | undefined {
  const last = `${day}T23:59:59.999`;
  const ahead = minutesAhead(new Date(last));
  if (day?.length !== 10 || Number.isNaN(ahead)) return day || undefined;
  return `${last}${ahead < 0 ? "-" : "+"}${new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16)}`;
}
