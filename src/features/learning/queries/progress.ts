import { invalid } from "../../../base/errors.ts";
import { byId, distinct, groupBy } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { defineOp } from "../../../ops/define.ts";
import { Page } from "../../../ops/paging.ts";
import { pathDiagram } from "../diagram.ts";
import { requireGoal, resolveTopics, suggestTopics } from "../resolve.ts";
import { roundHundredths } from "../schedule/round.ts";
import { byEntity, loadTopics, type Topic } from "../topic.ts";
import { walkUp } from "./ancestry.ts";
import { type Asked, asked } from "./asked.ts";
import { prerequisiteLinks } from "./links.ts";
import { idsOfKind } from "./lists.ts";
import { progressText, showTopic } from "./present.ts";
import { DEFAULT_LIMIT, type ProgressReport, progressInput, progressOutput, type ShownTopic } from "./shapes.ts";
import { statistics } from "./statistics.ts";
import { isSolid } from "./study-time.ts";

interface ListRequest extends Asked {
  view: View;
  page: Page;
  skip: number;
  limit?: number;
}

export const progress = defineOp({
  name: "progress",
  summary: "A student's standing: totals, topics by name or kind, or the path to a goal.",
  access: "reader",
  cli: { examples: ["", "--kind due", "--topics Fractions --student Ines", "--goal Calculus --format mermaid"] },
  input: progressInput,
  output: progressOutput,

  async run({ topics, kind, goal, format, limit, ...input }, context) {
    if ([topics?.length, kind, goal].filter(Boolean).length > 1) {
      throw invalid("Only one of topics, kind and goal can be given.", "Ask for each in a call of its own.");
    }
    if (format === "mermaid" && !goal)
      throw invalid("A diagram shows the path to a goal.", "Give goal, or leave out format.");
    const page = new Page(input, context);
    return context.graph.read(async (view): Promise<ProgressReport> => {
      const { student, domain, studyTime } = await asked(view, input, context.notice);
      const reading = { view, page, skip: page.from[0] ?? 0, limit, student, domain, studyTime };
      if (goal) return pathTo(reading, await requireGoal(view, goal, student, context.notice), format === "mermaid");
      if (topics?.length) return named(reading, topics, context.notice);
      if (!kind) return totals(reading);
      const most = limit ?? DEFAULT_LIMIT;
      const ids = await idsOfKind(view, kind, { student, domain, limit: reading.skip + most + 1 }, studyTime);
      const listed = await loadTopics(view, ids.slice(reading.skip), student);
      return fill({ ...reading, limit: most }, listed, (topic) => showTopic(topic, studyTime, false));
    });
  },

  text: progressText,
});

/** As many of `rest` as the page holds. `extra` is what else a topic adds to the result. */
function fill(
  { page, skip, limit }: ListRequest,
  rest: Topic[],
  show: (topic: Topic) => ShownTopic,
  extra: (topic: Topic) => string = () => "",
): ProgressReport {
  const topics: ShownTopic[] = [];
  for (const topic of rest) {
    const { description, ...shown } = show(topic);
    // Under `text`, a description that is larger than the whole page is cut.
    const taken = topics.length !== limit && page.take({ shown, text: description, extra: extra(topic) });
    if (!taken) return { topics, cursor: page.more("topics", [skip + topics.length]) };
    topics.push({ ...shown, description: taken.text });
  }
  return { topics };
}

async function named(reading: ListRequest, names: string[], notice: (text: string) => void): Promise<ProgressReport> {
  const { view, page, skip, student, studyTime } = reading;
  const found = new Map<number, Topic>();
  const missing: string[] = [];
  for (const [name, topic] of await resolveTopics(view, names, student)) {
    if (topic) found.set(topic.entity.id, topic);
    else if (skip === 0) missing.push(name);
  }
  const guess = await suggestTopics(view, missing);
  if (guess) notice(guess);
  page.spend(missing);
  const links = await prerequisiteLinks(view, "to", [...found.keys()]);
  const entities = byId(await view.find("entities", "id", distinct(links.map(({ from }) => from))));
  const needs = groupBy(links, ({ to }) => to);
  const report = fill(reading, [...found.values()].slice(skip), (topic) => ({
    ...showTopic(topic, studyTime, true),
    requires: needs.get(topic.entity.id)?.map(({ from }) => entities.get(from)?.name ?? ""),
  }));
  return { ...report, missing };
}

async function pathTo(reading: ListRequest, { entity: goal }: Topic, drawn: boolean): Promise<ProgressReport> {
  const { view, page, skip, student, studyTime } = reading;
  const { ids, links } = await walkUp(view, goal.id);
  const all = await loadTopics(view, ids, student);
  const topics = byEntity(all);
  const needs = groupBy(links, ({ to }) => to);
  const needsOf = ({ entity }: Topic): Topic[] =>
    (needs.get(entity.id) ?? []).flatMap(({ from }) => topics.get(from) ?? []);
  const gaps = all.filter((topic) => topic.entity.id !== goal.id && !isSolid(topic, studyTime)).length;
  const path = { goal: goal.name, prerequisites: all.length - 1, gaps, ready: gaps === 0 };

  /** A diagram of some topics, with their direct prerequisites, so that each page's stands alone. */
  function draw(some: Topic[]): string {
    const boxes = distinct(some.flatMap((topic) => [...needsOf(topic), topic]));
    return pathDiagram(
      boxes.map(({ entity, progress }) => ({ id: `t${entity.id}`, name: entity.name, mastery: progress.mastery })),
      some.flatMap((topic) =>
        needsOf(topic).map(({ entity }) => ({ from: `t${entity.id}`, to: `t${topic.entity.id}` })),
      ),
      `t${goal.id}`,
    );
  }
  const heading = drawn ? draw([]) : "";
  page.spend({ path, heading });
  const rest = all.slice(skip);
  const show = (topic: Topic): ShownTopic => {
    const requires = needsOf(topic).map(({ entity }) => entity.name);
    return { ...showTopic(topic, studyTime, false), requires: requires.length > 0 ? requires : undefined };
  };
  const report = fill(reading, rest, show, (topic) => (drawn ? draw([topic]).slice(heading.length) : ""));
  return { ...report, path, mermaid: drawn ? draw(rest.slice(0, report.topics.length)) : undefined };
}

async function totals({ view, page, skip, student, domain, studyTime }: ListRequest): Promise<ProgressReport> {
  const figures = await statistics(view, { student, domain, at: studyTime.at });
  const { total: topics, started, distribution, due, misconceptions } = figures;
  const mastery = roundHundredths(figures.mastery);
  const head = { topics, started, mastered: distribution.mastered, due, misconceptions, mastery };
  page.spend(head);
  const rest = figures.domains
    .filter((one) => !domain || one.domain === domain)
    .map((one) => ({ ...one, mastery: roundHundredths(one.mastery) }))
    .slice(skip);
  const end = rest.findIndex((one) => !page.take(one));
  const cursor = end < 0 ? undefined : page.more("domains", [skip + end]);
  return { topics: [], totals: { ...head, domains: end < 0 ? rest : rest.slice(0, end) }, cursor };
}
