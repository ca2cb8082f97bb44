// A source's later versions: other text, another name, or none.

import { invalid } from "../../base/errors.ts";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { mapPaced } from "../../base/pace.ts";
import { quoted } from "../../base/text.ts";
import type { Evidence, Passage, Source } from "../../graph/schema.ts";
import { rowsWith } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { asHidden, deliveriesEver, passagesBehind } from "./former.ts";
import { blank } from "./masks.ts";
import { keyed, type Piece, type PreparedSource } from "./prepare.ts";
import { addEvidence, inOrder, passagesOf, SourceText } from "./quotes.ts";
import { Threads } from "./threads.ts";
import { eraserFor, hiddenWords, spansIn, withoutErased } from "./withheld.ts";

export interface Replacement {
  /** The pieces that were new. */
  fresh: Piece[];
  /** How many passages went. */
  removed: number;
  /** The facts whose quotes went with them. */
  unquoted: number[];
}

const HEADING = /^ {0,3}#{1,6}\s/;

/** The lines of each paragraph. Headings are left out, as texts that follow one template share them. */
export const paragraphsIn = (text: string): string[][] =>
  text
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.split("\n").flatMap((line) => (HEADING.test(line) ? [] : line.trim() || [])))
    .filter((lines) => lines.length > 0);

/** Whether most of a document's stored paragraphs recur in a text. A delivery that is merely sent again is no version. */
export async function isNewVersion(view: View, { name, digest, pieces, isDocument }: PreparedSource): Promise<boolean> {
  const deliveries = isDocument ? await view.find("sources", "name", [name]) : [];
  if (deliveries.length > 1 && deliveries.some((row) => row.digest === digest)) return false;
  if (deliveries.length === 0) return false;
  const parts = pieces.flatMap((piece) => piece.parts);
  // Each passage that recurs takes a line of the text, so an addition to a long source is known without reading that.
  const most = 2 * parts.reduce((lines, part) => lines + part.split("\n").length, 0);
  const ids = view.open("passages").clearSelect().select("id").where("source_id", "in", idsOf(deliveries));
  const few = idsOf(await ids.limit(most + 1).execute());
  const stored = few.length > most ? [] : await view.find("passages", "id", few);
  if (stored.length === 0 || stored.some(({ speaker }) => speaker !== null)) return false;
  const keys = new Set(pieces.map(({ key }) => key));
  const lines = new Set((await mapPaced(parts, paragraphsIn)).flat(2));
  const recurs = (
    await mapPaced(stored, ({ key, text }) =>
      paragraphsIn(text).map((paragraph) => keys.has(key) || paragraph.every((line) => lines.has(line))),
    )
  ).flat();
  return recurs.filter(Boolean).length > recurs.length / 2;
}

/** Makes a document all that its source says. A passage whose text recurs stays the same row, wherever it now stands. */
export async function replaceSource(tx: Writer, delivery: PreparedSource): Promise<Replacement> {
  const { name, digest, place, pieces, instalment } = delivery;
  const ever = await deliveriesEver(tx, name);
  const [first, ...others] = ever.filter(({ removed_in }) => removed_in === null);
  if (pieces.length === 0 && !delivery.mayBeEmpty) return { fresh: [], ...(await withdraw(tx, ever)) };
  const erase = eraserFor(
    ever,
    pieces.flatMap(({ parts }) => parts),
  );
  const hidden = await hiddenWords(tx, ever);

  // A file says all there is to say of itself. A caller need not repeat the title and the date.
  const title = delivery.title === null ? (place ? null : (first?.title ?? null)) : erase(delivery.title);
  const { metadata = (others.at(-1) ?? first)?.metadata ?? null } = delivery;
  const heading = { name, title, digest, place: place ?? first?.place ?? null, metadata };
  const source = first ? tx.edit("sources", first, heading) : tx.add("sources", { ...heading, erased: null });

  const keys = pieces.map(({ key }) => key);
  const stored = !first ? [] : instalment ? await tx.find("passages", "key", keys) : await passagesOf(tx, name);
  const [byKey, wanted] = [new Map(stored.map((row) => [row.key, row])), new Set(keys)];
  const spare = groupBy(
    stored.filter(({ key, speaker }) => !wanted.has(key) && speaker === null),
    ({ text }) => text,
  );
  const threads = new Threads();
  const [fresh, kept]: [Piece[], Set<number>] = [[], new Set()];
  for (const [index, piece] of pieces.entries()) {
    const { key, ref = null, date, parts, layout } = piece;
    const text = erase(parts.join(""));
    const old = byKey.get(key) ?? spare.get(text)?.shift();
    const covered = old ? [] : hidden.in(text);
    if (!old && (text !== parts[0] || covered.length > 0) && !/[\p{L}\p{N}]/u.test(blank(text, covered))) continue;
    const id = old?.id ?? tx.nextId();
    const dated = old?.date && !place ? old : { date: date?.text ?? null, date_ms: date?.ms ?? null };
    const placed = {
      ...withoutErased(layout, erase),
      source_id: source.id,
      ordinal: (instalment?.from ?? 0) + index,
      thread: threads.place(id, null),
      key,
      ref,
      date: dated.date,
      date_ms: dated.date_ms,
    };
    kept.add(id);
    if (old) tx.edit("passages", old, placed);
    else {
      const added = tx.add("passages", { ...placed, speaker: null, text }, id);
      for (const span of spansIn(added, hidden)) tx.add("masks", span);
      fresh.push(piece);
    }
  }
  if (ever.length === 0 || (instalment && !instalment.all)) return { fresh, removed: 0, unquoted: [] };

  if (instalment) await tx.flush();
  const all = new Set(instalment?.all);
  const gone = (instalment ? await passagesOf(tx, name) : stored).filter(
    ({ id, key }) => !kept.has(id) && !all.has(key),
  );
  const quotes = await retire(tx, gone);
  tx.remove("sources", others);
  await tx.flush();
  return { fresh, removed: gone.length, unquoted: await requote(tx, name, ever, quotes) };
}

/** Takes out passages, as text that their source once had. Returns the evidence that was in them. */
async function retire(tx: Writer, passages: Passage[]): Promise<Evidence[]> {
  const evidence = await tx.find("evidence", "passage_id", idsOf(passages));
  const masks = await tx.find("masks", "passage_id", idsOf(passages));
  const masksOf = groupBy(masks, (mask) => mask.passage_id);
  for (const { id, source_id } of passages)
    tx.add("former_passages", { source_id, passage_id: id, covered: asHidden(masksOf.get(id) ?? []) });
  tx.remove("evidence", evidence);
  tx.remove("masks", masks);
  tx.remove("passages", passages);
  return evidence;
}

/** Looks in the source as it now is for these quotes, and for those lost before. Returns the facts that newly lack one. */
async function requote(tx: Writer, name: string, deliveries: Source[], quotes: Evidence[]): Promise<number[]> {
  const earlier = await tx.find("lost_quotes", "source_id", idsOf(deliveries));
  if (quotes.length + earlier.length === 0) return [];
  const text = new SourceText(await passagesOf(tx, name));
  const passages = await passagesBehind(tx, [...quotes, ...earlier]);
  const facts = byId(await tx.find("facts", "id", distinct([...quotes, ...earlier].map((row) => row.fact_id))));
  const sought = [...earlier, ...quotes].flatMap((row) => {
    const [fact, passage] = [facts.get(row.fact_id), passages.get(row.passage_id)];
    return fact && passage
      ? { row, fact, passage, spans: text.locate(passage.text.slice(row.span_start, row.span_end)) }
      : [];
  });
  const found = sought.filter(({ spans }) => spans.length > 0);
  // Evidence that moves stays the same row, so that it still goes with an undo of the change that gave it.
  for (const {
    row,
    spans: [span],
  } of found)
    if (span && !("settled" in row)) tx.put("evidence", undefined, { ...row, ...span, origin: tx.changeId });
  await tx.flush();
  await addEvidence(tx, found);
  await tx.flush();
  const back = found.flatMap(({ row }) => ("settled" in row ? row.id : []));
  tx.remove("lost_quotes", await tx.find("lost_quotes", "id", back));
  const lost = sought.filter(({ row, spans }) => spans.length === 0 && !("settled" in row));
  for (const {
    row: { fact_id, passage_id, span_start, span_end },
    passage: { source_id },
  } of lost)
    tx.add("lost_quotes", { fact_id, source_id, passage_id, span_start, span_end, settled: 0 });
  await tx.flush();
  return distinct(lost.map(({ fact }) => fact.id));
}

async function withdraw(tx: Writer, ever: Source[]): Promise<Omit<Replacement, "fresh">> {
  const deliveries = ever.filter(({ removed_in }) => removed_in === null);
  if (!deliveries[0]) return { removed: 0, unquoted: [] };
  const passages = await tx.find("passages", "source_id", idsOf(deliveries));
  const quotes = await retire(tx, passages.sort(inOrder));
  tx.remove("sources", deliveries);
  await tx.flush();
  return { removed: passages.length, unquoted: await requote(tx, deliveries[0].name, [], quotes) };
}

/** For a source whose file has gone. Its text leaves recall, and its facts stay. Returns how many passages went. */
export async function retireSource(tx: Writer, name: string): Promise<number> {
  await tx.flush();
  return (await withdraw(tx, await tx.find("sources", "name", [name]))).removed;
}

/** Gives a source another name or place. Its passages and facts follow. No other source may have the new name. */
export async function renameSource(tx: Writer, from: string, to: { name: string; place?: string }): Promise<void> {
  await tx.flush();
  const { name } = to;
  if (name !== from && (await tx.find("sources", "name", [name])).length > 0)
    throw invalid(`Nothing was renamed: there is a source ${quoted(name)} already.`, "Forget that one first.");
  const messages = name === from ? [] : [...groupBy(await passagesOf(tx, from), ({ key }) => key).values()];
  const ever = await deliveriesEver(tx, from);
  const deliveries = ever.filter(({ removed_in }) => removed_in === null);
  const [first] = deliveries;
  if (first && name !== from) await inherit(tx, first, ever);
  for (const row of deliveries) {
    const erased = row === first && name !== from ? erasedIn(ever) : row.erased;
    tx.edit("sources", row, { name, place: to.place ?? row.place, erased });
  }

  const pieces = messages.map((rows) => {
    const { ref, speaker, date, date_ms } = rows[0] as Passage;
    const dated = date === null || date_ms === null ? undefined : { text: date, ms: date_ms };
    return { ref: ref ?? undefined, speaker: speaker ?? undefined, date: dated, parts: rows.map(({ text }) => text) };
  });
  for (const [index, { key }] of (await keyed(name, pieces)).pieces.entries())
    for (const row of messages[index] ?? []) tx.edit("passages", row, { key });
  // Facts, and whatever else names its source.
  for (const table of tx.tables.filter(({ columns }) => "source" in columns))
    for (const row of await rowsWith(tx, table.name, "source", [from]))
      tx.edit(table.name as "facts", row as never, { source: name });
  await tx.flush();
}

/** Deliveries that have gone keep the old name, so the past that hangs on them passes to one that takes the new. */
async function inherit(tx: Writer, heir: Source, ever: Source[]): Promise<void> {
  const gone = idsOf(ever.filter(({ removed_in }) => removed_in !== null));
  for (const table of ["former_passages", "lost_quotes"] as const)
    for (const row of await tx.find(table, "source_id", gone)) tx.edit(table, row, { source_id: heir.id });
}

function erasedIn(deliveries: Source[]): string | null {
  const all = deliveries.flatMap(({ erased }) => JSON.parse(erased ?? "[]") as unknown[]);
  return all.length > 0 ? JSON.stringify(all) : null;
}
