import { Keyring } from "../../../features/skills/index.ts";
import { importCommand, type StorePart } from "../../../features/transfer/adopt.ts";
import { SkillStore } from "../../../features/transfer/formats/skills/store.ts";
import { importRecords } from "../../../features/transfer/import-records.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import { addressOf, type Neo4jSource, neo4jKey } from "./neo4j-source.ts";
import { measureOldGraph, type OldGraph, readOldGraph } from "./old-graph.ts";

export async function partOf(
  old: OldGraph,
  source: Neo4jSource,
  runtime: Runtime,
  project: string,
): Promise<StorePart> {
  const [name, key] = [addressOf(source), new Keyring(runtime)];
  const measured = await measureOldGraph(old, source.envDir);
  return {
    ...measured,
    name,
    key: neo4jKey(source),
    keyByHand: name,
    command: importCommand(name, project),
    async import(graph, options) {
      const { store } = new SkillStore({ ...options, key, patterns: source.patterns });
      const records = readOldGraph(old, source.envDir);
      return importRecords(graph, { ...measured, name, store: options.store, records, storeBatch: store }, options);
    },
  };
}
