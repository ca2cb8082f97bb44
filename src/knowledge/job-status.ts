import { z } from "zod";
import { CairnError } from "../base/errors.ts";
import { count, quoted } from "../base/text.ts";
import type { View } from "../graph/view.ts";
import { jobsIn } from "../jobs/store.ts";
import { JOB_STATES, type Job, UNFINISHED } from "../jobs/tables.ts";
import type { OpContext } from "../ops/define.ts";

const MOST_LISTED = 20;
const RECENT_MS = 24 * 3600e3;

export const shownJob = z.object({
  id: z.string(),
  kind: z.string(),
  state: z.enum(JOB_STATES),
  attempts: z.int(),
  createdAt: z.string(),
  finishedAt: z.string().optional(),
  progress: z.object({ message: z.string(), done: z.number(), total: z.number() }).optional(),
  change: z.string().optional().describe("What undo takes. Undoing it also cancels the job"),
  result: z.record(z.string(), z.unknown()).optional(),
  error: z.object({ code: z.string(), message: z.string(), fix: z.string() }).optional(),
});
export type ShownJob = z.output<typeof shownJob>;

function show(view: View, job: Job): ShownJob {
  const parsed = <T>(json: string | null): T | undefined => (json === null ? undefined : JSON.parse(json));
  return {
    id: job.id,
    kind: job.kind,
    state: job.state,
    attempts: job.attempts,
    createdAt: new Date(job.created_at).toISOString(),
    finishedAt: job.finished_at === null ? undefined : new Date(job.finished_at).toISOString(),
    progress: parsed(job.progress),
    change: job.change_id === null ? undefined : view.publicId("change", job.change_id),
    result: parsed(job.result),
    error: parsed(job.error),
  };
}

export async function oneJob(view: View, id: string): Promise<ShownJob> {
  const job = await jobsIn(view.session, view.project.id).where("id", "=", id).executeTakeFirst();
  if (job) return show(view, job);
  throw new CairnError("unknown_job", {
    kind: "not_found",
    message: `There is no job ${quoted(id)} in project ${quoted(view.project.name)}.`,
    fix: "Leave job out to list the unfinished ones. A job may be forgotten a week after it ends.",
  });
}

/** The unfinished jobs, oldest first, then those that failed in the last day, latest first. */
export async function notableJobs(view: View, notice: OpContext["notice"]): Promise<ShownJob[]> {
  const jobs = jobsIn(view.session, view.project.id).limit(MOST_LISTED + 1);
  const failed = jobs.where("state", "=", "failed").where("finished_at", ">", Date.now() - RECENT_MS);
  const lists = {
    unfinished: await jobs.where("state", "in", UNFINISHED).orderBy("created_at").execute(),
    failed: await failed.orderBy("finished_at", "desc").execute(),
  };
  return Object.entries(lists).flatMap(([which, list]) => {
    if (list.length > MOST_LISTED) notice(`Only ${MOST_LISTED} of the ${which} jobs are listed.`);
    return list.slice(0, MOST_LISTED).map((job) => show(view, job));
  });
}

export function describeJob({ id, kind, state, attempts, progress, change, result, error }: ShownJob): string {
  const parts = [
    state,
    progress && state !== "done" && `${Math.floor((100 * progress.done) / (progress.total || 1))}%`,
    attempts > 1 && count(attempts, "attempt"),
    change && `change ${change}`,
  ];
  return [
    `Job ${id} (${kind}): ${parts.filter(Boolean).join(", ")}.`,
    ...(error ? [`  ${error.message} ${error.fix}`] : []),
    ...Object.entries(result ?? {}).flatMap(([name, value]) => (inWords(value) ? `  ${name}: ${inWords(value)}` : [])),
  ].join("\n");
}

/** A part of any job's result, without what is empty or zero. */
function inWords(value: unknown): string {
  if (!value) return "";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(inWords).filter(Boolean).join("; ");
  const spaced = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return Object.entries(value)
    .flatMap(([name, part]) => (inWords(part) ? `${spaced(name)} ${inWords(part)}` : []))
    .join(", ");
}
