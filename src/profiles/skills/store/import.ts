import { asCairnError } from "../../../base/errors.ts";
import { absolutePath } from "../../../base/paths.ts";
import { type Adoption, adoptPart, reserve, type StorePart } from "../../../features/transfer/adopt.ts";
import type { Importer } from "../../../features/transfer/formats/format.ts";
import { importPlaceOf } from "../../../features/transfer/import-place.ts";
import { projectOfStore, suffixFor } from "../../../features/transfer/store-projects.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import type { Profile } from "../../profile.ts";
import { DEFAULT_BOLT_URL, type Neo4jSource, neo4jKey, sourceAt } from "./neo4j-source.ts";

/** The reader of the old server's settings, which brings a YAML parser with it. */
export const loadSkillsSettings = (): Promise<typeof import("../settings.ts")> => import("../settings.ts");

async function usingPart<T>(
  source: Neo4jSource,
  runtime: Runtime,
  project: string,
  work: (part: StorePart) => Promise<T>,
): Promise<T> {
  const [{ usingNeo4j }, { partOf }] = await Promise.all([import("./bolt.ts"), import("./part.ts")]);
  return usingNeo4j(source, async (old) => work(await partOf(old, source, runtime, project)));
}

/** Its owner may well have shut Neo4j down, so a store out of reach is a warning, and is tried at the next start. */
function adoptNeo4j(source: Neo4jSource): Adoption {
  return async (graph, log, signal, runtime) => {
    const key = neo4jKey(source);
    await reserve(graph, key);
    try {
      await usingPart(source, runtime, graph.scope.project, (part) => adoptPart(graph, part, log, signal));
    } catch (error) {
      const { code, message, fix } = asCairnError(error);
      if (code !== "unreadable_store") throw error;
      const done = (await graph.read((view) => importPlaceOf(view, key)))?.finished;
      if (done) log.info({}, `The old store was not checked for changes. ${message}`);
      else log.warn({}, `The old store is not imported yet. ${message} ${fix}`);
    }
  };
}

export const findStore: Profile["findStore"] = async (db, env) => {
  const settings = (await loadSkillsSettings()).oldStoreIn(env);
  const source = sourceAt(settings.uri, settings);
  const key = neo4jKey(source);
  const adopted = await projectOfStore(db, key);
  // The original does not start without a password, so its default address alone names no store.
  if (!source.password && settings.uri === DEFAULT_BOLT_URL) return adopted ? { project: adopted } : undefined;
  return { project: adopted ?? `skills${suffixFor(key)}`, adopt: adoptNeo4j(source) };
};

export const neo4jImporter: Importer = {
  // It is told by its address, before anything is read.
  recognises: () => false,

  async run({ path }, { dryRun, envDir }, context) {
    const { graph, runtime } = context;
    const settings = (await loadSkillsSettings()).oldStoreIn(runtime.env);
    const source = sourceAt(path, { ...settings, envDir: envDir ? absolutePath(envDir) : settings.envDir });
    return usingPart(source, runtime, graph.scope.project, (part) =>
      part.import(graph, { ...context, dryRun, store: part.keyByHand }),
    );
  },
};
