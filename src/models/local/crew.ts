import { watchForRoom } from "./cores.ts";
import { Thread } from "./thread.ts";
import type { ModelTask, Tasks } from "./worker.ts";

type Input = Parameters<Tasks[ModelTask]>[0];

/** Long enough that a short backlog is done before a second thread is thought of. */
const REVIEW_MS = 2000;
/** Fewer tasks than this at once are a trickle, not a backlog. */
const BACKLOG = 8;

/** The thread that runs a process's models, and a second for as long as there is a backlog and the machine has room. */
export class Crew {
  readonly #first = new Thread();
  readonly #watch: typeof watchForRoom;
  /** It is given work once it has loaded the model. */
  #second: { thread: Thread; model: string; ready: boolean } | undefined;
  #leaving: Promise<unknown> = Promise.resolve();
  #review: NodeJS.Timeout | undefined;
  /** The model that has had a backlog since the last review. */
  #behind: Input["model"] | undefined;

  constructor(watch: typeof watchForRoom = watchForRoom) {
    this.#watch = watch;
  }

  get alive(): boolean {
    return this.#first.alive;
  }

  /** How many threads take work. */
  get size(): number {
    return this.#second?.ready ? 2 : 1;
  }

  run(task: ModelTask, input: Input, priority: number, signal?: AbortSignal): Promise<unknown> {
    return this.#first.run(task, input, priority, signal);
  }

  /** Runs a task of the lowest priority on whichever thread has less to do. Both give the same result. */
  share(task: ModelTask, input: Input, signal?: AbortSignal): Promise<unknown> {
    const second = this.#second?.ready && this.#second.model === input.model.id ? this.#second.thread : undefined;
    if (this.#first.pending + (second?.pending ?? 0) >= BACKLOG) {
      this.#behind = input.model;
      this.#review ??= this.#nextReview();
    }
    const onFirst = (): Promise<unknown> => this.run(task, input, 0, signal);
    // The second may be dismissed, or fail, with tasks still waiting.
    return second?.alive && second.pending < this.#first.pending
      ? second.run(task, input, 0, signal).catch(onFirst)
      : onFirst();
  }

  async close(): Promise<void> {
    clearTimeout(this.#review);
    this.#dismiss();
    await Promise.all([this.#first.close(true), this.#leaving]);
  }

  #nextReview(): NodeJS.Timeout {
    const hadRoom = this.#watch();
    this.#behind = undefined;
    return setTimeout(() => {
      const model = this.#behind;
      const wanted = model && this.alive && hadRoom();
      if (!wanted || this.#second?.model !== model.id) this.#dismiss();
      if (wanted && this.#first.pending > 0) this.#second ??= this.#hire(model);
      this.#review = model && this.alive ? this.#nextReview() : undefined;
    }, REVIEW_MS).unref();
  }

  #hire(model: Input["model"]): { thread: Thread; model: string; ready: boolean } {
    const second = { thread: new Thread(), model: model.id, ready: false };
    // If it cannot load the model, the first carries on alone.
    second.thread.run("load", { model }).then(
      () => Object.assign(second, { ready: true }),
      () => {},
    );
    return second;
  }

  #dismiss(): void {
    if (this.#second) this.#leaving = Promise.all([this.#leaving, this.#second.thread.close(true)]);
    this.#second = undefined;
  }
}
