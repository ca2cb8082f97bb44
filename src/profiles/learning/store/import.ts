import { existsSync } from "node:fs";
import { stampOfFiles } from "../../../db/sqlite/foreign.ts";
import {
  type Adoption,
  adoptIfChanged,
  adoptPart,
  importCommand,
  reserve,
  type StorePart,
} from "../../../features/transfer/adopt.ts";
import { isSqlite } from "../../../features/transfer/formats/databases.ts";
import type { Importer } from "../../../features/transfer/formats/format.ts";
import { unsupportedFormat } from "../../../features/transfer/formats/format.ts";
import { importRecords } from "../../../features/transfer/import-records.ts";
import { LearningStore } from "./read.ts";
import { storeTopics } from "./store-topics.ts";

export const learningKey = (path: string): string => `learning ${path}`;

async function partOf(store: LearningStore, path: string, project: string): Promise<StorePart> {
  const source = { ...(await store.measure()), name: path };
  return {
    ...source,
    key: learningKey(path),
    keyByHand: path,
    command: importCommand(path, project),
    import: (graph, options) =>
      importRecords(
        graph,
        { ...source, store: options.store, records: store.read(), storeBatch: storeTopics },
        options,
      ),
  };
}

/** The file may not exist yet. */
export function adoptLearning(path: string): Adoption {
  return async (graph, log, signal) => {
    const key = learningKey(path);
    if (!existsSync(path)) return reserve(graph, key);
    await adoptIfChanged(graph, log, signal, {
      key,
      stamp: () => stampOfFiles(path),
      adopt: () =>
        LearningStore.using(path, async (store) => {
          if (store) return adoptPart(graph, await partOf(store, path, graph.scope.project), log, signal);
          log.warn({}, `${path} has no tables of knowledge-graph-mcp to import.`);
          return false;
        }),
    });
  };
}

export const learningImporter: Importer = {
  recognises: ({ path, head }) => isSqlite(head) && LearningStore.using(path, async (store) => store !== undefined),

  run: ({ path }, { dryRun }, context) =>
    LearningStore.using(path, async (store) => {
      if (!store) {
        throw unsupportedFormat(
          `${path} lacks the nodes and edges tables of knowledge-graph-mcp`,
          "Leave out --format, and the format is told from the content.",
        );
      }
      const { graph } = context;
      const part = await partOf(store, path, graph.scope.project);
      return part.import(graph, { ...context, dryRun, store: part.keyByHand });
    }),
};
