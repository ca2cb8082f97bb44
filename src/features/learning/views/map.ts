import { z } from "zod";
import { groupBy } from "../../../base/lists.ts";
import { indent } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { defineOp } from "../../../ops/define.ts";
import { prerequisitesFirst, walkUp } from "../queries/ancestry.ts";
import { asked } from "../queries/asked.ts";
import { prerequisiteLinks } from "../queries/links.ts";
import { isSolid, type StudyTime } from "../queries/study-time.ts";
import { requireGoal } from "../resolve.ts";
import { loadTopics, type Topic } from "../topic.ts";
import { brief, briefLine, briefOf, viewInput } from "./shown.ts";

const MOST = 500;

const mapTopic = brief.extend({
  step: z.int().describe("1 if it needs none of those shown, else one more than its deepest prerequisite"),
  requires: z.array(z.int()).describe("Its direct prerequisites, as places in this list"),
});

interface MapSelection {
  topics: Topic[];
  total: number;
  goal?: string;
  left?: number;
  /** The entity id of a goal whose path was cut. */
  last?: number;
}

export const topicMap = defineOp({
  name: "topic_map",
  summary: "Lay out topics in prerequisite order with a student's mastery: all, a domain's, or the path to a goal.",
  access: "reader",
  cli: { unlisted: true, args: ["goal?"], examples: ["", "Percentages --student Ada"] },
  input: z.object({
    goal: z.string().optional().describe("Only this topic and its prerequisites, in any domain"),
    domain: z.string().optional().describe("Only topics of this domain"),
    limit: z.int().min(1).max(MOST).default(MOST).describe("Most topics to show"),
    ...viewInput,
  }),
  output: z.object({
    topics: z.array(mapTopic),
    total: z.int().describe("With those over the limit"),
    goal: z.string().optional(),
    left: z.int().optional().describe("How many on the path, the goal included, are not mastered or have faded"),
  }),

  run: ({ goal, domain, limit, ...given }, { graph, notice }) =>
    graph.read(async (view) => {
      const { student, studyTime } = await asked(view, given, notice);
      const { topics, last, ...counts }: MapSelection = goal
        ? await pathTo(view, await requireGoal(view, goal, student, notice), studyTime, limit)
        : await oldest(view, student, domain, limit);
      if (counts.total > limit) {
        const which = goal ? "The goal and what to learn first are kept." : "Choose a goal or a domain to see others.";
        notice(`Showing ${limit} of ${counts.total.toLocaleString("en")} topics. ${which}`);
      }
      return { topics: await inSteps(view, topics, studyTime, last), ...counts };
    }),

  text: ({ topics }) => topics.map((topic) => indent(`${topic.step}. ${briefLine(topic)}`)).join("\n") || "No topics.",
});

async function oldest(view: View, student: string, domain: string | undefined, limit: number): Promise<MapSelection> {
  const all = view.open("topics").clearSelect();
  const chosen = domain ? all.where("domain", "=", domain) : all;
  const rows = await chosen.select("entity_id").orderBy("entity_id").limit(limit).execute();
  const { total } = await chosen.select((eb) => eb.fn.countAll().as("total")).executeTakeFirstOrThrow();
  const ids = rows.map((row) => row.entity_id);
  return { topics: await loadTopics(view, ids, student), total: Number(total) };
}

/** Of a path that is too long, what is mastered is left out first, and then what comes late. */
async function pathTo(view: View, goal: Topic, studyTime: StudyTime, limit: number): Promise<MapSelection> {
  const { ids } = await walkUp(view, goal.entity.id);
  const before = await loadTopics(view, ids.slice(0, -1), goal.student);
  const known = (topic: Topic): boolean => isSolid(topic, studyTime);
  const gaps = before.filter((topic) => !known(topic));
  const kept = [...gaps, ...before.filter(known).reverse()].slice(0, limit - 1);
  return {
    topics: [...kept, goal].sort((a, b) => a.entity.id - b.entity.id),
    total: ids.length,
    goal: goal.entity.name,
    left: gaps.length + Number(!known(goal)),
    last: kept.length < before.length ? goal.entity.id : undefined,
  };
}

async function inSteps(
  view: View,
  topics: Topic[],
  studyTime: StudyTime,
  last?: number,
): Promise<z.output<typeof mapTopic>[]> {
  const shown = new Set(topics.map(({ entity }) => entity.id));
  const links = (await prerequisiteLinks(view, "to", [...shown])).filter(({ from }) => shown.has(from));
  const arriving = groupBy(links, ({ to }) => to);
  const needsOf = (id: number): number[] => arriving.get(id)?.map(({ from }) => from) ?? [];
  const steps = new Map<number, number>();
  // The link that closes an imported cycle comes from a topic with no step yet, and so counts for nothing.
  for (const id of prerequisitesFirst([...shown], links)) {
    steps.set(id, 1 + Math.max(0, ...needsOf(id).map((need) => steps.get(need) ?? 0)));
  }
  // On a cut path, the links that put the goal last may be missing.
  if (last !== undefined && steps.delete(last)) steps.set(last, 1 + Math.max(0, ...steps.values()));
  const stepOf = ({ entity }: Topic): number => steps.get(entity.id) ?? 1;
  const ordered = [...topics].sort((a, b) => stepOf(a) - stepOf(b));
  const places = new Map(ordered.map(({ entity }, place) => [entity.id, place]));
  return ordered.map((topic) => ({
    ...briefOf(topic, studyTime),
    step: stepOf(topic),
    requires: needsOf(topic.entity.id).flatMap((need) => places.get(need) ?? []),
  }));
}
