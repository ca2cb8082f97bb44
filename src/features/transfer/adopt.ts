import { asCairnError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import { shellWord } from "../../base/text.ts";
import type { Graph } from "../../graph/graph.ts";
import type { Runtime } from "../../ops/invoke.ts";
import { importPlaceOf, saveImportPlace } from "./import-place.ts";
import type { ImportOptions } from "./import-records.ts";
import { describeImport, type ImportSummary } from "./import-summary.ts";

/** Takes in a replaced server's store, which is imported once and never written. `graph` is in the default project. */
export type Adoption = (graph: Graph, log: Log, signal: AbortSignal, runtime: Runtime) => Promise<void>;

/** As much of a replaced server's store as goes into one project. */
export interface StorePart {
  /** Stays the same if the store goes, or moves with its package. */
  key: string;
  /** What `cairn import` knows it by. */
  keyByHand: string;
  /** Changes when its content does. */
  fingerprint: string;
  /** For messages, so without any password. */
  name: string;
  /** Imports it by hand. */
  command: string;
  import(graph: Graph, options: ImportOptions & { store: string }): Promise<ImportSummary>;
}

export function importCommand(source: string, project: string): string {
  return `cairn import ${shellWord(source)} --project ${shellWord(project)}`;
}

/** Imports a part into the graph's project the first time, and afterwards only warns of changes. False if it warned. */
export async function adoptPart(graph: Graph, part: StorePart, log: Log, signal: AbortSignal): Promise<boolean> {
  const { key, keyByHand, fingerprint, name, command } = part;
  const [place, byHand, policy] = await graph.read(
    async (view) =>
      [await importPlaceOf(view, key), await importPlaceOf(view, keyByHand), view.project.policy] as const,
  );
  if (place?.finished) {
    if ([place.fingerprint, byHand?.fingerprint].includes(fingerprint)) return true;
    log.warn({}, `${name} has changed since it was imported. To bring in what was added, run: ${command}`);
    return false;
  }
  if (policy !== "open") {
    if (!byHand?.finished)
      log.warn({}, `${name} was not imported, as the project is ${policy}. The owner can run: ${command} --as-owner`);
    return false;
  }
  const notice = (text: string): void => log.warn({}, text);
  const summary = await part.import(graph, { store: key, once: true, signal, notice, progress: () => {} });
  log[summary.skipped.length > 0 ? "warn" : "info"](
    {},
    `Imported ${name}, which is left as it was.\n${describeImport(summary)}`,
  );
  return true;
}

/** Ties a store that does not exist yet to its project. */
export async function reserve(graph: Graph, key: string): Promise<void> {
  if (await graph.read((view) => importPlaceOf(view, key))) return;
  await graph.write(async (tx) => {
    if (!(await importPlaceOf(tx, key))) await saveImportPlace(tx, key);
    return {};
  });
}

/**
 * Calls `adopt` unless the store's stamp, a cheap sign of its state, is what it was when `adopt` last said that the two
 * are in step. A store that was read once may later be gone, which is then only a warning.
 */
export async function adoptIfChanged(
  graph: Graph,
  log: Log,
  signal: AbortSignal,
  store: { key: string; stamp(): Promise<string>; adopt(): Promise<boolean> },
): Promise<void> {
  const key = `stamp ${store.key}`;
  const last = await graph.read((view) => importPlaceOf(view, key));
  try {
    const stamp = await store.stamp();
    if (stamp === last?.fingerprint) return;
    const fingerprint = (await store.adopt()) ? stamp : "";
    await graph.write((tx) => saveImportPlace(tx, key, { fingerprint }).then(() => ({})));
  } catch (error) {
    if (!last || signal.aborted) throw error;
    log.warn({}, `The old store was not checked for changes. ${asCairnError(error).message}`);
  }
}
