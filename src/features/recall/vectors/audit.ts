import { byId, groupBy } from "../../../base/lists.ts";
import { type Audit, byIds, type Derived, type IdRange, within } from "../../../graph/derived.ts";
import { documentsIn, meaningOf } from "../indexes/documents.ts";
import { KINDS } from "../indexes/tables.ts";
import { toUnit } from "./quantize.ts";
import { BLOCK_IDS, blockOf, centring, editBlock, entriesOf, entryFor, readBlock, strideOf } from "./signs.ts";
import { digestOf, dropSet, saveSet, setsOf } from "./store.ts";
import type { VectorRow, VectorSet } from "./tables.ts";

const IDS_A_STEP = 8 * BLOCK_IDS;
const TABLES = ["vectors", "vector_blocks", "vector_queue"] as const;

type Wanted = Map<number, { id: number; kind: number; digest: number }>;

function hasSoundCentre({ centre, dimensions }: VectorSet): boolean {
  try {
    return centre === null || JSON.parse(centre).length === dimensions;
  } catch {
    return false;
  }
}

/** What the other steps rely on: each set's own row, and that no rows belong to a set that is gone. */
async function auditSets(audit: Audit): Promise<void> {
  const { view } = audit;
  const { session, project } = view;
  const sets = await setsOf(view);
  for (const table of TABLES) {
    const own = session.sql.selectFrom(table).where("project_id", "=", project.id);
    const used = await own.select("set_id").distinct().execute();
    const gone = used.map(({ set_id }) => set_id).filter((id) => !sets.some((set) => set.id === id));
    await audit.found("vector_sets", gone.length, async () => {
      for (const id of gone) await dropSet(view, { project_id: project.id, id });
    });
  }
  for (const set of sets) {
    if (!hasSoundCentre(set)) {
      await audit.found("vector_sets", 1, () => dropSet(view, set));
      continue;
    }
    const blocks = session.sql
      .selectFrom("vector_blocks")
      .where("project_id", "=", project.id)
      .where("set_id", "=", set.id);
    const latest = await blocks.select("sequence").orderBy("sequence", "desc").limit(1).executeTakeFirst();
    const sound = {
      sequence: Math.max(set.sequence, latest?.sequence ?? 0),
      seen: Math.min(set.seen, project.counter),
    };
    const differs = sound.sequence !== set.sequence || sound.seen !== set.seen;
    await audit.found("vector_sets", Number(differs), () => saveSet(view, { ...set, ...sound }));
    const lost = await session.neighbours?.isLost(set.id);
    await audit.found("hnsw_graphs", Number(lost === true), async () => session.neighbours?.drop(project.id, set.id));
  }
}

async function auditCounts(audit: Audit): Promise<void> {
  const { view } = audit;
  for (const set of await setsOf(view)) {
    const { vectors } = await view.session.sql
      .selectFrom("vectors")
      .select(({ fn }) => fn.countAll<number>().as("vectors"))
      .where("project_id", "=", set.project_id)
      .where("set_id", "=", set.id)
      .executeTakeFirstOrThrow();
    await audit.found("vector_sets", Number(vectors !== set.vectors), () => saveSet(view, { ...set, vectors }));
  }
}

async function auditRange(audit: Audit, range: IdRange): Promise<void> {
  const sets = (await setsOf(audit.view)).filter(hasSoundCentre);
  if (sets.length === 0) return;
  const wanted: Wanted = new Map();
  for await (const documents of documentsIn(audit.view, range)) {
    for (const one of documents)
      wanted.set(one.id, { id: one.id, kind: KINDS.indexOf(one.kind), digest: digestOf(meaningOf(one)) });
  }
  for (const set of sets) await auditSet(audit, set, range, wanted);
}

/** Only the model could make a vector again, so a wrong one goes, and its document is queued. */
async function auditSet(audit: Audit, set: VectorSet, range: IdRange, wanted: Wanted): Promise<void> {
  const { session } = audit.view;
  const { project_id, id: set_id } = set;
  const rowsOf = <T extends (typeof TABLES)[number]>(table: T) =>
    session.sql
      .selectFrom(table as "vectors")
      .selectAll()
      .where("project_id", "=", project_id)
      .where("set_id", "=", set_id);
  const stored = await rowsOf("vectors").where(within("id", range)).execute();
  const blocks = await readSigns(audit, set, range);
  const signsOf = (id: number): Int32Array | undefined => blocks.get(blockOf(id))?.entries.get(id % BLOCK_IDS);
  const centred = centring(set);
  const sound = stored.flatMap((row) => {
    const { kind, digest } = wanted.get(row.id) ?? {};
    if (row.id > set.seen || row.kind !== kind || row.digest !== digest || row.bytes.length !== set.dimensions)
      return [];
    // A local model costs nothing to ask again, for the words that an older Cairn did not keep.
    if (row.words === null && !set.model.startsWith("openai:")) return [];
    const entry = entryFor(row.id, row.kind, centred(toUnit(row.bytes)));
    // If a vector and its signs disagree, either may be the damaged one.
    const signs = signsOf(row.id);
    return signs && !signs.every((word, at) => word === entry[at]) ? [] : { id: row.id, row, entry };
  });
  await audit.compare(
    "vectors",
    ["id", "set_id"],
    sound.map(({ row }) => row),
    stored,
  );

  // Signs without a vector show that one was lost. Queueing it, below, is all the mending it needs.
  const present = byId(stored);
  const lost = [...wanted.keys()].filter((id) => signsOf(id) && !present.has(id));
  await audit.found("vectors", lost.length, async () => {});

  const embedded = byId(sound);
  const waiting = [...wanted.values()]
    .filter(({ id }) => id <= set.seen && !embedded.has(id))
    .map(({ id, kind }) => ({ project_id, set_id, id, kind, claimed_at: 0, failures: 0 }));
  const queued = await rowsOf("vector_queue").where(within("id", range)).execute();
  const unclaimed = queued.map(({ id, kind }) => ({ project_id, set_id, id, kind, claimed_at: 0, failures: 0 }));
  await audit.compare("vector_queue", ["set_id", "id"], waiting, unclaimed);
  await auditSigns(audit, set, blocks, sound);
}

interface Signs {
  sequence: number;
  bytes: number;
  /** By offset. */
  entries: Map<number, Int32Array>;
}

async function readSigns({ view }: Audit, set: VectorSet, [from, until]: IdRange): Promise<Map<number, Signs>> {
  const rows = await view.session.sql
    .selectFrom("vector_blocks")
    .selectAll()
    .where("project_id", "=", set.project_id)
    .where("set_id", "=", set.id)
    .where(within("block", [blockOf(from), Math.ceil(until / BLOCK_IDS)]))
    .execute();
  const stride = strideOf(set.dimensions);
  return new Map(
    rows.map((row) => {
      const entries = entriesOf(readBlock(row), stride);
      return [row.block, { sequence: row.sequence, bytes: row.entries.length, entries }];
    }),
  );
}

/** A block that is written again gets a new sequence, by which running servers and the HNSW graph catch up. */
async function auditSigns(
  audit: Audit,
  set: VectorSet,
  stored: Map<number, Signs>,
  sound: { id: number; row: VectorRow; entry: Int32Array }[],
): Promise<void> {
  const { session } = audit.view;
  const expected = groupBy(sound, ({ id }) => blockOf(id));
  const graphed = (await session.neighbours?.isLost(set.id)) ? undefined : await session.neighbours?.sequence(set.id);
  for (const block of new Set([...expected.keys(), ...stored.keys()])) {
    const [vectors = [], held] = [expected.get(block), stored.get(block)];
    const entries = editBlock(undefined, strideOf(set.dimensions), vectors);
    const rewrite = async (): Promise<void> => {
      const row = { project_id: set.project_id, set_id: set.id, block, sequence: ++set.sequence, entries };
      await session.insert("vector_blocks", [row], ["project_id", "set_id", "block"]);
      await saveSet(audit.view, set);
    };
    if (held?.bytes !== entries.length || !vectors.every(({ id }) => held.entries.has(id % BLOCK_IDS))) {
      await audit.found("vector_blocks", 1, rewrite);
    } else if (graphed !== undefined && held.sequence <= graphed) {
      const digests = await session.neighbours?.digests(set.id, [block * BLOCK_IDS, (block + 1) * BLOCK_IDS]);
      const same = digests?.size === vectors.length && vectors.every(({ row }) => digests.get(row.id) === row.digest);
      await audit.found("hnsw_graphs", Number(!same), rewrite);
    }
  }
}

export const vectorIndex: Derived = {
  name: "vectors",
  version: 2,
  steps: (view) => [auditSets, ...byIds(view, IDS_A_STEP, auditRange), auditCounts],
};
