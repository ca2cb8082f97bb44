import { append } from "../../../base/lists.ts";
import type { Tables } from "../../../db/database.ts";
import {
  ALL_IDS,
  type Audit,
  type AuditStep,
  byIds,
  type Derived,
  type IdRange,
  idRanges,
  openRows,
  tallySteps,
  within,
} from "../../../graph/derived.ts";
import type { View } from "../../../graph/view.ts";
import { documentsIn } from "./documents.ts";
import { BLOCK, encoder, entriesOf } from "./postings.ts";
import { nameWordRows } from "./spelling.ts";
import { textsIn } from "./substrings.ts";
import { tagRows } from "./tags.ts";
import { documentRow, shownNames, toIndexed } from "./word-index.ts";

const IDS_A_STEP = 2048;

/** A row's entries are in the order in which they were written, so both sides may have to be sorted, in place. */
function holdsEntries(bytes: Uint8Array, entries: number[] | undefined): boolean {
  if (!entries || bytes.length !== entries.length * 4) return false;
  const stored = entriesOf(bytes);
  const same = (): boolean => entries.every((entry, at) => entry === stored[at]);
  if (same()) return true;
  stored.sort();
  entries.sort((a, b) => a - b);
  return same();
}

async function auditBlock(audit: Audit, range: IdRange): Promise<void> {
  const { view } = audit;
  const { sql } = view.session;
  const [project_id, block] = [view.project.id, range[0] / BLOCK];
  const documents: Tables["documents"][] = [];
  const entries = new Map<string, number[]>();
  for await (const some of documentsIn(view, range)) {
    for (const indexed of some.map(toIndexed)) {
      documents.push(documentRow(project_id, indexed));
      const encode = encoder(indexed);
      for (const [term, frequency] of indexed.terms) append(entries, term, encode(frequency));
    }
  }
  const listed = sql.selectFrom("documents").selectAll().where("project_id", "=", project_id);
  await audit.compare("documents", ["id"], documents, await view.session.bulk(listed.where(within("id", range))));

  const postings = sql.selectFrom("postings").selectAll().where("project_id", "=", project_id);
  const stored = await view.session.bulk(postings.where(within("block", [block, Math.ceil(range[1] / BLOCK)])));
  // Only what differs is made into rows.
  const wrong = stored.filter((row) => {
    const right = row.block === block && holdsEntries(row.entries, entries.get(row.term));
    if (right) entries.delete(row.term);
    return !right;
  });
  const expected = [...entries].map(([term, list]) => ({
    project_id,
    block,
    term,
    entries: new Uint8Array(Uint32Array.from(list).sort().buffer),
  }));
  await audit.compare("postings", ["block", "term"], expected, wrong);
}

async function auditTotals(audit: Audit): Promise<void> {
  const { session, project } = audit.view;
  const sums = await session.sql
    .selectFrom("documents")
    .select(({ fn }) => ["kind", fn.countAll<number>().as("documents"), fn.sum<number>("length").as("length")])
    .where("project_id", "=", project.id)
    .groupBy("kind")
    .execute();
  const stored = await session.sql
    .selectFrom("document_totals")
    .selectAll()
    .where("project_id", "=", project.id)
    .execute();
  await audit.compare(
    "document_totals",
    ["kind"],
    sums.map((row) => ({ ...row, project_id: project.id, length: Number(row.length) })),
    stored.filter(({ documents, length }) => documents !== 0 || length !== 0),
  );
}

async function* nameWords(view: View): AsyncGenerator<Tables["name_words"][]> {
  for await (const rows of openRows(view, "entities", ALL_IDS, ["name", "hidden"]))
    yield nameWordRows(view, [], shownNames(rows));
  for await (const rows of openRows(view, "aliases", ALL_IDS))
    yield nameWordRows(
      view,
      [],
      rows.map(({ name }) => name),
    );
}

async function auditSubstrings(audit: Audit, range: IdRange): Promise<void> {
  const { session, project } = audit.view;
  const texts = await textsIn(audit.view, range);
  const wrong = new Set(await session.substrings.differing(project.id, range, texts));
  await audit.found("substrings", wrong.size, async () => {
    await session.substrings.remove(project.id, [...wrong]);
    await session.substrings.add(
      project.id,
      texts.filter(({ id }) => wrong.has(id)),
    );
  });
}

/** None if the index is right as a whole. Otherwise each row is asked for, to find those that are not. */
async function substringSteps(view: View): Promise<AuditStep[]> {
  async function* texts(): AsyncGenerator<{ id: number; text: string }[]> {
    for (const range of idRanges(view, IDS_A_STEP)) yield await textsIn(view, range);
  }
  const right = await view.session.substrings.holdsJust?.(view.project.id, texts());
  return right ? [] : byIds(view, IDS_A_STEP, auditSubstrings);
}

async function auditTags(audit: Audit, range: IdRange): Promise<void> {
  const { session, project } = audit.view;
  const expected: Tables["entity_tags"][] = [];
  for await (const rows of openRows(audit.view, "entities", range, ["project_id", "name", "tags", "hidden"]))
    expected.push(...rows.flatMap(tagRows));
  const stored = await session.sql
    .selectFrom("entity_tags")
    .selectAll()
    .where("project_id", "=", project.id)
    .where((eb) => eb("entity_id", ">", eb.lit(0)))
    .where(within("entity_id", range))
    .execute();
  await audit.compare("entity_tags", ["tag", "name", "entity_id"], expected, stored);
}

export const textIndexes: Derived[] = [
  { name: "words", version: 2, steps: (view) => [...byIds(view, BLOCK, auditBlock), auditTotals] },
  { name: "spellings", version: 1, steps: (view) => tallySteps(view, "name_words", ["half", "word"], nameWords) },
  { name: "substrings", version: 1, steps: substringSteps },
  { name: "tags", version: 1, steps: (view) => byIds(view, BLOCK, auditTags) },
];
