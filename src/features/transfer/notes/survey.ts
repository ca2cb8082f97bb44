import { createHash } from "node:crypto";
import { createReadStream, lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../../../base/errors.ts";
import { distinct, groupBy } from "../../../base/lists.ts";
import { count } from "../../../base/text.ts";
import { Unreadable } from "../../../base/unreadable.ts";
import type { Graph } from "../../../graph/graph.ts";
import { changesById } from "../../../graph/journal.ts";
import type { View } from "../../../graph/view.ts";
import { originalOf, requireSent } from "../disk.ts";
import { isDocument, isMarkdown } from "../documents/kinds.ts";
import { BATCH_BYTES } from "../import-lines.ts";
import { type KnownFile, settledStampOf, spotOf, stampOf } from "./ledger.ts";
import { type Handles, handlesOf, NoteIndex } from "./links.ts";
import { linesOf, shareKept, storedLines } from "./names.ts";
import { parseFile, titleOf } from "./parse.ts";
import { noteStateOf } from "./store-notes.ts";
import type { Walk } from "./walk.ts";

const FILES_A_TURN = 500;
/** Past this many pairs of a lost and a new file, only one that is unchanged is known as renamed. */
const MOST_COMPARED = 250_000;

export interface FoundFile {
  path: string;
  spot: string;
  row?: KnownFile;
  /** The row of the file that it was renamed from. */
  from?: KnownFile;
  size: number;
  stamp: string;
  hash: string;
  device: string;
  /** Whether it must be read. */
  due: boolean;
  /** Why its bytes cannot be had. What it said stays. */
  problem?: string;
}

const deviceOf = (path: string, stats?: Stats): string => originalOf(path)?.device ?? String(stats?.dev);

async function hashOf(file: string, { size }: Stats): Promise<string> {
  requireSent(file);
  const hash = createHash("sha256");
  for await (const chunk of size < BATCH_BYTES ? [readFileSync(file)] : createReadStream(file)) hash.update(chunk);
  return hash.digest("base64url").slice(0, 22);
}

/** Compares files with their rows. Only one whose size or times differ is opened. One that has just gone is left out. */
export async function examine(folder: string, paths: string[], rows: Map<string, KnownFile>): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  const spots = new Map<string, string>();
  for (const [index, path] of paths.entries()) {
    if (index % FILES_A_TURN === FILES_A_TURN - 1) await nextTurn();
    const start = path.lastIndexOf("/") + 1;
    const above = path.slice(0, start);
    if (!spots.has(above)) spots.set(above, spotOf(join(folder, above)));
    const spot = spotOf(path.slice(start), spots.get(above));
    const row = rows.get(spot)?.state === "folder" ? undefined : rows.get(spot);
    const file: FoundFile = { path, spot, row, size: 0, stamp: "", hash: "", device: "", due: false };
    try {
      const stats = lstatSync(`${folder}/${path}`, { throwIfNoEntry: false });
      if (!stats?.isFile()) continue;
      const same = row?.state === "file" && row.stamp === stampOf(stats);
      [file.size, file.device, file.stamp] = [
        stats.size,
        deviceOf(`${folder}/${path}`, stats),
        same ? row.stamp : settledStampOf(stats),
      ];
      file.hash = same ? row.hash : await hashOf(join(folder, path), stats);
      file.due = row?.state !== "file" || file.hash !== row.hash;
    } catch (error) {
      file.problem = messageOf(error);
    }
    found.push(file);
  }
  return found;
}

/** Makes due the files whose last reading was undone and, with `forgotten`, those whose source has gone. */
export async function markTakenBack(view: View, files: FoundFile[], forgotten: boolean): Promise<void> {
  const rows = distinct(files.map(({ row }) => row));
  const changes = await changesById(view, distinct(rows.map((row) => row.change_id)));
  const undone = new Set(changes.flatMap(({ id, undone_by }) => (undone_by === null ? [] : id)));
  const named = forgotten ? rows.map((row) => row.source) : [];
  const open = await view.open("sources").clearSelect().select("name").where("name", "in", named).execute();
  const names = new Set(open.map(({ name }) => name));
  for (const file of files) {
    const { row } = file;
    if (!row || file.problem) continue;
    const isMissing = forgotten && (row.dropped === 1 || (row.passages > 0 && !names.has(row.source)));
    file.due ||= isMissing || undone.has(row.change_id ?? 0);
  }
}

/** Tells a folder from another that has taken its path, as the folder under a mount point does. */
export function identityOf(folder: string): string {
  const { dev, ino, birthtimeMs } = statSync(folder);
  return originalOf(folder)?.identity ?? `${dev} ${ino} ${birthtimeMs}`;
}

/** The rows whose files have gone, and why some folders' are not taken to have. */
export function lostAmong(
  rows: Map<string, KnownFile>,
  files: FoundFile[],
  { folder, walk, allowDeletions }: { folder: string; walk: Walk; allowDeletions?: boolean },
): { lost: KnownFile[]; held: Map<string, string> } {
  const root = spotOf(folder);
  const seen = new Set(files.map(({ spot }) => spot));
  let lost = [...rows.values()].filter(({ state, spot }) => state === "file" && !seen.has(spot));
  const held = new Map<string, string>();
  if (lost.length === 0) return { lost, held };
  const spare = (path: string, fits: (row: KnownFile) => boolean = () => true): number => {
    const [start, before] = [spotOf(path, root), lost.length];
    lost = lost.filter((row) => !(row.spot.startsWith(start) && fits(row)));
    return before - lost.length;
  };
  for (const path of [...walk.closed.keys(), ...walk.leftOut.filter(isDocument)]) spare(path);
  // What was asked for by name is not this folder's to take away.
  if (lost.some((row) => row.root !== root))
    for (const path of walk.passedOver) spare(path, (row) => row.root !== root);
  for (const path of allowDeletions ? [] : walk.empty) {
    const device = deviceOf(join(folder, path), statSync(join(folder, path), { throwIfNoEntry: false }));
    const isSudden = path === "" && (lost.length > 1 || rows.get(root)?.stamp !== identityOf(folder));
    const spared = spare(path, (row) => isSudden || row.device !== device);
    if (spared > 0)
      held.set(
        path,
        `it is empty and may not be mounted, so what its ${count(spared, "file")} said is kept; to remove that, import it with --allow-deletions`,
      );
  }
  return { lost, held };
}

/** Sets `from` on the files that have the bytes of one that has gone or, if they are new, most of its lines. */
export async function findRenames(graph: Graph, folder: string, files: FoundFile[], gone: KnownFile[]): Promise<void> {
  const byHash = groupBy(gone, (row) => row.hash);
  const due = files.filter((file) => file.due && file.hash !== file.row?.hash);
  for (const file of due) {
    const alike = byHash.get(file.hash) ?? [];
    // Of several copies, the one with the same file name.
    const at = alike.findIndex(({ source }) => source.endsWith(`/${file.path.split("/").at(-1)}`));
    [file.from] = alike.splice(Math.max(at, 0), 1);
  }
  const left = [...byHash.values()].flat().filter(({ state }) => state === "file");
  const fresh = due.filter(({ from, row }) => !from && row?.state !== "file");
  if (left.length === 0 || fresh.length === 0 || left.length * fresh.length > MOST_COMPARED) return;
  const old = new Map<KnownFile, Set<string>>();
  for (const row of left) old.set(row, await graph.read((view) => storedLines(view, row.source)));
  for (const file of fresh) {
    const parsed = await parseFile(folder, file.path);
    const lines = linesOf(parsed instanceof Unreadable ? "" : parsed.text);
    const shares = [...old].map(([row, stored]) => ({ row, share: shareKept(stored, lines) }));
    file.from = shares.filter(({ share }) => share >= 0.5).sort((a, b) => b.share - a.share)[0]?.row;
    if (file.from) old.delete(file.from);
  }
}

/** Reads the notes that are due, since a link may name a later note by its permalink or path. */
export async function indexOf(folder: string, files: FoundFile[]): Promise<NoteIndex> {
  const [handles, titles] = [new Map<string, Handles>(), new Map<string, string>()];
  for (const [index, { path, row, due }] of files.entries()) {
    if (due && index % FILES_A_TURN === 0) await nextTurn();
    const parsed = due && isMarkdown(path) ? await parseFile(folder, path) : undefined;
    if (!parsed || parsed instanceof Unreadable) {
      if (row?.note) handles.set(path, noteStateOf(row)?.handles as Handles);
    } else if (parsed.blocks) {
      handles.set(path, handlesOf(path, parsed));
      // Copied, as a substring would keep the whole text in memory.
      titles.set(path, structuredClone(titleOf(path, parsed)));
    }
  }
  return new NoteIndex(folder, handles, titles);
}
