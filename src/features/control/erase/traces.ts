import { LRUCache } from "lru-cache";
import { z } from "zod";
import { distinct } from "../../../base/lists.ts";
import { masked, maskedData, REDACTED } from "../../../base/secrets.ts";
import { clip, foldAccents, head } from "../../../base/text.ts";
import type { Session } from "../../../db/database.ts";
import { pagesOf, type Row } from "../../../db/pages.ts";
import { searchFiles } from "../../../db/sqlite/search.ts";
import { columnsWith, type TableDefinition } from "../../../db/table.ts";
import { predicateKey } from "../../../graph/facts.ts";
import { isVersioned } from "../../../graph/table.ts";
import type { View } from "../../../graph/view.ts";
import { Phrases } from "../../../knowledge/sources/phrases.ts";
import type { Chosen } from "./chosen.ts";
import { cellsSchema, isLookupKey, projectColumn, shownColumn } from "./columns.ts";
import { unescaped } from "./jobs.ts";

/** Of a longer text only this many characters are looked for. */
const LONGEST = 200;
/** The most bytes that a character takes, as an escape in JSON. */
const WIDEST = 6;
const MOST_IDS = 20;
const MOST_EXCERPTS = 5;
/** Characters of an excerpt before the text that was looked for, and in all. */
const [LEAD, EXCERPT] = [60, 180];
const MOST_SPELLINGS = 20;
/** A word, but in a script that has no spaces one character, or else any one character. */
const PIECE = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}\p{M}]{1,60}|\P{M}\p{M}*/gu;
/** Characters that may fold to others. U+FFFD stands for a byte that is no text. */
const BEYOND_ASCII = /[\x80-\ufffc\ufffe\uffff]+/g;
const MOST_RUNS = 50_000;

export const traceSchema = cellsSchema.extend({
  project: z.string().optional().describe("Absent for the store's own tables"),
  ids: z.array(z.string()).describe("Of the first of them, if they have ids"),
  excerpts: z.array(z.string()).optional().describe("In found, the text of the first of them"),
});
export type Trace = z.output<typeof traceSchema>;

interface Wanted {
  /** Gains the names and words as they are stored. */
  spellings?: Set<string>;
  /** Whether to give excerpts. */
  quoting?: boolean;
}

/** To be tried on text that `foldAccents` has levelled. */
function patternOf(texts: string[]): RegExp {
  const cut = texts.map((text) => head(text.trim(), LONGEST)).filter((text) => Buffer.byteLength(text) > 2);
  const forms = distinct(cut.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]).map(foldAccents));
  const literals = forms.filter(Boolean).map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(literals.join("|") || "(?!)", "g");
}

/** Looks for what an erase has left of some texts, as a person would who searched the store: inside longer words too. */
export class Traces {
  readonly #phrases: Phrases;
  readonly #pattern: RegExp;
  /** Of the names and words alone. */
  readonly #named: RegExp;

  /** Every text counts in any case and with any accents, and `words` also as a predicate or a slug would spell them. */
  constructor({ names, statements, passages, source, words }: Omit<Chosen, "ids">) {
    const texts = distinct([...names, ...statements.map(({ text }) => text), ...passages, source, ...words]);
    this.#phrases = new Phrases(texts, words);
    this.#pattern = patternOf([...texts, ...words.map(predicateKey)]);
    this.#named = patternOf([...names, ...words]);
  }

  inFiles(path: string): Promise<boolean> {
    // Nearly all of a file is ASCII or no text at all, so only the rest is folded, and the pattern sees to ASCII's case.
    const anyCase = new RegExp(this.#pattern.source, "i");
    const folded = new LRUCache<string, string>({ max: MOST_RUNS, memoMethod: foldAccents });
    const finds = (text: string): boolean => anyCase.test(text.replace(BEYOND_ASCII, (run) => folded.memo(run)));
    return searchFiles(path, finds, LONGEST * WIDEST);
  }

  /** Derived tables have only what the others have. */
  async inProject(view: View, { spellings, quoting }: Wanted = {}): Promise<Trace[]> {
    const { session, project } = view;
    const found: Trace[] = [];
    for (const table of session.schema.tables) {
      if (table.holds === "derived") continue;
      const kind = isVersioned(table) ? table.history?.id : undefined;
      const trace =
        table.key[0] === "project_id"
          ? await this.#inTable(session, table, { project: project.id, spellings, quoting })
          : await this.#inTable(session, table, { named: project.name });
      if (!trace) continue;
      const ids = kind ? trace.ids.map((id) => view.publicId(kind, id)) : [];
      found.push({ project: project.name, ...trace, ids });
    }
    return found;
  }

  /** In the rows that are no project's, such as tokens. */
  async inStore(session: Session): Promise<Trace[]> {
    const found: Trace[] = [];
    for (const table of session.schema.tables.filter(({ key }) => key[0] !== "project_id")) {
      const trace = await this.#inTable(session, table);
      if (trace) found.push({ ...trace, ids: [] });
    }
    return found;
  }

  async #inTable(
    session: Session,
    table: TableDefinition,
    { project, named, spellings, quoting }: Wanted & { project?: number; named?: string } = {},
  ): Promise<(z.output<typeof cellsSchema> & { ids: number[]; excerpts?: string[] }) | undefined> {
    const searched = columnsWith(table, (one) => (one.type === "BLOB" || (one.text && one.text !== "opaque")) && one);
    if (searched.length === 0) return undefined;
    const excerpts = new Set<string>();
    const holds = (value: Row[string] | undefined, column: string, json?: boolean): boolean => {
      if (!value) return false;
      const text = value instanceof Uint8Array ? Buffer.from(value).toString() : String(value);
      const plain = json ? unescaped(text) : text;
      if (!this.#matches(plain) && !this.#phrases.occurIn(plain)) return false;
      if (spellings && spellings.size < MOST_SPELLINGS && !isLookupKey(column))
        for (const spelling of this.#spellingsIn(plain)) spellings.add(spelling);
      if (quoting && excerpts.size < MOST_EXCERPTS && !isLookupKey(column) && typeof value === "string")
        excerpts.add(this.#excerptOf(json ? unescaped(JSON.stringify(maskedData(JSON.parse(text)))) : masked(text)));
      return true;
    };
    const [columns, rows] = [new Set<string>(), new Set<number>()];
    const about = projectColumn(table);
    const read = distinct([about, ...searched.map(([column]) => column)]);
    for await (const page of pagesOf(session, table, project, read)) {
      for (const row of page.filter((one) => ((about && one[about]) ?? undefined) === named)) {
        const holding = searched.filter(([column, { json }]) => holds(row[column], column, json));
        for (const [column] of holding) columns.add(shownColumn(column));
        // The versions of a row count once.
        if (holding.length > 0) rows.add(isVersioned(table) ? (row.id as number) : rows.size);
      }
    }
    if (rows.size === 0) return undefined;
    const ids = [...rows].slice(0, MOST_IDS);
    return {
      table: table.name,
      columns: [...columns],
      rows: rows.size,
      ids,
      ...(quoting && { excerpts: [...excerpts] }),
    };
  }

  /** The text is masked before it is cut, since a secret is known by the words before it. */
  #excerptOf(shown: string): string {
    const at = this.#phrases.in(shown)[0]?.[0] ?? foldAccents(shown).search(this.#pattern);
    const from = Math.max(0, (at < 0 ? shown.indexOf(REDACTED) : at) - LEAD);
    return clip(from > 0 ? `…${shown.slice(from)}`.toWellFormed() : shown, EXCERPT);
  }

  #matches(text: string): boolean {
    return foldAccents(text).search(this.#pattern) >= 0;
  }

  /** The whole words in which a name or a given word stands. */
  #spellingsIn(text: string): string[] {
    const pieces = text.match(PIECE) ?? [];
    const folded = pieces.map(foldAccents);
    const pieceAt = folded.flatMap((piece, index) => Array<number>(piece.length).fill(index));
    return [...folded.join("").matchAll(this.#named)].map(({ index, 0: found }) =>
      pieces
        .slice(pieceAt[index], (pieceAt[index + found.length - 1] ?? 0) + 1)
        .join("")
        .normalize(),
    );
  }
}
