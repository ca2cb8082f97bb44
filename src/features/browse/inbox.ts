import { sql } from "kysely";
import { z } from "zod";
import { byId, distinct, idsOf } from "../../base/lists.ts";
import { indent, quoted, some } from "../../base/text.ts";
import { openRules } from "../../graph/facts.ts";
import type { Graph } from "../../graph/graph.ts";
import { changes, changesById } from "../../graph/journal.ts";
import { type Fact, KEPT, type Span } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";
import { factLine, sentence, showFacts } from "../../knowledge/facts/present.ts";
import { effectsSoFar } from "../../knowledge/review/aftermath.ts";
import { effectSchema } from "../../knowledge/review/effects.ts";
import { factsWithLostQuotes } from "../../knowledge/sources/lost-quotes.ts";
import { defineOp } from "../../ops/define.ts";
import { otherProjects } from "../../ops/elsewhere.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { folderNews, folderNewsField, folderNewsLines } from "../access/index.ts";
import { listProposals, proposalSchema, withEffects } from "../control/index.ts";
import { excerptsOf, originOf, tracedFact, traceFacts } from "./facts.ts";
import { amount, amountText, countUpTo, cut, DEFAULT_LIMIT, pageInput, WINDOW } from "./pages.ts";
import { pairLines, waitingPair, waitingPairs } from "./pairs.ts";

const END = Number.MAX_SAFE_INTEGER;
const MOST_OTHER_PROJECTS = 50;

const item = tracedFact.extend({
  standing: z.enum(["unreviewed", "pending"]).describe("A pending one is a proposal, which no read returns until kept"),
  ...proposalSchema.pick({ replaces: true, cause: true, causeId: true }).partial().shape,
  reason: z.string().optional().describe("Why a proposal waits"),
  clash: z
    .string()
    .optional()
    .describe("In words, the fact that it would end or make a rule, or the rejection that it is close to"),
  effects: z
    .array(effectSchema)
    .optional()
    .describe("For the owner, the facts that it would end, or has ended or corrected"),
});
export type InboxItem = z.output<typeof item>;

export const inbox = defineOp({
  name: "inbox",
  summary:
    "List what waits for review: rules, kept facts whose quote has gone, proposals, then unreviewed facts, each newest first.",
  guidance: "Only the owner is shown proposals.",
  access: "reader",
  cli: { unlisted: true, examples: ["", "--connection 3f9a61c07e"] },
  input: z.object({
    connection: z.string().optional().describe("Only what one client session wrote"),
    change: z.string().optional().describe("Only what one change wrote, such as an ingest with all drawn from it"),
    ...pageInput,
  }),
  output: z.object({
    items: z.array(item),
    pairs: z
      .array(waitingPair)
      .optional()
      .describe("On the first page, the newest pairs of facts of which one may outdate the other. pairs lists all"),
    totals: z.object({ unreviewed: amount, proposals: amount }).describe("In the whole project"),
    elsewhere: z.array(z.string()).optional().describe("If nothing waits here, other projects where something does"),
    folders: folderNewsField,
    cursor: cursorField,
  }),

  async run({ connection, change, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    const owner = context.caller.role === "owner";
    const [start = 0, ...place] = page.from;
    const found = await context.graph.read(async (view) => {
      const totals = {
        unreviewed: await countWaiting(view),
        proposals: await countUpTo(view, view.open("proposals")),
      };
      const root = change === undefined ? undefined : (view.parseId("change", change) ?? 0);
      const only = connection === undefined && root === undefined ? undefined : { connection, root };
      const items: InboxItem[] = [];
      for (const [index, { read, ownerOnly }] of SECTIONS.entries()) {
        if (index < start || (ownerOnly && !owner)) continue;
        const { items: listed, next } = await read(view, only, index === start ? place : [], limit - items.length);
        items.push(...listed);
        if (next) return { items, totals, cursor: page.more("items", [index, ...next]) };
      }
      return { items, totals };
    });
    const isWhole = [cursor, connection, change].every((one) => one === undefined);
    const pairs = isWhole ? await context.graph.read(waitingPairs) : [];
    const folders = isWhole
      ? await context.runtime.db.read((session) => folderNews(session, context.caller))
      : undefined;
    const told = folders ? { ...found, folders } : found;
    if (pairs.length > 0) return { ...told, pairs };
    const { totals } = found;
    const elsewhere =
      totals.unreviewed.count + totals.proposals.count === 0 ? await waitingElsewhere(context.graph) : [];
    return elsewhere.length > 0 ? { ...told, elsewhere } : told;
  },

  text: ({ items, pairs = [], totals, elsewhere, folders }) =>
    [
      `Proposals: ${amountText(totals.proposals)}. Unreviewed facts: ${amountText(totals.unreviewed)}.`,
      ...(elsewhere ? [elsewhereLine(elsewhere)] : []),
      ...folderNewsLines(folders),
      ...pairs.flatMap(pairLines),
      ...items.map((one) => {
        const line = factLine({ ...one, text: sentence(one), standing: "unreviewed" });
        const notes = [
          one.standing === "pending" && "Proposed.",
          one.reason,
          ...(one.effects ?? []).map(({ says }) => says),
        ];
        return `${line} ${indent(notes.filter(Boolean).join(" "))}`.trim();
      }),
    ].join("\n"),
});

export function elsewhereLine(projects: string[]): string {
  return `Facts wait in other projects: ${some(projects.map(quoted), MOST_OTHER_PROJECTS)}.`;
}

/** Each repository has a project, so an empty inbox seldom means that the owner has seen everything. */
async function waitingElsewhere(graph: Graph): Promise<string[]> {
  const newest = (await otherProjects(graph)).sort((a, b) => b.id - a.id).slice(0, MOST_OTHER_PROJECTS);
  const waiting: string[] = [];
  for (const { name } of newest) {
    if (await graph.in(name).read(firstWaiting)) waiting.push(name);
  }
  return waiting;
}

const firstWaiting = async (view: View): Promise<object | undefined> =>
  (await from(view, [END, END]).limit(1).executeTakeFirst()) ??
  (await doubted(view).limit(1).executeTakeFirst()) ??
  view.open("proposals").limit(1).executeTakeFirst();

interface InboxFilter {
  connection?: string;
  /** The first batch of a change. */
  root?: number;
}

/** Where a section is read from: nothing for its start. */
type Reading = [view: View, only: InboxFilter | undefined, place: number[], limit: number];

interface Listed {
  items: InboxItem[];
  next?: number[];
}

/** In the order shown. A cursor is a section's index and a place in it. */
const SECTIONS: { read(...reading: Reading): Promise<Listed>; ownerOnly?: boolean }[] = [
  { read: (...reading) => proposalsFrom(1, ...reading), ownerOnly: true },
  { read: (...reading) => listedFrom((view) => openRules(view).where("standing", "<", KEPT), ...reading) },
  { read: (...reading) => listedFrom(doubted, ...reading) },
  { read: (...reading) => proposalsFrom(0, ...reading), ownerOnly: true },
  { read: factsFrom },
];

const wantedBy =
  (view: View, only: InboxFilter | undefined) =>
  ({ connection, change }: Pick<InboxItem, "connection" | "change">): boolean =>
    connection === (only?.connection ?? connection) &&
    (only?.root === undefined || only.root === view.parseId("change", change));

async function asUnreviewed(view: View, facts: Fact[]): Promise<InboxItem[]> {
  const effects = view.byOwner ? await effectsSoFar(view, facts) : [];
  return (await traceFacts(view, facts)).map((fact, index) => ({
    ...fact,
    standing: "unreviewed",
    effects: effects[index]?.length ? effects[index] : undefined,
  }));
}

const placeOf = (view: View, next: { id: string } | undefined): number[] | undefined =>
  next && [view.parseId("fact", next.id) ?? 0];

async function listedFrom(
  facts: (view: View) => Rows<"facts">,
  ...[view, only, [from = END], limit]: Reading
): Promise<Listed> {
  const asked = only ? WINDOW : limit + 1;
  const rows = facts(view).where("id", "<=", from).orderBy("id", "desc");
  const listed = await asUnreviewed(view, await rows.limit(asked).execute());
  const { items, next } = cut(listed, { asked, limit }, wantedBy(view, only));
  return { items, next: placeOf(view, next) };
}

async function factsFrom(...[view, only, [change = END, id = END], limit]: Reading): Promise<Listed> {
  const { facts, next } = await (only ? newestOf(view, only, [change, id], limit) : newest(view, [change, id], limit));
  return { items: await asUnreviewed(view, facts), next };
}

async function proposalsFrom(rule: number, ...[view, only, [from = END], limit]: Reading): Promise<Listed> {
  const asked = only ? WINDOW : limit + 1;
  const listed = await listProposals(view, { rule, before: Math.min(from + 1, END), limit: asked });
  const batchOf = (change: string): number => view.parseId("change", change) ?? 0;
  const batches = byId(await changesById(view, distinct(listed.map(({ change }) => batchOf(change)))));
  const traced = listed.map((one) => {
    const batch = batchOf(one.change);
    return { ...one, ...originOf(view, batch, batches.get(batch)) };
  });
  const { items, next } = cut(traced, { asked, limit }, wantedBy(view, only));
  const spans = items.map(
    ({ span }) =>
      span && { passage_id: view.parseId("passage", span.passage) ?? 0, span_start: span.start, span_end: span.end },
  );
  const excerpts = await excerptsOf(view, distinct(spans));
  const clashes = await inWords(view, distinct(items.map(({ causeId }) => causeId)));
  return {
    items: (await withEffects(view, items)).map(({ span: _, why, effects, ...proposal }, index) => ({
      ...proposal,
      effects: effects.length > 0 ? effects : undefined,
      standing: "pending",
      reason: why,
      clash: clashes.get(proposal.causeId ?? ""),
      passage: excerpts.get(spans[index] as Span),
    })),
    next: placeOf(view, next),
  };
}

/** What these facts or rejections say, by id. */
async function inWords(view: View, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const numbers = distinct(ids.map((id) => view.parseId("fact", id)));
  const pinned = await showFacts(view, await view.find("facts", "id", numbers));
  const rejected = (await view.find("rejections", "id", numbers)).map(({ id, about, text, predicate, object }) => ({
    id: view.publicId("fact", id),
    about,
    text: text ?? undefined,
    relation: predicate ?? undefined,
    to: object ?? undefined,
  }));
  return new Map([...pinned, ...rejected].map((one) => [one.id, sentence(one)]));
}

/** The change that wrote a fact, and the fact's id. */
type InboxPosition = [number, number];

interface InboxPage {
  facts: Fact[];
  next?: InboxPosition;
}

/** The standing is a literal, or the partial index would not be used. */
const unreviewed = (view: View): Rows<"facts"> => view.open("facts").where("standing", "=", sql.lit(0));

/** Kept facts wait again once their quote has left its source. */
const doubted = (view: View): Rows<"facts"> => factsWithLostQuotes(view).where("standing", ">=", KEPT);

async function countWaiting(view: View): Promise<z.output<typeof amount>> {
  const [fresh, again] = [await countUpTo(view, unreviewed(view)), await countUpTo(view, doubted(view))];
  return { count: fresh.count + again.count, capped: fresh.capped || again.capped };
}

function from(view: View, [change, id]: InboxPosition): Rows<"facts"> {
  return unreviewed(view)
    .where(sql<boolean>`(learned_in, id) <= (${change}, ${id})`)
    .orderBy("learned_in", "desc")
    .orderBy("id", "desc");
}

function pageOf(rows: Fact[], limit: number): InboxPage {
  const { items, next } = cut(rows, { asked: limit + 1, limit });
  return { facts: items, next: next && [next.learned_in, next.id] };
}

async function newest(view: View, place: InboxPosition, limit: number): Promise<InboxPage> {
  const rows = from(view, place)
    .where("rule", "=", 0)
    .limit(limit + 1);
  return pageOf(await rows.execute(), limit);
}

async function newestOf(
  view: View,
  { connection, root }: InboxFilter,
  [change, id]: InboxPosition,
  limit: number,
): Promise<InboxPage> {
  const written = await changes(view)
    .clearSelect()
    .select("id")
    .select(
      sql<number | null>`(select f.id from facts f where f.project_id = changes.project_id and f.learned_in = changes.id
        and f.removed_in is null and f.standing = 0 order by f.learned_in, f.id limit 1)`.as("waiting"),
    )
    .$if(connection !== undefined, (rows) => rows.where("connection", "=", connection ?? ""))
    .$if(root !== undefined, (rows) =>
      rows.where("id", ">=", root ?? 0).where(sql<number>`coalesce(parent_id, id)`, "=", root ?? 0),
    )
    .where("id", "<=", change)
    .orderBy("id", "desc")
    .limit(WINDOW)
    .execute();
  const { items, next } = cut(written, { asked: WINDOW, limit: limit + 1 }, ({ waiting }) => waiting !== null);
  const facts: Fact[] = [];
  for (const one of idsOf(items)) {
    const own = unreviewed(view).where("learned_in", "=", one).where("rule", "=", 0).orderBy("id", "desc");
    const unread = own.where("id", "<=", one === change ? id : END).limit(limit + 1 - facts.length);
    facts.push(...(await unread.execute()));
    if (facts.length > limit) return pageOf(facts, limit);
  }
  return { facts, next: next && [next.id, END] };
}
