import { distinct } from "../../base/lists.ts";
import { evenSpaces, withoutZeroWidth } from "../../base/text.ts";
import { Names } from "../../graph/entities.ts";
import type { View } from "../../graph/view.ts";
import type { ImportBatch } from "./import-batch.ts";
import type { ImportRecord } from "./import-record.ts";

function renamed(record: ImportRecord, meant: (name: string) => string): ImportRecord {
  if (record.kind === "entity" || record.kind === "curriculum-topic") return { ...record, name: meant(record.name) };
  if (record.kind !== "relation" && record.kind !== "curriculum-link") return record;
  return { ...record, from: meant(record.from), to: meant(record.to) };
}

function namesIn(record: ImportRecord): string[] {
  if (record.kind === "entity" || record.kind === "curriculum-topic") return [record.name];
  return record.kind === "relation" || record.kind === "curriculum-link" ? [record.from, record.to] : [];
}

/** The records under the names that their entities have here, so that neither a rename nor an odd space makes a second one. */
export async function underKnownNames(view: View, batch: ImportBatch): Promise<ImportBatch> {
  const given = distinct(batch.flatMap(({ record }) => namesIn(record)));
  const names = await Names.load(view, given);
  /** Of a name that is new, the first spelling is taken. */
  const fresh = new Map<string, string>();
  const meant = (name: string): string => {
    const known = names.spacedLike(name) ?? names.aliased(name);
    if (known) return known.name;
    const even = evenSpaces(name);
    if (!fresh.has(even)) fresh.set(even, withoutZeroWidth(name));
    return fresh.get(even) ?? name;
  };
  const changed = new Map(given.map((name) => [name, meant(name)] as const).filter(([name, known]) => name !== known));
  if (changed.size === 0) return batch;
  return batch.map((item) => ({ ...item, record: renamed(item.record, (name) => changed.get(name) ?? name) }));
}
