import { asCairnError } from "../../base/errors.ts";
import { plainLog } from "../../base/log.ts";
import { nativeInterface, profiles } from "../../catalog.ts";
import { ME } from "../../ops/project-access.ts";
import { placeOf } from "../../settings/place.ts";
import type { Settings } from "../../settings/settings.ts";
import { connectTo } from "../remote/backend.ts";
import type { McpHost } from "./host.ts";
import { runStdio } from "./stdio.ts";

/** How long the MCP client's first request may be held up. */
const GREETING_MS = 2000;

/** Serves MCP over stdio from a server's memory. It starts even if that is away: each call then says so, until it is back. */
export async function runStdioThrough(server: string, settings: Settings, stop: AbortSignal): Promise<void> {
  const { profile, toolsets } = settings;
  const log = plainLog(settings.log);
  const place = placeOf(settings);
  const client = await connectTo(server, settings, { place, profile });
  const host: McpHost = {
    mcp: profile ? profiles[profile] : nativeInterface(toolsets, place.repository && ME),
    runtime: { log },
    call: (op, args, call) => client.call(op, args, call),
  };
  log.info(
    {},
    `Using the server at ${server}${profile ? ", and no store of the replaced server on this machine" : ""}`,
  );
  const caller = { client: "mcp", connection: "stdio", role: "agent" } as const;
  const greeting = await client.greet({ caller, signal: AbortSignal.timeout(GREETING_MS) }).catch((cause: unknown) => {
    const { code, text } = asCairnError(cause);
    log.warn({}, code === "cancelled" ? `The server at ${server} has not answered yet.` : text);
  });
  // A reader is not offered the tools that write.
  await runStdio(host, stop, greeting?.role === "reader" ? "reader" : "agent").finally(() => client.close());
}
