import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import type { Search } from "../../../knowledge/search.ts";
import { type PreparedSource, prepareSource, storeSource } from "../../../knowledge/sources/store.ts";
import { renameSource, retireSource } from "../../../knowledge/sources/versions.ts";
import type { Disk } from "../disk.ts";
import type { ImportTotals, NewnessTest } from "../import-batch.ts";
import { noTotals, sumTotals } from "../import-lines.ts";
import { noAmounts } from "../import-summary.ts";
import { fatesOf, type Gift, type Gifts, ledger, newRow, saveRows } from "./ledger.ts";
import { short } from "./links.ts";
import { nameFor } from "./names.ts";
import type { FileUpdate, Reading, Restores } from "./reading.ts";
import { storeNotes } from "./store-notes.ts";
import type { ReadFile } from "./tables.ts";

export interface Storing {
  /** The spot that was asked for. */
  root: string;
  disk: Disk;
  restores: Restores;
  /** Whether format 1 imported it. */
  adopts: boolean;
  search?: Search;
  isNew?: NewnessTest;
}

const saidIn = ({ parts }: PreparedSource["pieces"][number]): string => short(parts.join(""));

/** By source, with none for a name that no source has. */
async function passagesByName(view: View, names: string[]): Promise<Map<string, Passage[]>> {
  const sources = await view.find("sources", "name", names);
  const passages = groupBy(await view.find("passages", "source_id", idsOf(sources)), (row) => row.source_id);
  const named = [...groupBy(sources, ({ name }) => name)];
  return new Map(named.map(([name, rows]) => [name, rows.flatMap(({ id }) => passages.get(id) ?? [])]));
}

/** Brings the sources and notes of some files in step with what was read, and notes that in the ledger. */
export async function storeFiles(tx: Writer, readings: Reading[], storing: Storing): Promise<ImportTotals> {
  const { root, disk, restores, search } = storing;
  const spots = distinct(readings.flatMap(({ spot, from }) => [spot, from]));
  const rows = new Map(
    (await ledger(tx, disk).selectAll().where("spot", "in", spots).execute()).map((r) => [r.spot, r]),
  );
  const [saved, dropped, updates]: [ReadFile[], ReadFile[], FileUpdate[]] = [[], [], []];
  for (const reading of readings) {
    const { spot, file, content, fault } = reading;
    const [here, moved] = [rows.get(spot), rows.get(reading.from ?? "")];
    const old = moved ?? (here?.state === "folder" ? undefined : here);
    if (!file && old?.state !== "file") continue;
    if (moved) dropped.push(moved);
    const row: ReadFile = { ...(old ?? newRow(tx, disk, { spot, root, source: "" })), ...file, spot, root };
    if (content || fault) row.fault = fault ? JSON.stringify(fault) : null;
    row.state = file ? "file" : "gone";
    if (file && !content) saved.push(row);
    else updates.push({ ...reading, from: moved?.spot, row, gifts: JSON.parse(row.gifts) as Gifts, afresh: false });
  }

  const given = updates.flatMap(({ gifts }) => gifts.passages.map(([, id]) => id));
  const fateOf = await fatesOf(tx, "passages", given);
  await findSources(tx, disk, updates, given);
  const before = await passagesByName(
    tx,
    updates.map(({ row }) => row.source),
  );
  for (const update of updates) {
    const { row, gifts } = update;
    const isMissing = !before.has(row.source);
    const wasForgotten = row.passages > 0 && gifts.passages.every(([, id]) => fateOf(id) === "removed");
    row.dropped = Number(isMissing && (row.dropped === 1 || wasForgotten));
    update.afresh = row.dropped === 1 && restores === "sources";
    if (update.afresh) [row.dropped, gifts.passages] = [0, []];
    gifts.passages = gifts.passages.filter(
      ([, id]) => fateOf(id) === "removed" || (fateOf(id) === "undone" && restores === "nothing"),
    );
  }

  const [edited, removed] = [noAmounts(), noAmounts()];
  let totals: ImportTotals = { ...noTotals(), edited, removed };
  const deliveries = new Map<FileUpdate, { pieces: PreparedSource["pieces"]; had: Passage[]; renamed: boolean }>();
  const staged = new Set<string>();
  // A file that has gone may leave its name to one that comes later.
  for (const update of updates) {
    const { row, gifts, content, wanted, isRest } = update;
    const had = before.get(row.source);
    if (wanted) {
      const name = await nameFor(tx, disk, wanted, "");
      await renameSource(tx, row.source, { name, place: content?.place });
      row.source = name;
    }
    const delivery = content && !row.dropped ? await prepareSource({ ...content, source: row.source }) : undefined;
    const present = new Set(had?.map(({ text }) => short(text)));
    const withheld = new Set(gifts.passages.flatMap(([said]) => (present.has(said) ? [] : said)));
    const pieces = delivery?.pieces.filter((piece) => !withheld.has(saidIn(piece))) ?? [];
    if (staged.has(row.source)) await tx.flush();
    staged.add(row.source);
    if (delivery && pieces.length > 0) {
      const version = { ...delivery, pieces };
      await storeSource(tx, version, { search, notice: () => {} });
      totals.secrets += delivery.secrets;
      deliveries.set(update, { pieces, had: isRest ? [] : (had ?? []), renamed: wanted !== undefined });
    } else if (had) {
      removed.passages += await retireSource(tx, row.source);
      removed.sources++;
    }
    row.passages = pieces.length;
  }
  await tx.flush();

  const after = await passagesByName(
    tx,
    [...deliveries.keys()].map(({ row }) => row.source),
  );
  for (const [{ row, gifts }, { pieces, had, renamed }] of deliveries) {
    const [has, old] = [after.get(row.source) ?? [], byId(had)];
    const byKey = new Map(pieces.map((piece) => [piece.key, saidIn(piece)]));
    // A passage that was erased in part no longer has its file's text.
    gifts.passages = gifts.passages.concat(has.map(({ id, key, text }): Gift => [byKey.get(key) ?? short(text), id]));
    const kept = has.filter(({ id }) => old.has(id)).length;
    row.passages = has.length;
    totals.known.passages += kept;
    totals.added.passages += has.length - kept;
    removed.passages += had.length - kept;
    const isSame = kept === has.length && kept === had.length && !renamed;
    (had.length === 0 ? totals.added : isSame ? totals.known : edited).sources++;
  }

  for (const update of updates) if (update.row.dropped) update.note = undefined;
  const notes = updates.filter(({ note, row }) => note ?? row.note);
  if (notes.length > 0) totals = sumTotals(totals, await storeNotes(tx, notes, storing));
  const change_id = (await tx.finish()) ? tx.changeId : null;
  for (const { row, gifts } of updates) {
    const guards = row.dropped || row.note || gifts.passages.length + gifts.facts.length > 0;
    const next = { ...row, change_id: change_id ?? row.change_id, gifts: JSON.stringify(gifts) };
    (row.state === "file" || guards ? saved : dropped).push(next);
  }
  await saveRows(tx, saved, dropped);
  return totals;
}

/** Gives each row the name that its source has now, which an undo may have changed, or that it is to have. */
async function findSources(tx: Writer, disk: Disk, updates: FileUpdate[], given: number[]): Promise<void> {
  const passages = byId(await tx.find("passages", "id", given));
  const sources = byId(await tx.find("sources", "id", distinct([...passages.values()].map((row) => row.source_id))));
  const placed = await tx.find("sources", "place", distinct(updates.map(({ content }) => content?.place)));
  const byPlace = new Map(placed.map(({ place, name }) => [place, name]));
  const wanted = distinct(updates.flatMap(({ content, row }) => [content?.source, row.source]));
  const taken = new Set((await tx.find("sources", "name", wanted)).map(({ name }) => name));
  for (const update of updates) {
    const { row, gifts, content, from } = update;
    const noted = row.source;
    const passage = distinct(gifts.passages.map(([, id]) => passages.get(id)))[0];
    const own = sources.get(passage?.source_id ?? 0)?.name ?? (from ? undefined : byPlace.get(content?.place ?? ""));
    const name = own ?? (row.source || content?.source || "");
    // Where the name is in use, the source may be another's.
    row.source =
      own || !taken.has(name) ? name : await nameFor(tx, disk, name, content?.place ?? "", content?.text ?? "");
    const meant = from ? content?.source : own && content && noted;
    if (meant && meant !== row.source) update.wanted = meant;
  }
}
