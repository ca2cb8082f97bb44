import { sum } from "../../base/lists.ts";
import type { Results, Run, Stage, StageState, StoredTriple } from "../../features/extraction/index.ts";
import type { Spending } from "../../features/spending/index.ts";

const MAX_RETRIES = 3;
const JOB_TYPES: Record<Stage, string> = {
  EXTRACTION: "EXTRACT_KNOWLEDGE_BATCH",
  CONCEPTS: "GENERATE_CONCEPTS",
  DEDUPLICATION: "DEDUPLICATE_KNOWLEDGE",
};

type JsonRecord = Record<string, unknown>;

export const isoOrNull = (ms: number | null | undefined): string | null =>
  ms === null || ms === undefined ? null : new Date(ms).toISOString();

/** The original's decimals have two places, and are sent as strings. */
const decimal = (value: number): string => String(Number(value.toFixed(2)));

export function asTriple(triple: StoredTriple): JsonRecord {
  const { id, subject, predicate, object, type, source, sourceType = "manual", confidence, endedAt } = triple;
  return {
    id,
    created_at: isoOrNull(triple.learnedAt),
    updated_at: isoOrNull(triple.changedAt),
    subject,
    predicate,
    object,
    type,
    source,
    source_type: sourceType,
    source_date: isoOrNull(triple.sourceDate),
    extracted_at: isoOrNull(triple.learnedAt),
    confidence: confidence === undefined ? null : decimal(confidence),
    ...(endedAt !== undefined && { valid_until: isoOrNull(endedAt) }),
  };
}

export function asUsage({ inputTokens, outputTokens, cost }: Spending): JsonRecord {
  return { inputTokens, outputTokens, estimatedCost: cost };
}

export const isOver = ({ status }: Pick<Run, "status">): boolean => status === "COMPLETED" || status === "FAILED";

function countsOf<S extends Stage>(run: Run, stage: S): Results[S] | undefined {
  return (run.stages.find((state) => state.stage === stage)?.result ?? undefined) as Results[S] | undefined;
}

/** What a run has stored so far. */
export function storedBy(run: Run): { triplesStored: number; conceptsStored: number } {
  return {
    triplesStored: countsOf(run, "EXTRACTION")?.added ?? 0,
    conceptsStored: countsOf(run, "CONCEPTS")?.concepts ?? 0,
  };
}

function resultOf(run: Run, { stage, result, startedAt, completedAt, spending }: StageState): JsonRecord | null {
  if (!result) return null;
  const processingTime = startedAt === null ? 0 : Math.max(0, (completedAt ?? Date.now()) - startedAt);
  if (stage === "CONCEPTS") {
    const { concepts, links } = result as Results["CONCEPTS"];
    return { conceptsStored: concepts, relationshipsStored: links, processingTime };
  }
  if (stage === "DEDUPLICATION") {
    const { facts, merged } = result as Results["DEDUPLICATION"];
    return { originalCount: facts, uniqueCount: facts - merged, duplicatesRemoved: merged, processingTime };
  }
  const { chunks, added, known, pending, rejected } = result as Results["EXTRACTION"];
  return {
    ...storedBy(run),
    // Vectors are made behind the write, and by no stage.
    vectorsGenerated: 0,
    chunksProcessed: chunks,
    ...(pending > 0 && { triplesAwaitingReview: pending }),
    ...(rejected > 0 && { triplesRejected: rejected }),
    // The share of triples that need no vector of their own, being repeats.
    metrics: { processingTime, batchCalls: spending.calls, embeddingEfficiency: known && known / (added + known) },
  };
}

/** A run as `get_pipeline_status` gives it. */
export function asPipeline(run: Run): JsonRecord {
  const stages = run.stages.map((state) => [
    state.stage,
    {
      status: state.status,
      progress: state.progress,
      startedAt: isoOrNull(state.startedAt),
      completedAt: isoOrNull(state.completedAt),
      metrics: {},
      jobId: state.id,
      result: resultOf(run, state),
      error: state.error,
    },
  ]);
  return {
    parentJobId: run.id,
    status: run.status,
    createdAt: isoOrNull(run.createdAt),
    stages: Object.fromEntries(stages),
    isComplete: isOver(run),
  };
}

/** A run, summed up as its stages' parent. */
function asParent(run: Run): Omit<StageState, "stage" | "result" | "spending"> {
  const { stages } = run;
  const done = sum(stages.map(({ progress }) => progress)) / Object.keys(JOB_TYPES).length;
  return {
    ...run,
    progress: run.status === "COMPLETED" ? 100 : Math.floor(done),
    error: stages.find(({ status }) => status === "FAILED")?.error ?? null,
    startedAt: stages[0]?.startedAt ?? null,
    completedAt: isOver(run) ? (stages.at(-1)?.completedAt ?? null) : null,
    retries: 0,
  };
}

/** The stage that has this id as a job, or else the run as their parent. */
export function asJob(run: Run, id: string, text: string): JsonRecord {
  const state = run.stages.find((stage) => stage.id === id);
  const job = state ?? asParent(run);
  return {
    id: job.id,
    job_type: state ? JOB_TYPES[state.stage] : "PROCESS_KNOWLEDGE",
    parent_job_id: state ? run.id : null,
    stage: state?.stage ?? null,
    status: job.status,
    progress: job.progress,
    result: state ? resultOf(run, state) : run.status === "COMPLETED" ? storedBy(run) : null,
    errorMessage: job.error,
    createdAt: isoOrNull(job.createdAt),
    startedAt: isoOrNull(job.startedAt),
    completedAt: isoOrNull(job.completedAt),
    retryCount: job.retries,
    text,
    metadata: { source: run.source, source_type: run.sourceType, source_date: run.sourceDate },
    maxRetries: MAX_RETRIES,
    metrics: {},
  };
}
