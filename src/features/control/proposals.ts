import { z } from "zod";
import { byId, distinct } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import { changesById } from "../../graph/journal.ts";
import type { Proposal } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import { factSchema } from "../../knowledge/facts/present.ts";
import type { Effect } from "../../knowledge/review/effects.ts";
import { effectsOfKeeping, effectsOnEachOther } from "../../knowledge/review/foreseen.ts";
import { itemsOf, spansOf, whyWaiting } from "../../knowledge/review/proposals.ts";
import { versionOfFact } from "../../knowledge/review/versions.ts";

export const proposalSchema = factSchema.extend({
  connection: z.string(),
  change: z.string().describe("The change that proposed it"),
  replaces: z.string().optional(),
  span: z
    .object({ passage: z.string(), start: z.int(), end: z.int() })
    .optional()
    .describe("Where the quote is, in UTF-16 units of the passage's text"),
  cause: z.enum(["gated", "pinned", "kept", "paraphrase", "rule"]),
  causeId: z
    .string()
    .optional()
    .describe("The fact that it would end or make a rule, or the rejection that it is close to"),
  why: z.string(),
});

export type ShownProposal = z.output<typeof proposalSchema>;

/** The rules, or the other proposals, that wait for the owner, newest first. `before` is the number in the last id of the previous page. */
export async function listProposals(
  view: View,
  { rule, before, limit }: { rule: number; before?: number; limit: number },
): Promise<ShownProposal[]> {
  const newest = view.open("proposals").where("rule", "=", rule).orderBy("id", "desc").limit(limit);
  const proposals = await (before === undefined ? newest : newest.where("id", "<", before)).execute();
  return showProposals(view, proposals);
}

export async function showProposals(view: View, proposals: Proposal[]): Promise<ShownProposal[]> {
  const items = await itemsOf(view, proposals);
  const changes = byId(await changesById(view, distinct(proposals.map((row) => row.learned_in))));
  const passages = byId(
    await view.find("passages", "id", distinct(proposals.map((row) => spansOf(row)[0]?.passage_id))),
  );
  return proposals.map((row, index) => {
    const { about = row.about, text, relation, to, replaces } = items[index] ?? {};
    const change = changes.get(row.learned_in);
    const [span] = spansOf(row);
    const passage = passages.get(span?.passage_id ?? 0);
    return {
      id: view.publicId("fact", row.id),
      about,
      text,
      relation,
      to,
      validFrom: row.valid_from ?? undefined,
      validUntil: row.valid_until ?? undefined,
      replaces,
      source: row.source ?? undefined,
      ...(span &&
        passage && {
          ref: passage.ref ?? undefined,
          quote: clip(passage.text.slice(span.span_start, span.span_end), 400),
          span: { passage: view.publicId("passage", passage.id), start: span.span_start, end: span.span_end },
        }),
      unverifiedQuote: row.unverified_quote === 1 || undefined,
      writer: change ? writerOf(change) : "",
      connection: change?.connection ?? "",
      change: view.publicId("change", row.learned_in),
      learnedAt: moment(change?.at ?? 0).text,
      standing: "unreviewed",
      rule: row.rule === 1 || undefined,
      cause: row.cause,
      causeId: row.cause_id === null ? undefined : view.publicId("fact", row.cause_id),
      why: whyWaiting(view, row),
    };
  });
}

/** These proposals, each with what keeping it would do, and its version. */
export async function withEffects<Shown extends ShownProposal>(
  view: View,
  shown: Shown[],
): Promise<(Shown & { effects: Effect[]; version: string })[]> {
  const rows = await view.find("proposals", "id", distinct(shown.map(({ id }) => view.parseId("fact", id))));
  const items = await itemsOf(
    view,
    rows.sort((a, b) => a.id - b.id),
  );
  const onEachOther = await effectsOnEachOther(view, items);
  const alone = new Map<string, Effect[]>();
  for (const item of items) alone.set(item.path, await effectsOfKeeping(view, item));
  return shown.map((one) => ({
    ...one,
    effects: [alone, onEachOther].flatMap((effects) => effects.get(one.id) ?? []),
    version: versionOfFact(one, alone.get(one.id)),
  }));
}
