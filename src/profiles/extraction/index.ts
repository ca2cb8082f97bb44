import { isPostgresUrl } from "../../base/paths.ts";
import { knowledgeGraphMcpIn } from "../original.ts";
import type { Profile } from "../profile.ts";
import { environment } from "./env-file.ts";
import { dispatcher } from "./http/dispatch.ts";
import { transports } from "./http/settings.ts";
import { settings } from "./settings.ts";
import { defaultDatabase, findStore } from "./store/find.ts";
import { kgMemoryImporter } from "./store/import.ts";
import { getPipelineStatus, getStats, processKnowledge, searchConcepts, searchKnowledgeGraph } from "./tools.ts";

export const extractionProfile: Profile = {
  serverName: "knowledge-graph-mcp",
  errorPrefix: "Error: ",
  tools: [processKnowledge, getPipelineStatus, searchKnowledgeGraph, searchConcepts, getStats],
  resources: [],
  recalls: true,
  runsJobs: true,
  environment,
  transports,
  dispatcher,
  settings,
  defaultDatabase,
  findStore,
  http: async () => (await import("./http/routes.ts")).extractionHttp,
  original: {
    title: "kg-memory-mcp",
    names: "kg-memory-mcp",
    seems: (clues) => knowledgeGraphMcpIn(clues) === "node",
    storeVariables: /^DATABASE_URL$/,
    needs: "DATABASE_URL",
    readsEnvFile: true,
  },
  imports: [
    {
      name: "kg-memory",
      load: async () => kgMemoryImporter,
      database: { of: "kg-memory-mcp", isAddress: isPostgresUrl },
    },
  ],
};
