/** What a client's entry for a server shows of the program that it starts. */
export interface Clues {
  /** Whether its package, image or folder has one of these names, which are separated by `|`. */
  isNamed(names: string): boolean;
  /** The programs before it, such as `cmd` and `npx`. */
  runners: string[];
  env: Record<string, string>;
  /** Its script, if that is on this machine. */
  script?: string;
  /** That script's text, or nothing. */
  code: string;
}

/** Where a server that keeps a file looks for it. */
export interface FileStore {
  variable: string;
  /** A variable that wins over that one, and holds a `sqlite://` or PostgreSQL URL. */
  urlVariable?: string;
  /** The default names, and their folder in the server's image. */
  names: [string, ...string[]];
  imageFolder: string;
  /** Its folder under the home of whichever user a container runs as. */
  homeFolder?: string;
  /** A relative path starts at its script's folder, not at the working one. */
  besideScript?: boolean;
}

/** The server that a profile replaces, as `cairn setup` must know it. */
export interface Original {
  title: string;
  /** The surest sign of it, for a fork that has kept another's name. */
  hasCode?(code: string): boolean;
  /** The names that only it goes by, separated by `|`. */
  names?: string;
  /** Asked last, for a server that shares its name. */
  seems?(clues: Clues): boolean;
  /** Matches the variables that say where its store is. */
  storeVariables: RegExp;
  file?: FileStore;
  /** The variable without which it has no store. */
  needs?: string;
  /** It reads a `.env` in its working folder or its package. */
  readsEnvFile?: boolean;
}

/** Two of the originals share the command knowledge-graph-mcp, and so do servers that Cairn does not replace. */
export function knowledgeGraphMcpIn({ isNamed, runners, env, script, code }: Clues): "python" | "node" | undefined {
  const isRunBy = (pattern: RegExp): boolean => runners.some((runner) => pattern.test(runner));
  if (!isNamed("knowledge-graph-mcp") || Object.keys(env).some((name) => name.startsWith("NEO4J_"))) return undefined;
  if (env.KNOWLEDGE_GRAPH_DB_PATH || isRunBy(/^(uv|pipx|poetry|fastmcp|py)/)) return "python";
  if (env.DATABASE_URL || script?.match(/\.[cm]?[jt]s$/) || /^#!.*node/.test(code)) return "node";
  if (isRunBy(/^(npx|pnpx|bunx)$/)) return undefined;
  return isRunBy(/^(npm|pnpm|yarn|bun|node|tsx)$/) ? "node" : "python";
}
