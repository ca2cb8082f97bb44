import type { Session } from "../db/database.ts";
import type { JobKey } from "./tables.ts";

/** A memo is what a job learned outside a step, at a price, and its next attempt should not have to learn again. */
export async function readMemo({ sql }: Session, job: JobKey, key: string): Promise<string | undefined> {
  const memos = sql.selectFrom("job_memos").select("answer").where("project_id", "=", job.project_id);
  return (await memos.where("job_id", "=", job.id).where("key", "=", key).executeTakeFirst())?.answer;
}

export function storeMemo(session: Session, job: JobKey, key: string, answer: string): Promise<void> {
  const memo = { project_id: job.project_id, job_id: job.id, key, answer };
  return session.insert("job_memos", [memo], ["project_id", "job_id", "key"]);
}

export async function dropMemos({ sql }: Session, job: JobKey): Promise<void> {
  await sql.deleteFrom("job_memos").where("project_id", "=", job.project_id).where("job_id", "=", job.id).execute();
}
