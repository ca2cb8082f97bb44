import { ERASED, type Span } from "../../graph/schema.ts";

/** Covers the words of forgotten facts, keeping every other word where it was. */
export function blanked(text: string, masks: readonly Span[]): string {
  return masks.reduce(
    (left, { span_start, span_end }) =>
      left.slice(0, span_start) + left.slice(span_start, span_end).replace(/\S/g, "░") + left.slice(span_end),
    text,
  );
}

/** Puts one mark in the place of each run of such words. */
export function elided(text: string, masks: readonly Span[]): string {
  let shown = "";
  let from = 0;
  for (const { span_start, span_end } of masks.toSorted((a, b) => a.span_start - b.span_start)) {
    if (span_start >= from) shown += `${text.slice(from, span_start)}[…]`;
    from = Math.max(from, span_end);
  }
  return shown + text.slice(from);
}

/** Takes out erased words, likewise. */
export function blank(text: string, spans: readonly [number, number][]): string {
  if (spans.length === 0) return text;
  const units = text.split("");
  for (const [start, end] of spans) units.fill(ERASED, start, end);
  return units.join("").toWellFormed();
}
