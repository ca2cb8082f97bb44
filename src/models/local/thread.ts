import { createRequire } from "node:module";
import { isMainThread, Worker } from "node:worker_threads";
import { Mutex } from "async-mutex";
import { exitGuard } from "./exit-guard.ts";
import type { Failure, Reply, Tasks } from "./worker.ts";

export class TaskFailure extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** Runs one task at a time on a worker thread, highest priority first. It never keeps the process alive. */
export class Thread {
  readonly #worker: Worker;
  readonly #turn = new Mutex();
  /** Tasks that wait or run. */
  pending = 0;
  #answer: (reply: Reply) => void = () => {};
  #end: Failure | undefined;

  constructor() {
    // Only the main thread can set this for native code, or hold up an exit. So any other gets WebAssembly.
    process.env.ORT_DISABLE_TELEMETRY = "1";
    // The thread's output is dropped, since stdout may be an MCP stream.
    this.#worker = new Worker(createRequire(import.meta.url).resolve("#model-worker"), {
      workerData: { guard: isMainThread ? exitGuard() : undefined },
      execArgv: [],
      stdout: true,
      stderr: true,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    const fail = (message: string): void => {
      this.#end ??= { message, fatal: true };
      this.#answer({ failure: this.#end });
    };
    this.#worker.on("message", (reply: Reply) => this.#answer(reply));
    this.#worker.on("error", (error) => fail(error.message));
    this.#worker.on("exit", () => fail("its thread stopped"));
    this.#worker.unref();
  }

  get alive(): boolean {
    return !this.#end;
  }

  run<Task extends keyof Tasks>(
    task: Task,
    input: Parameters<Tasks[Task]>[0],
    priority = 0,
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Tasks[Task]>>> {
    this.pending++;
    return this.#turn
      .runExclusive(async (): Promise<Awaited<ReturnType<Tasks[Task]>>> => {
        signal?.throwIfAborted();
        if (this.#end) throw new TaskFailure(this.#end);
        const reply = await new Promise<Reply>((resolve) => {
          this.#answer = resolve;
          this.#worker.postMessage({ task, input });
        });
        if ("failure" in reply) throw new TaskFailure(reply.failure);
        return reply.value as Awaited<ReturnType<Tasks[Task]>>;
      }, priority)
      .finally(() => this.pending--);
  }

  /** `gently` lets the running task finish: stopping a thread inside native code can abort the process. */
  async close(gently = false): Promise<void> {
    this.#end ??= { message: "its thread stopped", fatal: true };
    this.#worker.ref();
    if (gently) await this.#turn.waitForUnlock();
    await this.#worker.terminate();
  }
}
