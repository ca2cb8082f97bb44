import { existsSync } from "node:fs";
import { isRecord } from "../../../ops/arguments.ts";
import type { Client } from "../clients.ts";
import { type CairnInstallation, entryFields } from "../installation.ts";
import type { OldServer } from "./replaced.ts";
import { cannotSwap, envFileOf, storeVariables } from "./store.ts";

/** An old server's entry, as it will be. */
export interface Swap {
  old: OldServer;
  client: Client;
  fields: Record<string, unknown>;
}

/** The old entry with Cairn's command. Its name, variables and other fields stay. */
export function planSwap(old: OldServer, client: Client, cairn: CairnInstallation, store?: string): Swap {
  const { entry, profile } = old;
  const moved = Object.entries(storeVariables(old, store)).filter(([name, value]) => entry.env[name] !== value);
  const envFile = envFileOf(old);
  if (envFile && !existsSync(envFile))
    throw cannotSwap(old, `it reads ${envFile}, which is missing.`, "Put that file back.");
  const env = moved.length > 0 ? { env: { ...(entry.fields.env as object), ...Object.fromEntries(moved) } } : {};
  // A project is left out, as the old store gets one of its own, and so is a server, which runs no profile for others.
  const { project: _, server: __, ...shared } = cairn.carried;
  const words = [cairn.node, ...(envFile ? [`--env-file=${envFile}`] : []), cairn.script, "--profile", profile];
  return { old, client, fields: entryFields({ ...entry.fields, ...env }, words, { ...shared, profile }) };
}

/** A swapped entry with its old command and store. What the user has added since stays. */
export function swappedBack(now: Record<string, unknown>, old: OldServer): Record<string, unknown> {
  const { command, args, env: before } = old.entry.fields;
  const ofSwap = (name: string): boolean => name in old.env || /^CAIRN_|_PATH$/.test(name);
  const kept = Object.entries(isRecord(now.env) ? now.env : {}).filter(([name]) => !ofSwap(name));
  const env =
    before === undefined && kept.length === 0 ? undefined : { ...(before as object), ...Object.fromEntries(kept) };
  return { ...now, command, args, env };
}
