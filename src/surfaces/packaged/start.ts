import { fileURLToPath } from "node:url";
import manifest from "../../../package.json" with { type: "json" };

/** Becomes the `cairn` command, with these arguments. The launchers are built into a folder beside `dist`. */
export async function startCairn(args: string[]): Promise<void> {
  const script = new URL("../dist/cairn.js", import.meta.url);
  process.argv = [process.execPath, fileURLToPath(script), ...args];
  await import(script.href);
}

/** Serves no tools, since the client has them already. A server that just left would be shown as failed. */
export async function standBy(client: string): Promise<void> {
  console.error(
    `cairn: This copy offers no tools, as setup added them. To use it, run: cairn setup ${client} --remove`,
  );
  const { McpServer } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => new McpServer({ name: "cairn", version: manifest.version }));
}

/** Sets variables. A database or a server among them takes the place of either that was inherited. */
export function useVariables(variables: NodeJS.ProcessEnv): void {
  const cleared = variables.CAIRN_DB || variables.CAIRN_SERVER ? { CAIRN_DB: "", CAIRN_SERVER: "" } : {};
  Object.assign(process.env, cleared, variables);
}
