import type { SelectQueryBuilder } from "kysely";
import { byId, idsOf } from "../../../base/lists.ts";
import type { Tables } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";
import type { Embedding } from "../../../models/models.ts";
import { type Document, loadDocuments, meaningOf } from "../indexes/documents.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";
import { storedSigns } from "./by-word.ts";
import { toBytes } from "./quantize.ts";
import { addVectors, createSet, digestOf, dropSet, findSet, removeVectors, saveSet, setsOf } from "./store.ts";
import type { QueueRow, VectorSet } from "./tables.ts";

// Which documents wait for a vector. A write that only adds documents leaves no trace here: they lie beyond the set's
// `seen`, and are queued when someone comes to embed them. Whatever writes here must hold the project's lock.

/** Ids queued in one transaction. */
const DISCOVERY = 10_000;
/** A refused text is tried again after this long times the square of its failures. */
const RETRY_MS = 60_000;

export interface ClaimedText {
  id: number;
  kind: Kind;
  text: string;
}

export interface Terms {
  most: number;
  /** If nothing else waits, take over what another process claimed this long ago. It may have been killed. */
  patienceMs: number;
  /** Also try the texts that were refused before this time, however lately. */
  refusedBefore?: number;
  /** Only what a caller waits for, which then goes ahead of other documents: these ids, or all but passages. */
  awaited?: readonly number[] | "short";
}

/** Takes away the vectors of documents that are gone or now read differently, and queues those that need another. `relabelled` ones keep theirs. */
export async function followVectors(
  view: View,
  ids: readonly number[],
  current: readonly Document[],
  relabelled?: ReadonlySet<number>,
): Promise<void> {
  const sets = ids.length > 0 ? await setsOf(view) : [];
  if (sets.length === 0) return;
  const documents = byId(current);
  const stored = await view.session.sql
    .selectFrom("vectors")
    .select(["id", "set_id", "digest"])
    .where("project_id", "=", view.project.id)
    .where("id", "in", ids)
    .execute();
  for (const set of sets) {
    const own = stored.filter(({ set_id }) => set_id === set.id);
    for (const row of own) {
      const digest = relabelled?.has(row.id) && digestIn(documents, row.id);
      if (!digest || digest === row.digest) continue;
      row.digest = digest;
      const vectors = view.session.sql.updateTable("vectors").where("project_id", "=", set.project_id);
      await vectors.where("set_id", "=", set.id).where("id", "=", row.id).set({ digest }).execute();
    }
    const fresh = new Set(idsOf(own.filter(({ id, digest }) => digestIn(documents, id) === digest)));
    await removeVectors(view, set, idsOf(own.filter(({ id }) => !fresh.has(id))));
    const lacking = ids.filter((id) => id <= set.seen && !fresh.has(id));
    await dequeue(view, set, lacking);
    const wanted = lacking.flatMap((id) => documents.get(id) ?? []);
    await enqueue(
      view,
      set,
      wanted.map(({ id, kind }) => ({ id, kind: KINDS.indexOf(kind) })),
    );
  }
}

/** Claims the newest documents that wait. "more" if there are more to queue first, in another transaction. */
export async function claim(view: View, model: string, terms: Terms): Promise<ClaimedText[] | "more"> {
  const set = (await findSet(view, model)) ?? (await createSet(view, model));
  if (!(await discover(view, set))) return "more";
  const rows = await claimable(view, set, terms);
  const documents = await loadDocuments(view, rows.map(withKind));
  await dequeue(view, set, idsOf(rows.filter(({ id }) => !documents.has(id))));
  await mark(view, set, [...documents.keys()], view.now);
  return [...documents.values()]
    .sort((a, b) => b.id - a.id)
    .map((document) => ({ id: document.id, kind: document.kind, text: meaningOf(document) }));
}

/** Whether `claim` would do anything. It takes no lock. */
export async function hasWork(view: View, model: string, terms: Terms): Promise<boolean> {
  const set = await findSet(view, model);
  return !set || set.seen < view.project.counter || (await claimable(view, set, { ...terms, most: 1 })).length > 0;
}

async function claimable(view: View, set: VectorSet, terms: Terms): Promise<QueueRow[]> {
  const { most, patienceMs, refusedBefore = 0, awaited } = terms;
  let wanted = queued(view, set).selectAll().orderBy("id", "desc");
  if (awaited === "short") wanted = wanted.where("kind", "!=", KINDS.indexOf("passage"));
  else if (awaited) wanted = wanted.where("id", "in", awaited);
  const free = await wanted.limit(most).where("claimed_at", "=", 0).execute();
  if (free.length > 0) return free;
  const rest = await wanted.execute();
  const due = ({ claimed_at, failures }: QueueRow): boolean =>
    failures === 0
      ? Math.abs(view.now - claimed_at) >= patienceMs
      : claimed_at < refusedBefore || view.now - claimed_at >= RETRY_MS * failures ** 2;
  return rest.filter(due).slice(0, most);
}

export interface EmbeddedText extends ClaimedText {
  /** Absent if the model refused the text. */
  vector?: Embedding;
}

/** Stores the vectors whose text has not changed since it was claimed, and says how many. */
export async function settle(view: View, model: string, outcomes: readonly EmbeddedText[]): Promise<number> {
  const dimensions = outcomes.find(({ vector }) => vector)?.vector?.length;
  if (dimensions) await dropIfResized(view, model, dimensions);
  const set = await findSet(view, model);
  if (!set) return 0;
  const waiting = byId(await queued(view, set).selectAll().where("id", "in", idsOf(outcomes)).execute());
  const documents = await loadDocuments(view, [...waiting.values()].map(withKind));
  const valid = outcomes.filter(({ id, text }) => digestIn(documents, id) === digestOf(text));
  const { project_id, id: set_id } = set;
  const rows = valid.flatMap(({ id, kind, text, vector }) =>
    vector
      ? {
          project_id,
          set_id,
          id,
          kind: KINDS.indexOf(kind),
          digest: digestOf(text),
          bytes: toBytes(vector),
          words: storedSigns(vector.byWord),
        }
      : [],
  );
  await addVectors(view, set, rows);
  await dequeue(view, set, idsOf(rows));
  const refused = valid.flatMap(({ id, vector }) => (vector ? [] : (waiting.get(id) ?? [])));
  await view.session.insert(
    "vector_queue",
    refused.map((row) => ({ ...row, claimed_at: view.now, failures: row.failures + 1 })),
    ["project_id", "set_id", "id"],
  );
  return rows.length;
}

/** Gives back claims that the model could not answer. */
export async function release(view: View, model: string, claims: readonly ClaimedText[]): Promise<void> {
  const set = await findSet(view, model);
  if (set) await mark(view, set, idsOf(claims), 0);
}

/** A server may put another model behind the same name. If the size shows it, everything is embedded again. */
export async function dropIfResized(view: View, model: string, dimensions: number): Promise<void> {
  const set = await findSet(view, model);
  if (set && set.dimensions !== 0 && set.dimensions !== dimensions) await dropSet(view, set);
}

export interface Backlog {
  embedded: number;
  waiting: number;
  refused: number;
}

export async function backlogOf(view: View, set: VectorSet | undefined): Promise<Backlog> {
  const totals = await view.session.sql
    .selectFrom("document_totals")
    .select("documents")
    .where("project_id", "=", view.project.id)
    .execute();
  const embedded = set?.vectors ?? 0;
  const lacking = totals.reduce((sum, { documents }) => sum + documents, 0) - embedded;
  if (!set || lacking === 0) return { embedded, waiting: lacking, refused: 0 };
  const { refused } = await queued(view, set)
    .select((eb) => eb.fn.countAll<number>().as("refused"))
    .where((eb) => eb("failures", ">", eb.lit(0)))
    .executeTakeFirstOrThrow();
  return { embedded, waiting: lacking - refused, refused };
}

/** Queues some of the documents added since the last time, and says whether that was all of them. */
async function discover(view: View, set: VectorSet): Promise<boolean> {
  const { id: project, counter } = view.project;
  if (set.seen >= counter) return true;
  const upTo = Math.min(counter, set.seen + DISCOVERY);
  const added = await view.session.sql
    .selectFrom("documents")
    .select(["id", "kind"])
    .where("project_id", "=", project)
    .where("id", ">", set.seen)
    .where("id", "<=", upTo)
    .execute();
  await enqueue(view, set, added);
  set.seen = upTo;
  await saveSet(view, set);
  return upTo === counter;
}

function digestIn(documents: Map<number, Document>, id: number): number | undefined {
  const document = documents.get(id);
  return document && digestOf(meaningOf(document));
}

export function withKind({ id, kind }: { id: number; kind: number }): { id: number; kind: Kind } {
  return { id, kind: KINDS[kind] as Kind };
}

function queued({ session }: View, set: VectorSet): SelectQueryBuilder<Tables, "vector_queue", object> {
  return session.sql.selectFrom("vector_queue").where("project_id", "=", set.project_id).where("set_id", "=", set.id);
}

function enqueue({ session }: View, set: VectorSet, rows: readonly { id: number; kind: number }[]): Promise<void> {
  const { project_id, id: set_id } = set;
  return session.insert(
    "vector_queue",
    rows.map(({ id, kind }) => ({ project_id, set_id, id, kind, claimed_at: 0, failures: 0 })),
  );
}

async function dequeue({ session }: View, set: VectorSet, ids: readonly number[]): Promise<void> {
  if (ids.length === 0) return;
  await session.sql
    .deleteFrom("vector_queue")
    .where("project_id", "=", set.project_id)
    .where("set_id", "=", set.id)
    .where("id", "in", ids)
    .execute();
}

async function mark({ session }: View, set: VectorSet, ids: readonly number[], claimed_at: number): Promise<void> {
  if (ids.length === 0) return;
  await session.sql
    .updateTable("vector_queue")
    .set({ claimed_at })
    .where("project_id", "=", set.project_id)
    .where("set_id", "=", set.id)
    .where("id", "in", ids)
    .execute();
}
