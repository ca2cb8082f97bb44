import type { BackgroundWork } from "../../../ops/background.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import { defineService, offer } from "../../../ops/services.ts";
import { ownFollows } from "./follows.ts";
import type { Watcher } from "./watcher.ts";

/** A server's or worker's watchers, one for each path that this machine follows. */
class Watchers {
  readonly #runtime: Runtime;
  readonly #all = new Map<string, Watcher>();
  #isStopped = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Takes up what is newly followed and drops the rest. Gives the readings that are under way. */
  async tend(): Promise<(Promise<void> | undefined)[]> {
    const follows = new Map((await ownFollows(this.#runtime)).map((one) => [`${one.project_id} ${one.seal}`, one]));
    for (const [key, watcher] of this.#all) if (!follows.has(key) && this.#all.delete(key)) await watcher.stop();
    if (follows.size === 0) return [];
    const { Watcher } = await import("./watcher.ts");
    return [...(this.#isStopped ? [] : follows)].map(([key, follow]) => {
      if (!this.#all.has(key)) this.#all.set(key, new Watcher(this.#runtime, follow));
      return this.#all.get(key)?.tend(follow);
    });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#all.values()].map((watcher) => watcher.stop()));
  }
}

const watchersService = defineService<Watchers>("watchers");

export const watchers = offer(
  watchersService,
  (runtime) => new Watchers(runtime),
  (all) => all.stop(),
);

export const following: BackgroundWork = {
  name: "Following files",

  start(runtime) {
    const all = runtime.use(watchersService);
    // The watchers keep their own time, so no project is ever due.
    return { tend: () => all.tend() };
  },

  async catchUp(runtime, { stays, projects, signal }) {
    if (stays) return void (await Promise.all(await runtime.use(watchersService).tend()));
    for (const follow of await ownFollows(runtime))
      if (projects?.includes(follow.project) ?? true)
        await (await import("./read.ts")).catchUp(runtime, follow, signal);
  },
};
