// The prompt hook's small bundle uses this too, so it imports little.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";

/** What tells this machine from another with the same host name. Undefined if Cairn's folder cannot be written. */
export function machineId(home: string): string | undefined {
  const file = join(home, "machine-id");
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    // Of two processes that append at once, both read the first's.
    if (!existsSync(file)) writeFileSync(file, `${randomBytes(6).toString("hex")}\n`, { flag: "a", mode: 0o600 });
    return /[\da-f]{12}/.exec(readFileSync(file, "utf8"))?.[0];
  } catch {
    return undefined;
  }
}

let own: { home: string; name?: string } | undefined;

/** A process is on one machine, so the first folder that it opens names that. Nothing is written until it is asked for. */
export function nameMachineBy(home: string): void {
  own ??= { home };
}

/** This machine, in the places of sources. */
export function machineName(): string {
  if (!own) return hostname();
  own.name ??= [hostname(), machineId(own.home)].filter(Boolean).join("#");
  return own.name;
}
