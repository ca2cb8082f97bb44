import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { promisify } from "node:util";
import { type Check, check, failed, note, ok, problem, type Verdict } from "../../base/checks.ts";
import { messageOf } from "../../base/errors.ts";
import { plainLog } from "../../base/log.ts";
import { shellWord } from "../../base/text.ts";
import type { Database } from "../../db/database.ts";
import type { Settings } from "../../settings/settings.ts";
import { requireUv } from "./run/programs.ts";
import { trySandbox } from "./run/sandbox.ts";
import { Keyring, type KeySource } from "./secrets/keyring.ts";
import { lockedNotice } from "./secrets/locked.ts";

async function hasScripts(db: Database): Promise<boolean> {
  return db.read(async ({ sql }) => {
    const open = sql.selectFrom("skill_nodes").select("id").where("removed_in", "is", null);
    return (await open.where("kind", "=", "SCRIPT").limit(1).executeTakeFirst()) !== undefined;
  });
}

/** What is missing is a problem only where it is `needed`. */
async function tool(needed: boolean, look: () => Promise<Verdict>): Promise<Verdict> {
  const verdict = await look().catch(failed);
  if (verdict.status === "ok") return verdict;
  const detail = verdict.detail.replace(/^Nothing was run: (.)/, (_, first: string) => first.toUpperCase());
  return needed ? { ...verdict, detail } : note(`${detail} Nothing here needs it yet.`, verdict.fix);
}

async function tryUv(env: NodeJS.ProcessEnv): Promise<Verdict> {
  const uv = requireUv(env);
  return promisify(execFile)(uv, ["--version"], { timeout: 30_000 }).then(
    ({ stdout }) => ok(`${stdout.trim()}, at ${uv}.`),
    (error: unknown) => problem(`${uv} does not run: ${messageOf(error).trim()}.`, "Install uv again."),
  );
}

export async function checkAll(
  settings: Settings,
  env: NodeJS.ProcessEnv,
  db?: Database,
  visible?: readonly string[],
): Promise<Check[]> {
  const mode = settings.run ?? (settings.profile === "skills" ? "host" : "sandbox");
  const asked = settings.run !== undefined || settings.profile === "skills" || settings.toolsets.includes("skills");
  const needed = asked || (db !== undefined && (await hasScripts(db).catch(() => false)));
  const unused = ok(`Not needed, as --run is ${mode}.`);
  return [
    await check("uv", () => (mode === "off" ? unused : tool(needed, () => tryUv(env)))),
    await check("sandbox", () =>
      mode === "sandbox" ? tool(needed, () => trySandbox(env).then(() => ok("A command runs in it."))) : unused,
    ),
    await check("secrets key", () => checkSecrets(settings, db, visible)),
  ];
}

async function checkSecrets(settings: Settings, db?: Database, visible?: readonly string[]): Promise<Verdict> {
  const source: KeySource = {
    settings,
    log: plainLog(settings.log),
    db: db ?? { dialect: "sqlite", location: settings.db },
  };
  const key = new Keyring(source);
  const { present } = key;
  const locked = await db?.read((session) => lockedNotice(session, source, undefined, visible));
  if (locked) return problem(locked, "Scripts that load those secrets fail until then.");
  if (!present) return ok("No secret needs a key yet.");
  if (process.platform !== "win32" && existsSync(key.path) && statSync(key.path).mode & 0o077)
    return problem(`Other users may read or change ${key.path}.`, `Run: chmod 600 ${shellWord(key.path)}`);
  if (key.warning) return note(key.warning);
  return ok(db ? "The key opens every stored secret." : "The key is well formed.");
}
