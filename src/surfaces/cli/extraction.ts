import { setTimeout as sleep } from "node:timers/promises";
import {
  ALL_READ,
  BUILT_IN,
  describeRun,
  extract,
  jobOfStage,
  readRun,
  type ShownRun,
  showRun,
} from "../../features/extraction/index.ts";
import type { Op } from "../../ops/define.ts";
import { type CallResult, graphFor } from "../../ops/invoke.ts";
import type { CommandSession, Extension } from "./run.ts";
import { printable } from "./terminal.ts";

const POLL_MS = 250;

export const extractCommand: Extension = { runsJobs: true, run: extractNow };

export const ingestCommand: Extension = {
  ...extractCommand,
  addFlags: (command) => command.option("--no-extract", "Only store it, even if a language model is set"),
};

/** A command has no worker behind it, so it runs the extraction that it queued, unless a worker gets there first. */
async function extractNow({ app, caller, ask, report }: CommandSession, input: object, op: Op): Promise<CallResult> {
  const queued = await ask(op, input);
  const { job } = queued.result;
  if (typeof job !== "string") {
    return op === extract ? { ...queued, text: () => `${ALL_READ} To read it once more, add --again.` } : queued;
  }
  const { runtime, settings } = app;
  const graph = graphFor(runtime, caller, "extract");
  const look = async (): Promise<ShownRun | undefined> => {
    const run = await graph.read((view) => readRun(view, job));
    return run && showRun(run);
  };
  const unfinished = (run?: ShownRun): boolean => run?.state === "queued" || run?.state === "running";

  let run = await look();
  if (settings.jobs === "off" || (run?.extractor !== BUILT_IN && !runtime.models.language)) {
    return { ...queued, text: () => `${queued.text()}\nIt waits for a worker: cairn worker --once` };
  }
  let attempt: Promise<unknown> | undefined;
  let told: string | undefined;
  while (run && unfinished(run)) {
    report({ message: "Extracting", done: run.progress, total: 100 });
    if (run.error && run.error !== told) process.stderr.write(printable(`\nTrying again. ${run.error}\n`));
    told = run.error ?? told;
    attempt ??= jobOfStage({ graph, runtime, caller }, job)
      .then(async (key) => (key && (await app.runJob(key))) === "done" || sleep(POLL_MS))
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
  const stored = op === extract ? [] : [op.text({ ...queued.result, job: undefined })];
  const notes = ((queued.result.notices ?? []) as string[]).map((notice) => `Note: ${notice}`);
  const text = [...stored, describeRun(run), ...notes].join("\n");
  return { result: { ...queued.result, extraction: run }, text: () => text };
}
