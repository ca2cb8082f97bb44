import { stringify } from "csv-stringify/sync";
import { byPosition, groupBy, idsOf } from "../../../../base/lists.ts";
import { tagsOf } from "../../../../graph/entities.ts";
import { endsOf } from "../../../../graph/facts.ts";
import type { Entity, Fact } from "../../../../graph/schema.ts";
import type { Exporter } from "../format.ts";
import { entityPages } from "../graph-pages.ts";

const COLUMNS = [
  "about",
  "type",
  "tags",
  "text",
  "relation",
  "to",
  "toType",
  "validFrom",
  "validUntil",
  "source",
] as const;

type FactRow = Partial<Record<(typeof COLUMNS)[number], string | null>>;

/** A spreadsheet would run a cell that starts as a formula does. The apostrophe is doubled, so that import can drop one. */
const asText = (cell: string): string => (/^[=+\-@\t\r']/.test(cell) ? `'${cell}` : cell);

function csv(rows: FactRow[], { first = false } = {}): string {
  return stringify(rows, {
    columns: [...COLUMNS],
    header: first,
    // Without the mark, Excel reads the file in the system's legacy encoding.
    bom: first,
    record_delimiter: "windows",
    quoted_match: /[;\t\r\n]|^\s|\s$/,
    cast: { string: asText },
  });
}

function tagsCell(tags: string[]): string {
  const isPlain = (tag: string): boolean => tag !== "" && tag === tag.trim() && !/;|^\[/.test(tag);
  return tags.every(isPlain) ? tags.join(";") : JSON.stringify(tags);
}

function rowsOf(entity: Entity, facts: Fact[], ends: Map<number, Entity>): FactRow[] {
  const subject = { about: entity.name, type: entity.type, tags: tagsCell(tagsOf(entity)) };
  if (facts.length === 0) return entity.hidden ? [] : [subject];
  return facts.map((fact) => ({
    ...subject,
    text: fact.text,
    relation: fact.predicate,
    to: ends.get(fact.object_id ?? 0)?.name,
    toType: ends.get(fact.object_id ?? 0)?.type,
    validFrom: fact.valid_from,
    validUntil: fact.valid_until,
    source: fact.source,
  }));
}

/** A row for each fact, ended ones included, grouped by the entity that it is about. */
export const csvExporter: Exporter = {
  mediaType: "text/csv",
  extension: "csv",
  toStream: ({ graph, output }) =>
    graph.read(async (view) => {
      const written = { entities: 0, relations: 0 };
      await output(csv([], { first: true }));
      for await (const page of entityPages(view)) {
        const facts = (await view.find("facts", "subject_id", idsOf(page))).sort(byPosition);
        const ends = await endsOf(view, facts, page);
        const about = groupBy(facts, (fact) => fact.subject_id);
        await output(csv(page.flatMap((entity) => rowsOf(entity, about.get(entity.id) ?? [], ends))));
        written.entities += page.filter(({ hidden }) => !hidden).length;
        written.relations += facts.filter(({ text }) => text === null).length;
      }
      return written;
    }),
};
