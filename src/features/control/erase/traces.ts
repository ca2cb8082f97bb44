import { z } from "zod";
import { distinct } from "../../../base/lists.ts";
import { head } from "../../../base/text.ts";
import type { Session } from "../../../db/database.ts";
import { pagesOf, type Row } from "../../../db/pages.ts";
import { searchFiles } from "../../../db/sqlite/search.ts";
import { columnsWith, type TableDefinition } from "../../../db/table.ts";
import { predicateKey } from "../../../graph/facts.ts";
import { isVersioned } from "../../../graph/table.ts";
import type { View } from "../../../graph/view.ts";
import { ANY_CASE, Phrases } from "../../../knowledge/sources/phrases.ts";
import type { Chosen } from "./chosen.ts";
import { cellsSchema, projectNamedIn } from "./columns.ts";
import { unescaped } from "./jobs.ts";

/** Of a longer text only this many characters are looked for. */
const LONGEST = 200;
/** The most bytes that a character takes, as an escape in JSON. */
const WIDEST = 6;
const MOST_IDS = 20;

export const traceSchema = cellsSchema.extend({
  project: z.string().optional().describe("Absent for the store's own tables"),
  ids: z.array(z.string()).describe("Of the first of them, if they have ids"),
});
export type Trace = z.output<typeof traceSchema>;

function patternOf(texts: string[], flags: string): RegExp[] {
  const forms = distinct(texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]));
  const literals = forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return literals.length > 0 ? [new RegExp(literals.join("|"), flags)] : [];
}

/** Looks for what an erase has left of some texts, as a person would who searched the store: inside longer words too. */
export class Traces {
  readonly #phrases: Phrases;
  readonly #patterns: RegExp[];

  /** Given `words` count in any case, and as a predicate or a slug would spell them. */
  constructor({ names, statements, passages, source, words }: Omit<Chosen, "ids">) {
    const texts = distinct([...names, ...statements.map(({ text }) => text), ...passages, source, ...words]);
    this.#phrases = new Phrases(texts, words);
    const cut = (all: readonly string[]): string[] =>
      all.map((text) => head(text.trim(), LONGEST)).filter((text) => Buffer.byteLength(text) > 2);
    const short = cut(texts).filter((text) => text.length < ANY_CASE);
    const long = cut(texts).filter((text) => text.length >= ANY_CASE);
    this.#patterns = [
      ...patternOf(short, ""),
      ...patternOf([...long, ...cut([...words, ...words.map(predicateKey)])], "i"),
    ];
  }

  inFiles(path: string): Promise<boolean> {
    return searchFiles(path, (text) => this.#matches(text), LONGEST * WIDEST);
  }

  /** Derived tables have only what the others have. */
  async inProject(view: View): Promise<Trace[]> {
    const { session, project } = view;
    const found: Trace[] = [];
    for (const table of session.schema.tables) {
      if (table.holds === "derived") continue;
      const kind = isVersioned(table) ? table.history?.id : undefined;
      const trace =
        table.key[0] === "project_id"
          ? await this.#inTable(session, table, project.id)
          : await this.#inTable(session, table, undefined, project.name);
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
    project?: number,
    named?: string,
  ): Promise<(z.output<typeof cellsSchema> & { ids: number[] }) | undefined> {
    const searched = columnsWith(table, (one) => (one.type === "BLOB" || (one.text && one.text !== "opaque")) && one);
    if (searched.length === 0) return undefined;
    const holds = (value: Row[string] | undefined, json?: boolean): boolean => {
      if (!value) return false;
      const text = value instanceof Uint8Array ? Buffer.from(value).toString() : String(value);
      const plain = json ? unescaped(text) : text;
      return this.#matches(plain) || this.#phrases.occurIn(plain);
    };
    const [columns, rows] = [new Set<string>(), new Set<number>()];
    for await (const page of pagesOf(session, table, project)) {
      for (const row of page.filter((one) => projectNamedIn(table, one) === named)) {
        const holding = searched.filter(([column, { json }]) => holds(row[column], json));
        for (const [column] of holding) columns.add(column);
        // The versions of a row count once.
        if (holding.length > 0) rows.add(isVersioned(table) ? (row.id as number) : rows.size);
      }
    }
    if (rows.size === 0) return undefined;
    return { table: table.name, columns: [...columns], rows: rows.size, ids: [...rows].slice(0, MOST_IDS) };
  }

  #matches(text: string): boolean {
    return this.#patterns.some((pattern) => pattern.test(text));
  }
}
