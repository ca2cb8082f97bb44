import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { asCairnError, badSetting } from "./base/errors.ts";
import { type Log, plainLog } from "./base/log.ts";
import { untilDone } from "./base/until-done.ts";
import { features as builtIn, nativeInterface, profiles, schemaOf } from "./catalog.ts";
import { openDatabase } from "./db/open.ts";
import { cleanFiles, isScrubPending } from "./db/scrub.ts";
import type { Adoption } from "./features/transfer/index.ts";
import { rebuildOutdated } from "./graph/rebuild.ts";
import { Dispatch } from "./jobs/dispatch.ts";
import type { JobKey } from "./jobs/tables.ts";
import { type Attempt, Worker } from "./jobs/worker.ts";
import type { Sharing } from "./models/models.ts";
import { openModels } from "./models/open.ts";
import { Background } from "./ops/background.ts";
import type { Op } from "./ops/define.ts";
import type { Feature, McpInterface } from "./ops/feature.ts";
import { type Call, type CallResult, graphFor, type Runtime } from "./ops/invoke.ts";
import { type JobHandler, performJob } from "./ops/jobs.ts";
import { invokeFrom, type Located, locate } from "./ops/locate.ts";
import { Services } from "./ops/services.ts";
import { nameMachineBy } from "./settings/machine.ts";
import { type Place, placeOf } from "./settings/place.ts";
import { type Flags, loadSettings, PERSONAL, type Settings } from "./settings/settings.ts";

const REBUILD_WAIT_MS = 5000;
const CATCH_UP_WAIT_MS = 2000;
const REBUILDING = "The indexes are being rebuilt after an upgrade. Until that ends, a search may miss something.";

/** Names one client session in the journal. */
export function newConnection(): string {
  return randomBytes(5).toString("hex");
}

/** The settings, with what the chosen profile makes of its own server's variables. */
export async function settingsFor(flags: Flags, variables: NodeJS.ProcessEnv): Promise<Settings> {
  const own = loadSettings(flags, variables);
  const profile = own.profile && profiles[own.profile];
  if (!profile?.settings) return own;
  const env = profile.environment?.(variables) ?? variables;
  return loadSettings({ ...flags, profile: own.profile }, env, await profile.settings(env));
}

/** Unless a database was chosen, a profile may keep to the one that its old server shares. */
export function withProfileDatabase(given: Settings, env: NodeJS.ProcessEnv): Settings {
  const profile = given.profile && profiles[given.profile];
  const shared = given.chosen.includes("db") ? undefined : profile?.defaultDatabase?.(env);
  return { ...given, db: shared ?? given.db };
}

export interface Opening {
  /** It opens even if its database is down. Each call then tries again, and says why it cannot be served. */
  waits?: boolean;
  sharing?: Sharing;
}

/** An open Cairn: what every surface serves. */
export class App {
  readonly settings: Settings;
  readonly runtime: Runtime;
  readonly mcp: McpInterface;
  readonly #closing = new AbortController();
  /** The part of opening that needs the database. */
  #start = async (): Promise<void> => {};
  /** Calls wait for this: the import of a replaced server's store. */
  #ready: Promise<void> = Promise.resolve();
  readonly #working = new Set<Promise<unknown>>();

  readonly #features: readonly Feature[];
  readonly #services: Services;
  readonly #background = new Background();
  readonly #following: Promise<unknown>[] = [];
  /** Until derived data from an older Cairn is up to date. */
  #rebuilding: Promise<unknown> | undefined;
  /** Where this process stands, and the project of a caller that asks for none. */
  readonly #own: { place: Place; usual: string } = { place: {}, usual: PERSONAL };
  #patience: Promise<void> | undefined;
  #catchingUp: Promise<unknown> | undefined;

  private constructor(runtime: Runtime, mcp: McpInterface, features: readonly Feature[], services: Services) {
    this.#features = features;
    this.#services = services;
    this.settings = runtime.settings;
    this.runtime = runtime;
    this.mcp = mcp;
  }

  static async open(
    given: Settings,
    env = given.env(),
    log: Log = plainLog(given.log),
    features = builtIn,
    { waits = false, sharing }: Opening = {},
  ): Promise<App> {
    if (given.server !== undefined) {
      throw badSetting(
        `This works only beside the database, and the server setting names ${given.server}.`,
        "Run it on that machine or, for a store on this one, give --db in place of --server.",
      );
    }
    nameMachineBy(given.home);
    const schema = schemaOf(features);
    const services = new Services(features, () => runtime);
    const profile = given.profile && profiles[given.profile];
    const settings = withProfileDatabase(given, env);
    const dispatcher = profile?.dispatcher?.(env, log);
    const opened = await openDatabase(settings.db, schema, { log, lazily: waits });
    const dispatch = dispatcher && new Dispatch(opened, dispatcher, log);
    const db = dispatch?.watched ?? opened;
    const auto = settings.project === "auto";
    const place = placeOf(settings, env);
    const recalls = !profile || Boolean(profile.recalls);
    // A profile that never recalls stays small, whatever other processes need.
    const staysSmall = sharing === "host" && !recalls && !settings.chosen.includes("embeddings");
    const runtime: Runtime = {
      use: (service) => services.use(service),
      dispatch,
      models: openModels(settings, env, log, staysSmall ? "borrower" : sharing),
      db,
      log,
      schema,
      settings,
      env,
      followers: features.flatMap(({ followers = [] }) => followers),
      derived: features.flatMap(({ derived = [] }) => derived),
      rebuilders: features.flatMap(({ rebuilders = [] }) => rebuilders),
      background: features.flatMap(({ background = [] }) => background),
      recalls,
      defaultProject: auto ? PERSONAL : (place.project ?? PERSONAL),
      projectFor: (name: string): string => name,
      fallbackProject: auto ? PERSONAL : undefined,
      place: {},
    };
    const app = new App(
      runtime,
      profile ?? nativeInterface(settings.toolsets, place.repository && PERSONAL),
      features,
      services,
    );
    app.#start = untilDone(async () => {
      if (waits) await db.check();
      const store = await profile?.findStore(db, env, log);
      app.#own.usual = store?.project ?? PERSONAL;
      await app.enter(place);
      runtime.projectFor = (name): string => store?.projectFor?.(name, runtime.defaultProject) ?? name;
      app.#rebuild();
      app.#finishScrub();
      if (store?.adopt) app.#adopt(store.adopt);
    });
    await app.#start().catch(async (cause: unknown) => {
      const { code, message } = asCairnError(cause);
      if (waits && code === "database_unavailable") return log.warn({ code }, `Waiting for the database. ${message}`);
      await runtime.models.close();
      await db.close();
      throw cause;
    });
    return app;
  }

  /** Opens a Cairn for this process, for as long as `work` takes. */
  static async using(
    settings: Settings,
    log: Log,
    work: (app: App) => Promise<void>,
    opening?: Opening,
  ): Promise<void> {
    const app = await App.open(settings, settings.env(), log, builtIn, opening);
    try {
      await work(app);
    } finally {
      await app.close();
    }
  }

  async call(op: Op, args: unknown, call: Call): Promise<CallResult> {
    await this.#start();
    await this.#ready;
    if (this.#rebuilding) await Promise.race([this.#rebuilding, this.#patience ?? this.#rebuilding]);
    if (op.access === "reader") await this.#catchingUp;
    this.#background.giveWay(op.access === "reader" ? "read" : "write");
    return invokeFrom(this.runtime, this.#own, op, args, { ...call, notice: this.#rebuilding && REBUILDING });
  }

  /** Makes this the place of every call that gives none. */
  async enter(place: Place): Promise<Located> {
    this.#own.place = place;
    const located = await locate(this.runtime, place, this.#own.usual);
    const { defaultProject, fallbackProject, place: bounds } = located;
    Object.assign(this.runtime, { defaultProject, fallbackProject, place: bounds });
    return located;
  }

  /** For a caller with a deadline: after this long, calls are answered while indexes are still being rebuilt. */
  waitForIndexes(ms: number): void {
    this.#patience = sleep(ms, undefined, { ref: false });
  }

  /** Does the features' background work, until `close`. */
  workInBackground(): void {
    this.waitForIndexes(REBUILD_WAIT_MS);
    this.#catchingUp = Promise.race([this.catchUp({ stays: true }), sleep(CATCH_UP_WAIT_MS, 0, { ref: false })]);
    for (const work of this.runtime.background)
      this.#following.push(this.#background.run(this.runtime, work, this.#closing.signal).catch(() => {}));
  }

  /** Takes in what has happened outside the store since a Cairn last ran. It never fails. */
  async catchUp(run: { stays?: boolean; projects?: string[] } = {}): Promise<void> {
    const { runtime } = this;
    const { signal } = this.#closing;
    for (const { name, catchUp } of runtime.background)
      await catchUp?.(runtime, { ...run, signal }).catch(
        (error: unknown) => signal.aborted || runtime.log.warn({}, `${name} is behind. ${asCairnError(error).text}`),
      );
  }

  /** Runs jobs until `stop` or `close` or, with `once`, until none is queued or running. */
  runJobs({ stop, once }: { stop?: AbortSignal; once?: boolean } = {}): Promise<void> {
    const worker = this.#worker();
    if (!once) this.runtime.wakeWorker = (): void => worker.wake();
    return this.#work(stop, (ending) => worker.run(ending, { once }));
  }

  /** Runs one job here and now, unless another has it. At `stop` or `close` it is handed back. */
  runJob(key: JobKey, { stop, early }: { stop?: AbortSignal; early?: boolean } = {}): Promise<Attempt> {
    return this.#work(stop, (ending) => this.#worker().runOne(key, ending, { early }));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#working);
    await this.#ready.catch(() => {});
    await this.#services.stop();
    await Promise.allSettled([this.#rebuilding, ...this.#following]);
    await this.runtime.models.close();
    await this.runtime.db.close();
  }

  #worker(): Worker {
    const { runtime } = this;
    const able = this.#features.flatMap(({ jobs = [] }) => jobs).filter(({ runsOn }) => runsOn?.(runtime) ?? true);
    const handlers = new Map(able.map((handler) => [handler.kind, handler]));
    return new Worker({
      db: runtime.db,
      location: this.settings.db,
      log: runtime.log,
      kinds: [...handlers.keys()],
      perform: (lease, signal) => performJob(runtime, handlers.get(lease.job.kind) as JobHandler, lease, signal),
    });
  }

  /** Work that ends at `stop` or `close`, and that `close` waits for. */
  async #work<T>(stop: AbortSignal | undefined, work: (ending: AbortSignal) => Promise<T>): Promise<T> {
    const working = work(AbortSignal.any([this.#closing.signal, ...(stop ? [stop] : [])]));
    this.#working.add(working);
    return working.finally(() => this.#working.delete(working));
  }

  #rebuild(): void {
    const { db, derived, log } = this.runtime;
    const { signal } = this.#closing;
    this.#rebuilding = rebuildOutdated(db, derived, signal)
      .catch(
        (error: unknown) =>
          signal.aborted || log.warn({}, `The indexes could not be brought up to date. ${asCairnError(error).text}`),
      )
      .finally(() => {
        this.#rebuilding = undefined;
      });
  }

  /** An erase that was killed, or held up, has left its text in the files. */
  #finishScrub(): void {
    const { db, log } = this.runtime;
    if (db.dialect !== "sqlite") return;
    const warn = (text: string): void => log.warn({}, text);
    const finishing = db.read(isScrubPending).then((pending) => pending && cleanFiles(db, warn));
    this.#following.push(finishing.catch((error: unknown) => warn(asCairnError(error).text)));
  }

  /** Runs behind start-up, so that a large store does not make the client time out. If it fails, so does every call. */
  #adopt(adoption: Adoption): void {
    const { log } = this.runtime;
    const graph = graphFor(this.runtime, { client: "cairn", connection: newConnection(), role: "agent" }, "import");
    this.#ready = adoption(graph, log, this.#closing.signal, this.runtime);
    this.#ready.catch((error: unknown) => this.#closing.signal.aborted || log.error({}, asCairnError(error).text));
  }
}
