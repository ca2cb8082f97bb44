import type { Client, Machine } from "../clients.ts";
import type { ServerEntry } from "../entries.ts";

/** Fills in a client's `${…}` as it would. Undefined if only the client can, as with a password that it asks for. */
export function filledIn(text: string, { workspace }: ServerEntry, client: Client, place: Machine): string | undefined {
  if (client.name === "codex" || client.name === "claude-desktop") return text;
  const separator = place.platform === "win32" ? "\\" : "/";
  const own: NodeJS.ProcessEnv = {
    userHome: place.home,
    workspaceFolder: workspace,
    pathSeparator: separator,
    "/": separator,
  };
  const braced = client.name === "gemini" ? text.replace(/\$(\w+)/g, "$${$1}") : text;
  let isWhole = true;
  const filled = braced.replace(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = own[name] ?? place.env[name] ?? fallback;
    isWhole &&= value !== undefined;
    return value ?? "";
  });
  return isWhole ? filled : undefined;
}
