import { existsSync } from "node:fs";
import { using } from "../../../base/closing.ts";
import { absolutePath } from "../../../base/paths.ts";
import { type ForeignDatabase, openForeign } from "../../../db/foreign.ts";
import { stampOfFiles } from "../../../db/sqlite/foreign.ts";
import { adoptIfChanged, adoptPart, importCommand, reserve, type StorePart } from "../../../features/transfer/adopt.ts";
import { isSqlite } from "../../../features/transfer/formats/databases.ts";
import { type Importer, unsupportedFormat } from "../../../features/transfer/formats/format.ts";
import { importRecords } from "../../../features/transfer/import-records.ts";
import { projectOfStore, suffixFor } from "../../../features/transfer/store-projects.ts";
import type { Profile } from "../../profile.ts";
import { isLearningStore, measureStore, readStore } from "./read.ts";
import { storeTopics } from "./store-topics.ts";

const DEFAULT_PATH = "~/.knowledge_graph/knowledge.db";

const keyOf = (path: string): string => `learning ${path}`;

async function partOf(db: ForeignDatabase, path: string, project: string): Promise<StorePart> {
  const source = { ...(await measureStore(db)), name: path, records: readStore(db), storeBatch: storeTopics };
  return {
    ...source,
    key: keyOf(path),
    keyByHand: path,
    command: importCommand(path, project),
    import: (graph, options) => importRecords(graph, { ...source, store: options.store }, options),
  };
}

export const findStore: Profile["findStore"] = async (db, env) => {
  const named = env.KNOWLEDGE_GRAPH_DB_PATH || undefined;
  const path = absolutePath(named ?? DEFAULT_PATH);
  const key = keyOf(path);
  const adopted = await projectOfStore(db, key);
  if (!named && !adopted && !existsSync(path)) return undefined;
  return {
    project: adopted ?? `learning${suffixFor(key)}`,
    async adopt(graph, log, signal) {
      if (!existsSync(path)) return reserve(graph, key);
      const adopt = (): Promise<boolean> =>
        using(openForeign(path), async (old) => {
          if (await isLearningStore(old))
            return adoptPart(graph, await partOf(old, path, graph.scope.project), log, signal);
          log.warn({}, `${path} has no tables of knowledge-graph-mcp to import.`);
          return false;
        });
      await adoptIfChanged(graph, log, signal, { key, stamp: () => stampOfFiles(path), adopt });
    },
  };
};

export const learningImporter: Importer = {
  recognises: ({ path, head }) => isSqlite(head) && using(openForeign(path), isLearningStore),

  run: ({ path }, { dryRun }, context) =>
    using(openForeign(path), async (old) => {
      if (!(await isLearningStore(old))) {
        throw unsupportedFormat(
          `${path} lacks the nodes and edges tables of knowledge-graph-mcp`,
          "Leave out --format, and the format is told from the content.",
        );
      }
      const part = await partOf(old, path, context.graph.scope.project);
      return part.import(context.graph, { ...context, dryRun, store: part.keyByHand });
    }),
};
