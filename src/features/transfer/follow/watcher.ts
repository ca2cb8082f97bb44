import { type FSWatcher, statSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asCairnError } from "../../../base/errors.ts";
import type { Graph } from "../../../graph/graph.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import { isDocument } from "../documents/kinds.ts";
import type { Files } from "../notes/files.ts";
import { IGNORE_FILE } from "../notes/walk.ts";
import type { FollowIn } from "./follows.ts";
import { Turn } from "./machine.ts";
import { filesAt, followersGraph, problemsIn, report, unasked } from "./read.ts";
import { Sitting } from "./sitting.ts";

/** A save or a checkout is many events, so they are left to die down, but not for ever. */
const QUIET = { ms: 200, longestWaitMs: 5000 };
/** Network drives and containers' mounts may send no events, so everything is looked at now and then. */
const LOOK_EVERY_MS = { watched: 60_000, unwatched: 5000 };
/** Past this many paths, it is quicker to look at all. */
const MOST_TOUCHED = 200;
const UNWATCHED =
  "The system allows no more watches, so it is looked at every few seconds. On Linux, raise fs.inotify.max_user_watches.";

/** Keeps one path in step, for as long as it is this process's turn. */
export class Watcher {
  readonly #runtime: Runtime;
  readonly #turn: Turn;
  readonly #sitting = new Sitting();
  readonly #stopping = new AbortController();
  #follow: FollowIn;
  #files?: Files;
  #watches: FSWatcher[] = [];
  #isUnwatched = false;
  #identity?: string;
  /** Paths with events, or `all`. */
  #touched: Set<string> | "all" = "all";
  #waitingSince?: number;
  #timer?: NodeJS.Timeout;
  #nextLook = 0;
  #reading?: Promise<void>;

  constructor(runtime: Runtime, follow: FollowIn) {
    [this.#runtime, this.#follow, this.#turn] = [runtime, follow, new Turn(runtime, follow)];
  }

  /** Call it about once a second. It resolves when the reading under way has ended, and never fails. */
  tend(follow: FollowIn): Promise<void> | undefined {
    if (!this.#reading) this.#follow = follow;
    if (!this.#turn.take()) {
      this.#unwatch();
      this.#nextLook = 0;
      return undefined;
    }
    // Neither a mount nor the return of a missing folder sends an event.
    const identity = identityAt(follow.path);
    if (!this.#reading && !this.#timer && (identity !== this.#identity || Date.now() >= this.#nextLook)) {
      [this.#touched, this.#identity] = ["all", identity];
      this.#start();
    }
    return this.#reading;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    clearTimeout(this.#timer);
    await this.#reading;
    this.#unwatch();
    this.#turn.release();
  }

  #heard(path: string | undefined): void {
    if (this.#stopping.signal.aborted) return;
    if (path === undefined || basename(path) === IGNORE_FILE) this.#touched = "all";
    else if (this.#files?.isFolder && basename(path).startsWith(".")) return;
    else if (this.#touched !== "all" && this.#touched.add(path).size > MOST_TOUCHED) this.#touched = "all";
    this.#waitingSince ??= Date.now();
    clearTimeout(this.#timer);
    const wait = Math.min(QUIET.ms, this.#waitingSince + QUIET.longestWaitMs - Date.now());
    this.#timer = setTimeout(() => this.#start(), Math.max(wait, 0)).unref();
  }

  #start(): void {
    if (this.#reading) return void this.#timer?.refresh();
    const touched = this.#touched;
    [this.#touched, this.#timer, this.#waitingSince] = [new Set(), undefined, undefined];
    this.#reading = this.#read(touched)
      .catch(async (cause: unknown) => {
        if (this.#stopping.signal.aborted) return;
        this.#nextLook = Date.now() + LOOK_EVERY_MS.unwatched;
        const { message } = asCairnError(cause);
        await report(this.#runtime, this.#follow, [message]).catch(() => this.#runtime.log.debug({}, message));
      })
      .finally(() => {
        this.#reading = undefined;
      });
  }

  async #read(touched: Set<string> | "all"): Promise<void> {
    const [runtime, follow] = [this.#runtime, this.#follow];
    const found = filesAt(follow.path);
    if (typeof found === "string") {
      this.#unwatch();
      this.#nextLook = Date.now() + LOOK_EVERY_MS.unwatched;
      return report(runtime, follow, [found]);
    }
    const options = unasked(runtime, this.#stopping.signal);
    const paths = touched === "all" ? undefined : [...touched].sort();
    const graphFor = (edited?: string[]): Graph =>
      this.#sitting.graphFor(followersGraph(runtime, follow), edited?.filter(isDocument).join("\0"));
    const some = paths && (await this.#files?.readSome(graphFor(paths), paths, options));
    // The list of problems is made from all the files.
    const wasFaulty = paths?.some((path) => follow.problems.includes(JSON.stringify(path).slice(0, -1)));
    if (some && problemsIn(some, found).length === 0 && !wasFaulty) return;

    // The new watches are set before the old go, so that no event falls between them.
    const [old, began] = [this.#watches, Date.now()];
    [this.#watches, this.#isUnwatched, this.#files] = [[], false, found];
    if (!found.isFolder) this.#watch(dirname(follow.path), (name) => name === basename(follow.path) && name);
    const entering = (folder: string): void => this.#watch(join(follow.path, folder), (name) => folder + name);
    const graph = graphFor(found.isFolder ? undefined : paths);
    const summary = await found.readAll(graph, { ...options, entering }).finally(() => {
      for (const one of old) one.close();
    });
    const pause = LOOK_EVERY_MS[this.#isUnwatched ? "unwatched" : "watched"];
    this.#nextLook = Date.now() + Math.max(pause, Math.min(10 * (Date.now() - began), LOOK_EVERY_MS.watched));
    await report(
      runtime,
      follow,
      [...(this.#isUnwatched ? [UNWATCHED] : []), ...problemsIn(summary, found)],
      found.count,
    );
  }

  /** One watch a folder: Node's recursive one takes one for each file on Linux, and enters ignored folders. */
  #watch(folder: string, pathOf: (name: string) => string | false): void {
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        const path = name === null ? undefined : pathOf(name);
        if (path !== false) this.#heard(path);
      });
      this.#watches.push(watcher.on("error", () => this.#heard(undefined)));
    } catch (error) {
      // A folder that has gone or is closed is reported when it is listed.
      this.#isUnwatched ||= !["ENOENT", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "");
    }
  }

  #unwatch(): void {
    for (const one of this.#watches.splice(0)) one.close();
    this.#files = undefined;
  }
}

function identityAt(path: string): string {
  try {
    const stats = statSync(path);
    return `${stats.dev} ${stats.isDirectory() ? stats.ino : "file"}`;
  } catch {
    return "";
  }
}
