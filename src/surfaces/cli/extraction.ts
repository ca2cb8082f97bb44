import { setTimeout as sleep } from "node:timers/promises";
import { App } from "../../app.ts";
import {
  ALL_READ,
  BUILT_IN,
  describeRun,
  extract,
  extractions,
  jobOfStage,
  type ShownRun,
} from "../../features/extraction/index.ts";
import { describeStored } from "../../features/memory/index.ts";
import type { Greeting } from "../../http/protocol.ts";
import type { Caller, Op } from "../../ops/define.ts";
import { type CallResult, graphFor } from "../../ops/invoke.ts";
import { reachProject } from "../../ops/project-access.ts";
import type { CommandSession, Extension } from "./run.ts";
import { printable } from "./terminal.ts";

const POLL_MS = 250;

export const extractCommand: Extension = { runsJobs: true, run: extractNow };

export const ingestCommand: Extension = {
  ...extractCommand,
  addFlags: (command) => command.option("--no-extract", "Only store it, even if a language model is set"),
};

interface Worker extends Pick<Greeting, "runsJobs" | "hasModel"> {
  /** Runs the run's next stage here, if it can. */
  advance(): Promise<boolean>;
}

/** A server runs the extraction. Otherwise the command does, unless a worker gets there first. */
async function workerOf(
  backend: CommandSession["backend"],
  caller: Caller,
  job: string,
  project?: string,
): Promise<Worker> {
  if (!(backend instanceof App)) return { ...(await backend.greet({ caller })), advance: async () => false };
  const { runtime, settings } = backend;
  const name = await reachProject(runtime.db, caller, project ?? runtime.defaultProject);
  const graph = graphFor(runtime, caller, "extract", name);
  return {
    runsJobs: settings.jobs === "on",
    hasModel: Boolean(runtime.models.language),
    async advance() {
      const key = await jobOfStage({ graph, runtime, caller }, job);
      return (key && (await backend.runJob(key))) === "done";
    },
  };
}

/** Waits for the extraction that the operation queued, and reports on it. */
async function extractNow(
  { backend, caller, ask, report }: CommandSession,
  input: object,
  op: Op,
): Promise<CallResult> {
  const queued = await ask(op, input);
  const { job } = queued.result;
  if (typeof job !== "string") {
    return op === extract ? { ...queued, text: () => `${ALL_READ} To read it once more, add --again.` } : queued;
  }
  const { project } = input as { project?: string };
  const worker = await workerOf(backend, caller, job, project);
  const look = async (): Promise<ShownRun | undefined> => {
    const [run] = (await backend.call(extractions, { job, project }, { caller })).result.runs as ShownRun[];
    return run && { ...run, dropped: undefined };
  };
  const unfinished = (run?: ShownRun): boolean => run?.state === "queued" || run?.state === "running";

  let run = await look();
  if (!worker.runsJobs || (run?.extractor !== BUILT_IN && !worker.hasModel)) {
    return { ...queued, text: () => `${queued.text()}\nIt waits for a worker: cairn worker --once` };
  }
  let attempt: Promise<unknown> | undefined;
  let told: string | undefined;
  while (run && unfinished(run)) {
    report({ message: "Extracting", done: run.progress, total: 100 });
    if (run.error && run.error !== told) process.stderr.write(printable(`\nTrying again. ${run.error}\n`));
    told = run.error ?? told;
    attempt ??= worker
      .advance()
      .then(async (advanced) => advanced || sleep(POLL_MS))
      .finally(() => {
        attempt = undefined;
      });
    await Promise.race([attempt, sleep(POLL_MS, undefined, { ref: false })]);
    run = await look();
  }
  await attempt;
  if (!run) return queued;
  if (run.state !== "done") process.exitCode = 1;
  // The operation's own text speaks of a job that is still to run.
  const stored = op === extract ? [] : [describeStored(queued.result)];
  const notes = ((queued.result.notices ?? []) as string[]).map((notice) => `Note: ${notice}`);
  const text = [...stored, describeRun(run), ...notes].join("\n");
  return { result: { ...queued.result, extraction: run }, text: () => text };
}
