import { entitiesContaining } from "../../features/recall/index.ts";
import { holdsAt } from "../../graph/facts.ts";
import { findOp } from "../../ops/invoke.ts";
import { plainGraph, plainSubgraph } from "../plain-graph.ts";
import type { Profile } from "../profile.ts";
import { memoryFile, storeFinder } from "./store/find.ts";
import { memoryImporter } from "./store/read.ts";
import { additionSchema, entitySchema, memoryTools, relationSchema } from "./tools.ts";

const tools = memoryTools({
  newEntity: entitySchema,
  entity: entitySchema,
  relation: relationSchema,
  addition: additionSchema,
  shows: holdsAt,
  graphOf: plainGraph,
  subgraph: plainSubgraph,
  search: {
    summary: "Find entities whose name, type or an observation contains the query, with their relations.",
    query: "Text to look for, as one phrase, in any case",
    find: (view, query) => (query ? entitiesContaining(view, query) : view.open("entities").execute()),
  },
});

const FILE_NAMES: [string, ...string[]] = ["memory.jsonl", "memory.json"];

export const memoryProfile: Profile = {
  serverName: "memory-server",
  tools,
  announcesEveryWrite: true,
  resources: [
    {
      uri: "memory://knowledge-graph",
      name: "knowledge-graph",
      title: "Knowledge Graph",
      mimeType: "application/json",
      op: findOp(tools, "read_graph"),
    },
  ],
  findStore: storeFinder(FILE_NAMES),
  original: {
    title: "the official memory server",
    names: "@modelcontextprotocol/server-memory|mcp-server-memory|mcp/memory|servers/src/memory",
    ...memoryFile(FILE_NAMES),
  },
  imports: [{ name: "memory", load: async () => memoryImporter, lastResort: true }],
  exports: [{ name: "memory", load: async () => (await import("./store/export.ts")).memoryExporter }],
};
