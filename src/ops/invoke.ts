import { asCairnError, CairnError, framesOf } from "../base/errors.ts";
import type { Log } from "../base/log.ts";
import { nearest, quoted } from "../base/text.ts";
import { isUsers } from "../base/users.ts";
import type { Database, Rebuilder, Schema } from "../db/database.ts";
import type { Derived } from "../graph/derived.ts";
import { Graph, type GraphScope } from "../graph/graph.ts";
import type { Follower } from "../graph/writer.ts";
import type { Dispatch } from "../jobs/dispatch.ts";
import type { Models } from "../models/models.ts";
import type { Place } from "../settings/place.ts";
import type { Settings } from "../settings/settings.ts";
import { authorize, type Bounds, placed } from "./access.ts";
import { readArguments } from "./arguments.ts";
import type { BackgroundWork } from "./background.ts";
import { Cancellation } from "./cancellation.ts";
import type { Caller, Op, OpContext, Progress } from "./define.ts";
import { redirected } from "./elsewhere.ts";
import { atMostOnce, isRetry, onceOnly } from "./idempotency.ts";
import { withoutSecrets } from "./masking.ts";
import {
  defaultProjectOf,
  hasToken,
  ME,
  MEMBERS,
  mayUse,
  ownProject,
  reachProject,
  usableOwnProject,
  within,
} from "./project-access.ts";
import { callResult } from "./result.ts";
import type { Service } from "./services.ts";

/** What operations run against. */
export interface Runtime {
  db: Database;
  log: Log;
  models: Models;
  schema: Schema;
  followers: readonly Follower[];
  derived: readonly Derived[];
  rebuilders: readonly Rebuilder[];
  background: readonly BackgroundWork[];
  settings: Settings;
  /** A feature uses only those that it offers, or lists in `needs`. */
  use<Value>(service: Service<Value>): Value;
  /** False under a profile whose tools never search by meaning. */
  recalls: boolean;
  /** The variables that it was opened with. */
  env: NodeJS.ProcessEnv;
  defaultProject: string;
  /** Cairn's name for a project that a profile's caller names. */
  projectFor(name: string): string;
  fallbackProject?: string;
  place: Bounds;
  /** The caller's folder reached its project by a claim, and has not written there. So the owner has not heard of it. */
  isNewcomer?: boolean;
  /** Tells this process's worker, if it has one, that a job was queued. */
  wakeWorker?: () => void;
  /** The outside queue that is told of new jobs, if there is one. */
  dispatch?: Dispatch;
  /** Told of every call, with `ok` or its error's code. */
  observe?: (operation: string, code: string, ms: number) => void;
}

export interface Call {
  caller: Caller;
  /** Where the caller stands, if not where this Cairn does. */
  place?: Place;
  /** Stands for the `project` argument, if there is none. */
  project?: string;
  progress?: (progress: Progress) => void;
  ifStopped?: OpContext["ifStopped"];
  output?: (chunk: string) => Promise<void>;
  /** A write repeated under the same key is applied once. It must be unique to the caller. */
  idempotencyKey?: string;
  /** Stops the call. */
  signal?: AbortSignal;
  /** What the caller must be told, whatever the result. */
  notice?: string;
}

export interface CallResult {
  result: Record<string, unknown>;
  /** The same as text, notices included. */
  text(): string;
  /** The project of the repository in the call's `place`, if that was the default although no setting asked for it. */
  entered?: string;
}

export function graphFor(runtime: Runtime, asking: Caller, operation: string, named?: string): Graph {
  const caller = placed(asking, runtime.place);
  const { db, followers, defaultProject, fallbackProject } = runtime;
  const project = named ?? defaultProject;
  return new Graph({
    db,
    followers,
    project,
    defaultProject,
    fallbackProject,
    visible: (other) => mayUse(caller, other),
    granted: caller.projects,
    author: caller,
    operation,
  });
}

/** The project of a call, which is authorised, and its caller's others. Each caller falls back to their own. */
async function projectsOf(
  runtime: Runtime,
  caller: Caller,
  op: Op,
  named: string | undefined,
  place: Place | undefined,
): Promise<Pick<GraphScope, "project" | "defaultProject" | "fallbackProject" | "ownProject">> {
  const { db } = runtime;
  const usual = await defaultProjectOf(db, caller, runtime.defaultProject, place?.project !== undefined);
  const asked = named ?? usual;
  const hasOnlyUsers = caller.allUsers && caller.projects?.length === 0 && usual !== ME && !isUsers(usual);
  const needsNone = op.storeWide || (op.fillsUsers && hasOnlyUsers && named === undefined);
  const project = needsNone ? asked : await reachProject(db, caller, asked);
  if (!op.storeWide && isUsers(project)) return { project, defaultProject: project, fallbackProject: undefined };
  const own = ownProject(caller);
  const isOwn = project === own && (asked === ME || hasToken(caller));
  return {
    project,
    defaultProject: usual === ME ? (own ?? usual) : usual,
    fallbackProject: runtime.fallbackProject && (await usableOwnProject(db, caller)),
    ownProject: isOwn ? own : undefined,
  };
}

export function findOp(ops: readonly Op[], name: string): Op {
  const op = ops.find((known) => known.name === name);
  if (op) return op;
  const names = ops.map((known) => known.name);
  const guess = nearest(name, names);
  throw new CairnError("unknown_operation", {
    kind: "not_found",
    message: `Unknown tool ${quoted(name)}.`,
    fix: `${guess ? `Did you mean ${guess}? ` : ""}There are: ${names.join(", ")}.`,
  });
}

/** The one way in: every surface calls operations through this. It throws only `CairnError`. */
export async function invoke(
  runtime: Runtime,
  op: Op,
  args: unknown,
  { caller: asking, place, project: addressed, progress, ifStopped, output, idempotencyKey, signal, notice }: Call,
): Promise<CallResult> {
  const started = performance.now();
  let caller = placed(asking, runtime.place);
  const cancellation = new Cancellation(signal);
  let code = "ok";
  try {
    signal?.throwIfAborted();
    authorize(op, caller);
    const notices = new Set(notice ? [notice] : []);
    const { project = addressed, ...input } = readArguments(op, args, notices) as { project?: string };
    const projects = await projectsOf(runtime, caller, op, project, place);
    if (!op.storeWide) caller = within(caller, projects.project);
    if (!op.storeWide && projects.project === ME && caller.member !== undefined)
      notices.add(
        `Here "${ME}" is an older project that others can read. Your own is ${quoted(MEMBERS + caller.member)}.`,
      );
    const scope = op.storeWide ? null : projects.project;
    const call = [op.name, project, input];
    // Each user has keys of their own, or a refusal would tell of another's.
    const key = idempotencyKey && scope && isUsers(scope) ? JSON.stringify([scope, idempotencyKey]) : idempotencyKey;
    const once = key === undefined ? undefined : { key, project: op.erasesProject ? null : scope, call };
    const keyed = { ...runtime, db: cancellation.watch(once ? onceOnly(runtime.db, once, notices) : runtime.db) };
    const graph = new Graph({ ...graphFor(keyed, caller, op.name).scope, ...projects });
    const context: OpContext = {
      runtime: keyed,
      graph,
      caller,
      fallbackProject: project === undefined ? projects.fallbackProject : undefined,
      notice: (text) => notices.add(text),
      forRehearsal: async () => (once && (await isRetry(runtime.db, once)) ? undefined : runtime.db),
      ifStopped,
      progress(step) {
        progress?.(step);
        signal?.throwIfAborted();
      },
      signal: cancellation.signal,
      atMostOnce: atMostOnce(runtime.db, once, notices),
      output: output ?? (() => Promise.reject(new Error(`${op.name} needs somewhere to write.`))),
    };
    const exact = await op.run(input, context).catch(async (error: unknown) => {
      throw await redirected(error, graph);
    });
    const result = withoutSecrets(op, exact, notices);
    return callResult(op, notices.size === 0 ? result : { ...result, notices: [...notices] });
  } catch (thrown) {
    const cause = cancellation.explain(thrown);
    const error = asCairnError(cause);
    code = error.code;
    if (error !== cause) runtime.log.error({ stack: framesOf(cause) }, `${op.name} failed unexpectedly`);
    throw error;
  } finally {
    const ms = performance.now() - started;
    runtime.observe?.(op.name, code, ms);
    runtime.log.debug({ operation: op.name, code, ms: Math.round(ms) }, "call");
  }
}
