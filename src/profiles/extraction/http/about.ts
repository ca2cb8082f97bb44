import manifest from "../../../../package.json" with { type: "json" };
import type { Host } from "../../../http/host.ts";
import { PROTOCOL_VERSION } from "./headers.ts";
import type { HttpSettings } from "./settings.ts";

const SERVICE = "Knowledge Graph MCP Server";
const { version } = manifest;
const platform = { nodeVersion: process.version, platform: process.platform, arch: process.arch };

/** The route of each tool. */
export const TOOL_ROUTES = {
  process_knowledge: { method: "POST", path: "/process-knowledge" },
  get_pipeline_status: { method: "POST", path: "/get-pipeline-status" },
  search_knowledge_graph: { method: "POST", path: "/search-knowledge" },
  search_concepts: { method: "POST", path: "/search-concepts" },
  get_knowledge_graph_stats: { method: "GET", path: "/stats" },
} as const;

export function index({ base }: HttpSettings): object {
  const endpoints = { capabilities: `${base}/capabilities`, health: `${base}/health`, metrics: `${base}/metrics` };
  return { service: SERVICE, version, transports: ["http"], endpoints };
}

export function versionOf({ mcp }: Host): object {
  const capabilities = mcp.tools.map(({ name }) => name);
  return { service: mcp.serverName, version, transport: "http", capabilities };
}

export function capabilities({ mcp }: Host, { base }: HttpSettings): object {
  return {
    protocolVersion: PROTOCOL_VERSION,
    capabilities: { tools: {} },
    serverInfo: { name: mcp.serverName, version },
    tools: Object.entries(TOOL_ROUTES).map(([name, { method, path }]) => ({
      name,
      description: mcp.tools.find((tool) => tool.name === name)?.summary,
      endpoint: `${base}${path}`,
      method,
    })),
  };
}

function megabytes(): Record<"used" | "total" | "external" | "rss", number> {
  const { heapUsed, heapTotal, external, rss } = process.memoryUsage();
  const mb = (bytes: number): number => Math.round(bytes / 2 ** 20);
  return { used: mb(heapUsed), total: mb(heapTotal), external: mb(external), rss: mb(rss) };
}

const providerOf = ({ settings: { llm } }: Host): string => (llm === "none" ? "built-in" : llm.replace(/:.*/, ""));

export function metrics(app: Host, { transports }: HttpSettings): object {
  const seconds = Math.floor(process.uptime());
  const { used, total, external, rss } = megabytes();
  return {
    uptime: { seconds, human: `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m ${seconds % 60}s` },
    memory: { heap: { used, total }, external, rss },
    cpu: process.cpuUsage(),
    process: { pid: process.pid, ...platform },
    environment: {
      transport: { stdio: transports.stdio && transports.http, http: true },
      aiProvider: providerOf(app),
      embeddingModel: app.settings.embeddings.replace(/^openai:/, ""),
    },
  };
}

/** It calls no model, which would cost money at every probe. A compatible server may need no key. */
async function providerCheck(app: Host): Promise<{ status: string; message: string; provider: string }> {
  const provider = providerOf(app);
  if (provider === "built-in") return { status: "healthy", message: "The built-in extractor needs no key.", provider };
  const obstacle = await app.runtime.models.language?.obstacle();
  if (obstacle) return { status: "unhealthy", message: obstacle.message, provider };
  return { status: "healthy", message: "The provider is configured.", provider };
}

export async function healthOf(
  app: Host,
  failure: () => Promise<string | undefined>,
): Promise<Record<string, unknown>> {
  const started = performance.now();
  const code = await failure();
  const responseTime = `${Math.round(performance.now() - started)}ms`;
  const database = code
    ? { status: "unhealthy", message: `The database failed (${code}). The server's log gives the cause.`, responseTime }
    : { status: "healthy", message: "The database answers.", responseTime };
  const aiProvider = await providerCheck(app);
  const { rss: _, ...memory } = megabytes();
  return {
    status: code || aiProvider.status !== "healthy" ? "degraded" : "healthy",
    service: app.mcp.serverName,
    version,
    transport: "http",
    responseTime,
    checks: { database, aiProvider },
    uptime: process.uptime(),
    memory,
    environment: platform,
  };
}
