import { type Check, failed, note, ok, problem, type Verdict } from "../../base/checks.ts";
import { count, quoted } from "../../base/text.ts";
import {
  CLIENTS,
  type Client,
  hookNameOf,
  hooksFile,
  isInstalled,
  type Machine,
  placeOf,
  type SetupScope,
  serversFile,
} from "./clients.ts";
import { REFUSAL_FIX, refusalOf } from "./dialect.ts";
import { entriesIn, missingPart, startsCairn } from "./entries.ts";
import { Draft } from "./files/draft.ts";
import { hooksIn } from "./hook-entries.ts";
import { recognise } from "./swap/replaced.ts";

function checkScope(client: Client, scope: SetupScope, place: Machine): Verdict[] {
  const file = serversFile(client, scope, place);
  if (!file) return [];
  const setup = `cairn setup ${client.name}${scope === "project" ? " --scope project" : ""}`;
  const servers = new Draft(file);
  const refusal = refusalOf(client, servers);
  if (refusal) return [problem(refusal, REFUSAL_FIX)];
  const entries = entriesIn(servers, client, scope, place);
  const [hookName, hookFile] = [hookNameOf(client), hooksFile(client, scope, place)];
  const hooks = hookName && hookFile ? hooksIn(new Draft(hookFile), hookName) : [];
  const gone = (what: string, path: string): Verdict =>
    problem(`${what} starts ${path}, which no longer exists.`, `Run: ${setup}`);

  const findings = entries.flatMap((entry): Verdict[] => {
    const what = `${quoted(entry.name)} in ${file}`;
    const old = recognise(entry, client, place);
    if (old)
      return [
        note(`${what} is ${old.original.title}.`, `To have Cairn take its place and its data, run: ${setup} --swap`),
      ];
    if (!startsCairn(entry)) return [];
    const missing = missingPart(entry.words);
    const withHooks = hooks.length > 0 ? `, with ${count(hooks.length, "hook")}` : "";
    return [missing ? gone(what, missing) : ok(`Cairn is ${what}${withHooks}.`)];
  });
  const missing = hooks.map(({ words }) => missingPart(words)).find(Boolean);
  return missing ? [...findings, gone(`A hook in ${hookFile}`, missing)] : findings;
}

function checkClient(client: Client, place: Machine): Verdict[] {
  const isHome = serversFile(client, "project", place) === client.userFile(place);
  const findings = (isHome ? (["user"] as const) : (["user", "project"] as const)).flatMap((scope): Verdict[] => {
    try {
      return checkScope(client, scope, place);
    } catch (error) {
      return [failed(error)];
    }
  });
  if (findings.length > 0 || !isInstalled(client, place)) return findings;
  return [note("It is installed, and does not use Cairn.", `Run: cairn setup ${client.name}`)];
}

/** What is right and wrong in the clients' settings, for this user and the project around `cwd`. It only reads. */
export async function checkClients(env: NodeJS.ProcessEnv, cwd: string): Promise<Check[]> {
  const place = placeOf(env, cwd);
  return CLIENTS.flatMap((client) => checkClient(client, place).map((finding) => ({ name: client.title, ...finding })));
}
