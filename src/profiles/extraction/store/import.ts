import { asCairnError } from "../../../base/errors.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { count } from "../../../base/text.ts";
import type { Database } from "../../../db/database.ts";
import type { ForeignOptions } from "../../../db/foreign.ts";
import { type Adoption, adoptPart, importCommand, type StorePart } from "../../../features/transfer/adopt.ts";
import { databaseKey, shownLocation } from "../../../features/transfer/formats/databases.ts";
import { type Importer, unsupportedFormat } from "../../../features/transfer/formats/format.ts";
import { importPlaceOf } from "../../../features/transfer/import-place.ts";
import { importRecords } from "../../../features/transfer/import-records.ts";
import { fingerprintOf, measureTables, type OldTables, readTables, usingTables } from "./read.ts";

/** The original's tables are in `public` unless its URL says otherwise. */
export function kgMemoryKey(location: string, db: Database): string {
  const url = new URL(location);
  if (url.searchParams.get("schema") === "public") url.searchParams.delete("schema");
  return databaseKey("kg-memory", url.href, db);
}

function shown(location: string): string {
  const schema = isPostgresUrl(location) && new URL(location).searchParams.get("schema");
  return shownLocation(location) + (schema ? `?schema=${encodeURIComponent(schema)}` : "");
}

async function partOf(store: OldTables, location: string, key: string, project: string): Promise<StorePart> {
  const source = { fingerprint: await fingerprintOf(store), name: shown(location) };
  return {
    ...source,
    key: `${key} adopted`,
    keyByHand: `${key} imported`,
    command: importCommand(source.name, project),
    async import(graph, options) {
      const { rows, size } = await measureTables(store);
      const records = readTables(store);
      const summary = await importRecords(graph, { ...source, size, store: options.store, records }, options);
      const { concept_nodes = 0, conceptualization_relationships = 0, processing_jobs = 0, token_usage = 0 } = rows;
      const concepts = `${count(concept_nodes, "concept")}, ${count(conceptualization_relationships, "link")}`;
      if (size > 0)
        options.notice(
          `Also read: ${concepts}, ${count(processing_jobs, "job")} and ${count(token_usage, "usage record")}.`,
        );
      return summary;
    },
  };
}

/** A store that was read once may later be gone. */
export function adoptKgMemory(location: string, options: ForeignOptions): Adoption {
  return async (graph, log, signal) => {
    const key = kgMemoryKey(location, graph.scope.db);
    const earlier = await graph.read((view) => importPlaceOf(view, `${key} adopted`));
    try {
      await usingTables(location, options, async (store) => {
        if (store) await adoptPart(graph, await partOf(store, location, key, graph.scope.project), log, signal);
      });
    } catch (error) {
      if (!earlier?.finished || signal.aborted) throw error;
      log.warn({}, `The old store was not checked for changes. ${asCairnError(error).message}`);
    }
  };
}

export const kgMemoryImporter: Importer = {
  recognises: ({ path }) => isPostgresUrl(path) && usingTables(path, {}, async (store) => store !== undefined),

  async run({ path }, { dryRun }, context) {
    const missing = unsupportedFormat(
      `${shown(path)} has no knowledge_triples table of kg-memory-mcp`,
      "Give that server's DATABASE_URL, with its ?schema= if it has one.",
    );
    if (!isPostgresUrl(path)) throw missing;
    const { graph } = context;
    return usingTables(path, {}, async (store) => {
      if (!store) throw missing;
      const part = await partOf(store, path, kgMemoryKey(path, graph.scope.db), graph.scope.project);
      return part.import(graph, { ...context, dryRun, store: part.keyByHand });
    });
  },
};
