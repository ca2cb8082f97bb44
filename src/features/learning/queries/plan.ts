import { type Arrow, cycleThrough } from "../../../base/cycles.ts";
import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { count } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { chanceOfRecall } from "../schedule/chance.ts";
import { DAY, localDate } from "../schedule/days.ts";
import { loadTopics, MASTERED, type Topic } from "../topic.ts";
import { prerequisitesFirst, walkUp } from "./ancestry.ts";
import { prerequisiteLinks } from "./links.ts";
import { dueRows, misconceivedIds } from "./lists.ts";
import { outlines } from "./outlines.ts";
import { waitingOutside } from "./outside.ts";
import { cycleNote, noteOn, type PlanRequest } from "./plan-note.ts";
import type { StudyPlan } from "./shapes.ts";
import { blocksOf, ranked } from "./standings.ts";
import { hasFaded, isDue, isSolid, percent, type StudyTime } from "./study-time.ts";

type StudyStep = StudyPlan["steps"][number];

/** In order of priority. A gap or a new topic of middling difficulty; the hardest take half as long again. */
const MINUTES = { review: 3, gap: 8, new: 10 } as const;
const PRIORITY = Object.keys(MINUTES);
/** A topic practised this recently is offered only when there is nothing else, unless it is misunderstood. */
const REST = DAY / 2;

/** The topics that a plan is chosen from, the links that bind it, and how many topics need each. */
interface TopicPool {
  topics: Topic[];
  links: Arrow[];
  blocks: Map<number, number>;
  /** A cycle that was broken, so that its members do not wait for each other for ever. */
  cycle?: number[];
}

interface TopicCandidate {
  id: number;
  topic: Topic;
  kind: StudyStep["kind"];
  minutes: number;
  blocks: number;
  due: boolean;
  resting: boolean;
  misconceived: boolean;
}

const hasFailed = ({ progress }: Pick<Topic, "progress">): boolean =>
  progress.last_reviewed_at !== null && progress.repetitions === 0;

/** The links less those that close a cycle, and one such cycle. */
function withoutCycles(starts: number[], all: Arrow[]): Pick<TopicPool, "links" | "cycle"> {
  const place = new Map(prerequisitesFirst(starts, all).map((id, index) => [id, index]));
  const links = all.filter(({ from, to }) => (place.get(from) ?? 0) < (place.get(to) ?? 0));
  return { links, cycle: links.length < all.length ? cycleThrough(all) : undefined };
}

/** A cycle of topics that are not mastered, with what it waits for. This reads the whole curriculum. */
async function deadlocked(view: View, { student, domain }: PlanRequest): Promise<number[]> {
  const left = (await outlines(view, student)).filter((topic) => topic.mastery < MASTERED);
  const open = new Set(idsOf(left.filter((topic) => !domain || topic.domain === domain)));
  const links = (await prerequisiteLinks(view, "to", [...open])).filter(({ from }) => open.has(from));
  return prerequisitesFirst(cycleThrough(links) ?? [], links);
}

async function towards(view: View, goal: Topic, { student, domain }: PlanRequest): Promise<TopicPool> {
  const { ids, links: all } = await walkUp(view, goal.entity.id);
  const { links, cycle } = withoutCycles([goal.entity.id], all);
  const blocks = new Map([...groupBy(links, ({ from }) => from)].map(([id, leaving]) => [id, leaving.length]));
  const topics = await loadTopics(view, ids, student);
  return { topics: topics.filter(({ row }) => !domain || row.domain === domain), links, blocks, cycle };
}

/** Reads a little more than the minutes could hold, however large the curriculum, while any topic is ready. */
async function anywhere(view: View, request: PlanRequest, studyTime: StudyTime): Promise<TopicPool> {
  const { minutes, student, domain } = request;
  const limit = Math.ceil(minutes / MINUTES.review) + 1;
  // A day ahead, since a review that failed today is due tomorrow.
  const soon = await dueRows(view, { type: "due_for_review", student, domain, limit, at: studyTime.at + DAY });
  const due = soon.filter((progress) => isDue({ progress }, studyTime) || hasFailed({ progress }));
  const misconceived = await misconceivedIds(view, { student, domain, limit });
  const begun = await ranked(view, "begun", { student, domain, limit });
  const fresh = await ranked(view, "fresh", { student, domain, limit });
  const stuck = begun.length + fresh.length === 0 ? await deadlocked(view, request) : [];
  const chosen = new Set([...due.map((row) => row.entity_id), ...misconceived, ...begun, ...fresh, ...stuck]);
  const links = await prerequisiteLinks(view, "to", [...chosen]);
  const read = await loadTopics(view, [...chosen, ...links.map(({ from }) => from)], student);
  const topics = read.filter((topic) => chosen.has(topic.entity.id) || hasFaded(topic, studyTime));
  const ids = topics.map(({ entity }) => entity.id);
  const faded = ids.filter((id) => !chosen.has(id));
  const further = await prerequisiteLinks(view, "to", faded);
  return { topics, ...withoutCycles(ids, [...links, ...further]), blocks: await blocksOf(view, ids) };
}

function candidatesIn(pool: TopicPool, studyTime: StudyTime): TopicCandidate[] {
  const candidates = pool.topics.flatMap((topic): TopicCandidate[] => {
    const id = topic.entity.id;
    const [blocks, due] = [pool.blocks.get(id) ?? 0, isDue(topic, studyTime)];
    const misconceived = topic.misconceptions.length > 0;
    if (!due && !misconceived && isSolid(topic, studyTime)) return [];
    const reviewed = due && !(blocks > 0 && hasFaded(topic, studyTime));
    const kind = reviewed ? "review" : topic.stored ? "gap" : "new";
    const minutes = reviewed ? MINUTES.review : Math.round(MINUTES[kind] * (0.5 + topic.row.difficulty));
    const recent = studyTime.at - (topic.progress.last_reviewed_at ?? Number.NEGATIVE_INFINITY) < REST;
    return [{ id, topic, kind, minutes, blocks, due, misconceived, resting: recent && !due && !misconceived }];
  });
  const rank = ({ kind, resting }: TopicCandidate): number => (resting ? PRIORITY.length : PRIORITY.indexOf(kind));
  const urgency = ({ kind, blocks, topic }: TopicCandidate): number =>
    kind === "review" ? (topic.progress.due_at ?? 0) : -blocks;
  return candidates.sort(
    (a, b) => Number(b.due) - Number(a.due) || rank(a) - rank(b) || urgency(a) - urgency(b) || a.id - b.id,
  );
}

/** Fills the time in order of priority. What is not due waits until all that it needs is solid, or chosen. */
function choose(candidates: TopicCandidate[], links: Arrow[], solid: Set<number>, minutes: number): TopicCandidate[] {
  const waiting = new Set(idsOf(candidates));
  const needs = groupBy(links, ({ to }) => to);
  const resting = new Set(candidates.filter((candidate) => candidate.resting).map(({ id }) => id));
  const isFree = ({ id, due, misconceived }: TopicCandidate): boolean => {
    const isMet = ({ from }: Arrow): boolean =>
      solid.has(from) || !waiting.has(from) || (misconceived && resting.has(from));
    return waiting.has(id) && (due || (needs.get(id) ?? []).every(isMet));
  };
  const chosen: TopicCandidate[] = [];
  for (let left = minutes; left > 0; ) {
    // A short sitting is better spent on part of a topic than on nothing.
    const next = candidates.find((one) => (chosen.length === 0 || one.minutes <= left) && isFree(one));
    if (!next) break;
    chosen.push({ ...next, minutes: Math.min(next.minutes, left) });
    waiting.delete(next.id);
    left -= next.minutes;
  }
  return chosen;
}

function weakness(topic: Topic): string {
  const { mastery } = topic.progress;
  if (mastery >= MASTERED) return `Mastery is ${percent(mastery)}, but a misconception is open.`;
  return `${hasFailed(topic) ? "Not recalled at the last review. " : ""}Mastery is only ${percent(mastery)}.`;
}

function reasonFor(candidate: TopicCandidate, { goal }: PlanRequest, studyTime: StudyTime): string {
  const { id, topic, kind, blocks, due } = candidate;
  const { due_at, last_reviewed_at } = topic.progress;
  const recall = percent(chanceOfRecall(topic.progress, studyTime.at) ?? 0);
  const day = (ms: number | null): string => localDate(ms ?? studyTime.at, studyTime.timeZone);
  if (kind === "review") return `Due since ${day(due_at)}; the chance of recall is ${recall}.`;
  const state = due
    ? `Not reviewed since ${day(last_reviewed_at)}; the chance of recall is down to ${recall}.`
    : kind === "gap"
      ? weakness(topic)
      : "Not studied yet.";
  if (id === goal?.entity.id) return `${state} This is the goal.`;
  if (blocks === 0) return state;
  return `${state} ${count(blocks, "topic")}${goal ? " on the path" : ""} ${blocks === 1 ? "needs" : "need"} it.`;
}

export async function plan(view: View, request: PlanRequest, studyTime: StudyTime): Promise<StudyPlan> {
  const { goal } = request;
  const pool = goal ? await towards(view, goal, request) : await anywhere(view, request, studyTime);
  const candidates = candidatesIn(pool, studyTime);
  const solid = new Set(pool.topics.filter((topic) => isSolid(topic, studyTime)).map(({ entity }) => entity.id));
  const chosen = choose(candidates, pool.links, solid, request.minutes);
  const byTopic = byId(chosen);
  const ordered = distinct(prerequisitesFirst([...byTopic.keys()], pool.links).map((id) => byTopic.get(id)));
  const steps = ordered.map((candidate): StudyStep => {
    const { topic, kind, minutes } = candidate;
    const misconceptions = topic.misconceptions.length > 0 ? topic.misconceptions.map(({ text }) => text) : undefined;
    const reason = reasonFor(candidate, request, studyTime);
    return { topic: topic.entity.name, kind, minutes, reason, misconceptions };
  });
  const minutes = steps.reduce((total, step) => total + step.minutes, 0);
  const notes = [await noteOn(view, candidates, chosen, request), pool.cycle && (await cycleNote(view, pool.cycle))];
  const outside = await waitingOutside(view, pool.topics, request, studyTime);
  return { goal: goal?.entity.name, minutes, steps, note: notes.filter(Boolean).join(" ") || undefined, outside };
}
