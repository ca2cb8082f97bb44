import type { Stats } from "node:fs";
import { type Expression, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import { byId, distinct, idsOf } from "../../../base/lists.ts";
import { digest } from "../../../base/text.ts";
import type { Tables } from "../../../db/database.ts";
import { changesById } from "../../../graph/journal.ts";
import type { View } from "../../../graph/view.ts";
import { type Disk, diskOf } from "../disk.ts";
import { type ReadFile, readFiles } from "./tables.ts";

/** Something that a file gave the store: a digest of what it says, and its row. */
export type Gift = [said: string, id: number];

/** One whose row someone else has removed stays listed, which is what keeps it from coming back. */
export interface Gifts {
  passages: Gift[];
  facts: Gift[];
}

/** Why a file, or its front matter, was not read. */
export interface Fault {
  line: number;
  reason: string;
}

export type KnownFile = Omit<ReadFile, "gifts">;

/** Of a path on this machine or, if it has a drive or a share, on a caller's that runs Windows. */
export const partsOf = (path: string): string[] =>
  path.split(process.platform === "win32" || /^(?:[a-z]:|\\)\\/i.test(path) ? /[/\\]/ : "/").filter(Boolean);

/** Stands for a path, part by part, so that a folder's is the start of its files'. `under` is that of a folder above. */
export function spotOf(path: string, under = ""): string {
  const parts = partsOf(diskOf(path).real(path));
  return under + parts.map((part) => `${digest(part, 10)}/`).join("");
}

/** A source's `place`. */
export const placeAt = (path: string): string => `${diskOf(path).machine}:${diskOf(path).real(path)}`;

/** Whether a source's `place` is on that machine. */
export const isOn = (machine: string): Expression<SqlBool> =>
  sql`substr(place, 1, ${sql.lit([...machine].length + 1)}) = ${`${machine}:`}`;

export const stampOf = ({ size, mtimeMs, ctimeMs, ino }: Stats): string => `${size} ${mtimeMs} ${ctimeMs} ${ino}`;

/** Empty if the file is so new that another edit could still get the same times. Whole seconds betray a coarse clock. */
export function settledStampOf(stats: Stats): string {
  const resolution = stats.mtimeMs % 1000 === 0 ? 2100 : 50;
  return [stats.mtimeMs, stats.ctimeMs].some((ms) => Math.abs(Date.now() - ms) < resolution) ? "" : stampOf(stats);
}

const hostOf = ({ session }: View, { machine, sentBy }: Disk): string =>
  session.dialect === "sqlite" && !sentBy ? "" : digest(machine, 10);

/** One machine's rows. */
export function ledger(view: View, disk: Disk): SelectQueryBuilder<Tables, "read_files", object> {
  const rows = view.session.sql.selectFrom("read_files").where("project_id", "=", view.project.id);
  const host = hostOf(view, disk);
  if (!host) return rows;
  // A row with no host is from the one machine that had the store as a file, which its source's place names.
  const placed = view.versions("sources").clearSelect().select("name").where(isOn(disk.machine));
  return rows
    .where("host", "in", ["", host])
    .$if(Boolean(disk.sentBy), (all) => all.where((eb) => eb("host", "=", host).or("source", "in", placed)));
}

const LIGHT = Object.keys(readFiles.columns).filter((column) => column !== "gifts") as (keyof KnownFile)[];

/** By spot: those given, or all at and under one. */
export async function knownFiles(view: View, disk: Disk, spots: string | string[]): Promise<Map<string, KnownFile>> {
  const all = ledger(view, disk).select(LIGHT);
  const some =
    typeof spots === "string"
      ? all.where("spot", ">=", spots).where("spot", "<", `${spots}~`)
      : all.where("spot", "in", spots);
  return new Map((await some.execute()).map((row) => [row.spot, row]));
}

export function newRow(
  view: View,
  disk: Disk,
  given: Pick<ReadFile, "spot" | "root" | "source"> & Partial<ReadFile>,
): ReadFile {
  return {
    project_id: view.project.id,
    host: hostOf(view, disk),
    state: "file",
    stamp: "",
    hash: "",
    device: "",
    dropped: 0,
    change_id: null,
    fault: null,
    passages: 0,
    note: null,
    entity_id: null,
    gifts: JSON.stringify({ passages: [], facts: [] }),
    ...given,
  };
}

export async function saveRows({ session }: View, rows: ReadFile[], dropped: ReadFile[] = []): Promise<void> {
  for (const { project_id, spot, host } of dropped)
    await session.sql
      .deleteFrom("read_files")
      .where((eb) => eb.and({ project_id, spot, host }))
      .execute();
  await session.insert("read_files", rows, ["project_id", "spot", "host"]);
}

/** What has become of a row: it is there, an undo took it, or it was forgotten, rejected or erased. */
export type Fate = "open" | "undone" | "removed";

export async function fatesOf(
  view: View,
  table: "passages" | "facts" | "entities",
  ids: number[],
): Promise<(id: number) => Fate> {
  const open = new Set(idsOf(await view.find(table, "id", ids)));
  const missing = ids.filter((id) => !open.has(id));
  const versions = view.versions(table as "masks").where("id", "in", missing);
  const closed = byId(missing.length > 0 ? await versions.orderBy("removed_in").execute() : []);
  const changes = byId(await changesById(view, distinct([...closed.values()].map((row) => row.removed_in))));
  return (id) =>
    open.has(id) ? "open" : changes.get(closed.get(id)?.removed_in ?? 0)?.reversal ? "undone" : "removed";
}
