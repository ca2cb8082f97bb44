import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { Mutex } from "async-mutex";
import { Unreadable } from "../../../../base/unreadable.ts";
import type { DocumentText } from "../kinds.ts";
import type { Reply, Task } from "./worker.ts";

/** What one file may cost. */
const BUDGET = { seconds: 120, megabytes: 1024 };
const IDLE_MS = 2000;

const turn = new Mutex();
let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;

/** Converts one file at a time on a thread, which is stopped if the file takes too much time or memory. */
export function convert(task: Task, budget = BUDGET): Promise<DocumentText> {
  return turn.runExclusive(async () => {
    clearTimeout(idle);
    worker ??= start();
    const reply = await ask(worker, task, budget).catch(async (error: unknown) => {
      await stop();
      throw error;
    });
    idle = setTimeout(stop, IDLE_MS).unref();
    if ("problem" in reply) throw new Unreadable(reply.problem);
    return reply;
  });
}

function start(): Worker {
  // The thread's output is dropped, since stdout may be an MCP stream.
  const started = new Worker(createRequire(import.meta.url).resolve("#document-worker"), {
    execArgv: [],
    stdout: true,
    stderr: true,
    // Far above the budget, since reaching this can end the whole process.
    resourceLimits: { maxOldGenerationSizeMb: 4096 },
  });
  started.unref();
  // A library may fail late, between files.
  return started.on("error", () => worker === started && void stop());
}

async function stop(): Promise<void> {
  const stopped = worker;
  worker = undefined;
  await stopped?.terminate();
}

function ask(thread: Worker, task: Task, { seconds, megabytes }: typeof BUDGET): Promise<Reply> {
  const [began, before] = [performance.now(), process.memoryUsage.rss()];
  return new Promise((resolve, reject) => {
    function settle(outcome: Reply | Error): void {
      clearInterval(watch);
      thread.off("message", settle).off("error", settle);
      if (outcome instanceof Error) reject(new Unreadable(`it could not be converted: ${outcome.message}`));
      else resolve(outcome);
    }
    // A thread's own limit does not count buffers, which is where a PDF unpacks to.
    const watch = setInterval(() => {
      const over = (limit: string): void => settle(new Error(`it takes more than ${limit}; split it`));
      if (performance.now() - began > seconds * 1000) over(`${seconds} seconds`);
      else if (process.memoryUsage.rss() - before > megabytes * 2 ** 20) over(`${megabytes} MB of memory`);
    }, 50);
    thread.on("message", settle).on("error", settle).postMessage(task);
  });
}
