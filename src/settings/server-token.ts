// The prompt hook's small bundle reads tokens too, so this imports little.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const tokensFolder = (home: string): string => join(home, "tokens");

/** Named by the server's whole address, so that a token is never sent to another. */
export function tokenFile(home: string, server: string): string {
  const { origin, pathname } = new URL(server);
  return join(tokensFolder(home), encodeURIComponent(origin + pathname.replace(/\/+$/, "")));
}

/** The token to show a server: `CAIRN_TOKEN`, or else the one that `cairn setup` kept for it in Cairn's folder. */
export function serverToken(home: string, server: string, env: NodeJS.ProcessEnv): string | undefined {
  const file = tokenFile(home, server);
  return env.CAIRN_TOKEN?.trim() || (existsSync(file) && readFileSync(file, "utf8").trim()) || undefined;
}
