// A calling agent's answer goes through the same stages as a model's. They run within its call, so no worker is needed.
import { randomUUID } from "node:crypto";
import { asCairnError } from "../../../base/errors.ts";
import { foldCase } from "../../../base/text.ts";
import { Graph } from "../../../graph/graph.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Writer } from "../../../graph/writer.ts";
import type { OpContext } from "../../../ops/define.ts";
import { builtInExtractor } from "../built-in/index.ts";
import { conceptsOnPath } from "../concepts/path.ts";
import { CALLER, type Extractor, type Finding } from "../extractor.ts";
import { readRun, rowsOf, updateRow } from "../pipeline/runs.ts";
import { scopeOf, WORK } from "../pipeline/stages.ts";
import { checkWritable } from "../pipeline/start.ts";
import { ELSEWHERE, type RunRow, type StageRow, WAITING } from "../pipeline/tables.ts";
import { type Run, STAGES, type StageContext } from "../run.ts";
import { type Page, requirePage, requireUnchanged } from "./pages.ts";

/** An agent's pages of one source are one change, unless it pauses for longer than this. */
const SITTING_MS = 3600e3;

export interface Answer {
  page: string;
  findings: Finding[];
  concepts: { path: string; of: string[] }[];
}

/** Gives the run that it became, with all its stages done. */
export async function takeAnswer(
  { graph: asked, runtime, signal }: OpContext,
  db: Graph["scope"]["db"],
  answer: Answer,
): Promise<Run> {
  // What a text says is never the owner's word, even if the owner hands it back.
  const graph = new Graph({ ...asked.scope, db, author: { ...asked.scope.author, role: "agent" } });
  const { page, run } = await graph.write(async (tx) => {
    checkWritable(tx);
    const page = await requirePage(tx, answer.page);
    return { page, run: await begin(tx, page, graph.scope.author.connection) };
  });
  const context: StageContext<unknown> = {
    ...scopeOf(run),
    run: { ...run, createdAt: page.storedAt },
    runtime,
    signal,
    job: { by_owner: 0 },
    checkpoint: undefined,
    extractor: extractorOf(answer),
    calls: { signal, once: () => Promise.reject(new Error("A caller's answer needs no paid call.")) },
    read: (work) => graph.read(work),
    async step(_, work) {
      const { checkpoint } = await graph.write(async (tx, entry) => {
        await requireUnchanged(tx, page);
        const { change_id } = await rowsOf(tx, "runs").where("id", "=", run.id).executeTakeFirstOrThrow();
        entry.parent = change_id ?? undefined;
        const checkpoint = await work(tx);
        if ((await tx.finish()) && change_id === null) await updateRow(tx, "runs", run.id, { change_id: tx.changeId });
        return { checkpoint };
      });
      return checkpoint;
    },
  };
  for (const { id, stage } of run.stages) {
    const note = (patch: Partial<StageRow>): Promise<object> =>
      graph.write(async (tx) => ({ noted: await updateRow(tx, "run_stages", id, { ...patch, completed_at: tx.now }) }));
    try {
      const result = await (await WORK[stage]())(context);
      await note({ status: "COMPLETED", progress: 100, result: JSON.stringify(result) });
    } catch (error) {
      await note({
        status: "FAILED",
        error: `It stopped with ${asCairnError(error).code}. The agent can hand its page back again.`,
      }).catch(() => {});
      throw error;
    }
  }
  return (await graph.read((view) => readRun(view, run.id))) ?? run;
}

async function begin(tx: Writer, { source, passages, earlier }: Page, connection: string): Promise<Run> {
  const { session, project, now } = tx;
  const row: RunRow = {
    project_id: project.id,
    id: randomUUID(),
    source,
    source_type: null,
    source_date: null,
    extractor: CALLER,
    last_stage: "DEDUPLICATION",
    change_id: await changeToJoin(tx, source, connection),
    created_at: now,
  };
  await session.insert("runs", [row]);
  const key = { project_id: project.id, run_id: row.id };
  await session.insert("run_passages", [
    ...earlier.map((passage_id) => ({ ...key, passage_id, state: ELSEWHERE })),
    ...passages.map((passage_id) => ({ ...key, passage_id, state: WAITING })),
  ]);
  const begun = { job_id: null, progress: 0, result: null, error: null, retries: 0, created_at: now, started_at: now };
  await session.insert(
    "run_stages",
    STAGES.map(
      (stage): StageRow => ({ ...key, ...begun, id: randomUUID(), stage, status: "PROCESSING", completed_at: null }),
    ),
  );
  return (await readRun(tx, row.id)) as Run;
}

async function changeToJoin(tx: Writer, source: string, connection: string): Promise<number | null> {
  const recent = await rowsOf(tx, "runs")
    .where("source", "=", source)
    .where("created_at", ">", tx.now - SITTING_MS)
    .where("extractor", "=", CALLER)
    .execute();
  const changes = await changesById(
    tx,
    recent.flatMap(({ change_id }) => change_id ?? []),
  );
  return changes.find((change) => change.connection === connection && change.undone_by === null)?.id ?? null;
}

/** The caller has answered already. It is asked for no verdicts, as it has said itself what has ended. */
function extractorOf({ findings, concepts }: Answer): Extractor {
  // A type may follow a name as the caller writes it, or as the graph does.
  const bare = (name: string): string => foldCase(name.replace(/\|[^|]*$| \([^()]*\)$/, "").trim());
  const paths = new Map(concepts.flatMap(({ path, of }) => of.map((name) => [bare(name), path])));
  return {
    name: CALLER,
    extract: async () => findings,
    conceptualise: async (elements) =>
      elements.flatMap(({ name }, element) =>
        conceptsOnPath(paths.get(bare(name)) ?? "").map((found) => ({ element, ...found })),
      ),
    compare: builtInExtractor.compare,
  };
}
