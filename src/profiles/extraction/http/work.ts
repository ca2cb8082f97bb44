import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../../../features/extraction/index.ts";
import { indexerService } from "../../../features/recall/index.ts";
import type { Host } from "../../../http/host.ts";
import type { Attempt } from "../../../jobs/worker.ts";
import type { Caller, Op } from "../../../ops/define.ts";
import { isOver } from "../shapes.ts";
import { type RunState, runState, takeUpJob } from "./ops.ts";

const POLL_MS = { first: 20, most: 250 };

/** The stage that has this id, or else the run. */
export const jobIn = (run: Run, id: string): Pick<Run, "status"> => run.stages.find((stage) => stage.id === id) ?? run;

interface WorkLimits {
  /** Nothing runs between requests, so each must do the work that it asks about. */
  serverless: boolean;
  deadline?: number;
  closing?: AbortSignal;
}

/** What one request does about the pipeline's stages before it replies. */
export class RequestWork {
  readonly #app: Host;
  readonly #caller: Caller;
  readonly #bounds: WorkLimits;

  constructor(app: Host, caller: Caller, bounds: WorkLimits) {
    this.#app = app;
    this.#caller = caller;
    this.#bounds = bounds;
  }

  async call<Data>(op: Op, input: object): Promise<Data> {
    return (await this.#app.call(op, input, { caller: this.#caller })).result.data as Data;
  }

  /** Runs a stage now, or all that are left of a run. Gives how the last attempt ended. */
  runNow(jobId: unknown): Promise<{ run: Run; attempt: Attempt }> {
    return this.#within(undefined, async (stop) => {
      const first = await this.call<RunState>(takeUpJob, { jobId });
      return this.#advance(String(jobId), first, stop, true);
    });
  }

  /** Where there is no worker, runs the stages that are due. */
  async resume(jobId: string): Promise<void> {
    if (this.#bounds.serverless) await this.#within(undefined, (stop) => this.#look(jobId, stop));
  }

  /** The run, once this stage has ended or the time is up. */
  waitFor(jobId: string, ms: number): Promise<Run> {
    return this.#within(ms, async (stop) => {
      for (let pause = POLL_MS.first; ; pause = Math.min(POLL_MS.most, pause * 1.5)) {
        const run = await this.#look(jobId, stop);
        if (stop.aborted || isOver(jobIn(run, jobId))) return run;
        await sleep(pause, undefined, { signal: stop }).catch(() => {});
      }
    });
  }

  async #look(jobId: string, stop: AbortSignal): Promise<Run> {
    const state = await this.call<RunState>(runState, { jobId });
    if (!this.#bounds.serverless || stop.aborted) return state.run;
    return (await this.#advance(state.run.id, state, stop, false)).run;
  }

  async #advance(
    jobId: string,
    first: RunState,
    stop: AbortSignal,
    early: boolean,
  ): Promise<{ run: Run; attempt: Attempt }> {
    let state = first;
    let attempt: Attempt = "unclaimed";
    let worked = false;
    while (state.job && !isOver(jobIn(state.run, jobId))) {
      attempt = await this.#app.runJob(state.job, { stop, early });
      worked ||= attempt === "done";
      if (attempt === "interrupted") await this.#app.runtime.dispatch?.resend(state.job);
      state = await this.call<RunState>(runState, { jobId });
      if (attempt !== "done") break;
    }
    if (worked && this.#bounds.serverless) await this.#embed(state.project, stop);
    return { run: state.run, attempt };
  }

  /** What a server's indexer would do in the background. Whatever is left, the next search or stage takes up. */
  async #embed(project: string, stop: AbortSignal): Promise<void> {
    const indexer = await this.#app.runtime.use(indexerService)?.named(project);
    const stopped = once(stop, "abort").then(() => undefined);
    while (indexer && !stop.aborted) {
      const pass = await Promise.race([indexer.pass(project).catch(() => undefined), stopped]);
      if (!pass?.claimed) return;
    }
  }

  async #within<T>(ms: number | undefined, work: (stop: AbortSignal) => Promise<T>): Promise<T> {
    const { deadline = Number.POSITIVE_INFINITY, closing } = this.#bounds;
    const left = Math.min(ms ?? Number.POSITIVE_INFINITY, deadline - Date.now());
    const late = new AbortController();
    const timer = Number.isFinite(left) ? setTimeout(() => late.abort(), Math.max(0, left)) : undefined;
    try {
      return await work(closing ? AbortSignal.any([late.signal, closing]) : late.signal);
    } finally {
      clearTimeout(timer);
    }
  }
}
