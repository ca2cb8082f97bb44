import type { Result } from "../../lib/api.ts";
import { worldDate } from "../../lib/format.ts";

type Difference = Result<"change">["differences"][number];

const DATED = /^(from|until|updated) (\d{4}\S*)$/;

function dated(detail: string): string {
  const [, word, time = ""] = DATED.exec(detail) ?? [];
  if (!word) return detail;
  const exact = { dateStyle: "medium", timeStyle: "short" } as const;
  return `${word} ${time.includes(":") ? new Date(time).toLocaleString(undefined, exact) : worldDate(time)}`;
}

/** With its dates as the other pages write them. */
export function inLocalTime(difference: Difference): Difference {
  const [before, after] = [difference.before, difference.after].map(
    (state) => state && { ...state, details: state.details.map(dated) },
  );
  return { ...difference, before, after };
}
