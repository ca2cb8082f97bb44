import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { HOOK_CLIENT_NAMES, HOOK_CLIENTS } from "../hooks/clients.ts";
import type { JsonExtension } from "./dialect.ts";

export type SetupScope = "user" | "project";

/** Where setup runs. */
export interface Machine {
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  home: string;
  /** The project's root: the enclosing git working tree, or else the working folder. */
  root: string;
}

export interface Client {
  name: string;
  title: string;
  userFile(place: Machine): string;
  /** From the project's root. */
  projectFile?: string;
  /** The key that holds its servers. */
  key: string;
  /** Its program, if that may be on the path before it has written any settings. */
  program?: string;
  /** It works in a repository, and so gets `--project auto`. */
  coding: boolean;
  /** Which of its own variables its servers get. `listed` ones are those in an entry's `env_vars`. */
  variables: "all" | "all but keys" | "listed" | "none";
  /** What an entry of Cairn's has besides its command. */
  fields?: Record<string, unknown>;
  env?: Record<string, string>;
  /** What the user must do before it reads a project's file. */
  trust?: string;
  /** What makes it give up on a file of servers. */
  refuses?: JsonExtension[];
}

function applicationData({ env, home, platform }: Machine): string {
  if (platform === "win32") return env.APPDATA || join(home, "AppData", "Roaming");
  return platform === "darwin"
    ? join(home, "Library", "Application Support")
    : env.XDG_CONFIG_HOME || join(home, ".config");
}

/** Installed as a Windows package, it reads a private copy of the folder. */
function claudeDesktopFolder(place: Machine): string {
  const packages = join(place.env.LOCALAPPDATA || join(place.home, "AppData", "Local"), "Packages");
  const packaged = (place.platform === "win32" && existsSync(packages) ? readdirSync(packages) : [])
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => join(packages, name, "LocalCache", "Roaming", "Claude"));
  return packaged.find(existsSync) ?? join(applicationData(place), "Claude");
}

function vscodeFolder(place: Machine): string {
  const { VSCODE_PORTABLE: portable, VSCODE_APPDATA: data } = place.env;
  return portable ? join(portable, "user-data") : join(data || applicationData(place), "Code");
}

export const CLIENTS: Client[] = [
  {
    name: "claude-code",
    title: "Claude Code",
    userFile: ({ env, home }) => join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
    projectFile: ".mcp.json",
    key: "mcpServers",
    refuses: ["a comment", "a trailing comma"],
    program: "claude",
    coding: true,
    variables: "all",
    fields: { type: "stdio" },
    trust: "Claude Code asks you to approve a project's server when it next starts.",
  },
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    userFile: (place) => join(claudeDesktopFolder(place), "claude_desktop_config.json"),
    key: "mcpServers",
    refuses: ["a comment", "a trailing comma"],
    coding: false,
    variables: "none",
  },
  {
    name: "cursor",
    title: "Cursor",
    userFile: ({ home }) => join(home, ".cursor", "mcp.json"),
    projectFile: ".cursor/mcp.json",
    key: "mcpServers",
    program: "cursor",
    coding: true,
    variables: "all",
    fields: { type: "stdio" },
    // It does not promise to start a server in the workspace, and its entries have no cwd.
    env: { CAIRN_WORKSPACE: `\${workspaceFolder}` },
  },
  {
    name: "vscode",
    title: "VS Code",
    userFile: (place) => join(vscodeFolder(place), "User", "mcp.json"),
    projectFile: ".vscode/mcp.json",
    key: "servers",
    program: "code",
    coding: true,
    variables: "all",
    fields: { type: "stdio" },
  },
  {
    name: "codex",
    title: "Codex",
    userFile: ({ env, home }) => join(env.CODEX_HOME || join(home, ".codex"), "config.toml"),
    projectFile: ".codex/config.toml",
    key: "mcp_servers",
    program: "codex",
    coding: true,
    variables: "listed",
    trust: "Codex reads a project's settings only once you trust the project.",
  },
  {
    name: "gemini",
    title: "Gemini CLI",
    userFile: ({ env, home }) => join(env.GEMINI_CLI_HOME || home, ".gemini", "settings.json"),
    projectFile: ".gemini/settings.json",
    key: "mcpServers",
    refuses: ["a trailing comma", "a byte order mark"],
    program: "gemini",
    coding: true,
    variables: "all but keys",
    trust: "Gemini CLI reads a project's settings only once you trust the folder.",
  },
];

/** The nearest folder, from this one up, that holds one of these names. */
export function folderWith(names: string[], folder: string): string | undefined {
  if (names.some((name) => existsSync(join(folder, name)))) return folder;
  return dirname(folder) === folder ? undefined : folderWith(names, dirname(folder));
}

export function placeOf(env: NodeJS.ProcessEnv, cwd: string, platform = process.platform): Machine {
  const home = (platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
  return { env, platform, home, root: folderWith([".git"], cwd) ?? cwd };
}

export function onPath(program: string, { env, platform }: Machine): string | undefined {
  const endings = platform === "win32" ? [".exe", ".cmd", ""] : [""];
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => endings.map((ending) => join(folder, program + ending))).find(existsSync);
}

export function isInstalled(client: Client, place: Machine): boolean {
  const file = client.userFile(place);
  const folder = dirname(file) === place.home ? join(place.home, ".claude") : dirname(file);
  return existsSync(file) || existsSync(folder) || (!!client.program && !!onPath(client.program, place));
}

export function serversFile(client: Client, scope: SetupScope, place: Machine): string | undefined {
  return scope === "user" ? client.userFile(place) : client.projectFile && join(place.root, client.projectFile);
}

export const hookNameOf = (client: Client): keyof typeof HOOK_CLIENTS | undefined =>
  HOOK_CLIENT_NAMES.find((name) => name === client.name);

export function hooksFile(client: Client, scope: SetupScope, place: Machine): string | undefined {
  const name = hookNameOf(client);
  if (!name) return undefined;
  const { userFile, projectFile } = HOOK_CLIENTS[name];
  return scope === "user" ? userFile(place.home, place.env) : join(place.root, projectFile);
}
