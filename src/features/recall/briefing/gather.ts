// What one project offers for each section of a briefing, best first.
import { sql } from "kysely";
import { byId, distinct, idsOf } from "../../../base/lists.ts";
import { onClock } from "../../../base/time.ts";
import { DAY } from "../../../base/zones.ts";
import { holdingAt, startOf, unendedAt } from "../../../graph/facts.ts";
import { changesById } from "../../../graph/journal.ts";
import { type Entity, type Fact, KEPT, type Passage, PINNED, STANDINGS, UNREVIEWED } from "../../../graph/schema.ts";
import type { Rows, View } from "../../../graph/view.ts";
import { writerOf } from "../../../knowledge/changes/writers.ts";
import { otherSelves, ownEntity } from "../../../knowledge/entities/me.ts";
import { handOffsOf } from "../../../knowledge/hand-offs.ts";
import { chainsOf } from "../../../knowledge/pairs/unsettled.ts";
import { deadlineOf, isOverdue, statesOf, taskTags, unfinishedTasks } from "../../../knowledge/tasks.ts";
import { type Document, toDocuments } from "../indexes/documents.ts";
import { longBodies } from "../presentation/bodies.ts";
import { showResults } from "../presentation/results.ts";
import { datedIn } from "../ranking/dated.ts";
import { startOfUnit } from "../ranking/dates.ts";
import { withoutFacts } from "../ranking/listing.ts";
import { type Briefed, SECTION_NAMES, type SectionName } from "./sections.ts";
import { endOfLastChat, latestDeliveries, openingsOfDocuments } from "./sources.ts";
import { IS_NEW_NAME, IS_NEWS } from "./worth.ts";

/** Counts stop here, and so do pins and rules. */
export const MOST_READ = 1000;
const INTRODUCTION = 3;
const AHEAD_MS = 60 * DAY;

type Row = Fact | Entity | Passage;

/** An item, last, after the facts that may outdate it. They are given together or not at all. */
export type Unit = Briefed[];

export interface Offer {
  units: Record<SectionName, Unit[]>;
  /** How many there are, up to one more than `MOST_READ`. */
  counts: { facts: number; rules: number; tasks: number };
  /** The names of the latest, newest first. */
  sources: string[];
}

interface Reach {
  /** Nothing with a higher id counts. */
  newest: number;
  /** For a section that has a share. */
  most: number;
  /** The chat is in another project, so this one's last chat is not where it left off. */
  isShared: boolean;
}

export async function gather(view: View, { newest, most, isShared }: Reach): Promise<Offer> {
  const teammates = await otherSelves(view);
  const notOfTeammate = (column: string) =>
    sql<boolean>`coalesce(${sql.ref(column)}, 0) not in (${sql.join(teammates)})`;
  const all = view.open("facts").where(unendedAt(view.now)).where(sql<boolean>`id + 0 <= ${newest}`);
  const facts = teammates.length > 0 ? all.where(notOfTeammate("subject_id")).where(notOfTeammate("object_id")) : all;
  const latest = (rows: Rows<"facts">, limit = most): Promise<Fact[]> =>
    rows.orderBy("id", "desc").limit(limit).execute();
  // The literals repeat the conditions of partial indexes.
  const reviewed = facts.where("standing", ">", sql.lit(0));
  const rules = facts.where("rule", ">", sql.lit(0)).where("rule", "=", 1);
  const ruling = (standing: number): Promise<Fact[]> =>
    latest(
      rules.where((eb) => eb(eb("standing", "+", 0), "=", standing)),
      MOST_READ + 1,
    );
  const isPlain = sql<boolean>`(rule + 0 = 0 and ${IS_NEWS})`;

  const deliveries = await latestDeliveries(view, newest);
  const handOffs = isShared ? [] : (await handOffsOf(view)).filter(({ id }) => id <= newest).slice(0, 1);
  const [left] = await changesById(view, distinct([handOffs[0]?.learned_in]));
  const tasks = await openTasks(view, facts, newest);
  const unreviewedRules = await ruling(UNREVIEWED);
  const recent = await latest(
    facts.where("standing", "=", sql.lit(UNREVIEWED)).where(isPlain).orderBy("learned_in", "desc"),
  );
  const kept = await latest(reviewed.where("standing", "=", KEPT).where(isPlain));
  // Ended facts count here, or a former home would come back as news.
  const bare = withoutFacts(view, view.open("facts")).where(IS_NEW_NAME).where("id", "<=", newest);
  const rows: Record<SectionName, Row[]> = {
    pinned: await latest(reviewed.where("standing", "=", PINNED), MOST_READ),
    "kept rule": await ruling(KEPT),
    "unreviewed rule": unreviewedRules.slice(0, most),
    user: await aboutTheUser(view, facts.where("rule", "=", 0), most),
    "hand-off": handOffs,
    "last chat": isShared ? [] : await endOfLastChat(view, deliveries, left?.at),
    "open task": tasks.slice(0, most),
    upcoming: (await comingUp(view, facts.where(isPlain))).slice(0, most),
    kept,
    // Looking for entities with no facts reads them all, so it is left to a store with little else to give.
    recent: [
      ...recent,
      ...(recent.length + kept.length < most ? await bare.orderBy("id", "desc").limit(most).execute() : []),
    ],
    document: await openingsOfDocuments(view, deliveries),
  };
  const some = facts
    .clearSelect()
    .select("id")
    .limit(MOST_READ + 1);
  const { n } = await view.session.sql
    .selectFrom(some.as("found"))
    .select((eb) => eb.fn.countAll<number>().as("n"))
    .executeTakeFirstOrThrow();
  return {
    units: await unitsOf(view, rows, newest),
    counts: { facts: n, rules: unreviewedRules.length, tasks: tasks.length },
    sources: distinct(deliveries.map(({ name }) => name)),
  };
}

/**
 * What the owner kept, the first things said, with which people tell who they are, then relations, then the rest. Those
 * come newest first, since an old fact may be untrue by now with nothing to show it.
 */
async function aboutTheUser(view: View, facts: Rows<"facts">, most: number): Promise<Fact[]> {
  const user = await ownEntity(view);
  if (!user) return [];
  const own = facts.where("subject_id", "=", user.id).where(holdingAt(view.now));
  const first = await own.orderBy("position").limit(INTRODUCTION).execute();
  // The expressions are those of the index `facts_foremost`.
  const rank = sql`standing + coalesce(object_id, 0)`;
  const foremost = await own
    .where(rank, ">", sql.lit(0))
    .orderBy("standing", "desc")
    .orderBy(sql`(predicate is not null)`, "desc")
    .orderBy("id", "desc")
    .limit(most)
    .execute();
  const rest = own.where(rank, "=", 0).orderBy("position", "desc");
  const latest = [...foremost, ...(await rest.limit(most - foremost.length).execute())];
  return [...byId([...latest.filter(({ standing }) => standing > UNREVIEWED), ...first, ...latest]).values()];
}

/** The latest fact of each unfinished task, or else the task itself. Those due soonest come first, then the newest. */
async function openTasks(view: View, facts: Rows<"facts">, newest: number): Promise<Row[]> {
  const tasks = await unfinishedTasks(view)
    .where((eb) => eb(eb("id", "+", 0), "<=", newest))
    .orderBy(sql`tags like '%"due:%'`, "desc")
    .orderBy((eb) => eb("id", "+", 0), "desc")
    .limit(MOST_READ + 1)
    .execute();
  return (await statesOf(view, tasks, facts))
    .filter(({ isOpen }) => isOpen)
    .sort((a, b) => deadlineOf(a.task) - deadlineOf(b.task))
    .map(({ task, latest }) => latest ?? task);
}

/** Soonest first. What is planned for today with no hour counts all day. */
async function comingUp(view: View, facts: Rows<"facts">): Promise<Fact[]> {
  const from = startOfUnit("day", onClock(view.now));
  const dated = (await datedIn(view, { from, until: from + AHEAD_MS })).filter(({ kind }) => kind === "fact");
  if (dated.length === 0) return [];
  const found = await facts.where("id", "in", idsOf(dated)).execute();
  return found
    .filter((fact) => startOf(fact) > view.now || fact.valid_from?.length === "2000-01-01".length)
    .sort((a, b) => startOf(a) - startOf(b) || a.id - b.id);
}

/** Here even an unreviewed fact is given beside what may outdate it. Elsewhere it leaves the room to that. */
const NEVER_DROPPED: SectionName[] = ["unreviewed rule", "open task", "hand-off"];

async function unitsOf(
  view: View,
  rows: Record<SectionName, Row[]>,
  newest: number,
): Promise<Record<SectionName, Unit[]>> {
  const offered = [...byId(Object.values(rows).flat()).values()];
  const facts = offered.filter((row) => "subject_id" in row);
  const chains = await chainsOf(view, facts);
  const documents = await toDocuments(view, {
    facts: [...byId([...facts, ...[...chains.values()].flat()]).values()],
    entities: offered.filter((row) => "name_key" in row),
    passages: offered.filter((row) => "thread" in row),
  });
  const all = await show(view, documents, new Set(idsOf(rows["hand-off"])));
  const shown = new Map([...all].filter(([, { whose }]) => whose === undefined));
  // Its description speaks for a script, unless the owner has pinned the body.
  const bodies = await longBodies(view, documents);

  const unitOf = (why: SectionName, { id }: Row): Unit[] => {
    const own = shown.get(id);
    const chain = (chains.get(id) ?? []).filter((fact) => fact.id <= newest && shown.has(fact.id));
    const givesWay = chain.length > 0 && !own?.standing && !NEVER_DROPPED.includes(why);
    if (!own || givesWay || (bodies.has(id) && why !== "pinned")) return [];
    const newer = distinct(chain.toReversed().map((fact) => shown.get(fact.id)));
    return [[...newer.map((one) => ({ ...one, why: `newer than ${own.id}` })), { ...own, why }]];
  };
  const units = SECTION_NAMES.map((why) => [why, rows[why].flatMap((row) => unitOf(why, row))]);
  return Object.fromEntries(units);
}

/** By id. Those that are `signed` say who wrote them. */
async function show(view: View, documents: Document[], signed: Set<number>): Promise<Map<number, Briefed>> {
  const results = await showResults(
    view,
    documents.map((document) => ({ document, why: "" })),
  );
  const told = documents.map((one) => (one.kind === "fact" && signed.has(one.id) ? one.fact.learned_in : undefined));
  const changes = byId(await changesById(view, distinct(told)));
  return new Map(
    documents.map((document, at) => {
      const fact = document.kind === "fact" ? document.fact : undefined;
      const entity = document.kind === "passage" ? undefined : document.entity;
      const tags = entity && taskTags(entity, fact);
      const change = changes.get(told[at] ?? 0);
      const briefed = {
        ...(results[at] as Briefed),
        standing: fact?.standing ? STANDINGS[fact.standing] : undefined,
        writer: change && writerOf(change),
        tags,
        overdue: (entity && tags && isOverdue(entity, view.now)) || undefined,
      };
      return [document.id, briefed];
    }),
  );
}
