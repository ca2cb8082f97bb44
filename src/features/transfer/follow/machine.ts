import { createHmac, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../../base/text.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import type { Follow } from "./tables.ts";

/** A turn that was not renewed for so long is free, even if another process has its holder's number. */
const STALE_MS = 20_000;

const fileIn = ({ settings }: Runtime, name: string): string => join(settings.home, "following", name);

/** False until something has been followed from here, so that nothing need be asked of the store. */
export const hasKey = (runtime: Runtime): boolean => existsSync(fileIn(runtime, "key"));

export function makeKey(runtime: Runtime): void {
  mkdirSync(fileIn(runtime, ""), { recursive: true, mode: 0o700 });
  if (!hasKey(runtime)) writeFileSync(fileIn(runtime, "key"), randomBytes(32), { mode: 0o600, flush: true });
}

/** The key is in no store, so whoever can write to a shared one still cannot make this machine read a path. */
export function sealOf(runtime: Runtime, path: string): string | undefined {
  if (!hasKey(runtime)) return undefined;
  return createHmac("sha256", readFileSync(fileIn(runtime, "key")))
    .update(path)
    .digest("base64url");
}

export const isOwn = (runtime: Runtime, { seal, path }: Follow): boolean => seal === sealOf(runtime, path);

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Which of this machine's processes reads a path. Two may for a moment, which only does the work twice. */
export class Turn {
  readonly #file: string;
  readonly #mark = `${process.pid} ${randomBytes(6).toString("hex")}`;

  constructor(runtime: Runtime, { project_id, seal }: Follow) {
    this.#file = fileIn(runtime, digest(`${runtime.db.location} ${project_id} ${seal}`));
  }

  get isAnothers(): boolean {
    const { mark, age } = this.#holder();
    return mark !== this.#mark && age < STALE_MS && isAlive(Number.parseInt(mark, 10));
  }

  /** Takes or renews it, unless another has it. */
  take(): boolean {
    if (this.isAnothers) return false;
    const { mark, age } = this.#holder();
    if (mark !== this.#mark || age > STALE_MS / 4) writeFileSync(this.#file, this.#mark);
    return true;
  }

  release(): void {
    if (this.#holder().mark === this.#mark) rmSync(this.#file, { force: true });
  }

  #holder(): { mark: string; age: number } {
    try {
      return { mark: readFileSync(this.#file, "utf8"), age: Math.abs(Date.now() - statSync(this.#file).mtimeMs) };
    } catch {
      return { mark: "", age: Number.POSITIVE_INFINITY };
    }
  }
}
