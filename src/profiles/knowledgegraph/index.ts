import { isPostgresUrl } from "../../base/paths.ts";
import type { Profile } from "../profile.ts";
import { reads } from "./reads.ts";
import { defaultDatabase, findStore } from "./store/find.ts";
import { knowledgeGraphImporter } from "./store/import.ts";
import { writes } from "./writes.ts";

export const knowledgeGraphProfile: Profile = {
  serverName: "knowledgegraph-server",
  tools: [...reads, ...writes],
  resources: [],
  defaultDatabase,
  findStore,
  original: {
    title: "knowledgegraph-mcp",
    names: "knowledgegraph-mcp",
    storeVariables: /^KNOWLEDGEGRAPH_\w+$/,
    file: {
      variable: "KNOWLEDGEGRAPH_SQLITE_PATH",
      urlVariable: "KNOWLEDGEGRAPH_CONNECTION_STRING",
      names: ["knowledgegraph.db"],
      imageFolder: "/app/.knowledge-graph",
      homeFolder: "/.knowledge-graph",
    },
  },
  imports: [
    {
      name: "knowledgegraph",
      load: async () => knowledgeGraphImporter,
      database: { of: "knowledgegraph-mcp", isAddress: isPostgresUrl },
    },
  ],
};
