// The form of a reply. A quote is written once, and each fact is a row, since names of fields would cost more than the facts.
import { z } from "zod";
import { TASK } from "../../../knowledge/tasks.ts";
import { type Finding, TRIPLE_TYPES } from "../extractor.ts";
import { confidence, oneOf, optionalWords, words } from "./fields.ts";

export const ROW_KINDS = [...TRIPLE_TYPES, "STATEMENT", "TASK", "ENDED"] as const;
export type RowKind = (typeof ROW_KINDS)[number];

/** A reply is a list of these, named `quotes`. The quote comes first, so that a fact is written with its evidence in view. */
export const quoteWithFacts = z.object({
  quote: z.string(),
  confidence: z.number(),
  facts: z.array(z.array(z.string())),
});

const rowKind = oneOf(ROW_KINDS);

/** Reads one of a reply's `quotes`. A fact with no quote, or a row of no known form, goes on to be counted by the checks. */
export const findingsOfQuote: z.ZodType<Finding[]> = z
  .object({ quote: words.catch(""), confidence, facts: z.array(z.array(words.catch(""))) })
  .transform(({ facts, ...quoted }) => facts.map((row) => findingOf(row, quoted)));

function findingOf([kind, ...cells]: string[], quoted: Pick<Finding, "quote" | "confidence">): Finding {
  const [first = "", second = "", third = ""] = cells;
  const date = (at: number): string | undefined => optionalWords.parse(cells[at]);
  const [subject, subjectType] = nameAndType(first);
  const type = rowKind.safeParse(kind).data;
  if (type === undefined) return { ...quoted, type: "STATEMENT", subject: "", text: [kind, ...cells].join(" ") };
  if (type === "ENDED") return { ...quoted, type, id: first.replace(/^\[|\]$/g, ""), validUntil: date(1) };
  if (type === "TASK") return { ...quoted, type: "STATEMENT", subject, subjectType: TASK, text: second, due: date(2) };
  if (type === "STATEMENT")
    return { ...quoted, type, subject, subjectType, text: second, validFrom: date(2), validUntil: date(3) };
  const [object, objectType] = nameAndType(third);
  const ends = { subject, subjectType, predicate: snakeCase(second), object, objectType };
  return { ...quoted, type, ...ends, validFrom: date(3), validUntil: date(4) };
}

function nameAndType(cell: string): [name: string, type?: string] {
  const bar = cell.lastIndexOf("|");
  return bar < 0 ? [cell] : [cell.slice(0, bar).trim(), optionalWords.parse(cell.slice(bar + 1))];
}

function snakeCase(predicate: string): string {
  const parts = predicate.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return parts.join("_").toLowerCase();
}
