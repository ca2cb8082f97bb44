import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Job } from "../../jobs/tables.ts";
import type { JobContext } from "../../ops/jobs.ts";
import type { Spending } from "../spending/index.ts";
import type { Calls, Extractor } from "./extractor.ts";

export const STAGES = ["EXTRACTION", "CONCEPTS", "DEDUPLICATION"] as const;
export type Stage = (typeof STAGES)[number];
export type Status = "QUEUED" | "PROCESSING" | "COMPLETED" | "FAILED";

/** What each stage counts. */
export interface Results {
  EXTRACTION: {
    chunks: number;
    added: number;
    known: number;
    pending: number;
    rejected: number;
    dropped: number;
    ended?: number;
  };
  CONCEPTS: { concepts: number; links: number };
  DEDUPLICATION: { facts: number; merged: number; ended: number; lookAlikes: number };
}

/** Times are UTC milliseconds. */
export interface StageState {
  /** A UUID. */
  id: string;
  stage: Stage;
  status: Status;
  /** 0 to 100. */
  progress: number;
  /** The counts so far. */
  result: Results[Stage] | null;
  error: string | null;
  retries: number;
  createdAt: number;
  startedAt: number | null;
  completedAt: number | null;
  spending: Spending;
}

/** One text's way through the stages. It outlives its jobs. */
export interface Run {
  /** A UUID. */
  id: string;
  /** Null for a run over the whole project. */
  source: string | null;
  sourceType: string | null;
  sourceDate: string | null;
  extractor: string;
  status: Status;
  /** What undo takes, once something has changed. */
  change?: string;
  /** That change has been taken back. */
  undone?: boolean;
  createdAt: number;
  /** Those that have been queued, in order. */
  stages: StageState[];
}

/** What the pipeline gives a stage that works on the facts of an earlier one. */
export interface StageContext<Checkpoint> extends Omit<JobContext<Checkpoint>, "job" | "content"> {
  /** A calling agent's answer has no job, and never the owner's rights. */
  job: Pick<Job, "by_owner">;
  run: Run;
  extractor: Extractor;
  calls: Calls;
  /** The open relations that the run stated or added evidence to, in order of id. */
  facts(view: View, after: number, most: number): Promise<Fact[]>;
  countFacts(view: View): Promise<number>;
}
