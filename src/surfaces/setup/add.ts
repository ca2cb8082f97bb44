import { CairnError, invalid } from "../../base/errors.ts";
import { HOOK_CLIENTS, type Hook } from "../hooks/clients.ts";
import { leftBehind } from "./connection.ts";
import { REFUSAL_FIX, refusalOf } from "./dialect.ts";
import { entriesIn, missingPart, OWN_NAME, profileOf, type ServerEntry, startsCairn } from "./entries.ts";
import { installHooks, removeHooks } from "./hook-entries.ts";
import { asFlags, entryFields, holdsPassword, repointed, settingsIn } from "./installation.ts";
import { passKeys } from "./keys.ts";
import type { ClientPlan } from "./plan.ts";

const PLACEHOLDER = /\$\{|^\$\w/;

export interface HookChoices {
  hooks: boolean;
  /** Undefined leaves the hook that stores conversations as it is. */
  ingest?: boolean;
}

/** The entry that serves Cairn's own tools, under whatever name the user gave it. */
function ownEntry(entries: ServerEntry[]): ServerEntry | undefined {
  const direct = entries.filter(({ path }) => path.length === 2);
  return (
    direct.find(({ name }) => name === OWN_NAME) ?? direct.find((entry) => startsCairn(entry) && !profileOf(entry))
  );
}

const plannedEntry = ({ client, servers, run }: ClientPlan): ServerEntry | undefined =>
  ownEntry(entriesIn(servers, client, run.scope, run.place));

/** The settings in Cairn's entry as planned, which the user may have edited. Hooks and swaps must use the same store. */
export function ownSettings(plan: ClientPlan): Record<string, string> {
  const { toolsets: _, ...settings } = settingsIn(plannedEntry(plan) ?? { words: [], env: {} });
  return settings;
}

function addServer(plan: ClientPlan): void {
  const { client, servers, run } = plan;
  const { cairn } = run;
  const own = ownEntry(plan.entries);
  if (own && !startsCairn(own)) {
    throw new CairnError("name_taken", {
      kind: "conflict",
      message: `${servers.file} has a server named "${OWN_NAME}" that does not start Cairn on this machine.`,
      fix: "Rename it or take it out, then run cairn setup.",
    });
  }
  if (own) {
    const { db } = settingsIn(own);
    if (cairn.dropped.includes("db") && db && db !== cairn.db) plan.notes.push(...leftBehind(db));
    servers.set(own.path, entryFields(own.fields, repointed(own.words, cairn), cairn.carried, cairn.dropped));
    return;
  }
  const isAuto = client.coding && !cairn.carried.profile;
  const settings = { ...(isAuto ? { project: "auto" } : {}), ...cairn.carried };
  const { env, ...fields } = entryFields({ ...client.fields, env: client.env }, [cairn.node, cairn.script], settings);
  servers.set([client.key, OWN_NAME], env ? { ...fields, env } : fields);
}

/** Swapped entries follow this installation. One for another copy of Cairn is left alone while that copy exists. */
function repointOthers({ entries, servers, run }: ClientPlan): void {
  const own = ownEntry(entries);
  const follows = (entry: ServerEntry): boolean => !!(profileOf(entry) ?? missingPart(entry.words));
  for (const entry of entries.filter((other) => other !== own && startsCairn(other) && follows(other)))
    servers.set(entry.path, entryFields(entry.fields, repointed(entry.words, run.cairn), {}));
}

function addHooks(plan: ClientPlan, ingest: boolean | undefined): void {
  const { run } = plan;
  const settings = ownSettings(plan);
  const file = settings.profile ? undefined : plan.hooks();
  if (!file) return;
  const unfilled = Object.keys(settings).find((key) => PLACEHOLDER.test(settings[key] ?? ""));
  if (unfilled) {
    plan.notes.push(
      `Hooks were left as they are: the entry's ${unfilled} holds a variable, which the client fills in only for servers. Set it in Cairn's settings.json instead, and run setup again.`,
    );
    return;
  }
  const words = [run.cairn.node, run.cairn.script, ...asFlags(settings)];
  const wanted: Hook[] = ingest ? ["start", "prompt", "end"] : ["start", "prompt"];
  const earlier = file.draft.edits.length;
  if (ingest === false) removeHooks(file.draft, file.name, ["end"]);
  installHooks(file.draft, file.name, run.place.platform, words, wanted);
  const { afterwards } = HOOK_CLIENTS[file.name];
  if (afterwards && file.draft.edits.length > earlier) plan.afterwards.push(afterwards);
  if (holdsPassword(settings.db))
    plan.notes.push(
      `The hooks' commands hold the database's password. To avoid that, set "db" in Cairn's settings.json instead.`,
    );
}

/** Plans Cairn's entry and hooks. */
export function planAdding(plan: ClientPlan, { hooks, ingest }: HookChoices): void {
  const { scope, cairn } = plan.run;
  if (scope === "project" && holdsPassword(cairn.carried.db)) {
    throw invalid(
      `${plan.servers.file} may be committed, so it gets no database password.`,
      `Set "db" in Cairn's settings.json, and leave out --db and CAIRN_DB.`,
    );
  }
  const refusal = refusalOf(plan.client, plan.servers);
  if (refusal) plan.notes.push(`${refusal} ${REFUSAL_FIX}`);
  addServer(plan);
  const own = plannedEntry(plan);
  // A server has its own models and keys.
  if (own && !cairn.server) passKeys(plan, own);
  repointOthers(plan);
  if (hooks) addHooks(plan, ingest);
  if (scope === "project" && plan.client.trust) plan.afterwards.push(plan.client.trust);
}
