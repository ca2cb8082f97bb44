import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { count, indent } from "../../base/text.ts";
import { endOf } from "../../graph/facts.ts";
import { foldName } from "../../graph/lineage.ts";
import { updateControl } from "../../graph/projects.ts";
import { wordingOf } from "../../graph/rejections.ts";
import { KEPT, PINNED, type Proposal } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { extractionService } from "../../knowledge/extraction.ts";
import { correct, rejectOldWording } from "../../knowledge/facts/correct.ts";
import { type Item, placeItems } from "../../knowledge/facts/place.ts";
import { cutsIn } from "../../knowledge/review/aftermath.ts";
import { type Effect, effectSchema, showEffects } from "../../knowledge/review/effects.ts";
import { itemsOf } from "../../knowledge/review/proposals.ts";
import { settleLostQuotes } from "../../knowledge/sources/lost-quotes.ts";
import { changeField, changeLine, defineOp, filled, limited, type OpContext, redacted } from "../../ops/define.ts";
import { dryRunField } from "../../ops/fields.ts";
import { factNumbers, idsField, requireTargets, type Targets, targetsInput } from "./targets.ts";

type Edits = Pick<Item, "text" | "relation" | "to">;

export const keep = defineOp({
  name: "keep",
  summary: "Approve unreviewed facts, and let proposals in.",
  guidance: "With one id, text, relation or to corrects it first.",
  access: "owner",
  idempotent: true,
  cli: { args: ["ids"], examples: ["f12ab f15ab", 'f12ab --text "Prefers green tea"'] },
  input: targetsInput.extend({
    text: filled(redacted(limited("fact")))
      .optional()
      .describe("The right text"),
    relation: filled(limited("name")).optional().describe("The right relation"),
    to: filled().optional().describe("The right other end"),
    dryRun: dryRunField,
  }),
  output: z.object({
    change: changeField,
    kept: z.int().describe("How many were not kept already"),
    effects: z.array(effectSchema).optional().describe("In a dry run, the facts that it would end"),
  }),

  async run({ ids, ifVersions, dryRun, ...edits }, context) {
    const editing = Object.values(edits).some((value) => value !== undefined);
    if (editing && ids.length > 1)
      throw invalid("Nothing was kept: text, relation and to correct one fact.", "Give one id with them.");
    return admitting(
      context,
      async (tx) => {
        const { facts, proposals } = await requireTargets(tx, { ids, ifVersions });
        const marked = await settleLostQuotes(tx, factNumbers(tx, ids));
        if (editing && facts.length > 0) await correct(tx, { id: ids[0], ...edits }, "the edit", context.notice);
        await tx.flush();
        await raise(tx, ids, KEPT);
        const admitted = await admit(tx, proposals, context.notice, editing ? edits : undefined);
        return {
          admitted,
          kept:
            facts.filter((fact) => editing || fact.standing < KEPT || marked.includes(fact.id)).length +
            proposals.length,
          effects: dryRun ? await endedBy(tx, ids) : undefined,
        };
      },
      dryRun,
    );
  },

  text: ({ change, kept, effects }) =>
    effects
      ? [`Would keep ${count(kept, "fact")}.`, ...effects.map(({ says }) => indent(says))].join("\n")
      : `Kept ${count(kept, "fact")}. ${changeLine(change)}`,
});

export const pin = defineOp({
  name: "pin",
  summary: "Protect facts, so that only the owner can change them.",
  guidance: "Pinned facts lead the briefing. A proposal is kept first.",
  access: "owner",
  idempotent: true,
  cli: { args: ["ids"], examples: ["f12ab f15ab"] },
  input: targetsInput,
  output: z.object({ change: changeField, pinned: z.int().describe("How many were not pinned already") }),

  run: ({ ids, ifVersions }, context) =>
    admitting(context, async (tx) => {
      const admitted = await admit(tx, (await requireTargets(tx, { ids, ifVersions })).proposals, context.notice);
      await settleLostQuotes(tx, factNumbers(tx, ids));
      await updateControl(tx, { has_pins: 1 });
      return { admitted, pinned: await raise(tx, [...ids, ...admitted], PINNED) };
    }),

  text: ({ change, pinned }) => `Pinned ${count(pinned, "fact")}. ${changeLine(change)}`,
});

export const unpin = defineOp({
  name: "unpin",
  summary: "Let agents change pinned facts again. They stay kept.",
  access: "owner",
  idempotent: true,
  cli: { args: ["ids"], examples: ["f12ab"] },
  input: z.object({ ids: idsField.describe("Ids of facts") }),
  output: z.object({ change: changeField, unpinned: z.int() }),

  run: ({ ids }, { graph }) =>
    graph.write(async (tx) => {
      const pinned = (await requireTargets(tx, { ids })).facts.filter((fact) => fact.standing === PINNED);
      for (const fact of pinned) tx.edit("facts", fact, { standing: KEPT });
      return { unpinned: pinned.length };
    }),

  text: ({ change, unpinned }) => `Unpinned ${count(unpinned, "fact")}. ${changeLine(change)}`,
});

export const rule = defineOp({
  name: "rule",
  summary: "Keep facts as rules: standing instructions or constraints, which every briefing gives.",
  guidance: "Only the owner can then change them. A proposal is let in first.",
  access: "owner",
  idempotent: true,
  cli: { args: ["ids"], examples: ["f12ab f15ab"] },
  input: targetsInput,
  output: z.object({ change: changeField, made: z.int().describe("How many were not kept rules already") }),

  run: (targets, context) =>
    admitting(context, async (tx) => {
      const { admitted, changed } = await keepAs(tx, targets, 1, context.notice);
      return { admitted, made: changed };
    }),

  text: ({ change, made }) => `Kept ${count(made, "rule")}. ${changeLine(change)}`,
});

export const unrule = defineOp({
  name: "unrule",
  summary: "Keep rules as ordinary facts.",
  guidance: "A pinned one stays pinned. A proposal is let in first.",
  access: "owner",
  idempotent: true,
  cli: { args: ["ids"], examples: ["f12ab"] },
  input: targetsInput,
  output: z.object({
    change: changeField,
    unmade: z.int().describe("How many were not kept as ordinary facts already"),
  }),

  run: (targets, context) =>
    admitting(context, async (tx) => {
      const { admitted, changed } = await keepAs(tx, targets, 0, context.notice);
      return { admitted, unmade: changed };
    }),

  text: ({ change, unmade }) => `Kept ${count(unmade, "ordinary fact")}. ${changeLine(change)}`,
});

/** Keeps facts and proposals as rules, or as none. */
async function keepAs(
  tx: Writer,
  { ids, ifVersions }: Targets,
  rule: number,
  notice: OpContext["notice"],
): Promise<{ admitted: string[]; changed: number }> {
  const { facts, proposals } = await requireTargets(tx, { ids, ifVersions });
  await settleLostQuotes(tx, factNumbers(tx, ids));
  const changed = facts.filter(
    (fact) => tx.edit("facts", fact, { rule, standing: Math.max(fact.standing, KEPT) }) !== fact,
  );
  await tx.flush();
  const admitted = await admit(
    tx,
    proposals.map((proposal) => ({ ...proposal, rule })),
    notice,
  );
  return { admitted, changed: changed.length + proposals.length };
}

/** A write that lets proposals in. Those that were extracted then get their concepts, as part of the same change. */
async function admitting<T extends { admitted: string[] }>(
  context: OpContext,
  work: (tx: Writer) => Promise<T>,
  dryRun = false,
): Promise<Omit<T, "admitted">> {
  let queued = false;
  const written = await context.graph.write(
    async (tx) => {
      const { admitted, ...result } = await work(tx);
      queued =
        !dryRun &&
        admitted.length > 0 &&
        (await context.runtime.use(extractionService).admitted(tx, context, factNumbers(tx, admitted)));
      return result;
    },
    { dryRun },
  );
  if (queued) context.runtime.wakeWorker?.();
  return written;
}

/** The other facts that this write has ended. */
async function endedBy(tx: Writer, ids: readonly string[]): Promise<Effect[]> {
  await tx.flush();
  const own = factNumbers(tx, ids);
  const ended = (await cutsIn(tx, [tx.changeId])).map((cut) => cut.ended).filter(({ id }) => !own.includes(id));
  return showEffects(
    tx,
    ended.map((fact) => ({ kind: "ends", fact, at: endOf(fact) === tx.now ? null : fact.valid_until })),
  );
}

/** Returns how many stood lower. */
async function raise(tx: Writer, ids: readonly string[], standing: number): Promise<number> {
  const lower = (await tx.find("facts", "id", factNumbers(tx, ids))).filter((fact) => fact.standing < standing);
  for (const fact of lower) tx.edit("facts", fact, { standing });
  await tx.flush();
  return lower.length;
}

/** Makes proposals facts, as `remember` would have, and returns those facts' ids. */
async function admit(tx: Writer, proposals: Proposal[], notice: OpContext["notice"], edits?: Edits): Promise<string[]> {
  if (proposals.length === 0) return [];
  const items = await itemsOf(tx, proposals);
  const [item, proposal] = [items[0], proposals[0]];
  if (edits && item && proposal) items[0] = await corrected(tx, proposal, item, edits);
  tx.remove("proposals", proposals);
  const { outcomes } = await placeItems(tx, items, notice);
  for (const [index, { id, status }] of outcomes.entries()) {
    if (status === "known") notice(`${items[index]?.path} was known already as ${id}, which is kept in its place.`);
  }
  return outcomes.map(({ id }) => id);
}

/** As with a fact, other words lose the quote, and the old ones are refused from then on. */
async function corrected(tx: Writer, proposal: Proposal, item: Item, edits: Edits): Promise<Item> {
  const { text, relation = text ? undefined : item.relation, to = text ? undefined : item.to } = edits;
  if (text === undefined ? relation === undefined || to === undefined : (relation ?? to) !== undefined) {
    throw invalid(
      `Nothing was kept: the edit would leave ${item.path} neither a statement nor a relation.`,
      "Give text, or both relation and to.",
    );
  }
  const toType = to === item.to ? item.toType : undefined;
  const edited = { ...item, text, relation, to, toType, details: { ...item.details, learned_in: tx.changeId } };
  const wording = wordingOf({ text: text ?? null, predicate: relation ?? null });
  if (wording === proposal.wording && foldName(to ?? "") === foldName(item.to ?? "")) return edited;
  // Its words are those of a fact that stands.
  if (proposal.cause !== "rule") await rejectOldWording(tx, proposal, proposal.id);
  return { ...edited, spans: [], details: { ...edited.details, unverified_quote: 0 } };
}
