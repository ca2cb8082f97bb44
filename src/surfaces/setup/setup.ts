import { existsSync } from "node:fs";
import { asCairnError, CairnError, invalid } from "../../base/errors.ts";
import { nearest, quoted } from "../../base/text.ts";
import type { ProfileName } from "../../profiles/profile.ts";
import { type HookChoices, ownSettings, planAdding } from "./add.ts";
import { CLIENTS, type Client, isInstalled, serversFile } from "./clients.ts";
import { diffOf } from "./diff.ts";
import { save } from "./files/save.ts";
import { ClientPlan, type SetupRun } from "./plan.ts";
import { earlierVersions, planRemoval } from "./remove.ts";
import { bringData, type ImportedData } from "./swap/bring-data.ts";
import { recognise } from "./swap/replaced.ts";
import { planSwap, type Swap } from "./swap/swap.ts";

interface Choices extends HookChoices {
  /** None means all that are installed. */
  clients: string[];
  remove?: boolean;
  /** Files that the user names, by entry. */
  stores?: Record<string, string>;
  /** Asked of each replaced server that is found. */
  wantsSwap(question: string): Promise<boolean>;
  /** Asked once for each client with changes, before any of them is made. */
  confirms(report: ClientReport): Promise<boolean>;
}

export interface ClientReport {
  client: string;
  title: string;
  /** `pending` changes were shown and not made. */
  status: "changed" | "unchanged" | "pending" | "failed";
  files: { path: string; isNew: boolean; diff: string; backup?: string }[];
  replaced: ({ name: string; profile: ProfileName; swapped: boolean } & Partial<ImportedData>)[];
  notes: string[];
  errors: CairnError[];
}

export const installedClients = ({ place, scope }: SetupRun): Client[] =>
  CLIENTS.filter((client) => serversFile(client, scope, place) && isInstalled(client, place));

export function clientsFor(names: string[], run: SetupRun): Client[] {
  const known = CLIENTS.map(({ name }) => name);
  if (names.length === 0) {
    const installed = installedClients(run);
    if (installed.length > 0) return installed;
    const fix = `Name one, as in "cairn setup cursor". There are: ${known.join(", ")}.`;
    throw new CairnError("no_client", { kind: "not_found", message: "No client was found on this machine.", fix });
  }
  return [...new Set(names)].map((name) => {
    const client = CLIENTS.find((candidate) => candidate.name === name);
    if (client && serversFile(client, run.scope, run.place)) return client;
    if (client) throw invalid(`${client.title} has no settings for a project.`, "Leave out --scope.");
    const guess = nearest(name.toLowerCase(), known);
    throw invalid(
      `Unknown client ${quoted(name)}.`,
      `${guess ? `Did you mean ${guess}? ` : ""}There are: ${known.join(", ")}.`,
    );
  });
}

type Replaced = ClientReport["replaced"][number];

async function planSwaps(plan: ClientPlan, choices: Choices, report: ClientReport): Promise<Map<Swap, Replaced>> {
  const { client, run } = plan;
  const swaps = new Map();
  for (const entry of plan.entries) {
    const old = recognise(entry, client, run.place);
    if (!old) continue;
    const found = { name: entry.name, profile: old.profile, swapped: false };
    report.replaced.push(found);
    const what = `${quoted(entry.name)}${entry.workspace ? ` for ${entry.workspace}` : ""} is ${old.original.title}.`;
    const store = choices.stores?.[entry.name];
    if (!store && !(await choices.wantsSwap(`${client.title}: ${what} Have Cairn take its place and its data?`))) {
      plan.notes.push(`${what} It was left as it is. With --swap, Cairn takes its place and its data.`);
      continue;
    }
    try {
      const swap = planSwap(old, client, { ...run.cairn, carried: ownSettings(plan) }, store);
      plan.servers.set(entry.path, swap.fields);
      swaps.set(swap, found);
    } catch (error) {
      if (!(error instanceof CairnError)) throw error;
      report.errors.push(error);
    }
  }
  return swaps;
}

async function setUpClient(client: Client, run: SetupRun, choices: Choices, report: ClientReport): Promise<void> {
  const plan = new ClientPlan(client, run);
  report.notes = plan.notes;
  if (choices.remove) planRemoval(plan, choices);
  else planAdding(plan, choices);
  const swaps = choices.remove ? [] : await planSwaps(plan, choices, report);
  const files = plan.changed.map((draft) => {
    const shown: ClientReport["files"][number] = { path: draft.file, isNew: !draft.original, diff: diffOf(draft) };
    report.files.push(shown);
    return { draft, shown };
  });
  if (files.length === 0) return;
  report.status = "pending";
  if (!(await choices.confirms(report))) return;

  for (const [swap, found] of swaps) Object.assign(found, await bringData(swap, run.place));
  for (const { draft, shown } of files) {
    // A file that was blank before setup is the user's. Any other that ends up so, setup made.
    const dropIfBlank = !earlierVersions(plan, draft).some(({ isBlank }) => isBlank);
    shown.backup = await save(draft, plan.backupStem(draft), { dropIfBlank });
    if (draft === plan.servers) for (const [, found] of swaps) found.swapped = true;
  }
  report.status = "changed";
  plan.notes.push(...plan.afterwards);
}

/** Sets up each client in turn. One that fails does not stop the others. */
export async function* setUp(run: SetupRun, choices: Choices): AsyncGenerator<ClientReport> {
  const missing = Object.values(choices.stores ?? {}).find((file) => !existsSync(file));
  if (missing) throw invalid(`--store names ${missing}, which does not exist.`, "Give the old server's file.");
  for (const client of clientsFor(choices.clients, run)) {
    const { name, title } = client;
    const report: ClientReport = {
      client: name,
      title,
      status: "unchanged",
      files: [],
      replaced: [],
      notes: [],
      errors: [],
    };
    await setUpClient(client, run, choices, report).catch((error: unknown) => {
      report.status = "failed";
      report.errors.push(asCairnError(error));
    });
    yield report;
  }
}
