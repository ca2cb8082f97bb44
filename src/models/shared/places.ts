// Where the processes that serve models listen. Each has a socket of its own, whose name is never used again, so no two
// contend for one and a dead one's can be removed without a lock. Names sort by age.
import { createHash, randomBytes } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };

/** A socket's path has at most 103 bytes on macOS, and a name here has 25. */
const LONGEST_FOLDER = 77;
/** A socket exists for a moment before it is listened on. */
const SETTLED_MS = 5000;
const WINDOWS = process.platform === "win32";

/** Any user can take the name of a pipe whose process has died. */
function isOwnProcess(name: string): boolean {
  try {
    return process.kill(Number(name.split("-")[3]), 0);
  } catch {
    return false;
  }
}

export class Places {
  readonly #folder: string;
  /** Only processes of one version, with one folder, serve each other. */
  readonly #group: string;

  constructor(home: string) {
    const own = join(home, "run");
    const fits = WINDOWS || Buffer.byteLength(own) <= LONGEST_FOLDER;
    // Not TMPDIR, which clients pass to hooks and keep from servers.
    this.#folder = fits ? own : `/tmp/cairn-${process.getuid?.()}`;
    this.#group = createHash("sha256")
      .update(`${manifest.version} ${fits ? "" : home}`)
      .digest("hex")
      .slice(0, 8);
  }

  /** The group's names, oldest first. */
  names(): string[] {
    return this.all().filter((name) => name.startsWith(this.#group) && (!WINDOWS || isOwnProcess(name)));
  }

  /** None if anyone else could have put a socket there. */
  all(): string[] {
    try {
      return this.#isPrivate() ? readdirSync(this.#folder).sort() : [];
    } catch {
      return [];
    }
  }

  address(name: string): string {
    return WINDOWS ? `\\\\.\\pipe\\cairn-${name}` : join(this.#folder, name);
  }

  /** Has `listen` listen at a new address, and gives its name. */
  take(listen: (address: string) => void): string {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (!this.#isPrivate()) throw new Error(`${this.#folder} is not this user's alone.`);
    const born = Date.now().toString(36).padStart(9, "0");
    const name = [this.#group, born, randomBytes(3).toString("hex"), ...(WINDOWS ? [process.pid] : [])].join("-");
    listen(this.address(name));
    // A pipe is in no folder, so an empty file stands for it.
    if (WINDOWS) writeFileSync(join(this.#folder, name), "");
    else chmodSync(this.address(name), 0o600);
    return name;
  }

  remove(name: string): void {
    try {
      rmSync(join(this.#folder, name));
    } catch {
      // Another process was first.
    }
  }

  /** Removes a name if connecting to it failed because its process is gone. */
  removeIfDead(name: string, { code }: NodeJS.ErrnoException): void {
    const age = Date.now() - Number.parseInt(name.split("-")[1] ?? "", 36);
    if ((code === "ECONNREFUSED" || code === "ENOENT") && Math.abs(age) > SETTLED_MS) this.remove(name);
  }

  #isPrivate(): boolean {
    const found = lstatSync(this.#folder);
    return found.isDirectory() && (WINDOWS || (found.uid === process.getuid?.() && (found.mode & 0o077) === 0));
  }
}
