// What an extractor claimed and the checks refused, kept so that its owner or its caller can see why.
import { z } from "zod";
import { idsOf } from "../../../base/lists.ts";
import { redactSecrets } from "../../../base/secrets.ts";
import { clip, squeeze, toStorable } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import type { Finding } from "../extractor.ts";
import type { Run } from "../run.ts";
import type { CheckedFinding } from "./checked.ts";
import { rowsOf } from "./runs.ts";

export const MOST_DROPS = 50;
const LONGEST = 300;

const REASONS = {
  quote_not_found: "The quote is not in the text, letter for letter.",
  malformed: "It has no known form, or a part of it is empty, too long or a secret.",
  pronoun: "It has a pronoun in place of a name.",
  subject_not_in_text: "The text does not name its subject.",
  object_not_in_text: "The text does not name its object.",
  not_in_quote: "The quoted sentences do not say it. A longer quote may.",
  words_not_in_text: "Half or more of its words are not the text's.",
  number_not_in_quote: "It has a number that the quote does not.",
  fact_not_shown: "It ends a fact that is not among the current ones shown with the text.",
  question: "The quote only asks, which ends nothing.",
  not_stored:
    "Its quote was found, but it is an assistant's echo, a thing related to itself, an ending that its speaker or date cannot make, or from words forgotten meanwhile.",
};
export type Reason = keyof typeof REASONS;

export interface Drop {
  reason: Reason;
  claim: string;
  quote: string;
  passage_id: number | null;
}

export const shownDrop = z.object({
  claim: z.string(),
  quote: z.string(),
  reason: z.enum(Object.keys(REASONS) as Reason[]),
  why: z.string(),
});
export type ShownDrop = z.output<typeof shownDrop>;

/** Secrets go before the cut, which could leave half of one. */
const short = (text: string): string => clip(squeeze(redactSecrets(toStorable(text)).text).trim(), LONGEST);

export function dropOf(
  finding: Finding | (CheckedFinding & { quote: string }),
  reason: Reason,
  passage_id: number | null = null,
): Drop {
  const claim =
    "predicate" in finding
      ? `${finding.subject} ${finding.predicate} ${finding.object}`
      : finding.type === "ENDED"
        ? `${finding.id} has ended`
        : [finding.subject, finding.text].filter(Boolean).join(": ");
  return { reason, claim: short(claim), quote: short(finding.quote), passage_id };
}

export function showDrop({ claim, quote, reason }: Drop): ShownDrop {
  return { claim, quote, reason, why: REASONS[reason] };
}

export function describeDrop({ claim, quote, why }: ShownDrop): string {
  return `Dropped ${JSON.stringify(claim)}${quote && `, quoting ${JSON.stringify(quote)}`}. ${why}`;
}

/** Keeps a run's first few. `before` is how many it has dropped so far. */
export async function noteDrops(
  { session, project }: Writer,
  run: string,
  before: number,
  drops: Drop[],
): Promise<void> {
  const rows = drops.map((drop, at) => ({ project_id: project.id, run_id: run, ordinal: before + at, ...drop }));
  const kept = rows.filter(({ ordinal }) => ordinal < MOST_DROPS);
  await session.insert("run_drops", kept, ["project_id", "run_id", "ordinal"]);
}

export function storedDrops(view: View, run: string): Promise<Drop[]> {
  return rowsOf(view, "run_drops").where("run_id", "=", run).orderBy("ordinal").execute();
}

/**
 * A drop is not shown once its passage has gone, or any of that has been forgotten or rejected. One whose quote was not
 * found may reword any passage of the run.
 */
export async function dropsOfRun(view: View, run: Run): Promise<ShownDrop[]> {
  const drops = run.undone ? [] : await storedDrops(view, run.id);
  if (drops.length === 0) return [];
  const listed = await rowsOf(view, "run_passages").where("run_id", "=", run.id).execute();
  const ids = listed.map((row) => row.passage_id);
  const intact = new Set(idsOf(await view.find("passages", "id", ids)));
  for (const mask of await view.find("masks", "passage_id", ids)) intact.delete(mask.passage_id);
  const shown = drops.filter(({ passage_id }) =>
    passage_id === null ? intact.size === ids.length : intact.has(passage_id),
  );
  return shown.map(showDrop);
}
