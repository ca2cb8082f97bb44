import { z } from "zod";
import { tryParseTime } from "../../../base/time.ts";
import type { CustomRecord } from "../../../features/transfer/import-record.ts";
import { unwrap } from "../../../ops/arguments.ts";

// SQLite holds any value in any column, so each falls back on the original's default.

/** With a space it is UTC. With a `T` and no offset it is the writer's local time, taken to be this machine's. */
function readTime(text: string): number | null {
  const utc = tryParseTime(text);
  if (utc === undefined) return null;
  const local = /T[\d:.]+$/.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(local) ? utc : local;
}

const time = z.string().transform(readTime).catch(null);
const text = z.string().nullable().catch(null);
const unit = (usual: number): z.ZodCatch<z.ZodNumber> => z.number().catch(usual);
const whole = z.int().catch(0);
const list = z.preprocess(unwrap, z.array(z.string())).catch([]);

export const nodeRow = z.object({
  id: z.string(),
  concept: z.string(),
  description: text,
  domain: text,
  mastery_level: unit(0),
  mastery_recall: unit(0),
  mastery_application: unit(0),
  mastery_explanation: unit(0),
  difficulty: unit(0.5),
  ease_factor: z.number().catch(2.5),
  interval_days: whole,
  repetitions: whole,
  last_reviewed_at: time,
  next_review_at: time,
  review_count: whole,
  tags: list,
  misconceptions: list,
  created_at: time,
  updated_at: time,
});

export const edgeRow = z.object({
  source_id: z.string(),
  target_id: z.string(),
  relation_type: z.string(),
  strength: unit(1),
  reasoning: text,
  created_at: time,
});

export const reviewRow = z.object({
  node_id: z.string(),
  reviewed_at: time,
  quality: z.int().min(0).max(5).nullable().catch(null),
  mastery_before: unit(0),
  mastery_after: unit(0),
  notes: text,
  misconception_detected: text,
});

/** What a concept is known by. `name` is its `concept`, qualified if an earlier one in the file has the same. */
export interface OldConcept extends Pick<z.output<typeof nodeRow>, "id" | "concept" | "created_at"> {
  name: string;
}

/** A row of `knowledge-graph-mcp`, with its times in UTC milliseconds. */
export type LearningRecord = CustomRecord & (OldConceptRecord | EdgeRecord);

export interface OldConceptRecord {
  node: z.output<typeof nodeRow> & OldConcept;
  reviews: z.output<typeof reviewRow>[];
}

interface EdgeRecord {
  edge: z.output<typeof edgeRow>;
  from: OldConcept;
  to: OldConcept;
}
