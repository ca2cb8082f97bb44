import { createInterface } from "node:readline";
import { asCairnError, invalid } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { quoted } from "../../base/text.ts";
import type { Flags } from "../../settings/settings.ts";
import { printable, writeOut } from "../cli/terminal.ts";
import { placeOf, type SetupScope } from "./clients.ts";
import { setUpConnection } from "./connection.ts";
import { thisInstallation } from "./installation.ts";
import { type ClientReport, clientsFor, installedClients, setUp } from "./setup.ts";
import { obtainToken } from "./token.ts";
import { splitAssignment } from "./words.ts";

interface SetupFlags extends Flags {
  scope: SetupScope;
  hooks: boolean;
  ingest?: boolean;
  remove?: boolean;
  local?: boolean;
  swap?: boolean;
  store?: string[];
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

const inset = (text: string): string => text.replace(/^/gm, "  ");

function ask(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    lines.once("close", () => resolve(false));
    lines.once("SIGINT", () => process.kill(process.pid, "SIGINT"));
    lines.question(`${printable(question)} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      lines.close();
    });
  });
}

function storesIn(pairs: string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map(splitAssignment).map(([name, file]) => {
      if (!file)
        throw invalid(
          `--store cannot be ${quoted(name)}.`,
          "Write the entry's name and its file, as in memory=old/memory.jsonl.",
        );
      return [name, absolutePath(file)];
    }),
  );
}

function changesText({ title, files }: ClientReport): string[] {
  return [title, ...files.map(({ path, isNew, diff }) => inset(`${path}${isNew ? " (new)" : ""}\n${inset(diff)}`))];
}

function outcomeText(report: ClientReport, remove: boolean): string[] {
  const { client, status, title, files, replaced, notes, errors } = report;
  const states = {
    changed: [client === "cairn" ? "Done." : `Done. Restart ${title} for it to take effect.`],
    unchanged: errors.length > 0 ? [] : [remove ? "Nothing to take out." : "Already set up."],
    pending: [],
    failed: [],
  };
  return [
    ...replaced.flatMap(({ name, swapped, report: data }) => (swapped ? [`Swapped ${quoted(name)}. ${data}`] : [])),
    ...files.flatMap(({ backup }) => (backup ? [`Backup: ${backup}`] : [])),
    ...errors.map(({ text }) => text),
    ...notes,
    ...states[status],
  ].map(inset);
}

/** `cairn setup`. Returns whether all that was asked for was done. */
export async function runSetup(clients: string[], flags: SetupFlags): Promise<boolean> {
  const { scope, yes, dryRun, json, swap, remove = false } = flags;
  const run = {
    scope,
    place: placeOf(process.env, process.cwd()),
    cairn: thisInstallation(flags, process.env, process.argv[1] ?? ""),
  };
  const asks = process.stdin.isTTY && !yes && !dryRun && !json;
  const say = async (lines: string[]): Promise<void> =>
    json ? undefined : writeOut(`${printable(lines.join("\n"))}\n`);
  const stores = storesIn(flags.store ?? []);
  const shown = new Set<ClientReport>();
  const reports: ClientReport[] = [];
  async function confirms(planned: ClientReport): Promise<boolean> {
    shown.add(planned);
    await say(changesText(planned));
    if (!asks) return yes === true && !dryRun;
    const agreed = await ask("  Make these changes?");
    if (!agreed) planned.notes.push("Nothing was changed.");
    return agreed;
  }
  async function tell(report: ClientReport): Promise<void> {
    reports.push(report);
    await say([...(shown.has(report) ? [] : [report.title]), ...outcomeText(report, remove), ""]);
  }

  const { home, carried, dropped } = run.cairn;
  // Only for its error, before anything is asked or written.
  if (clients.length > 0) clientsFor(clients, run);
  const server = remove ? undefined : carried.server;
  const signIn = server ? await obtainToken(server, home, process.env, asks) : undefined;
  const forgetsTokens = remove && scope === "user" && clients.length === 0;
  const changesStore = forgetsTokens || (!remove && dropped.length > 0);
  const connection = changesStore ? await setUpConnection(run, { signIn, forgetsTokens, confirms }) : undefined;
  if (connection) await tell(connection);
  // A client cannot use a server whose token was not kept.
  if (asks && signIn && connection?.status === "pending") return true;
  // A machine with no client still has commands.
  if (!connection || clients.length > 0 || installedClients(run).length > 0) {
    const wantsSwap = async (question: string): Promise<boolean> => swap ?? (asks && ask(question));
    for await (const report of setUp(run, { ...flags, clients, stores, wantsSwap, confirms })) await tell(report);
  }

  const isPending = !asks && reports.some(({ status }) => status === "pending");
  const notices = Object.keys(stores)
    .filter((name) => !reports.some(({ replaced }) => replaced.some((found) => found.name === name)))
    .map((name) => `--store was not used: no replaced server is named ${quoted(name)}.`);
  if (signIn && scope === "user" && clients.length > 0 && clients.length < installedClients(run).length)
    notices.push("Other clients follow Cairn's settings too. To set them all up for this server, name no client.");
  if (!remove && run.cairn.script.includes("_npx"))
    notices.push("This copy of Cairn is in npx's cache, which npm may clear. Install it, and run setup from there.");
  const [why, how] = dryRun ? ["this was a dry run", "without --dry-run"] : ["nobody could be asked", "with --yes"];
  if (isPending) notices.push(`Nothing was changed, as ${why}. To go on, run this ${how}.`);
  // A server cannot read this machine's folders.
  if (!remove && !run.cairn.server && reports.some(({ status }) => status !== "failed")) {
    const { offerToFollow } = await import("./follow-docs.ts");
    const offer = offerToFollow(process.cwd(), flags, asks ? ask : undefined);
    notices.push(...(await offer.catch((error: unknown) => [asCairnError(error).text])));
  }
  if (json)
    await writeOut(
      `${JSON.stringify({ connection, clients: reports.filter((report) => report !== connection), notices }, null, 2)}\n`,
    );
  else if (notices.length > 0) await say(notices);
  return reports.every(({ errors }) => errors.length === 0) && (!isPending || dryRun === true);
}
