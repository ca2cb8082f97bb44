import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { parse } from "dotenv";
import { count, quoted, shellWord } from "../../../base/text.ts";
import { profiles } from "../../../catalog.ts";
import { isRecord } from "../../../ops/arguments.ts";
import { PERSONAL } from "../../../settings/settings.ts";
import type { Machine } from "../clients.ts";
import { cannotSwap } from "./store.ts";
import type { Swap } from "./swap.ts";
import { filledIn } from "./variables.ts";

/** What became of an old server's data. */
export interface ImportedData {
  /** Absent if no store was read. */
  project?: string;
  counts?: { entities: number; facts: number };
  report: string;
}

const SYSTEM_VARIABLE =
  /^(PATH|HOME|USER(PROFILE)?|(LOCAL)?APPDATA|SYSTEMROOT|TE?MP(DIR)?|XDG_\w+|npm_config_(cache|prefix))$/i;

const namesStore = (variable: string): boolean =>
  Object.values(profiles).some(({ original }) => original.storeVariables.test(variable));

/** The variables that the client would give the server. One that only the client can fill in is undefined. */
function variablesFor({ old, client, fields }: Swap, place: Machine): NodeJS.ProcessEnv {
  const fill = (text: unknown): string | undefined => filledIn(String(text), old.entry, client, place);
  const forwarded = Array.isArray(fields.env_vars) ? fields.env_vars : [];
  // This shell's DATABASE_URL is more likely another program's, and Cairn would make its tables there.
  const isInherited = (name: string): boolean =>
    SYSTEM_VARIABLE.test(name) ||
    forwarded.includes(name) ||
    name === "CAIRN_SECRET_KEY" ||
    (client.variables.startsWith("all") && namesStore(name) && name !== "DATABASE_URL");
  const envFile = fields.envFile === undefined ? undefined : fill(fields.envFile);
  const own = Object.entries(isRecord(fields.env) ? fields.env : {}).filter(([, value]) => value !== null);
  return {
    ...Object.fromEntries(Object.entries(place.env).filter(([name]) => isInherited(name))),
    ...(envFile && existsSync(envFile) ? parse(readFileSync(envFile)) : {}),
    ...Object.fromEntries(own.map(([name, value]) => [name, fill(value)])),
  };
}

/** Why the store cannot be told from here, if so. */
function unknownPart({ old, fields }: Swap, env: NodeJS.ProcessEnv): string | undefined {
  const { file } = old.original;
  const isRelative = (name: string, value: string): boolean =>
    name === file?.variable && !file.besideScript && !/^([/\\~]|\w:|:memory:)/.test(value) && !old.cwd;
  const unknown = Object.entries(env).find(
    ([name, value]) => namesStore(name) && (value === undefined || isRelative(name, value)),
  );
  return (
    unknown?.[0] ??
    (String(fields.envFile).includes("${workspaceFolder") && !old.entry.workspace ? "envFile" : undefined)
  );
}

/**
 * Starts the entry's own command once, which imports the old store as any start of that profile does.
 * Throws if there is a store and its data did not arrive.
 */
export async function bringData(swap: Swap, place: Machine): Promise<ImportedData> {
  const { old, fields } = swap;
  const env = variablesFor(swap, place);
  const unknown = unknownPart(swap, env);
  if (unknown) {
    return {
      report: `Its ${unknown} is known only to the client, so its data is imported when the client first starts it.`,
    };
  }
  const args = [...(fields.args as string[]), "status", "--json", "--log", "info", "--embeddings", "none"];
  const cwd = old.cwd && existsSync(old.cwd) ? old.cwd : place.home;
  const started = promisify(execFile)(String(fields.command), args, { env, cwd, maxBuffer: 2 ** 28 });
  const { stdout, stderr } = await started.catch((failure: { stderr: string }) => {
    const last = failure.stderr.trim().split("\n").at(-1) ?? "";
    if (!last.startsWith('{"error"')) throw cannotSwap(old, last, "Run setup again.");
    const { message, fix } = JSON.parse(last).error;
    throw cannotSwap(old, message, fix);
  });

  const { project, counts: { entities = 0, facts = 0 } = {} } = JSON.parse(stdout);
  const said = stderr.replace(/^cairn: (warning: )?/gm, "").trim();
  // A profile starts even if it cannot read the old store, and only warns.
  const cameEmpty = entities === 0 && !/^Added [1-9]/m.test(said);
  if (/^cairn: warning: /m.test(stderr) && (cameEmpty || / not imported\b/.test(said)))
    throw cannotSwap(old, `none of its data could be imported.\n${said}`, "Put that right, then run setup again.");
  if (project === PERSONAL && said === "") {
    const { needs } = old.original;
    if (needs) {
      throw cannotSwap(
        old,
        "its database is not named in its settings.",
        `Add ${needs} to the entry's env, then run setup again.`,
      );
    }
    return {
      report: `No store of its own was found, so nothing was imported and it uses the project "${PERSONAL}". If it has a file, run: cairn import FILE`,
    };
  }
  const holds = `The project ${quoted(project)} holds ${count(entities, "entity")} and ${count(facts, "fact")}.`;
  const reach =
    project === PERSONAL
      ? ""
      : `\nCairn's own tools and hooks work in another project. To have them use this one, run: cairn setup --project ${shellWord(project)}`;
  const why = entities === 0 ? "is empty or does not exist yet" : "came in earlier, if it has one";
  return {
    project,
    counts: { entities, facts },
    report: `${said || `Nothing was imported now: its store ${why}.`}\n${holds}${reach}`,
  };
}
