import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";

const WINDOWS = process.platform === "win32";
/** How long a process that left the group may hold the output open. */
const DRAIN_MS = 500;

interface Sink {
  push(chunk: Buffer): void;
}

/** Resolves if the process must be stopped, with why and with all that it has started. Rejects at `ended`. */
export type Supervisor = (pid: number, ended: AbortSignal) => Promise<{ error: Error; pids: number[] }>;

export interface Launch {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** Written before the end-of-file. */
  input?: string;
  stdout: Sink;
  stderr: Sink;
  signal: AbortSignal;
  supervise?: Supervisor;
}

/** Linux lists a process's children, which finds those that began a group of their own. */
function descendantsOf(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
      .flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);
  } catch {
    return [];
  }
}

/** A negative number names a group. */
function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended, or leads no group.
  }
}

function killTree(pid: number): void {
  if (WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
  else for (const leader of [pid, ...descendantsOf(pid)]) kill(-leader);
}

/** Its input closes however Cairn ends, even by SIGKILL, and it then ends the run that nothing would time out. */
function watchdogOf(pid: number): ChildProcess {
  const args = ["-c", `read line; kill -s KILL -- -${pid}`];
  return spawn("/bin/sh", args, { env: {}, detached: true, stdio: ["pipe", "ignore", "ignore"] }).on("error", () => {});
}

/** Gives the exit code, negative for a signal as in Python. If stopped, it kills all that it started, and throws. */
export async function runProcess(command: string, args: string[], launch: Launch): Promise<number> {
  const { env, cwd, input, signal } = launch;
  signal.throwIfAborted();
  const child = spawn(command, args, { env, cwd, detached: !WINDOWS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];
  const [exited, closed] = [once(child, "exit"), once(child, "close")];
  child.stdin.on("error", () => {}).end(input);
  child.stdout.on("data", (chunk: Buffer) => launch.stdout.push(chunk));
  child.stderr.on("data", (chunk: Buffer) => launch.stderr.push(chunk));
  const watchdog = WINDOWS ? undefined : watchdogOf(pid);
  const stop = (): void => killTree(pid);
  signal.addEventListener("abort", stop);
  const ended = new AbortController();
  let excess: Error | undefined;
  launch.supervise?.(pid, ended.signal).then(
    ({ error, pids }) => {
      if (ended.signal.aborted) return;
      excess = error;
      stop();
      for (const one of pids) kill(one);
    },
    () => {},
  );

  const [code, killedBy] = (await exited) as [number | null, NodeJS.Signals];
  const stopped = excess ?? (signal.aborted ? signal.reason : undefined);
  ended.abort();
  signal.removeEventListener("abort", stop);
  if (!WINDOWS) kill(-pid);
  watchdog?.kill("SIGKILL");
  // The second step lets output that is already in the pipe be read first, however busy the server was.
  const drain = setTimeout(() => setImmediate(() => [child.stdout.destroy(), child.stderr.destroy()]), DRAIN_MS);
  await closed;
  clearTimeout(drain);
  if (stopped) throw stopped;
  return code ?? -constants.signals[killedBy];
}
