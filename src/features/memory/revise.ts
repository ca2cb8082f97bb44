import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { checkSize } from "../../base/limits.ts";
import { distinct, idsOf } from "../../base/lists.ts";
import { some } from "../../base/text.ts";
import { moment, timeOrNone } from "../../base/time.ts";
import { Names, tagsOf } from "../../graph/entities.ts";
import { endingAt, endOf } from "../../graph/facts.ts";
import { KEPT, UNREVIEWED } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { callersNames, othersAmong } from "../../knowledge/entities/me.ts";
import { mergeEntities } from "../../knowledge/entities/merge.ts";
import { renameEntity } from "../../knowledge/entities/rename.ts";
import { asEditors, correct } from "../../knowledge/facts/correct.ts";
import { requireFact } from "../../knowledge/facts/lookup.ts";
import { checkPeriod, Timelines } from "../../knowledge/facts/timeline.ts";
import { coexist } from "../../knowledge/pairs/settle.ts";
import { changeField, changeLine, defineOp, filled, limited, type OpContext, redacted } from "../../ops/define.ts";
import { type ActionFields, checkActionFields } from "../../ops/fields.ts";

const label = filled(redacted(limited("name")));

const edit = z.object({
  action: z.enum(["correct", "end", "coexist", "rename", "retype", "tag", "merge"]),
  id: z.string().optional().describe("A fact's id"),
  with: z.string().optional().describe("Another fact's id"),
  text: filled(redacted(limited("fact")))
    .optional()
    .describe("The right text"),
  relation: label.optional().describe("The right relation"),
  to: filled().optional().describe("The right other end"),
  toType: label.optional().describe("Its type, if new"),
  validFrom: z.string().optional().describe('ISO start, or "none"'),
  validUntil: z.string().optional().describe('Its end, or "none". Default now'),
  name: z.string().optional().describe("An entity's name"),
  newName: redacted(filled()).optional().describe("Its new name"),
  type: label.optional().describe("Its new type"),
  addTags: z.array(label).optional().describe("Tags to add"),
  removeTags: z.array(z.string()).optional().describe("Tags to remove"),
  into: z.string().optional().describe("The entity that stays"),
});

type Edit = z.output<typeof edit>;

interface Action extends ActionFields<Edit> {
  apply(tx: Writer, edit: Edit, path: string, notice: OpContext["notice"]): Promise<void>;
}

const ACTIONS: Record<Edit["action"], Action> = {
  correct: {
    needs: ["id"],
    oneOf: ["text", "relation", "to", "validFrom", "validUntil"],
    may: ["toType"],
    apply: correct,
  },
  end: { needs: ["id"], may: ["validUntil"], apply: end },
  coexist: { needs: ["id", "with"], apply: coexist },
  rename: { needs: ["name", "newName"], apply: rename },
  retype: {
    needs: ["name", "type"],
    async apply(tx, { name = "", type }) {
      tx.edit("entities", (await callersNames(tx, [name])).require(name), { type });
    },
  },
  tag: {
    needs: ["name"],
    oneOf: ["addTags", "removeTags"],
    async apply(tx, { name = "", addTags = [], removeTags = [] }) {
      const entity = (await callersNames(tx, [name])).require(name);
      const tags = distinct([...tagsOf(entity), ...addTags]).filter((tag) => !removeTags.includes(tag));
      tx.edit("entities", entity, { tags: JSON.stringify(tags) });
    },
  },
  merge: {
    needs: ["name", "into"],
    async apply(tx, { name = "", into = "" }) {
      const names = await callersNames(tx, [name, into]);
      let [entity, survivor] = [names.require(name), names.require(into)];
      if (entity.id === survivor.id) {
        // "User" led to the caller's own, but may also be the very name of an entity that is to join it.
        const stored = await Names.load(tx, [name, into]);
        [entity, survivor] = [stored.exact(name) ?? entity, stored.exact(into) ?? survivor];
        const [whose] = (await othersAmong(tx, [entity, survivor])).values();
        if (whose !== undefined && !tx.byOwner)
          throw invalid(
            `Nothing was changed: one of these is about ${whose}, not about your user.`,
            "If both are one person, the owner can merge them.",
          );
      }
      if (entity.id !== survivor.id) await mergeEntities(tx, entity, survivor);
    },
  },
};

export const revise = defineOp({
  name: "revise",
  summary: "Fix or update facts and entities.",
  guidance:
    "Actions: correct {id, text | relation, to, validFrom}: the fact was wrong. " +
    "end {id, validUntil?}: it no longer holds. coexist {id, with}: both are true. rename {name, newName}. retype {name, type}. " +
    "tag {name, addTags, removeTags}. merge {name, into}: two entities are one thing. All edits apply, or none.",
  access: "agent",
  destructive: true,
  cli: {
    item: "edits",
    args: ["action"],
    examples: [
      'correct --id f12ab --text "Prefers green tea"',
      "end --id f12ab --valid-until 2024-03",
      "end --id f12ab --valid-until none",
      "coexist --id f12ab --with f31ab",
      'merge --name "M. Voss" --into Mira',
    ],
  },
  input: z.object({ edits: z.array(edit) }),
  output: z.object({ change: changeField }),

  async run({ edits }, { graph, notice }) {
    checkActionFields(edits, ACTIONS);
    return graph.write(async (tx) => {
      for (const [index, one] of edits.entries()) {
        await ACTIONS[one.action].apply(tx, one, `edits[${index}]`, notice);
        await tx.flush();
        if (one.validUntil !== undefined) await noteCutShort(tx, one, notice);
      }
      if (!tx.byOwner) await noteDemoted(tx, notice);
      return {};
    });
  },

  text: ({ change }) => (change ? `Revised. ${changeLine(change)}` : changeLine(change)),
});

async function noteCutShort(
  tx: Writer,
  { id = "", validUntil = "" }: Edit,
  notice: OpContext["notice"],
): Promise<void> {
  const fact = await requireFact(tx, id);
  if (endOf(fact) < (timeOrNone(validUntil, "validUntil")?.ms ?? Number.POSITIVE_INFINITY))
    notice(`It ends at ${fact.valid_until}, where the next value begins. To move that, correct the next one's start.`);
}

async function noteDemoted(tx: Writer, notice: OpContext["notice"]): Promise<void> {
  const closed = await tx.versions("facts").where("removed_in", "=", tx.changeId).execute();
  const now = await tx.find("facts", "id", idsOf(closed.filter(({ standing }) => standing === KEPT)));
  const demoted = now.filter(({ standing }) => standing === UNREVIEWED).map(({ id }) => tx.publicId("fact", id));
  if (demoted.length > 0) notice(`No longer as the owner kept them, and so unreviewed again: ${some(demoted)}.`);
}

async function end(tx: Writer, { id = "", validUntil }: Edit, path: string): Promise<void> {
  const fact = await requireFact(tx, id);
  const lines = await Timelines.load(tx, [fact]);
  if (validUntil === undefined) {
    lines.end(fact, moment(tx.now));
    return;
  }
  const until = timeOrNone(validUntil, `${path}.validUntil`);
  checkPeriod({ ...fact, ...endingAt(until) }, id);
  const edited = lines.edit(fact, endingAt(until));
  if (endOf(edited) <= endOf(fact)) return;
  const settled = lines.settle(edited).fact;
  // The owner kept it for the shorter time only.
  if (!tx.byOwner && fact.standing === KEPT && endOf(settled) > endOf(fact)) asEditors(tx, settled);
}

async function rename(tx: Writer, { name = "", newName = "" }: Edit, path: string): Promise<void> {
  checkSize("name", newName, `${path}.newName`);
  await renameEntity(tx, (await callersNames(tx, [name])).require(name), newName);
}
