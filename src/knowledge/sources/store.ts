import { distinct, groupBy, idsOf } from "../../base/lists.ts";
import { eachPaced } from "../../base/pace.ts";
import { quoted, some } from "../../base/text.ts";
import type { Writer } from "../../graph/writer.ts";
import type { OpContext } from "../../ops/define.ts";
import { hideRejected } from "../review/rejected-passages.ts";
import type { Search } from "../search.ts";
import { deliveriesEver } from "./former.ts";
import type { Piece, PreparedSource } from "./prepare.ts";
import { inOrder } from "./quotes.ts";
import { Threads } from "./threads.ts";
import { type Replacement, replaceSource } from "./versions.ts";
import { eraserFor, hiddenWords, spansIn, withoutErased } from "./withheld.ts";

export { type PreparedSource, prepareSource, type SourceInput } from "./prepare.ts";

/** The passages that hold a delivery once it is stored, old and new, and their source, which may be an earlier copy. */
export async function passagesDelivered(
  tx: Writer,
  delivery: PreparedSource,
): Promise<{ source: string; passages: number[] }> {
  await tx.flush();
  const keys = delivery.pieces.map((piece) => piece.key);
  const own = await tx.find("passages", "key", keys);
  const [copy] = own.length > 0 ? [] : await tx.find("sources", "digest", [delivery.digest]);
  const passages = copy ? await tx.find("passages", "source_id", [copy.id]) : own;
  return { source: (copy ?? delivery).name, passages: idsOf(passages.sort(inOrder)) };
}

type Storing = Pick<OpContext, "notice"> & { search?: Search };

/** Returns the pieces that were new. */
export async function storeSource(tx: Writer, delivery: PreparedSource, storing: Storing): Promise<Piece[]> {
  return (await deliver(tx, delivery, storing)).fresh;
}

/** Replaces a source's text or adds to it, and says what came of that. */
export async function deliver(tx: Writer, delivery: PreparedSource, { notice, search }: Storing): Promise<Replacement> {
  const outcome =
    delivery.replace && delivery.isDocument
      ? await replaceSource(tx, delivery)
      : { fresh: await append(tx, delivery, notice), removed: 0, unquoted: [] };
  if (search && outcome.fresh.length > 0) await hideRejected(tx, [delivery.name], search);
  return outcome;
}

async function append(tx: Writer, delivery: PreparedSource, notice: Storing["notice"]): Promise<Piece[]> {
  const { name, title, digest, place, pieces, distinctive, metadata } = delivery;
  const source = { name, title, digest, place, erased: null };
  // A file may change or go, so it neither stands in for another source nor is stood in for.
  const alike = distinctive && !place ? await tx.find("sources", "digest", [digest]) : [];
  const copies = alike.filter((copy) => copy.place === null && copy.metadata === (metadata ?? null));
  if (copies[0] && copies.every((copy) => copy.name !== source.name)) {
    notice(`The same text is already stored as source ${quoted(copies[0].name)}. Use that name to quote it.`);
    return [];
  }
  const stored = await tx.find(
    "passages",
    "key",
    pieces.map((piece) => piece.key),
  );
  const known = new Map<string, string>();
  for (const [key, rows] of groupBy(
    stored.sort((a, b) => a.id - b.id),
    (row) => row.key,
  )) {
    known.set(key, rows.map((row) => row.text).join(""));
  }
  const differing: string[] = [];
  const fresh = pieces.filter(({ key, ref = "", parts }) => {
    const text = known.get(key);
    if (text === undefined) known.set(key, parts.join(""));
    else if (text !== parts.join("")) differing.push(quoted(ref));
    return text === undefined;
  });
  if (differing.length > 0) {
    notice(
      `Not stored, as this source has other text under the same ref: ${some(differing)}. Give new messages new refs.`,
    );
  }
  if (fresh.length === 0) {
    const repeated = metadata === undefined || differing.length > 0 ? [] : distinct(stored.map((row) => row.source_id));
    for (const row of await tx.find("sources", "id", repeated)) tx.edit("sources", row, { metadata });
    return [];
  }

  // An edited document may be appended too, and must not bring back what its source has lost.
  const ever = delivery.isDocument ? await deliveriesEver(tx, name) : [];
  const erase = eraserFor(
    ever,
    fresh.flatMap(({ parts }) => parts),
  );
  const hidden = await hiddenWords(tx, ever);
  const last = (await tx.find("sources", "name", [name])).sort((a, b) => a.id - b.id).at(-1);
  const threads = await Threads.after(tx, last);
  const { id: source_id } = tx.add("sources", {
    ...source,
    metadata: metadata === undefined ? (last?.metadata ?? null) : metadata,
  });
  await eachPaced(fresh, ({ key, ref = null, speaker = null, date, parts, layout }, ordinal) => {
    for (const text of parts.map(erase)) {
      const id = tx.nextId();
      const [thread, date_ms] = [threads.place(id, date?.ms ?? null), date?.ms ?? null];
      tx.add(
        "passages",
        {
          source_id,
          thread,
          key,
          ref,
          speaker,
          date: date?.text ?? null,
          date_ms,
          text,
          ...withoutErased(layout, erase),
          ordinal,
        },
        id,
      );
      for (const span of spansIn({ id, text }, hidden)) tx.add("masks", span);
    }
  });
  return fresh;
}
