import type { Span } from "../../graph/schema.ts";

/** Covers the words of forgotten facts, keeping every other word where it was. */
export function blanked(text: string, masks: readonly Span[]): string {
  return masks.reduce(
    (left, { span_start, span_end }) =>
      left.slice(0, span_start) + left.slice(span_start, span_end).replace(/\S/g, "░") + left.slice(span_end),
    text,
  );
}
