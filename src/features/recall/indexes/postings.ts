import { append, chunks, distinct } from "../../../base/lists.ts";
import { eachPaced } from "../../../base/pace.ts";
import type { Tables } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";
import { KINDS, type Kind } from "./tables.ts";

/*
 * The word index is ordinary rows, so that both databases rank alike and each project has its own statistics. A row
 * holds one term's documents within one block of ids. Keyed by block first, new documents touch only the last few pages
 * however large the store is, and a search reads one short row a block.
 *
 * An entry is 32 bits, little-endian: the id within its block (14), the kind (2), how often the term occurs (4), the
 * document's length on a logarithmic scale (8) and a fact's standing (2).
 */
const ID_BITS = 14;
export const BLOCK = 2 ** ID_BITS;
const LENGTH_SCALE = 24;
const ROWS_AT_ONCE = 2500;

export const offsetOf = (entry: number): number => entry & (BLOCK - 1);
export const kindOf = (entry: number): number => (entry >>> ID_BITS) & 3;
export const frequencyOf = (entry: number): number => (entry >>> (ID_BITS + 2)) & 15;

/** An entry's kind, frequency and length together: all that its score depends on. */
export const SHAPES = 2 ** 14;
export const MOST_TIMES = 15;
export const shapeOf = (entry: number): number => (entry >>> ID_BITS) & (SHAPES - 1);
export const shape = (kind: number, times: number, lengthCode: number): number =>
  kind | (times << 2) | (lengthCode << 6);

export const standingOf = (entry: number): number => (entry >>> (ID_BITS + 14)) & 3;
export const decodeLength = (code: number): number => Math.expm1(code / LENGTH_SCALE);

export interface Indexed {
  id: number;
  kind: number;
  length: number;
  standing?: number;
  /** How often each term occurs. */
  terms: Map<string, number>;
}

export interface PostingBlock {
  /** The first id of the block. */
  base: number;
  entries: Uint32Array;
}

type Postings = Map<string, PostingBlock[]>;

const blockOf = (id: number): number => Math.floor(id / BLOCK);

/** The document's entry for a term of any frequency. */
export function encoder({ id, kind, length, standing = 0 }: Indexed): (frequency: number) => number {
  const lengthCode = Math.min(255, Math.round(Math.log1p(length) * LENGTH_SCALE));
  const own = (id % BLOCK) | (standing << (ID_BITS + 14));
  return (frequency) => own | (shape(kind, Math.min(frequency, MOST_TIMES), lengthCode) << ID_BITS);
}

export function entriesOf(bytes: Uint8Array): Uint32Array {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Uint32Array(aligned.buffer, aligned.byteOffset, aligned.byteLength / 4);
}

function select(
  view: View,
  blocks: number[],
  terms: string[],
): Promise<{ block: number; term: string; entries: Uint8Array }[]> {
  return view.session.sql
    .selectFrom("postings")
    .select(["block", "term", "entries"])
    .where("project_id", "=", view.project.id)
    .where("block", "in", blocks)
    .where("term", "in", terms)
    .execute();
}

const allBlocks = (view: View): number[] =>
  Array.from({ length: blockOf(view.project.counter) + 1 }, (_, block) => block);

/** In order. */
export async function termsBeginning(view: View, start: string): Promise<string[]> {
  const rows = await view.session.sql
    .selectFrom("postings")
    .select("term")
    .distinct()
    .where("project_id", "=", view.project.id)
    .where("block", "in", allBlocks(view))
    .where("term", ">=", start)
    .where("term", "<", `${start}\uffff`)
    .execute();
  return rows.map(({ term }) => term).sort();
}

export async function readPostings(view: View, terms: readonly string[]): Promise<Postings> {
  const postings: Postings = new Map();
  if (terms.length === 0) return postings;
  for (const { block, term, entries } of await select(view, allBlocks(view), distinct(terms))) {
    append(postings, term, { base: block * BLOCK, entries: entriesOf(entries) });
  }
  return postings;
}

export function idsIn(blocks: readonly PostingBlock[] = []): number[] {
  return blocks.flatMap(({ base, entries }) => Array.from(entries, (entry) => base + offsetOf(entry)));
}

interface Wanted {
  kind: Kind;
  /** A document must have every one of these terms, */
  all: readonly string[];
  /** and at least so many of these. */
  some?: readonly string[];
  least?: number;
}

/** The ids of such documents: those with the most of `some` first, then the newest. None, if no term is asked for. */
export function idsWith(postings: Postings, { kind, all, some = [], least = 0 }: Wanted): number[] {
  const [needed, counted] = [distinct(all), distinct(some)];
  // A needed term outweighs all the others together.
  const weight = counted.length + 1;
  const blocks = new Map<number, Uint32Array>();
  const byCount = Array.from({ length: weight }, (): number[] => []);
  const wanted = KINDS.indexOf(kind);
  for (const [at, term] of [...needed, ...counted].entries()) {
    const gain = at < needed.length ? weight : 1;
    for (const { base, entries } of postings.get(term) ?? []) {
      const sums = blocks.get(base) ?? new Uint32Array(BLOCK);
      blocks.set(base, sums);
      for (let n = 0; n < entries.length; n++) {
        const entry = entries[n] as number;
        if (kindOf(entry) === wanted) (sums[offsetOf(entry)] as number) += gain;
      }
    }
  }
  const floor = needed.length * weight;
  const enough = Math.max(1, floor + least);
  for (const [base, sums] of [...blocks].sort(([a], [b]) => b - a)) {
    for (let offset = BLOCK - 1; offset >= 0; offset--)
      if ((sums[offset] as number) >= enough) byCount[(sums[offset] as number) - floor]?.push(base + offset);
  }
  return byCount.reverse().flat();
}

/** The offsets of the documents that go, and for each term that is touched, its new entries. */
interface BlockEdit {
  gone: Set<number>;
  terms: Map<string, number[]>;
}

export async function writePostings(
  view: View,
  removed: readonly Tables["documents"][],
  added: readonly Indexed[],
): Promise<void> {
  const blocks = new Map<number, BlockEdit>();
  const editOf = (id: number): BlockEdit => {
    const edit = blocks.get(blockOf(id)) ?? { gone: new Set(), terms: new Map() };
    blocks.set(blockOf(id), edit);
    return edit;
  };
  await eachPaced(removed, (document) => {
    const { gone, terms } = editOf(document.id);
    gone.add(document.id % BLOCK);
    for (const term of document.terms.split(" ")) if (!terms.has(term)) terms.set(term, []);
  });
  await eachPaced(added, (document) => {
    const { terms } = editOf(document.id);
    const encode = encoder(document);
    for (const [term, frequency] of document.terms) append(terms, term, encode(frequency));
  });

  for (const [block, edit] of blocks) {
    for (const terms of chunks([...edit.terms.keys()].sort(), ROWS_AT_ONCE)) await writeRows(view, block, terms, edit);
  }
}

async function writeRows(view: View, block: number, terms: string[], { gone, terms: added }: BlockEdit): Promise<void> {
  const project_id = view.project.id;
  // Where no entry goes, the database appends the new ones, and no row is read.
  const appends = gone.size === 0;
  const stored = new Map(
    (appends ? [] : await select(view, [block], terms)).map((row) => [row.term, entriesOf(row.entries)]),
  );
  const rows = terms.map((term) => {
    const fresh = added.get(term) ?? [];
    const kept = stored.get(term)?.filter((entry) => !gone.has(offsetOf(entry))) ?? [];
    // Small buffers come from Node's pool, which is far cheaper than an allocation a term.
    const entries = Buffer.allocUnsafe((kept.length + fresh.length) * 4);
    const packed = entriesOf(entries);
    packed.set(kept);
    packed.set(fresh, kept.length);
    return { project_id, block, term, entries };
  });
  await view.session.insert(
    "postings",
    rows.filter((row) => row.entries.length > 0),
    ["project_id", "block", "term"],
    appends ? ["entries"] : [],
  );
  const emptied = rows.filter((row) => row.entries.length === 0).map((row) => row.term);
  if (emptied.length === 0) return;
  await view.session.sql
    .deleteFrom("postings")
    .where("project_id", "=", project_id)
    .where("block", "=", block)
    .where("term", "in", emptied)
    .execute();
}
