import { z } from "zod";
import { jobOfStage, type Run, rerun, type Stage, textOfRun, waitingJob } from "../../../features/extraction/index.ts";
import type { JobKey } from "../../../jobs/tables.ts";
import { filled, limited, type Op, type OpContext } from "../../../ops/define.ts";
import { asJob, isOver } from "../shapes.ts";
import { defineTool, requireRun } from "../tools.ts";

/** A run, and the job that it waits for. */
export interface RunState {
  run: Run;
  job?: JobKey;
  project: string;
}

const byId = z.object({ jobId: filled(limited("name")) });

async function stateOf(context: OpContext, id: string): Promise<RunState> {
  const run = await requireRun(context, id);
  return context.graph.read(async (view) => ({ run, job: await waitingJob(view, run), project: view.project.name }));
}

export const jobStatus = defineTool({
  name: "job_status",
  summary: "Show a stage, or a whole run, as a job.",
  access: "reader",
  input: byId,
  async run({ jobId }, context) {
    const run = await requireRun(context, jobId);
    return asJob(run, jobId, await context.graph.read((view) => textOfRun(view, run)));
  },
});

export const runState = defineTool({
  name: "job_status",
  summary: "Find what a run waits for.",
  access: "reader",
  input: byId,
  run: ({ jobId }, context) => stateOf(context, jobId),
});

export const takeUpJob = defineTool({
  name: "process_job",
  summary: "Find what a run waits for, and queue that if it was imported unfinished.",
  access: "agent",
  input: byId,
  async run({ jobId }, context): Promise<RunState> {
    const state = await stateOf(context, jobId);
    if (state.job || isOver(state.run)) return state;
    return { ...state, job: await jobOfStage(context, jobId) };
  },
});

export function queueAgain(stage: Stage): Op {
  return defineTool({
    name: `jobs_${stage.toLowerCase()}`,
    summary: "Queue one stage over an earlier run, a source or the whole project.",
    access: "agent",
    input: z.object({ parentJobId: filled(limited("name")).optional(), source: filled(limited("name")).optional() }),
    async run({ parentJobId, source }, context) {
      const { id, stages } = await rerun(context, stage, { run: parentJobId, source });
      return { jobId: stages[0]?.id, parentJobId: id, status: "QUEUED" };
    },
  });
}
