import { randomUUID } from "node:crypto";
import { z } from "zod";
import { tryParseTime } from "../../../base/time.ts";
import {
  type AdoptedStage,
  LEVELS,
  type Results,
  STAGES,
  type Stage,
  TRIPLE_TYPES,
} from "../../../features/extraction/index.ts";
import type { ImportRecord } from "../../../features/transfer/import-record.ts";
import { orNothing } from "../../../ops/fields.ts";

// Each schema takes a row as JSON, and gives its record. Older tables lack some columns.

const name = z.string().regex(/\S/);
/** A time without a zone is UTC, as the original stored it. */
const time = orNothing(z.string().transform(tryParseTime));
const amount = orNothing(z.number());
/** The original stored 0 where the model gave none. */
const confidence = orNothing(z.number().positive().max(1));
const chunked = z.string().transform((source) => source.replace(/(?<=.)_chunk_\d+$/s, ""));
const iso = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : new Date(ms).toISOString());

export const tripleRow = z
  .object({
    subject: name,
    predicate: name,
    object: name,
    type: z
      .string()
      .toUpperCase()
      .transform((type) => type.replace("-", "_"))
      .pipe(z.enum(TRIPLE_TYPES)),
    source: chunked,
    source_type: orNothing(z.string()),
    source_date: time,
    extracted_at: time,
    confidence,
  })
  .transform(
    (row): ImportRecord => ({
      kind: "relation",
      from: row.subject,
      relation: row.predicate,
      to: row.object,
      fromType: row.type === "EVENT_EVENT" ? "event" : "thing",
      toType: row.type.endsWith("_EVENT") ? "event" : "thing",
      source: row.source,
      properties: JSON.stringify({
        tripleType: row.type,
        confidence: row.confidence,
        sourceType: row.source_type,
        sourceDate: iso(row.source_date),
        extractedAt: iso(row.extracted_at),
      }),
    }),
  );

/** A concept, or one of its links: the same row with an `element`. */
export const conceptRow = z
  .object({
    id: z.string(),
    concept: name,
    abstraction_level: z.string().toUpperCase().pipe(z.enum(LEVELS)),
    source: chunked,
    source_type: z.string().catch(""),
    extracted_at: time,
    confidence,
    element: name.optional(),
  })
  .transform(
    ({ abstraction_level: level, source_type: sourceType, extracted_at: extractedAt, ...row }): ImportRecord => ({
      kind: "extracted",
      concept: { ...row, level, sourceType, extractedAt },
    }),
  );

const job = z.object({
  id: z.string(),
  stage: orNothing(z.enum(STAGES)),
  status: z
    .string()
    .toUpperCase()
    .pipe(z.enum(["QUEUED", "PROCESSING", "COMPLETED", "FAILED"])),
  progress: amount,
  result: orNothing(z.looseObject({ data: orNothing(z.looseObject({})) })),
  error_message: orNothing(z.string()),
  retry_count: amount,
  created_at: time,
  started_at: time,
  completed_at: time,
});

function countsOf(stage: Stage, result: Record<string, unknown>): Results[Stage] {
  const at = (field: string): number => Number(result[field]) || 0;
  if (stage === "CONCEPTS") return { concepts: at("conceptsStored"), links: at("relationshipsStored") };
  if (stage === "DEDUPLICATION")
    return { facts: at("originalCount"), merged: at("duplicatesRemoved"), ended: 0, lookAlikes: 0 };
  return { chunks: at("chunksProcessed"), added: at("triplesStored"), known: 0, pending: 0, rejected: 0, dropped: 0 };
}

function stageOf({ id, stage = "EXTRACTION", status, progress, result, ...row }: z.output<typeof job>): AdoptedStage {
  return {
    id,
    stage,
    status,
    progress: status === "COMPLETED" ? 100 : progress,
    result: result && countsOf(stage, { ...result, ...result.data }),
    error: row.error_message,
    retries: row.retry_count,
    createdAt: row.created_at,
    startedAt: row.started_at,
    completedAt: row.completed_at,
  };
}

/** A job that has no parent, with its children. One with none did all the work itself. */
export const jobRow = job
  .extend({
    text: z.string(),
    metadata: z.object({ source: orNothing(name), source_type: orNothing(z.string()), source_date: time }).catch({}),
    children: z.array(job).nullish(),
  })
  .transform(({ text, metadata, children, ...row }): ImportRecord => {
    const stages = (children ?? [{ ...row, id: randomUUID() }]).map(stageOf);
    return {
      kind: "source",
      source: metadata.source ?? `job ${row.id}`,
      date: iso(metadata.source_date),
      text,
      run: { id: row.id, createdAt: row.created_at ?? 0, sourceType: metadata.source_type, stages },
    };
  });

export const usageRow = z
  .object({
    id: z.string(),
    source: chunked,
    source_type: orNothing(z.string()),
    operation_type: z.string(),
    provider: z.string(),
    model: z.string(),
    input_tokens: z.number(),
    output_tokens: z.number(),
    thinking_tokens: amount,
    reasoning_tokens: amount,
    cached_read_tokens: amount,
    cached_write_tokens: amount,
    duration_ms: amount,
    estimated_cost: amount,
    timestamp: time,
    created_at: time,
  })
  .transform(
    (row): ImportRecord => ({
      kind: "extracted",
      usage: {
        id: row.id,
        at: row.timestamp ?? row.created_at,
        source: row.source,
        sourceType: row.source_type,
        operation: row.operation_type,
        provider: row.provider,
        model: row.model,
        inputTokens: row.input_tokens,
        outputTokens: row.output_tokens,
        reasoningTokens: row.reasoning_tokens ?? row.thinking_tokens,
        cachedReadTokens: row.cached_read_tokens,
        cachedWriteTokens: row.cached_write_tokens,
        durationMs: row.duration_ms ?? 0,
        cost: row.estimated_cost ?? null,
      },
    }),
  );
