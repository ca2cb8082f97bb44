import { setImmediate as nextTurn } from "node:timers/promises";
import type { SubstringIndex } from "../database.ts";
import { projectRange, rowKey } from "../row-keys.ts";
import type { Connection } from "./connection.ts";

/** A search costs tokens × segments, so segments are merged early; small pages let it skip through long lists. */
export const SUBSTRINGS_DDL = `
  CREATE VIRTUAL TABLE substrings USING fts5(
    grams, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '_'"
  );
  INSERT INTO substrings (substrings, rank) VALUES ('pgsz', 1000), ('crisismerge', 8), ('usermerge', 2);
`;

/**
 * A text is indexed under the five characters at each of its positions. FTS5's own trigrams are so common in a large
 * store that intersecting their lists took twenty times as long.
 */
const GRAM = 5;
const MOST_GRAMS = 8;
const IN_PROJECT = "rowid between ? and ?";
const GRAMS_A_READ = 4000;
/** A pass reads every project's rows, each in about a tenth of the time that it takes to ask for one. */
const LEAST_SHARE = 0.1;

/**
 * FTS5 writes a segment for each megabyte of new entries, and must merge them all later. Many rows raise that limit, which
 * is its setting `hashsize`, and which the store then keeps.
 */
const BULK = { rows: 500, bytes: 2 ** 24 };
const SPACE = 0x20;

const continues = (byte: number): boolean => (byte & 0xc0) === 0x80;

/** Maps each character to one that the tokenizer keeps. Two may become one, since candidates are checked anyway. */
function tokenSafe(text: string): string {
  return text
    .replaceAll(" ", "_")
    .replace(/[^\w\x80-\ud7ff]/g, (unit) => String.fromCharCode(0x100 + (unit.charCodeAt(0) & 0xfff)));
}

/** A text's grams in UTF-8, with a space after each. Copying bytes takes a fraction of the time of making a string for each. */
function spacedGrams(text: string): Uint8Array {
  const bytes = Buffer.from(tokenSafe(text));
  const spaced = Buffer.allocUnsafe(bytes.length * (GRAM + 1));
  let length = 0;
  for (let start = 0; start < bytes.length; start++) {
    if (continues(bytes[start] as number)) continue;
    for (let at = start, letters = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (!continues(byte) && ++letters > GRAM) break;
      spaced[length++] = byte;
    }
    spaced[length++] = SPACE;
  }
  return spaced.subarray(0, length);
}

/** Of the gram at a position. Every bit of it depends on every character, so that sums of them do not cancel. */
function hashOf(text: string, start = 0, length = text.length): number {
  let hash = 1;
  for (let at = start, end = Math.min(start + length, text.length); at < end; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

const sameGram = (text: string, a: number, b: number): boolean =>
  text.charCodeAt(a) === text.charCodeAt(b) && text.slice(a, a + GRAM) === text.slice(b, b + GRAM);

/**
 * A checksum is the sum, in 32 bits, of hash(gram) × (2 × id + 1) over a project's entries. It comes out the same in the
 * order of the texts as in that of the grams.
 */
function checksumOf({ id, text }: { id: number; text: string }): number {
  const safe = tokenSafe(text);
  // A gram counts once. This is a hash table of where each begins, plus one, which spares making a string of each.
  const starts = new Array<number>(2 ** (33 - Math.clz32(safe.length))).fill(0);
  let sum = 0;
  for (let at = 0; at < safe.length; at++) {
    const hash = hashOf(safe, at, GRAM);
    let slot = hash & (starts.length - 1);
    while (starts[slot] && !sameGram(safe, at, (starts[slot] as number) - 1)) slot = (slot + 1) & (starts.length - 1);
    if (!starts[slot]) sum = (sum + hash) | 0;
    starts[slot] = at + 1;
  }
  return Math.imul(sum, 2 * id + 1);
}

async function storedChecksum(connection: Connection, project: number): Promise<number> {
  connection.script(
    "create virtual table if not exists temp.substring_entries using fts5vocab(main, substrings, instance)",
  );
  const sql = `select term, sum((2 * doc + 1) & 0xffffffff) & 0xffffffff as weight from substring_entries
    where term >= ? and doc between ? and ? group by term order by term limit ${GRAMS_A_READ}`;
  let sum = 0;
  for (let from = ""; ; await nextTurn()) {
    const grams = connection.bulk<{ term: string; weight: number }>(sql, [from, ...projectRange(project)]);
    for (const { term, weight } of grams) sum = (sum + Math.imul(hashOf(term), weight)) | 0;
    if (grams.length < GRAMS_A_READ) return sum;
    // No gram has a space, so this lies between the last one and the next.
    from = `${grams.at(-1)?.term} `;
  }
}

function matcher(needle: string): string {
  const safe = tokenSafe(needle);
  const last = safe.length - GRAM;
  if (last < 0) return `"${safe}"*`;
  const starts = [last];
  for (let at = 0; at < last; at += Math.max(GRAM, Math.ceil(last / MOST_GRAMS))) starts.push(at);
  return starts.map((at) => `"${safe.slice(at, at + GRAM)}"`).join(" AND ");
}

export function sqliteSubstrings(connection: Connection): SubstringIndex {
  return {
    async add(project, rows): Promise<void> {
      if (rows.length >= BULK.rows)
        connection.all("insert into substrings (substrings, rank) values ('hashsize', ?)", [BULK.bytes]);
      const sql = "insert into substrings (rowid, grams) values (?, ?)";
      await connection.each(sql, rows, ({ id, text }) => [rowKey(project, id), spacedGrams(text)]);
    },

    async remove(project, ids): Promise<void> {
      await connection.each("delete from substrings where rowid = ?", ids, (id) => [rowKey(project, id)]);
    },

    async candidates(project, needle): Promise<number[]> {
      const sql = `select rowid - ? as id from substrings where substrings match ? and ${IN_PROJECT}`;
      const parameters = [rowKey(project, 0), matcher(needle), ...projectRange(project)];
      return connection.all<{ id: number }>(sql, parameters).map(({ id }) => id);
    },

    /** The index keeps no text, so each row is asked for by its own, as a search would. */
    async differing(project, [from, until], rows): Promise<number[]> {
      const sql = `select rowid - ? as id from substrings where ${IN_PROJECT}`;
      const parameters = [0, from, until - 1].map((id) => rowKey(project, id));
      const unmatched = new Set(connection.all<{ id: number }>(sql, parameters).map(({ id }) => id));
      for (const { id, text } of rows) {
        const probe = "select 1 from substrings where substrings match ? and rowid = ?";
        if (unmatched.has(id) && connection.all(probe, [matcher(text), rowKey(project, id)]).length > 0)
          unmatched.delete(id);
        else unmatched.add(id);
      }
      return [...unmatched];
    },

    async holdsJust(project, texts): Promise<boolean> {
      const counts = `select count(*) as rows, count(*) filter (where ${IN_PROJECT}) as own from substrings_docsize`;
      const [{ rows = 0, own = 0 } = {}] = connection.all<{ rows?: number; own?: number }>(
        counts,
        projectRange(project),
      );
      if (own === 0 || own < rows * LEAST_SHARE) return false;
      let [given, sum] = [0, 0];
      for await (const some of texts) {
        given += some.length;
        for (const row of some) sum = (sum + checksumOf(row)) | 0;
        await nextTurn();
      }
      return given === own && sum === (await storedChecksum(connection, project));
    },

    async clear(project): Promise<void> {
      connection.all(`delete from substrings where ${IN_PROJECT}`, projectRange(project));
    },
  };
}
