import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../app.ts";
import { asCairnError } from "../../base/errors.ts";
import { operations } from "../../catalog.ts";
import type { Caller } from "../../ops/define.ts";
import { findOp } from "../../ops/invoke.ts";
import type { Backend } from "../remote/backend.ts";
import type { ServerClient } from "../remote/client.ts";

const POLL_MS = 250;
const GREETING_MS = 3000;

/** What the library's methods stand on. */
export interface Opened extends Backend {
  /** As the journal names it. */
  connection: string;
  runJobs(stop?: AbortSignal): Promise<void>;
}

export function onStore(app: App, { connection }: Caller): Opened {
  return {
    connection,
    call: (op, args, call) => app.call(op, args, call),
    runJobs: (stop) => app.runJobs({ stop, once: true }),
    close: () => app.close(),
  };
}

/** It fails at once if the server refuses the token. An app must start while its memory is away, so then only calls fail. */
export async function onServer(client: ServerClient, caller: Caller): Promise<Opened> {
  let connection: string | undefined;
  async function greet(signal?: AbortSignal): Promise<void> {
    connection ??= (await client.greet({ caller, signal })).connection;
  }
  await greet(AbortSignal.timeout(GREETING_MS)).catch(async (error: unknown) => {
    if (["server_unavailable", "cancelled"].includes(asCairnError(error).code)) return;
    await client.close();
    throw error;
  });
  const status = findOp(operations, "status");
  const closing = new AbortController();
  /** The projects in which its calls have queued jobs. Undefined stands for the default. */
  const queuedIn = new Set<string | undefined>();

  async function hasWork(project: string | undefined, signal: AbortSignal): Promise<boolean> {
    const { jobs = [] } = (await client.call(status, { project }, { caller, signal })).result as {
      jobs?: { state: string }[];
    };
    return jobs.some(({ state }) => state === "queued" || state === "running");
  }

  return {
    // Until the server has answered there is no write to name.
    get connection(): string {
      return connection ?? caller.connection;
    },
    async call(op, args, call) {
      await greet(call.signal);
      const outcome = await client.call(op, args, call);
      if (op.access !== "reader" && outcome.result.job) queuedIn.add(Object(args).project);
      return outcome;
    },
    /** The jobs are the server's to run, so it only waits for them. */
    async runJobs(stop) {
      const signal = AbortSignal.any([closing.signal, stop ?? closing.signal]);
      try {
        for (const project of new Set([undefined, ...queuedIn]))
          while (await hasWork(project, signal)) await sleep(POLL_MS, undefined, { signal });
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    },
    close() {
      closing.abort();
      return client.close();
    },
  };
}
