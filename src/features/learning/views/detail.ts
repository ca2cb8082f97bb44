import { z } from "zod";
import { indent } from "../../../base/text.ts";
import { defineOp } from "../../../ops/define.ts";
import { asked } from "../queries/asked.ts";
import { prerequisiteLinks } from "../queries/links.ts";
import { requireTopic } from "../resolve.ts";
import { chanceOfRecall } from "../schedule/chance.ts";
import { ratingOf } from "../schedule/ratings.ts";
import { loadTopics } from "../topic.ts";
import { brief, briefLine, briefOf, viewInput } from "./shown.ts";

/** Of each list. */
const MOST = 30;

export const topicDetail = defineOp({
  name: "topic",
  summary: "Show how a student stands with one topic, with its latest reviews, misconceptions and neighbours.",
  access: "reader",
  cli: { unlisted: true, args: ["name"], examples: ["Fractions", "Fractions --student Ada"] },
  input: z.object({ name: z.string().describe("The topic"), ...viewInput }),
  output: brief.extend({
    description: z.string().optional(),
    domain: z.string().optional(),
    dimensions: z.object({ recall: z.number(), application: z.number(), explanation: z.number() }),
    chanceOfRecall: z.number().optional().describe("Absent before the first review"),
    reviews: z.int(),
    misunderstood: z.array(z.object({ text: z.string(), resolved: z.boolean() })).describe("Open ones first"),
    log: z
      .array(
        z.object({
          at: z.string(),
          quality: z.int().optional().describe("0 to 5. Absent for a note or a change of mastery"),
          rating: z.string().optional(),
          masteryBefore: z.number(),
          masteryAfter: z.number(),
          notes: z.string().optional(),
        }),
      )
      .describe(`The latest ${MOST}, newest first`),
    requires: z.array(brief),
    leadsTo: z.array(brief),
  }),

  run: ({ name, ...given }, { graph, notice }) =>
    graph.read(async (view) => {
      const { student, studyTime } = await asked(view, given, notice);
      const topic = await requireTopic(view, name, student);
      const { id } = topic.entity;
      function cut<T>(items: T[], noun: string): T[] {
        if (items.length > MOST) notice(`Showing ${MOST} of ${items.length.toLocaleString("en")} ${noun}.`);
        return items.slice(0, MOST);
      }
      async function neighbours(near: "from" | "to", far: "from" | "to", noun: string) {
        const ids = (await prerequisiteLinks(view, near, [id])).map((link) => link[far]);
        return (await loadTopics(view, cut(ids, noun), student)).map((other) => briefOf(other, studyTime));
      }
      const reviews = view.open("reviews").where("entity_id", "=", id).where("student", "=", student);
      const log = (await reviews.execute()).sort((a, b) => b.reviewed_at - a.reviewed_at || b.id - a.id);
      const held = view.open("misconceptions").where("entity_id", "=", id).where("student", "=", student);
      const misunderstood = (await held.execute())
        .sort((a, b) => b.id - a.id)
        .map(({ text, resolved_at }) => ({ text, resolved: resolved_at !== null }))
        .sort((a, b) => Number(a.resolved) - Number(b.resolved));
      const { recall, application, explanation, review_count } = topic.progress;
      return {
        ...briefOf(topic, studyTime),
        description: topic.description ?? undefined,
        domain: topic.row.domain ?? undefined,
        dimensions: { recall, application, explanation },
        chanceOfRecall: chanceOfRecall(topic.progress, studyTime.at) ?? undefined,
        reviews: review_count,
        misunderstood: cut(misunderstood, "misconceptions"),
        log: log.slice(0, MOST).map((row) => ({
          at: new Date(row.reviewed_at).toISOString(),
          quality: row.quality ?? undefined,
          rating: row.quality === null ? undefined : ratingOf(row.quality),
          masteryBefore: row.mastery_before,
          masteryAfter: row.mastery_after,
          notes: row.notes ?? undefined,
        })),
        requires: await neighbours("to", "from", "prerequisites"),
        leadsTo: await neighbours("from", "to", "topics that need it"),
      };
    }),

  text: (topic) =>
    [
      briefLine(topic),
      ...topic.requires.map((need) => `Needs ${briefLine(need)}`),
      ...topic.leadsTo.map((next) => `Leads to ${briefLine(next)}`),
      ...topic.misunderstood.map(({ text, resolved }) => `Misconception${resolved ? ", resolved" : ""}: ${text}`),
      ...topic.log.map(({ at, rating, masteryAfter, notes }) =>
        [at, rating, `mastery ${masteryAfter}`, notes].filter(Boolean).join(", "),
      ),
    ]
      .map((line) => indent(line))
      .join("\n"),
});
