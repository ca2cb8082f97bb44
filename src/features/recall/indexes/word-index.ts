import { byId, chunks, distinct, idsOf } from "../../../base/lists.ts";
import { Pace } from "../../../base/pace.ts";
import type { Tables } from "../../../db/database.ts";
import { factsTouching } from "../../../graph/facts.ts";
import type { Entity, Version } from "../../../graph/schema.ts";
import { ROWS_A_STATEMENT, type View } from "../../../graph/view.ts";
import type { Delta, RowChange } from "../../../graph/writer.ts";
import { headingsMasked, storedHeadings } from "../../../knowledge/sources/headings.ts";
import { passagesOf } from "../../../knowledge/sources/quotes.ts";
import type { QueryWord } from "../ranking/query.ts";
import { followVectors } from "../vectors/index.ts";
import { formsOf } from "../words/forms.ts";
import { termsOf } from "../words/terms.ts";
import { type Document, type DocumentRows, toDocuments } from "./documents.ts";
import { labelsOf } from "./labels.ts";
import { keepingLast } from "./last.ts";
import { type Indexed, idsWith, readPostings, writePostings } from "./postings.ts";
import { writeNameWords } from "./spelling.ts";
import { KINDS } from "./tables.ts";

const MOST_POSTINGS = 140_000;

const termsOfNames = keepingLast((names) => termsOf(names, { stopWords: true }));

function termsOfDocument({ names, text }: Document): string[] {
  return termsOfNames(names).concat(termsOf(text));
}

const formsIn = ({ names, text }: Document): string[] => formsOf(names).concat(formsOf(text));

/** Those of a query's words that a document has, in any form. */
export function wordsIn<Word extends QueryWord>(document: Document, words: readonly Word[]): Word[] {
  const own = new Set([...termsOfDocument(document), ...formsIn(document)]);
  return words.filter(
    ({ terms, forms }) => terms.every((term) => own.has(term)) || forms?.some((form) => own.has(form)),
  );
}

export async function passagesWith(view: View, text: string): Promise<number[]> {
  const all = termsOf(text);
  return idsWith(await readPostings(view, all), { kind: "passage", all }).reverse();
}

export function toIndexed(document: Document): Indexed {
  const words = termsOfDocument(document);
  const terms = new Map<string, number>();
  for (const term of words) terms.set(term, (terms.get(term) ?? 0) + 1);
  for (const form of formsIn(document)) if (!terms.has(form)) terms.set(form, 1);
  for (const [label, weight] of labelsOf(document)) terms.set(label, weight);
  const standing = document.kind === "fact" ? document.fact.standing : 0;
  return { id: document.id, kind: KINDS.indexOf(document.kind), length: words.length, standing, terms };
}

export function documentRow(project_id: number, { id, kind, length, terms }: Indexed): Tables["documents"] {
  return { project_id, id, kind, length, terms: [...terms.keys()].join(" ") };
}

/** So that the terms of a very large call are never all in memory. Chinese has several times as many a page as English. */
async function* inPortions(documents: Document[]): AsyncGenerator<Indexed[]> {
  const pace = new Pace();
  let [portion, postings]: [Indexed[], number] = [[], 0];
  for (const document of documents) {
    await pace.step();
    const indexed = toIndexed(document);
    portion.push(indexed);
    postings += indexed.terms.size;
    if (postings < MOST_POSTINGS) continue;
    yield portion;
    [portion, postings] = [[], 0];
  }
  if (portion.length > 0) yield portion;
}

const befores = <Row>(changes: RowChange<Row>[]): Row[] =>
  changes.map(({ before }) => before).filter((row) => row !== undefined);
const afters = <Row>(changes: RowChange<Row>[]): Row[] =>
  changes.map(({ after }) => after).filter((row) => row !== undefined);
/** The new versions of the rows that were edited so. An erase makes no version, and so no edit. */
const edits = <Row extends Version>(changes: RowChange<Row>[], so: (before: Row, after: Row) => boolean): Row[] =>
  changes.flatMap(({ before, after }) =>
    before && after && before.added_in !== after.added_in && so(before, after) ? after : [],
  );
export const shownNames = (entities: Pick<Entity, "name" | "hidden">[]): string[] =>
  entities.filter(({ hidden }) => !hidden).map(({ name }) => name);

/** Rows that did not change themselves, but whose words did: a renamed entity's facts, a passage whose text or heading is newly masked. */
async function affected(view: View, { entities, aliases, masks }: Delta): Promise<DocumentRows> {
  const renamed = entities.flatMap(({ before, after }) =>
    before && after && before.name !== after.name ? after.id : [],
  );
  const changed = [...befores(masks), ...afters(masks)];
  let passages = await view.find("passages", "id", distinct(changed.map((row) => row.passage_id)));
  for (const [source, headings] of await headingsMasked(view, changed)) {
    const all = await passagesOf(view, source);
    passages = passages.concat(all.filter((row) => storedHeadings(row).some((one) => headings.includes(one))));
  }
  return {
    entities: await view.find(
      "entities",
      "id",
      distinct([...befores(aliases), ...afters(aliases)].map((row) => row.entity_id)),
    ),
    facts: await factsTouching(view, renamed),
    passages,
  };
}

/** Keeps the word index and the vectors in step with the graph. */
export async function followWords(view: View, given: Delta): Promise<void> {
  const also = await affected(view, given);
  const masked = new Set(idsOf(also.passages));
  const titles = given.sources.flatMap(({ before, after }) =>
    before && after && before.title !== after.title ? after.id : [],
  );
  const retitled = await view.find("passages", "source_id", titles);
  const moved = edits(given.passages, (a, b) => a.text === b.text && a.speaker === b.speaker && a.date === b.date);
  const shifted = byId(edits(given.passages, (a, b) => a.headings === b.headings && a.source_id === b.source_id));
  // A passage that only has other lines reads as it did. One under another title or heading keeps its vector.
  const same = new Set(idsOf(moved.filter(({ id }) => shifted.has(id))));
  const delta = { ...given, passages: given.passages.filter(({ after }) => !same.has(after?.id ?? 0)) };
  const touched = byId(afters(given.passages));
  const relabelled = [...moved, ...retitled.filter(({ id }) => !touched.has(id))].filter(({ id }) => !masked.has(id));
  also.passages = [...also.passages, ...retitled];
  const current = <Row extends Version>(changes: RowChange<Row>[], more: Row[]): Row[] => [
    ...byId([...afters(changes), ...more]).values(),
  ];
  const documents = await toDocuments(view, {
    entities: current(delta.entities, also.entities),
    facts: current(delta.facts, also.facts),
    passages: current(delta.passages, also.passages),
  });
  const stale = [
    befores(delta.entities),
    befores(delta.facts),
    befores(delta.passages),
    also.entities,
    also.facts,
    also.passages,
  ];
  const staleIds = distinct(stale.flat().map((row) => row.id));
  await replaceDocuments(view, staleIds, []);
  // Undo brings rows back under ids from before this change.
  const restored = [delta.entities, delta.facts, delta.passages]
    .flatMap((changes) => afters<Version>(changes))
    .filter((row) => row.id < row.added_in);
  await followVectors(view, distinct([...staleIds, ...idsOf(restored)]), documents, new Set(idsOf(relabelled)));
  documents.sort((a, b) => a.id - b.id);
  for await (const some of inPortions(documents)) await replaceDocuments(view, [], some);
  await writeNameWords(
    view,
    [...shownNames(befores(delta.entities)), ...befores(delta.aliases).map(({ name }) => name)],
    [...shownNames(afters(delta.entities)), ...afters(delta.aliases).map(({ name }) => name)],
  );
}

async function replaceDocuments(view: View, staleIds: number[], added: Indexed[]): Promise<void> {
  const { session } = view;
  const project_id = view.project.id;
  const removed: Tables["documents"][] = [];
  for (const ids of chunks(staleIds, ROWS_A_STATEMENT)) {
    const deletion = session.sql.deleteFrom("documents").where("project_id", "=", project_id).where("id", "in", ids);
    removed.push(...(await deletion.returningAll().execute()));
  }
  await writePostings(view, removed, added);
  await session.insert(
    "documents",
    added.map((indexed) => documentRow(project_id, indexed)),
  );

  const totals = KINDS.map((_, kind) => ({ project_id, kind, documents: 0, length: 0 }));
  for (const [documents, sign] of [
    [removed, -1],
    [added, 1],
  ] as const) {
    for (const { kind, length } of documents) {
      const total = totals[kind];
      if (!total) continue;
      total.documents += sign;
      total.length += sign * length;
    }
  }
  const moved = totals.filter(({ documents, length }) => documents !== 0 || length !== 0);
  await session.insert("document_totals", moved, ["project_id", "kind"], ["documents", "length"]);
}
