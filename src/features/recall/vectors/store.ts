import { createHash, randomInt } from "node:crypto";
import { groupBy } from "../../../base/lists.ts";
import { unsettle } from "../../../graph/projects.ts";
import type { View } from "../../../graph/view.ts";
import { toUnit } from "./quantize.ts";
import { blockOf, centring, editBlock, entryFor, readBlock, strideOf } from "./signs.ts";
import type { VectorRow, VectorSet } from "./tables.ts";

// Whatever writes here must hold the project's lock.

/** A set's centre is the mean of its first vectors, this many or a few more. A smaller set is searched in full. */
export const SMALL_SET = 500;

export type StoredVector = Pick<VectorRow, "id" | "kind" | "digest" | "bytes"> & Partial<Pick<VectorRow, "words">>;

export function digestOf(text: string): number {
  return createHash("sha256").update(text).digest().readUIntBE(0, 6);
}

export function setsOf({ session, project }: View): Promise<VectorSet[]> {
  return session.sql.selectFrom("vector_sets").selectAll().where("project_id", "=", project.id).execute();
}

export async function findSet(view: View, model: string): Promise<VectorSet | undefined> {
  return (await setsOf(view)).find((set) => set.model === model);
}

export async function createSet(view: View, model: string): Promise<VectorSet> {
  const empty = { dimensions: 0, vectors: 0, seen: 0, sequence: 0, centre: null };
  const set = { project_id: view.project.id, model, id: randomInt(1, 2 ** 47), ...empty };
  await saveSet(view, set);
  return set;
}

export function saveSet({ session }: View, set: VectorSet): Promise<void> {
  return session.insert("vector_sets", [set], ["project_id", "model"]);
}

export async function dropSet(
  { session }: View,
  { project_id, id }: Pick<VectorSet, "project_id" | "id">,
): Promise<void> {
  for (const table of ["vectors", "vector_blocks", "vector_queue"] as const)
    await session.sql.deleteFrom(table).where("project_id", "=", project_id).where("set_id", "=", id).execute();
  await session.sql.deleteFrom("vector_sets").where("project_id", "=", project_id).where("id", "=", id).execute();
  await session.neighbours?.drop(project_id, id);
  await unsettle(session, project_id);
}

/** With no ids, all of them. Their words take far more room, and are read only if asked for. */
export function readVectors(
  { session }: View,
  set: VectorSet,
  ids?: readonly number[],
  { words = false } = {},
): Promise<StoredVector[]> {
  const all = session.sql
    .selectFrom("vectors")
    .select(["id", "kind", "digest", "bytes"])
    .$if(words, (query) => query.select("words"))
    .where("project_id", "=", set.project_id)
    .where("set_id", "=", set.id);
  return (ids ? all.where("id", "in", ids) : all).execute();
}

/** The documents must have no vector in the set yet. */
export async function addVectors(view: View, set: VectorSet, rows: readonly VectorRow[]): Promise<void> {
  if (!rows[0]) return;
  await view.session.insert("vectors", rows);
  set.dimensions = rows[0].bytes.length;
  set.vectors += rows.length;
  const outgrown = set.centre === null && set.vectors > SMALL_SET;
  const signed = outgrown ? await readVectors(view, set) : rows;
  if (outgrown) set.centre = JSON.stringify(meanOf(signed, set.dimensions));
  const centred = centring(set);
  await writeBlocks(
    view,
    set,
    signed.map(({ id, kind, bytes }) => ({ id, entry: entryFor(id, kind, centred(toUnit(bytes))) })),
  );
}

/** The documents must have a vector in the set. */
export async function removeVectors(view: View, set: VectorSet, ids: readonly number[]): Promise<void> {
  if (ids.length === 0) return;
  await view.session.sql
    .deleteFrom("vectors")
    .where("project_id", "=", set.project_id)
    .where("set_id", "=", set.id)
    .where("id", "in", ids)
    .execute();
  await view.session.neighbours?.remove(set.id, ids);
  set.vectors -= ids.length;
  await writeBlocks(
    view,
    set,
    ids.map((id) => ({ id })),
  );
}

function meanOf(rows: readonly StoredVector[], dimensions: number): number[] {
  const units = rows.map(({ bytes }) => toUnit(bytes));
  return Array.from({ length: dimensions }, (_, at) =>
    Number((units.reduce((sum, unit) => sum + (unit[at] as number), 0) / units.length).toFixed(4)),
  );
}

/** A block that empties stays, so that other processes hear of it. */
async function writeBlocks(view: View, set: VectorSet, edits: { id: number; entry?: Int32Array }[]): Promise<void> {
  const { project_id, id: set_id } = set;
  const byBlock = groupBy(edits, ({ id }) => blockOf(id));
  const stored = await view.session.sql
    .selectFrom("vector_blocks")
    .select(["block", "entries"])
    .where("project_id", "=", project_id)
    .where("set_id", "=", set_id)
    .where("block", "in", [...byBlock.keys()])
    .execute();
  const old = new Map(stored.map((row) => [row.block, readBlock(row)]));
  const rows = [...byBlock].map(([block, some]) => {
    const entries = editBlock(old.get(block), strideOf(set.dimensions), some);
    return { project_id, set_id, block, sequence: ++set.sequence, entries };
  });
  await view.session.insert("vector_blocks", rows, ["project_id", "set_id", "block"]);
  await saveSet(view, set);
}
