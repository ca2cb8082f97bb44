// What setup changes in Cairn's own folder: the server that commands use, and its token.
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { unwritable } from "../../base/errors.ts";
import { isPostgresUrl } from "../../base/paths.ts";
import { count } from "../../base/text.ts";
import { serverToken, tokenFile, tokensFolder } from "../../settings/server-token.ts";
import { waitingChats } from "../hooks/waiting.ts";
import { diffOf } from "./diff.ts";
import { Draft } from "./files/draft.ts";
import { replace, save } from "./files/save.ts";
import type { SetupRun } from "./plan.ts";
import type { ClientReport } from "./setup.ts";
import type { SignIn } from "./token.ts";

interface ConnectionChoices {
  /** Without it, commands go back to this machine's store. */
  signIn?: SignIn;
  forgetsTokens: boolean;
  confirms(report: ClientReport): Promise<boolean>;
}

/** What to say of a store that is no longer read once a server is. */
export function leftBehind(db: string): string[] {
  if (!isPostgresUrl(db) && !existsSync(db)) return [];
  const store = isPostgresUrl(db) ? "a PostgreSQL store" : `a store at ${db}`;
  return [
    `This machine has ${store}. Setup neither changes it nor copies it, so what only it holds is not on the server, and will not be recalled. If you have not moved it there yet, follow docs/devices.md, giving --db where it reads this store.`,
  ];
}

function keepToken(file: string, token: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replace(file, `${token}\n`, 0o600);
  } catch (cause) {
    throw unwritable(file, cause);
  }
}

function leaving(home: string, server: string, forgetsTokens: boolean): string[] {
  const waiting = waitingChats(home, server).length;
  const keepsToken = !forgetsTokens && existsSync(tokenFile(home, server));
  return [
    `What was stored on ${server} stays there.${keepsToken ? ` Its token stays in ${tokenFile(home, server)}.` : ""}`,
    ...(waiting > 0 ? [`It still lacks ${count(waiting, "chat")}, which the next hook to reach it will store.`] : []),
  ];
}

/** Gives nothing if there is neither a server to use nor one to leave. */
export async function setUpConnection(
  { cairn: { home, db }, scope }: SetupRun,
  { signIn, forgetsTokens, confirms }: ConnectionChoices,
): Promise<ClientReport | undefined> {
  const settings = new Draft(join(home, "settings.json"));
  const before = settings.at(["server"]);
  // One repository's choice is not the machine's.
  if (scope === "user") settings.set(["server"], signIn?.server);
  const isEdited = settings.edits.length > 0;
  const file = signIn && tokenFile(home, signIn.server);
  const token = signIn?.token === (signIn && serverToken(home, signIn.server, {})) ? undefined : signIn?.token;
  const folder = tokensFolder(home);
  const forgotten = forgetsTokens && existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const files = [
    ...(isEdited ? [{ path: settings.file, isNew: !settings.original, diff: diffOf(settings) }] : []),
    ...(file && token ? [{ path: file, isNew: !existsSync(file), diff: "+ the token, readable only by you" }] : []),
    ...forgotten.map((path) => ({ path, isNew: false, diff: "- the token" })),
  ];
  if (!signIn && files.length === 0) return undefined;
  const notes = signIn ? [`${signIn.server} knows you as ${signIn.user} (${signIn.role}).`, ...leftBehind(db)] : [];
  const status = files.length > 0 ? "pending" : "unchanged";
  const report: ClientReport = { client: "cairn", title: "Cairn", status, files, replaced: [], notes, errors: [] };
  if (files.length === 0 || !(await confirms(report))) return report;

  if (file && token) keepToken(file, token);
  if (isEdited) await save(settings, join(home, "setup", "settings.json.cairn-backup"), { dropIfBlank: true });
  for (const path of forgotten) rmSync(path, { force: true });
  if (isEdited && URL.canParse(String(before))) notes.push(...leaving(home, String(before), forgetsTokens));
  if (forgotten.length > 0) notes.push("A token works until the server's owner runs: cairn token revoke");
  report.status = "changed";
  return report;
}
