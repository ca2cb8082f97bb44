import { randomUUID } from "node:crypto";
import type { Writer } from "../../../graph/writer.ts";
import { passagesDelivered, prepareSource, storeSource } from "../../../knowledge/sources/store.ts";
import type { Run, StageState } from "../run.ts";
import { rowsOf } from "./runs.ts";
import { READ, type StageRow, WAITING } from "./tables.ts";

export type AdoptedStage = Pick<StageState, "id" | "stage" | "status"> & Partial<Omit<StageState, "spending">>;

/** Another server's job. One with no stages is given an extraction stage, with `status`. */
export interface AdoptedRun extends Pick<Run, "id" | "createdAt">, Partial<Pick<Run, "sourceType" | "status">> {
  source: string;
  /** ISO 8601. */
  sourceDate?: string | null;
  /** Stored under `source`, unless it is there already. */
  text: string;
  stages: AdoptedStage[];
}

/** Keeps their ids, and queues nothing: see `jobOfStage`. A run that is already here only regains a text that was undone. */
export async function adoptRuns(tx: Writer, runs: readonly AdoptedRun[]): Promise<void> {
  const { session } = tx;
  const project_id = tx.project.id;
  for (const { id, source, sourceType, sourceDate, text, createdAt, status = "COMPLETED", stages: given } of runs) {
    const stages: AdoptedStage[] = given.length > 0 ? given : [{ id: randomUUID(), stage: "EXTRACTION", status }];
    const delivery = { ...(await prepareSource({ source, date: sourceDate ?? undefined, text })), distinctive: false };
    await storeSource(tx, delivery, { notice: () => {} });
    const { passages } = await passagesDelivered(tx, delivery);
    const read = stages.some((stage) => stage.stage === "EXTRACTION" && stage.status === "COMPLETED");
    const linked = await rowsOf(tx, "run_passages").where("run_id", "=", id).execute();
    const known = new Set(linked.map((row) => row.passage_id));
    const links = passages
      .filter((passage) => !known.has(passage))
      .map((passage_id) => ({ project_id, run_id: id, passage_id, state: read ? READ : WAITING }));
    await session.insert("run_passages", links);
    if (await rowsOf(tx, "runs").where("id", "=", id).executeTakeFirst()) continue;
    await session.insert("runs", [
      {
        project_id,
        id,
        source,
        source_type: sourceType ?? null,
        source_date: sourceDate ?? null,
        extractor: "imported",
        last_stage: "DEDUPLICATION",
        change_id: null,
        created_at: createdAt,
      },
    ]);
    const rows = stages.map(
      (stage): StageRow => ({
        project_id,
        id: stage.id,
        run_id: id,
        stage: stage.stage,
        job_id: null,
        // Whoever was working on it is not any more.
        status: stage.status === "PROCESSING" ? "QUEUED" : stage.status,
        progress: stage.progress ?? (stage.status === "COMPLETED" ? 100 : 0),
        result: stage.result ? JSON.stringify(stage.result) : null,
        error: stage.error ?? null,
        retries: stage.retries ?? 0,
        created_at: stage.createdAt ?? createdAt,
        started_at: stage.startedAt ?? null,
        completed_at: stage.completedAt ?? null,
      }),
    );
    await session.insert("run_stages", rows, ["project_id", "id"]);
  }
}
