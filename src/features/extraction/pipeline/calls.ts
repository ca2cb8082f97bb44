import { digest } from "../../../base/text.ts";
import { readMemo, storeMemo } from "../../../jobs/memos.ts";
import { lockJob } from "../../../jobs/store.ts";
import { mayBeCharged } from "../../../models/errors.ts";
import type { Reserve, Spent } from "../../../models/usage.ts";
import type { JobContext } from "../../../ops/jobs.ts";
import { addUsage, Reservation, type UsageRecord } from "../../spending/index.ts";
import type { Calls } from "../extractor.ts";

type CallPurpose = Pick<UsageRecord, "operation" | "stage" | "source" | "sourceType">;
type PaidCall<Answer> = (spent: Spent, reserve: Reserve) => Promise<Answer>;

/** One attempt's calls. Their answers are kept with the job, so that the next attempt pays for none of them again. */
export function durableCalls(context: JobContext<unknown>, purpose: CallPurpose): Calls & { settle(): Promise<void> } {
  const { runtime, job, signal } = context;
  const underWay = new Map<string, Promise<unknown>>();

  function once<Answer>(request: string, ask: PaidCall<Answer>): Promise<Answer> {
    const key = digest(request);
    const answer = underWay.get(key) ?? answerTo(key, ask).finally(() => underWay.delete(key));
    underWay.set(key, answer);
    return answer as Promise<Answer>;
  }

  /** Waits for the calls that are under way, so that an attempt that fails still keeps what it has paid for. */
  async function settle(): Promise<void> {
    while (underWay.size > 0) await Promise.allSettled(underWay.values());
  }

  async function answerTo(key: string, ask: PaidCall<unknown>): Promise<unknown> {
    signal.throwIfAborted();
    const kept = await runtime.db.read((session) => readMemo(session, job, key));
    if (kept !== undefined) return JSON.parse(kept);
    const reservation = new Reservation(runtime.db, job.project_id, runtime.settings.spendingCap);
    const used: UsageRecord[] = [];
    let answer: string | undefined;
    let unanswered = false;
    let reserving: Promise<void> | undefined;
    const reserve: Reserve = (most, wanted) => (reserving = reservation.take(most, wanted));
    try {
      answer = JSON.stringify((await ask((usage) => used.push({ ...usage, ...purpose }), reserve)) ?? null);
      return JSON.parse(answer);
    } catch (error) {
      unanswered = reservation.taken && used.length === 0 && mayBeCharged(error);
      throw error;
    } finally {
      // A call that is stopped returns at once, perhaps while its reservation is being written.
      await reserving?.catch(() => {});
      if (unanswered) await runtime.db.write((session) => reservation.forfeit(session));
      else if (answer !== undefined || used.length > 0 || reservation.taken)
        await record(key, answer, used, reservation);
    }
  }

  /** What was spent counts even if the job was cancelled meanwhile. The answer is then not kept. */
  function record(
    key: string,
    answer: string | undefined,
    used: UsageRecord[],
    reservation: Reservation,
  ): Promise<void> {
    return runtime.db.write(async (session) => {
      const now = await lockJob(session, job);
      if (!now) return;
      await reservation.release(session);
      await addUsage({ session, project: { id: job.project_id } }, used);
      const held = now.state === "running" && now.attempts === job.attempts;
      if (held && answer !== undefined) await storeMemo(session, job, key, answer);
    });
  }

  return { signal, once, settle };
}
