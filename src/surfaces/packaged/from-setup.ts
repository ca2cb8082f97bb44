// What `cairn setup` has already given a client, so that the plugin and the bundle do not give it again.
import { join } from "node:path";
import { CairnError } from "../../base/errors.ts";
import { variableOf } from "../../settings/settings.ts";
import { HOOK_CLIENTS } from "../hooks/clients.ts";
import { CLIENTS, type Client, type Machine, serversFile } from "../setup/clients.ts";
import { entriesIn, missingPart, profileOf, type ServerEntry, startsCairn } from "../setup/entries.ts";
import { Draft } from "../setup/files/draft.ts";
import { hooksIn } from "../setup/hook-entries.ts";
import { settingsIn } from "../setup/installation.ts";

const CODE = HOOK_CLIENTS["claude-code"];

/** What is found in a file. One that cannot be read gives the client nothing either. */
function foundIn<T>(file: string | undefined, find: (draft: Draft) => T[]): T[] {
  try {
    return file ? find(new Draft(file)) : [];
  } catch (error) {
    if (error instanceof CairnError) return [];
    throw error;
  }
}

const clientNamed = (wanted: string): Client => CLIENTS.find(({ name }) => name === wanted) as Client;
const servesOwnTools = (entry: ServerEntry): boolean => startsCairn(entry) && !profileOf(entry);
const settingsFiles = ({ home, env }: Machine, folder: string): string[] => [
  CODE.userFile(home, env),
  join(folder, CODE.projectFile),
];

export function desktopEntry(place: Machine): ServerEntry | undefined {
  const client = clientNamed("claude-desktop");
  return foundIn(client.userFile(place), (draft) => entriesIn(draft, client, "user", place)).find(servesOwnTools);
}

/** The nearest entry that Claude Code uses here. Anyone can commit a `.mcp.json`, so that counts only once it is approved. */
export function codeEntry(place: Machine): ServerEntry | undefined {
  const client = clientNamed("claude-code");
  // It writes a Windows folder with forward slashes.
  const root = place.root.replaceAll("\\", "/");
  const { own = [], disabled = [] } =
    foundIn(client.userFile(place), (draft) => [
      {
        own: entriesIn(draft, client, "user", place),
        disabled: draft.listAt(["projects", root, "disabledMcpServers"]),
      },
    ])[0] ?? {};
  const isApproved = ({ name }: ServerEntry): boolean =>
    settingsFiles(place, place.root)
      .flatMap((file) =>
        foundIn(file, (draft) =>
          draft.at(["enableAllProjectMcpServers"]) === true ? [name] : draft.listAt(["enabledMcpjsonServers"]),
        ),
      )
      .includes(name);
  const committed = foundIn(serversFile(client, "project", place), (draft) =>
    entriesIn(draft, client, "project", place),
  );
  return [
    ...own.filter(({ workspace }) => workspace === root),
    ...committed.filter(isApproved),
    ...own.filter(({ workspace }) => workspace === undefined),
  ].find((entry) => servesOwnTools(entry) && !disabled.includes(entry.name));
}

/** Whether Claude Code, started in this folder, runs such a hook from its settings too. */
export function hasHook(wanted: string | undefined, place: Machine, folder: string): boolean {
  return settingsFiles(place, folder)
    .flatMap((file) => foundIn(file, (draft) => hooksIn(draft, "claude-code")))
    .some(({ hook, words }) => hook === wanted && !missingPart(words));
}

/** An entry's settings as variables, with `${NAME}` and `${NAME:-default}` filled in as Claude Code does. */
export function variablesOf(entry: ServerEntry, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = Object.entries(settingsIn(entry)).map(([key, value]) => [variableOf(key), value] as const);
  return Object.fromEntries(
    [...Object.entries(entry.env), ...settings].map(([name, value]) => [
      name,
      value.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, variable: string, otherwise = "") => env[variable] ?? otherwise),
    ]),
  );
}
