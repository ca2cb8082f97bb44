import { byId, byPosition, distinct } from "../../base/lists.ts";
import { entitiesContaining } from "../../features/recall/index.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { memoryFile, storeFinder } from "../memory/store/find.ts";
import { memoryTools } from "../memory/tools.ts";
import { graphWithin } from "../plain-graph.ts";
import type { Profile } from "../profile.ts";
import { showsTimed, timedGraph } from "../timed-graph.ts";
import { additionSchema, entitySchema, newEntitySchema, relationSchema } from "./schemas.ts";
import { queryAndUpdateTools } from "./tools.ts";

async function withAnyKeyword(view: View, query: string): Promise<Entity[]> {
  const found: Entity[][] = [];
  for (const keyword of distinct(query.toLowerCase().match(/[^\s,&+]+/g) ?? []))
    found.push(await entitiesContaining(view, keyword, { subdomain: true, shows: showsTimed }));
  return [...byId(found.flat()).values()];
}

const forkedTools = memoryTools({
  newEntity: newEntitySchema,
  entity: entitySchema,
  relation: relationSchema,
  addition: additionSchema,
  shows: showsTimed,
  graphOf: timedGraph,
  subgraph: (view, chosen) => graphWithin(view, distinct(chosen).sort(byPosition), timedGraph),
  search: {
    summary:
      "Find entities whose name, type, subdomain or an observation contains any keyword, and the relations between them.",
    query: "Keywords, in any case, separated by spaces, commas, & or +",
    find: withAnyKeyword,
  },
});

const FILE_NAMES: [string, ...string[]] = ["memory.json"];

export const domainProfile: Profile = {
  serverName: "memory-server",
  tools: [...forkedTools, ...queryAndUpdateTools],
  resources: [],
  findStore: storeFinder(FILE_NAMES),
  original: {
    title: "the Domain Knowledge memory server",
    hasCode: (code) => code.includes("memory-server") && code.includes("subdomain"),
    ...memoryFile(FILE_NAMES),
  },
  exports: [{ name: "domain", load: async () => (await import("../memory/store/export.ts")).domainExporter }],
};
