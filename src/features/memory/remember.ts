import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { redactedNotice } from "../../base/secrets.ts";
import { optionalTime } from "../../base/time.ts";
import { endingAt, startingAt } from "../../graph/facts.ts";
import { privateTo } from "../../graph/projects.ts";
import type { Writer } from "../../graph/writer.ts";
import { withOwnName } from "../../knowledge/entities/me.ts";
import { isSelfWord, mayBePerson } from "../../knowledge/entities/self-words.ts";
import { notesOnEarlierHomes } from "../../knowledge/facts/earlier-homes.ts";
import { type Item, type ItemOutcome, placeItems } from "../../knowledge/facts/place.ts";
import { checkPeriod } from "../../knowledge/facts/timeline.ts";
import { dropReplacedHandOffs, HAND_OFF_PATH, handOffItem } from "../../knowledge/hand-offs.ts";
import { metadataField, storedMetadata } from "../../knowledge/metadata.ts";
import { findParaphrases, type Paraphrases, type PossibleParaphrase, Screen } from "../../knowledge/review/screen.ts";
import { searchService } from "../../knowledge/search.ts";
import { cite } from "../../knowledge/sources/quotes.ts";
import { withDueTag } from "../../knowledge/tasks.ts";
import { changeField, changeLine, defineOp, filled, limited, type OpContext, redacted } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { ME } from "../../ops/project-access.ts";
import { type Conflict, conflictSchema, conflictsOf } from "../pairs/index.ts";
import { withoutMisnamedTasks } from "./misnamed-tasks.ts";
import { redactedApart, redactedValue } from "./redacted-facts.ts";

const label = filled(redacted(limited("name")));

const item = z.object({
  about: redacted(filled()).describe("Name of the person, project or thing"),
  type: label.optional().describe("Its type, such as person"),
  tags: z.array(label).optional().describe("Its tags"),
  text: filled(limited("fact")).optional().describe("One self-contained fact. Give this, or relation and to"),
  relation: label.optional().describe("Such as works_at. A new lives_in may end the old"),
  to: filled().optional().describe("Name at the other end of the relation"),
  toType: label.optional().describe("Type of that other end"),
  validFrom: z.string().optional().describe("ISO date it became true, or is planned for"),
  validUntil: z.string().optional().describe("ISO date when it stopped being true"),
  due: z.string().optional().describe("ISO date a task is due"),
  replaces: z.string().optional().describe("Id of a fact that this one ends"),
  rule: z
    .boolean()
    .optional()
    .describe(
      "Only for a standing instruction or constraint from the user that every chat needs: a convention, an allergy",
    ),
  quote: filled(redacted(limited("quote")))
    .optional()
    .describe("Exact words of the ingested source that support it"),
  metadata: metadataField,
});

const outcome = z.object({
  id: z.string(),
  status: z.enum(["added", "known", "pending", "rejected"]),
  ended: z.array(z.string()).optional(),
  similar: z
    .array(z.object({ id: z.string(), text: z.string() }))
    .optional()
    .describe("Current facts about the same entity in nearly the same words. They were left as they are"),
  conflicts: z
    .array(conflictSchema)
    .optional()
    .describe("Current facts that this one may outdate, likeliest first. Settle each with revise: end or coexist"),
  reason: z.string().optional(),
});

export const remember = defineOp({
  name: "remember",
  summary: "Store lasting facts about people, projects and things.",
  guidance:
    "Call it unasked whenever you are told something that will matter in a later chat: a preference, decision, " +
    'correction or who someone is. The user is "User". Missing entities are created and repeats add nothing. ' +
    "When something has changed, pass the old fact's id as replaces. " +
    "A to-do is its own entity of type task, open until revise tags it done.",
  access: "agent",
  idempotent: true,
  cli: {
    item: "facts",
    args: ["about", "text?"],
    examples: [
      'api "Use pnpm, never npm" --rule',
      'Mira "Prefers tea" --type person',
      "Mira --relation lives_in --to Graz --valid-from 2024-03",
    ],
  },
  input: z.object({
    facts: z.array(item).optional(),
    handoff: limited("fact")
      .optional()
      .describe("As work stops: where it stands and what is next, for the next chat. Replaces the last"),
    source: label.optional().describe("Where this comes from: an ingested source, or any short label"),
  }),
  output: z.object({ change: changeField, created: z.array(z.string()), facts: z.array(outcome) }),

  async run({ facts, handoff, source }, context) {
    const left = handoff?.trim() ? handoff : undefined;
    if (!facts && !left) throw invalid("Nothing was stored: facts is missing.", "Give facts, a handoff, or both.");
    const items = (facts ?? []).map(checkItem);
    if (left) items.push({ path: HAND_OFF_PATH, about: "", text: left });
    const secrets = items.reduce((sum, one) => sum + redactedValue(one).found, 0);
    if (secrets > 0) context.notice(redactedNotice(secrets));
    const { suspects, ...stored } = await context.graph.write((tx) => store(tx, items, source, context));
    // A model is never awaited under the lock, so an attempt that found suspects stopped short of writing.
    const paraphrases = suspects && (await findParaphrases(context.graph.scope.project, suspects, context));
    const written = suspects
      ? await context.graph.write((tx) => store(tx, items, source, context, paraphrases))
      : stored;
    const added = written.facts.flatMap(({ id, status }) => (status === "added" ? id : []));
    const conflicts = await conflictsOf(added, context);
    const outcomes = written.facts.map((one) =>
      one.status === "added" ? { ...one, conflicts: conflicts.get(one.id) } : one,
    );
    return { ...written, facts: outcomes };
  },

  text: ({ change, created, facts }) =>
    [
      ...facts.map(({ id, status, ended, similar = [], conflicts = [], reason }) =>
        [
          `[${id}] ${status}`,
          ended && `ended ${ended.join(", ")}`,
          ...conflicts.map(conflictNote),
          ...similar
            .filter((other) => !conflicts.some(({ id }) => id === other.id))
            .map((other) => `similar to [${other.id}] ${JSON.stringify(other.text)}`),
          reason,
        ]
          .filter(Boolean)
          .join("; "),
      ),
      ...(created.length > 0 ? [`New entities: ${created.map((name) => JSON.stringify(name)).join(", ")}`] : []),
      changeLine(change),
      ...howToSettle(facts),
    ].join("\n"),
});

function conflictNote({ id, about, text, learnedAt, validFrom }: Conflict): string {
  // A relation's text begins with its subject already.
  const said = about && !text.startsWith(`${about} -`) ? `${about}: ${text}` : text;
  return `may outdate [${id}] ${JSON.stringify(said)} ${validFrom ? `from ${validFrom}` : `saved ${learnedAt.slice(0, 10)}`}`;
}

function howToSettle(facts: z.output<typeof outcome>[]): string[] {
  const pairs = facts.flatMap(({ id, conflicts = [] }) =>
    conflicts.map((older) => {
      const [end, coexist] = [
        { action: "end", id: older.id, validUntil: older.endAt },
        { action: "coexist", id: older.id, with: id },
      ];
      return `  ${JSON.stringify(end)} if it no longer holds, or ${JSON.stringify(coexist)} if both are true`;
    }),
  );
  const how = "Nothing was ended on a guess. To settle it, call revise once, with one edit from each line:";
  return pairs.length > 0 ? [hint([how, ...pairs].join("\n"))] : [];
}

function checkItem(fact: z.output<typeof item>, index: number): Item {
  const path = `facts[${index}]`;
  const isText = fact.text !== undefined && fact.relation === undefined && fact.to === undefined;
  const isRelation = fact.text === undefined && fact.relation !== undefined && fact.to !== undefined;
  if (!isText && !isRelation) {
    throw invalid(
      `Nothing was stored: ${path} needs either text, or both relation and to.`,
      (fact.text ?? fact.relation ?? fact.to) === undefined
        ? "Say in text what is true of it or, for a task, what is to be done."
        : "Give a statement and a relation as two items.",
    );
  }
  const from = optionalTime(fact.validFrom, `${path}.validFrom`);
  const until = optionalTime(fact.validUntil, `${path}.validUntil`);
  checkPeriod({ ...startingAt(from), ...endingAt(until) }, path);
  return { ...withDueTag(fact, path), path, from, until, metadata: storedMetadata(fact.metadata) };
}

/** What replaces a rule is one too, unless its item says otherwise. */
async function inheritingRules(tx: Writer, items: Item[], notice: OpContext["notice"]): Promise<Item[]> {
  const replacedBy = ({ replaces }: Item): number | undefined => tx.parseId("fact", replaces ?? "");
  const replaced = await tx.find("facts", "id", distinct(items.map(replacedBy)));
  const rules = new Set<number | undefined>(replaced.filter(({ rule }) => rule).map(({ id }) => id));
  return items.map((one) => {
    if (one.rule !== undefined || !rules.has(replacedBy(one))) return one;
    notice(`${one.path} replaces a rule, so it is one too.`);
    return { ...one, rule: true };
  });
}

async function store(
  tx: Writer,
  unredacted: Item[],
  source: string | undefined,
  { runtime, caller, notice }: OpContext,
  paraphrases?: Paraphrases,
): Promise<{ created: string[]; facts: ItemOutcome[]; suspects?: PossibleParaphrase[] }> {
  const search = runtime.use(searchService);
  const last = unredacted.at(-1);
  const handOff = last?.path === HAND_OFF_PATH ? await handOffItem(tx, last.text ?? "") : undefined;
  const said = handOff ? unredacted.with(-1, handOff) : unredacted;
  const named = await withOwnName(tx, await redactedApart(tx, await inheritingRules(tx, said, notice)));
  const isHabit = ({ about, type }: Item): boolean => isSelfWord(about) && mayBePerson(type);
  if (caller.member !== undefined && !privateTo(tx.project) && said.some(isHabit))
    notice(`This project is shared: other members can read this. For the user's habits, give "project": "${ME}".`);
  const given = await withoutMisnamedTasks(tx, named, notice);
  const screen = await Screen.load(tx, given);
  const suspects = screen && search.paraphrases && !paraphrases ? await screen.suspects() : [];
  if (suspects.length > 0) return { created: [], facts: [], suspects };

  const items = await cite(tx, given, source, search);
  const { passed, held } = (await screen?.sift(items, paraphrases)) ?? { passed: items, held: [] };
  const { created, outcomes, added } = await placeItems(tx, passed, notice);
  const similar = await search.similar(tx, [...added.values()]);
  const notes = await notesOnEarlierHomes(tx, [...added.values()]);
  const placed = outcomes.map((result, index) => ({
    ...result,
    reason: [result.reason, notes.get(added.get(index)?.id ?? 0)].filter(Boolean).join(" ") || undefined,
    similar: similar.get(added.get(index)?.id ?? 0)?.map(({ id, text }) => ({ id: tx.publicId("fact", id), text })),
  }));
  let next = 0;
  const facts = items.flatMap((_, index) => held[index] ?? placed[next++] ?? []);
  if (handOff) await dropReplacedHandOffs(tx, facts.at(-1) as ItemOutcome);
  return { created, facts };
}
