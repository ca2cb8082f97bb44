import { readdirSync, readFileSync } from "node:fs";
import { lstat, opendir, readFile, statfs } from "node:fs/promises";
import { join } from "node:path";
import { distinct, sum } from "../../../base/lists.ts";

/** A process may end at any moment, and only Linux has /proc. */
const procFile = (pid: number, name: string): Promise<string> =>
  readFile(`/proc/${pid}/${name}`, "utf8").catch(() => "");

const field = (text: string, name: string): number =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1] ?? 0);

function kinOf(pid: number): { parent: number; session: number } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { parent: Number(parent), session: Number(session) };
  } catch {
    return undefined;
  }
}

/** The processes that a session's leader has started, at any depth. One that was seen stays known when its parent ends. */
export class Offspring {
  readonly #leader: number;
  #known = new Map<number, boolean>();

  constructor(leader: number) {
    this.#leader = leader;
  }

  list(): number[] {
    if (process.platform !== "linux") return [];
    const known = new Map([[this.#leader, true]]);
    const belongs = (pid: number): boolean => {
      let ours = known.get(pid) ?? this.#known.get(pid);
      if (ours === undefined) {
        const kin = kinOf(pid);
        ours = kin !== undefined && (kin.session === this.#leader || belongs(kin.parent));
      }
      known.set(pid, ours);
      return ours;
    };
    const pids = readdirSync("/proc").map(Number).filter(Number.isInteger).filter(belongs);
    this.#known = known;
    return pids.filter((pid) => pid !== this.#leader);
  }
}

/** Pages that processes share are counted once, and those of mapped files, which the system can drop, not at all. */
export async function memoryOf(pids: number[]): Promise<number> {
  const rollups = await Promise.all(pids.map((pid) => procFile(pid, "smaps_rollup")));
  return 1024 * sum(rollups.map((text) => field(text, "Pss") - field(text, "Pss_File") + field(text, "SwapPss")));
}

/** Bytes written to disks, with those of children that have ended. */
export async function writtenBy(pids: number[]): Promise<number> {
  const counters = await Promise.all(pids.map((pid) => procFile(pid, "io")));
  return sum(counters.map((text) => field(text, "write_bytes") - field(text, "cancelled_write_bytes")));
}

const SMALLEST_FILE = 4096;

/** The space that a folder takes, counted no further than `most`. Empty files take some too. */
export async function sizeOf(folder: string, most: number): Promise<number> {
  let size = 0;
  const folders = [folder];
  for (const parent of folders) {
    for await (const { name } of await opendir(parent).catch(() => [])) {
      const stats = await lstat(join(parent, name)).catch(() => undefined);
      if (stats?.isDirectory()) folders.push(join(parent, name));
      size += Math.max((stats?.blocks ?? 0) * 512, SMALLEST_FILE);
      if (size > most) return size;
    }
  }
  return size;
}

/** The sandbox hides a folder under an empty one in memory, to which a script can write. This is what those hold. */
export async function inMemoryFolders(pids: number[]): Promise<number> {
  for (const pid of pids.toReversed()) {
    const mounts = (await procFile(pid, "mountinfo")).matchAll(/^\S+ \S+ \S+ \/ (\S+) rw\b.* - tmpfs /gm);
    const paths = distinct(Array.from(mounts, ([, path = ""]) => path)).map((path) =>
      path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8))),
    );
    const found = await Promise.allSettled(paths.map((path) => statfs(`/proc/${pid}/root${path}`)));
    const used = found.flatMap((one) =>
      one.status === "fulfilled" ? (one.value.blocks - one.value.bfree) * one.value.bsize : [],
    );
    if (used.length > 0) return sum(used);
  }
  return 0;
}
