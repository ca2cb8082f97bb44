import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type RequestId,
  Server,
  type ServerCapabilities,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import { asCairnError } from "../../base/errors.ts";
import { clientName, mayCall } from "../../ops/access.ts";
import type { Caller, Op } from "../../ops/define.ts";
import type { McpInterface } from "../../ops/feature.ts";
import { withHints } from "../../ops/hints.ts";
import { type CallResult, findOp } from "../../ops/invoke.ts";
import { hasToken } from "../../ops/project-access.ts";
import { inputSchema, outputSchema } from "../../ops/schemas.ts";
import type { McpHost } from "./host.ts";
import { servePrompts, serveResources, serveSubscriptions } from "./serve-context.ts";
import type { Watch } from "./watch.ts";

/** The caller, given the name that the client calls itself, if this server has been told it. */
export type Identity = (client: string | undefined) => Caller;

interface Channel {
  era: "legacy" | "modern";
  /** Given if the server outlives one request, and so can send notifications. */
  watch?: Watch;
  /** Given if a request's cancellation comes to another server than the request did. */
  cancelledBy?(id: RequestId): AbortSignal | undefined;
}

function describeTool(op: Op): Tool {
  const described = {
    name: op.name,
    title: op.foreign?.title,
    description: op.guidance ? `${op.summary} ${op.guidance}` : op.summary,
    inputSchema: inputSchema(op) as Tool["inputSchema"],
  };
  if (op.foreign?.bare || op.foreign?.undeclared) return described;
  return {
    ...described,
    outputSchema: op.freeForm ? undefined : (outputSchema(op) as Tool["outputSchema"]),
    annotations: {
      readOnlyHint: op.access === "reader",
      destructiveHint: op.destructive ?? false,
      idempotentHint: op.idempotent ?? op.access === "reader",
      openWorldHint: op.openWorld ?? false,
    },
  };
}

/** Claude Code and Codex show the model only `structuredContent`, so it has the text's hints too. A profile's stays exact. */
function replyOf({ foreign }: Op, { result, text: write }: CallResult): CallToolResult {
  const { text, hints } = withHints(write);
  const structuredContent = foreign || hints.length === 0 ? result : { ...result, hints };
  return { content: [{ type: "text", text }], ...(!foreign?.bare && { structuredContent }) };
}

function capabilitiesOf({ resources, templates, prompts }: McpInterface, { era, watch }: Channel): ServerCapabilities {
  // Over HTTP, revision 2026-07-28 subscribes on a stream of its own. Clients would hold one open for the list unasked.
  const subscribe = watch !== undefined || (era === "modern" && templates !== undefined);
  return {
    tools: {},
    ...(resources.length > 0 && { resources: { subscribe, ...(templates && watch && { listChanged: true }) } }),
    ...(templates && { completions: {} }),
    ...(prompts && { prompts: {} }),
  };
}

/**
 * One MCP server, for any transport and protocol revision. It is the SDK's low-level server, which passes arguments on
 * as they came: the high-level one refuses "5" for a number before Cairn could take it as meant.
 */
export function createMcpServer(app: McpHost, identity: Identity, channel: Channel): Server {
  const mcp = (hasToken(identity(undefined)) && app.mcp.forMembers) || app.mcp;
  const { serverName, instructions, errorPrefix = "", tools, resources, templates, prompts } = mcp;
  const { era, watch } = channel;
  const server = new Server(
    { name: serverName, version: manifest.version },
    { instructions, capabilities: capabilitiesOf(app.mcp, channel) },
  );
  const wrote = watch && resources.length > 0 ? serveSubscriptions(server, app, era, watch) : undefined;

  function callerOf({ mcpReq }: ServerContext): Caller {
    const envelope = mcpReq.envelope as Record<string, { name?: string } | undefined> | undefined;
    const name = envelope?.[CLIENT_INFO_META_KEY]?.name ?? server.getClientVersion()?.name;
    return identity(name ? clientName(name) : undefined);
  }

  server.setRequestHandler("tools/list", (_, context) => ({
    tools: tools.filter((op) => mayCall(op, callerOf(context))).map(describeTool),
  }));

  server.setRequestHandler("tools/call", async ({ params }, context): Promise<CallToolResult> => {
    try {
      const op = findOp(tools, params.name);
      const { id, signal: own } = context.mcpReq;
      const signal = AbortSignal.any([own, channel.cancelledBy?.(id) ?? own]);
      const outcome = await app.call(op, params.arguments, { caller: callerOf(context), signal });
      if (op.access !== "reader") wrote?.();
      return replyOf(op, outcome);
    } catch (error) {
      return { content: [{ type: "text", text: errorPrefix + asCairnError(error).text }], isError: true };
    }
  });

  if (resources.length > 0) serveResources(server, app, callerOf, templates && era === "legacy" ? watch : undefined);
  if (prompts) servePrompts(server, mcp, prompts, callerOf);
  return server;
}
