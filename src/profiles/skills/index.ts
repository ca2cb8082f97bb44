import type { ProfileSettings } from "../../settings/settings.ts";
import type { Profile } from "../profile.ts";
import { env } from "./env.ts";
import { execute } from "./execute.ts";
import { nodes } from "./nodes.ts";
import { query } from "./query.ts";
import { relationships } from "./relationships.ts";
import { findStore, loadSkillsSettings, neo4jImporter } from "./store/import.ts";
import { isBoltUrl } from "./store/neo4j-source.ts";

async function settings(variables: NodeJS.ProcessEnv): Promise<ProfileSettings> {
  const { readSkillsSettings } = await loadSkillsSettings();
  const { defaultTimeout, maxTimeout, secretPatterns, logLevel } = readSkillsSettings(variables);
  return { runTimeout: defaultTimeout, runMaxTimeout: maxTimeout, secretPatterns, log: logLevel };
}

export const skillsProfile: Profile = {
  serverName: "mcp-kg-skills",
  tools: [nodes, relationships, env, execute, query],
  resources: [],
  settings,
  findStore,
  original: { title: "mcp-kg-skills", names: "mcp-kg-skills", storeVariables: /^NEO4J_\w+$/, needs: "NEO4J_PASSWORD" },
  imports: [
    {
      name: "neo4j",
      load: async () => neo4jImporter,
      database: { of: "mcp-kg-skills", isAddress: isBoltUrl, hasEnvFiles: true },
    },
  ],
};
