import { distinct } from "../../base/lists.ts";
import { Names } from "../../graph/entities.ts";
import type { Writer } from "../../graph/writer.ts";
import { addConcepts, adoptRuns } from "../extraction/index.ts";
import { addUsage } from "../spending/index.ts";
import type { ImportRecord } from "./import-record.ts";

/** Stores what another extractor left besides facts and sources, which must be stored first. */
export async function storeExtracted(tx: Writer, records: readonly ImportRecord[]): Promise<void> {
  const runs = records.flatMap((record) =>
    record.kind === "source" && record.run
      ? { ...record.run, source: record.source, sourceDate: record.date, text: record.text ?? "" }
      : [],
  );
  const extracted = records.filter((record) => record.kind === "extracted");
  if (runs.length + extracted.length === 0) return;
  await tx.flush();
  await adoptRuns(tx, runs);

  const concepts = extracted.flatMap(({ concept }) => concept ?? []);
  const names = await Names.exactly(tx, distinct(concepts.map(({ element }) => element)));
  const linked = concepts.map(({ element, ...concept }) => {
    if (element === undefined) return { ...concept, elements: [] };
    const entity = names.named(element);
    return { ...concept, elements: [entity ? { entityId: entity.id } : { predicate: element }] };
  });
  await addConcepts(tx, linked);
  await addUsage(
    tx,
    extracted.flatMap(({ usage }) => usage ?? []),
  );
}
