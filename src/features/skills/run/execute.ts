import { join } from "node:path";
import { E_TIMEOUT, Semaphore, withTimeout } from "async-mutex";
import { CairnError, invalid, messageOf } from "../../../base/errors.ts";
import { count } from "../../../base/text.ts";
import { forbidden } from "../../../ops/access.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { Settings } from "../../../settings/settings.ts";
import { compose } from "../compose/compose.ts";
import { Keyring } from "../secrets/keyring.ts";
import { openVariables } from "../secrets/variables.ts";

import { runOnHost } from "./host.ts";
import { logRun, type RunEnding } from "./log.ts";
import { Output } from "./output.ts";
import { requireUv } from "./programs.ts";
import { resolveRun } from "./resolve.ts";
import type { Task } from "./task.ts";
import { serverVariables } from "./variables.ts";

export interface RunRequest {
  code: string;
  /** Scripts and environments, by name. */
  imports?: readonly string[];
  envs?: readonly string[];
  /** In seconds. */
  timeout?: number;
}

/** What a profile's own settings add. */
export interface RunOptions {
  defaultTimeout?: number;
  maxTimeout?: number;
  /** Where the file is written, on the host. */
  cacheDir?: string;
  /** Credentials: a variable of the server's that holds one is not passed on. */
  withheld?: readonly string[];
  /** Paths that the sandbox must not see. */
  hidden?: readonly string[];
}

export interface RunResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  seconds: number;
  /** As applied. */
  timeout: number;
  mode: RunEnding["mode"];
}

/** One for each open Cairn. */
const turns = new WeakMap<Settings, Semaphore>();

function modeOf({ runtime: { settings }, caller }: OpContext): RunEnding["mode"] {
  if (caller.role === "reader") throw forbidden("A reader cannot run code.", "Ask the owner for an agent's token.");
  const usual = settings.profile === "skills" ? "host" : "sandbox";
  const mode = settings.run ?? (caller.remote ? "off" : usual);
  if (mode !== "off") return mode;
  throw new CairnError("run_off", {
    kind: "forbidden",
    message: `Nothing was run: running code is off ${settings.run ? "on this server" : "over HTTP, unless the owner turns it on"}.`,
    fix: "The owner can start Cairn with --run sandbox (CAIRN_RUN=sandbox), or --run host to do without a sandbox.",
  });
}

async function inTurn(settings: Settings, ms: number, work: () => Promise<number>): Promise<number> {
  const semaphore = turns.get(settings) ?? new Semaphore(settings.runConcurrency);
  turns.set(settings, semaphore);
  return withTimeout(semaphore, ms).runExclusive(work);
}

function failureOf(cause: unknown, timedOut: boolean, timeout: number, output: Record<string, string>): CairnError {
  const shown = Object.entries(output).flatMap(([name, text]) => (text ? `\n${name} so far:\n${text.trimEnd()}` : []));
  const failure = (code: string, message: string, fix: string, kind: CairnError["kind"]): CairnError =>
    new CairnError(code, { kind, message: message + shown.join(""), fix, details: output });
  if (cause instanceof CairnError) return failure(cause.code, cause.message, cause.fix, cause.kind);
  const time = count(timeout, "second");
  if (cause === E_TIMEOUT) {
    const message = `Nothing was run: other runs took every place for ${time}.`;
    return failure("run_busy", message, "Try again. The owner can raise CAIRN_RUN_CONCURRENCY.", "unavailable");
  }
  if (timedOut) {
    const fix = "Give a longer timeout, or do less in one run. Installing dependencies counts too.";
    return failure("run_timeout", `The run timed out after ${time}, and was stopped.`, fix, "invalid");
  }
  const fix = "Check that Cairn's folder can be written to, and that the variables are not too large.";
  return failure("run_failed", `The run could not start: ${messageOf(cause)}.`, fix, "internal");
}

export async function executeRun(context: OpContext, request: RunRequest, options: RunOptions): Promise<RunResult> {
  const { runtime, graph } = context;
  const { settings } = runtime;
  const mode = modeOf(context);
  if (!request.code.trim()) throw invalid("Nothing was run: the code is blank.", "Give Python to run.");
  const asked = request.timeout ?? options.defaultTimeout ?? settings.runTimeout;
  if (!(asked >= 1)) throw invalid("Nothing was run: timeout must be at least 1.", "Give it in seconds.");
  const timeout = Math.min(asked, options.maxTimeout ?? settings.runMaxTimeout);

  const { scripts, environments } = await graph.read((view) => resolveRun(view, request));
  const key = new Keyring(runtime);
  const opened = environments.map((environment) => openVariables(environment, key));
  const variables = Object.fromEntries(opened.flatMap((one) => Object.entries(one.variables)));
  const secrets = opened.flatMap((one) => one.secrets);
  const file = await compose(scripts, request.code);
  const inherited = serverVariables(runtime, options.withheld);
  const uv = requireUv(inherited);

  const [stdout, stderr] = [new Output(secrets, settings.runOutput), new Output(secrets, settings.runOutput)];
  const [at, signal] = [Date.now(), AbortSignal.timeout(timeout * 1000)];
  const task: Task = { file, uv, settings, inherited, variables, io: { stdout, stderr, signal } };
  const ended = await inTurn(settings, timeout * 1000, async () => {
    if (mode === "host") return runOnHost(task, options.cacheDir ?? join(settings.home, "python"));
    return (await import("./sandbox.ts")).runInSandbox(task, [key.path, ...(options.hidden ?? [])]);
  }).catch((cause: unknown) => ({ cause }));
  const duration_ms = Date.now() - at;
  const output = { stdout: stdout.end(), stderr: stderr.end() };

  // The code has had its effects, so a log that cannot be written must not hide the result.
  const log = (status: RunEnding["status"], exit_code: number | null): Promise<void> =>
    logRun(graph, scripts, { at, mode, status, exit_code, duration_ms }).catch((error: unknown) => {
      runtime.log.warn({}, `A run was not logged: ${messageOf(error)}`);
      context.notice("This run could not be logged.");
    });
  if (typeof ended === "number") {
    await log("exited", ended);
    return { ...output, exitCode: ended, seconds: duration_ms / 1000, timeout, mode };
  }
  const timedOut = signal.aborted && ended.cause === signal.reason;
  await log(timedOut ? "timeout" : "failed", null);
  throw failureOf(ended.cause, timedOut, timeout, output);
}
