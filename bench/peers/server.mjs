// Runs an HTTP server on one core, with all its threads and children. Linux only.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../scripts/postgres-server.mjs";
import { send } from "../http.mjs";

const START_LIMIT_MS = 180_000;

/** The last core that this process may use. */
const core = () => readFileSync("/proc/self/status", "utf8").match(/^Cpus_allowed_list:.*?(\d+)$/m)[1];

export const canPin = () => process.platform === "linux" && spawnSync("taskset", ["--version"]).status === 0;

/** Threads and processes come and go, as PostgreSQL's workers do, and one that has ended counts as `nothing`. */
function unlessEnded(read, nothing) {
  try {
    return read();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return nothing;
    throw error;
  }
}

/** A process and its descendants. */
function family(pid) {
  const childrenOf = (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [];
  const threads = unlessEnded(() => readdirSync(`/proc/${pid}/task`), []);
  return [pid, ...threads.flatMap((thread) => unlessEnded(() => childrenOf(thread), [])).flatMap(family)];
}

export const sumOverFamily = (pid, measure) =>
  family(pid).reduce((sum, member) => sum + unlessEnded(() => measure(member), 0), 0);

/** Moves running processes to the core. Those that they start later inherit it. */
export function pinFamily(pid) {
  for (const member of family(pid)) execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", core(), member]);
}

/** Starts `command(port)` in `folder`, with only this `env`, and waits until it answers at `health`. */
export async function startServer({ command, env, health }, folder) {
  const port = await freePort();
  const spawnedAt = performance.now();
  const child = spawn("taskset", ["--cpu-list", core(), ...command(String(port))], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, LANG: "C.UTF-8", ...env },
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => {
      log = (log + chunk).slice(-3000);
    });
  const kill = () => child.kill();
  process.once("exit", kill);
  const ended = once(child, "exit").then(() => process.off("exit", kill));
  const url = `http://127.0.0.1:${port}`;
  const close = () => Promise.all([kill(), ended]);

  while (!(await send(url + health).catch(() => false))) {
    if (child.exitCode !== null || child.signalCode || performance.now() - spawnedAt > START_LIMIT_MS) {
      await close();
      throw new Error(`${command(port).join(" ")} did not start:\n${log}`);
    }
    await sleep(10);
  }
  const post = (path, input) =>
    send(url + path, input).catch((cause) => {
      throw new Error(`${cause.message}\nThe server's last words:\n${log}`, { cause });
    });
  return { pid: child.pid, spawnedAt, post, close };
}
