import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CairnError } from "../../../base/errors.ts";
import type { Settings } from "../../../settings/settings.ts";
import type { Supervisor } from "./process.ts";
import { inMemoryFolders, memoryOf, Offspring, sizeOf, writtenBy } from "./usage.ts";

const MB = 2 ** 20;
const LOOK_MS = 100;
/** Linux counts threads as processes. */
const THREADS_EACH = 8;
/** Two of bubblewrap, a shell and two of the helper, which are not the script's. */
const SANDBOX_PROCESSES = 5;

type Limits = Pick<Settings, "runMemory" | "runDisk" | "runProcesses">;

/** The kernel's limit is on all of a user's threads, so it is set above those that the machine has now. */
function mostThreads(processes: number): number {
  if (process.platform !== "linux" || processes === 0) return 0;
  return Number(/\/(\d+)/.exec(readFileSync("/proc/loadavg", "utf8"))?.[1] ?? 0) + processes * THREADS_EACH;
}

/**
 * Python that has the kernel bind its process and each that it starts. These limits act at once, but on one process
 * or file at a time. macOS takes no limit on memory.
 */
export function kernelLimits({ runMemory, runDisk, runProcesses }: Limits): string {
  const memory = process.platform === "linux" ? runMemory : 0;
  const limits = Object.entries({ DATA: memory * MB, FSIZE: runDisk * MB, NPROC: mostThreads(runProcesses) });
  const wanted = limits.filter(([, most]) => most > 0).map(([name, most]) => `(resource.RLIMIT_${name}, ${most})`);
  return `import resource
for kind, most in [(resource.RLIMIT_CORE, 0), ${wanted.join(", ")}]:
    resource.setrlimit(kind, [most if old == resource.RLIM_INFINITY else min(old, most) for old in resource.getrlimit(kind)])
`;
}

function overLimit(what: string, variable: string): CairnError {
  return new CairnError("run_limit", {
    kind: "invalid",
    message: `The run ${what}, and was stopped.`,
    fix: `Do less in one run. The owner can raise ${variable}.`,
  });
}

/** Keeps the sums over a run's processes within the limits. `scratch` is given for a run in the sandbox. */
export function supervisor({ runMemory, runDisk, runProcesses }: Limits, scratch?: string): Supervisor {
  async function diskOf(pids: number[]): Promise<number> {
    const held = scratch ? (await sizeOf(scratch, runDisk * MB)) + (await inMemoryFolders(pids)) : 0;
    return Math.max(held, await writtenBy(pids));
  }

  async function excess(pids: number[]): Promise<CairnError | undefined> {
    if (runProcesses > 0 && pids.length > runProcesses + (scratch ? SANDBOX_PROCESSES : 0))
      return overLimit(`had more than ${runProcesses} processes`, "CAIRN_RUN_PROCESSES");
    if (runMemory > 0 && (await memoryOf(pids)) > runMemory * MB)
      return overLimit(`took more than ${runMemory} MB of memory`, "CAIRN_RUN_MEMORY");
    return undefined;
  }

  return async (leader, ended) => {
    const offspring = new Offspring(leader);
    /** Each check has a loop of its own, as measuring a folder of many files takes long. */
    async function watch(check: (pids: number[]) => Promise<CairnError | undefined>): ReturnType<Supervisor> {
      for (;;) {
        await sleep(LOOK_MS, undefined, { signal: ended });
        const error = await check(offspring.list());
        if (error) return { error, pids: offspring.list() };
      }
    }
    const full = overLimit(`wrote more than ${runDisk} MB`, "CAIRN_RUN_DISK");
    // A folder that the script removes while it is measured is measured again.
    const overDisk = async (pids: number[]): Promise<CairnError | undefined> =>
      runDisk > 0 && (await diskOf(pids).catch(() => 0)) > runDisk * MB ? full : undefined;
    return Promise.race([watch(excess), watch(overDisk)]);
  };
}

/** What the kernel's limits look like from Python does not say whose they are. */
export function limitHint(stderr: string, { runMemory, runDisk }: Limits): string | undefined {
  if (runMemory > 0 && /MemoryError|Cannot allocate memory|can't start new thread/.test(stderr))
    return `A run may take ${runMemory} MB of memory. The owner can raise CAIRN_RUN_MEMORY.`;
  if (runDisk > 0 && stderr.includes("File too large"))
    return `A run may write ${runDisk} MB. The owner can raise CAIRN_RUN_DISK.`;
  return undefined;
}
