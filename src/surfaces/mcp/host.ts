import type { McpInterface } from "../../ops/feature.ts";
import type { Runtime } from "../../ops/invoke.ts";
import type { Backend } from "../remote/backend.ts";

/** What an MCP server needs: an `App`, or a client of the server that has one. */
export interface McpHost extends Pick<Backend, "call"> {
  mcp: McpInterface;
  runtime: Pick<Runtime, "log">;
}
