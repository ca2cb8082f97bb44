import { knowledgeGraphMcpIn } from "../original.ts";
import type { Profile } from "../profile.ts";
import { maps } from "./maps.ts";
import { queries } from "./queries.ts";
import { findStore, learningImporter } from "./store/import.ts";
import { writes } from "./writes.ts";

export const learningProfile: Profile = {
  serverName: "Knowledge Graph",
  tools: [...writes, ...queries, ...maps],
  resources: [],
  findStore,
  original: {
    title: "knowledge-graph-mcp",
    seems: (clues) => knowledgeGraphMcpIn(clues) === "python",
    storeVariables: /^KNOWLEDGE_GRAPH_DB_PATH$/,
    file: { variable: "KNOWLEDGE_GRAPH_DB_PATH", names: ["knowledge.db"], imageFolder: "/data" },
  },
  imports: [{ name: "learning", load: async () => learningImporter }],
};
