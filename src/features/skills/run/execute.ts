import { join } from "node:path";
import { Semaphore } from "async-mutex";
import { CairnError, invalid, messageOf } from "../../../base/errors.ts";
import { count } from "../../../base/text.ts";
import { until } from "../../../models/waiting.ts";
import { forbidden } from "../../../ops/access.ts";
import { cancelled } from "../../../ops/cancellation.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { Outside } from "../../../ops/idempotency.ts";
import type { Settings } from "../../../settings/settings.ts";
import { compose } from "../compose/compose.ts";
import { Keyring } from "../secrets/keyring.ts";
import { openVariables } from "../secrets/variables.ts";
import { runOnHost } from "./host.ts";
import { limitHint } from "./limits.ts";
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

/** Waits for a place until `signal`, and gives the function that frees it. */
async function takeTurn(settings: Settings, signal: AbortSignal): Promise<() => void> {
  const semaphore = turns.get(settings) ?? new Semaphore(settings.runConcurrency);
  turns.set(settings, semaphore);
  const turn = semaphore.acquire().then(([, release]) => release);
  try {
    return await until([signal], () => turn);
  } catch {
    void turn.then((release) => release());
    throw new CairnError("run_busy", {
      kind: "unavailable",
      message: "Nothing was run: other runs took every place until its time was up.",
      fix: "Try again. The owner can raise CAIRN_RUN_CONCURRENCY.",
    });
  }
}

/** Its usual advice, to run on the host, would not help. */
function whenGated(error: CairnError): CairnError {
  return new CairnError("policy_gated", {
    kind: "forbidden",
    message: `${error.message} In a gated project an agent runs code only in the sandbox, as on the host it could read the secrets.`,
    fix: "The owner can set up the sandbox (`cairn doctor` says what it lacks), or run the code with --as-owner.",
  });
}

function couldNotStart(cause: unknown): CairnError {
  return new CairnError("run_failed", {
    kind: "internal",
    message: `The run could not start: ${messageOf(cause)}.`,
    fix: "Check that Cairn's folder can be written to, and that the variables are not too large.",
  });
}

function timedOut(timeout: number): CairnError {
  return new CairnError("run_timeout", {
    kind: "invalid",
    message: `The run timed out after ${count(timeout, "second")}, and was stopped.`,
    fix: "Give a longer timeout, or do less in one run. Installing dependencies counts too.",
  });
}

function withOutput({ code, kind, message, fix }: CairnError, output: Record<string, string>): CairnError {
  const shown = Object.entries(output).flatMap(([name, text]) => (text ? `\n${name} so far:\n${text.trimEnd()}` : []));
  return new CairnError(code, { kind, message: message + shown.join(""), fix, details: output });
}

/** The errors of a run that had started. */
const STOPPED: Record<string, RunEnding["status"]> = {
  run_timeout: "timeout",
  run_limit: "limit",
  cancelled: "cancelled",
};

/** Aborts, with the error to give, when the call is cancelled or the time is up. */
function stopFor(call: AbortSignal, timeout: number): { signal: AbortSignal; clear(): void } {
  const stop = new AbortController();
  const cancel = (): void =>
    stop.abort(cancelled("The run was cancelled, and was stopped.", "Check what it had done before you run it again."));
  const timer = setTimeout(() => stop.abort(timedOut(timeout)), timeout * 1000);
  call.addEventListener("abort", cancel);
  function clear(): void {
    clearTimeout(timer);
    call.removeEventListener("abort", cancel);
  }
  return { signal: stop.signal, clear };
}

export async function executeRun(
  context: OpContext,
  request: RunRequest,
  options: RunOptions,
  { db, acted }: Outside,
): Promise<RunResult> {
  const { runtime, graph, caller } = context;
  const { settings } = runtime;
  const chosen = modeOf(context);
  if (!request.code.trim()) throw invalid("Nothing was run: the code is blank.", "Give Python to run.");
  const asked = request.timeout ?? options.defaultTimeout ?? settings.runTimeout;
  if (!(asked >= 1)) throw invalid("Nothing was run: timeout must be at least 1.", "Give it in seconds.");
  const timeout = Math.min(asked, options.maxTimeout ?? settings.runMaxTimeout);

  const { scripts, environments, gated } = await graph.read((view) =>
    resolveRun(view, request, caller.role === "owner"),
  );
  // On the host a script could read the key for secrets, and write to the database past the gate.
  const mode = gated ? "sandbox" : chosen;
  const key = new Keyring(runtime);
  const opened = environments.map((environment) => openVariables(environment, key));
  const variables = Object.fromEntries(opened.flatMap((one) => Object.entries(one.variables)));
  const secrets = opened.flatMap((one) => one.secrets);
  const file = await compose(scripts, request.code);
  const inherited = serverVariables(runtime, options.withheld);
  const uv = requireUv(inherited);

  context.signal.throwIfAborted();
  const [stdout, stderr] = [new Output(secrets, settings.runOutput), new Output(secrets, settings.runOutput)];
  const [at, { signal, clear }] = [Date.now(), stopFor(context.signal, timeout)];
  const task: Task = { file, uv, settings, inherited, variables, io: { stdout, stderr, signal } };
  async function start(): Promise<number> {
    if (mode === "host") return runOnHost(task, options.cacheDir ?? join(settings.home, "python"));
    return (await import("./sandbox.ts")).runInSandbox(task, [key.path, ...(options.hidden ?? [])]);
  }
  const ended = await takeTurn(settings, signal)
    .then((release) => start().finally(release))
    .catch((cause: unknown) => (cause instanceof CairnError ? cause : couldNotStart(cause)))
    .finally(clear);
  const duration_ms = Date.now() - at;
  const output = { stdout: stdout.end(), stderr: stderr.end() };
  const [status, exit_code] =
    typeof ended === "number" ? (["exited", ended] as const) : [STOPPED[ended.code] ?? "failed", null];
  if (status !== "failed") acted();

  // The code has had its effects, so a log that cannot be written must not hide the result.
  await logRun(db, graph, scripts, { at, mode, status, exit_code, duration_ms }).catch((error: unknown) => {
    runtime.log.warn({}, `A run was not logged: ${messageOf(error)}`);
    context.notice("This run could not be logged.");
  });
  if (typeof ended !== "number")
    throw withOutput(gated && ended.code === "no_sandbox" ? whenGated(ended) : ended, output);
  const hint = ended === 0 ? undefined : limitHint(output.stderr, settings);
  if (hint) output.stderr += `${hint}\n`;
  return { ...output, exitCode: ended, seconds: duration_ms / 1000, timeout, mode };
}
