import { z } from "zod";
import { cursorField, pagingInput } from "../../../ops/paging.ts";

// The inputs and outputs of `study` and `progress`.

export const DEFAULT_MINUTES = 30;
export const DEFAULT_LIMIT = 25;
const MOST_MINUTES = 480;
export const KINDS = ["due", "gaps", "ready", "struggling", "misconceptions", "all"] as const;

const shared = {
  domain: z.string().optional().describe("Only topics of this domain"),
  student: z.string().optional().describe("Leave out for the user"),
  at: z.string().optional().describe("ISO time. Default now"),
};

export const studyInput = z.object({
  goal: z.string().optional().describe("Plan only this topic and its prerequisites"),
  minutes: z.int().min(1).max(MOST_MINUTES).optional().describe(`Default ${DEFAULT_MINUTES}`),
  ...shared,
  ...pagingInput,
});

export const studyOutput = z.object({
  goal: z.string().optional(),
  minutes: z.int().describe("Of all steps"),
  steps: z.array(
    z.object({
      topic: z.string(),
      kind: z.enum(["review", "gap", "new"]),
      minutes: z.int(),
      reason: z.string(),
      misconceptions: z.array(z.string()).optional(),
    }),
  ),
  note: z.string().optional().describe("What did not fit, or why there is nothing to do"),
  outside: z
    .object({ due: z.int(), misconceived: z.int(), topics: z.array(z.string()).describe("The first few") })
    .optional()
    .describe("Topics that are due, or have a misconception, but lie outside the goal or domain"),
  cursor: cursorField,
});

export const progressInput = z.object({
  topics: z.array(z.string()).optional().describe("These topics, in full"),
  kind: z.enum(KINDS).optional().describe("Or the topics of one kind"),
  goal: z.string().optional().describe("Or the path to this topic, prerequisites first"),
  format: z.enum(["data", "mermaid"]).optional().describe("mermaid adds a diagram of the path"),
  limit: z.int().min(1).optional().describe(`Most topics on a page. Default ${DEFAULT_LIMIT} with kind`),
  ...shared,
  ...pagingInput,
});

export const shownTopic = z.object({
  name: z.string(),
  domain: z.string().optional(),
  status: z.enum(["new", "learning", "mastered", "faded"]),
  mastery: z.number(),
  chanceOfRecall: z.number().optional().describe("Absent before the first review"),
  reviews: z.int(),
  due: z.string().optional(),
  misconceptions: z.array(z.string()).optional(),
  requires: z.array(z.string()).optional().describe("Direct prerequisites, with topics or goal"),
  description: z.string().optional(),
  difficulty: z.number().optional(),
  dimensions: z.object({ recall: z.number(), application: z.number(), explanation: z.number() }).optional(),
  lastReviewed: z.string().optional(),
});

export const progressOutput = z.object({
  topics: z.array(shownTopic),
  missing: z.array(z.string()).optional(),
  path: z
    .object({ goal: z.string(), prerequisites: z.int(), gaps: z.int(), ready: z.boolean() })
    .optional()
    .describe("gaps counts the prerequisites that are not mastered, or have faded"),
  mermaid: z.string().optional(),
  totals: z
    .object({
      topics: z.int(),
      started: z.int(),
      mastered: z.int(),
      due: z.int(),
      misconceptions: z.int(),
      mastery: z.number(),
      domains: z.array(z.object({ domain: z.string(), topics: z.int(), mastery: z.number() })),
    })
    .optional()
    .describe("When none of topics, kind and goal is given"),
  cursor: cursorField,
});

export type StudyPlan = z.output<typeof studyOutput>;
export type ProgressReport = z.output<typeof progressOutput>;
export type ShownTopic = z.output<typeof shownTopic>;
