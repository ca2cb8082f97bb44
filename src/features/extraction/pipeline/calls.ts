import { digest } from "../../../base/text.ts";
import { readMemo, storeMemo } from "../../../jobs/memos.ts";
import { lockJob } from "../../../jobs/store.ts";
import type { Usage } from "../../../models/usage.ts";
import type { JobContext } from "../../../ops/jobs.ts";
import { addUsage, checkCap, type UsageRecord } from "../../spending/index.ts";
import type { Calls } from "../extractor.ts";

type CallPurpose = Pick<UsageRecord, "operation" | "stage" | "source" | "sourceType">;
type PaidCall<Answer> = (spent: (usage: Usage) => void) => Promise<Answer>;

/** One attempt's calls. Their answers are kept with the job, so that the next attempt pays for none of them again. */
export function durableCalls(context: JobContext<unknown>, purpose: CallPurpose): Calls & { settle(): Promise<void> } {
  const { runtime, job, read, signal } = context;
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
    await read((view) => checkCap(view, runtime.settings.spendingCap));
    const used: UsageRecord[] = [];
    let answer: string | undefined;
    try {
      answer = JSON.stringify((await ask((usage) => used.push({ ...usage, ...purpose }))) ?? null);
      return JSON.parse(answer);
    } finally {
      if (answer !== undefined || used.length > 0) await record(key, answer, used);
    }
  }

  /** What was spent counts even if the job was cancelled meanwhile. The answer is then not kept. */
  function record(key: string, answer: string | undefined, used: UsageRecord[]): Promise<void> {
    return runtime.db.write(async (session) => {
      const now = await lockJob(session, job);
      if (!now) return;
      await addUsage({ session, project: { id: job.project_id } }, used);
      const held = now.state === "running" && now.attempts === job.attempts;
      if (held && answer !== undefined) await storeMemo(session, job, key, answer);
    });
  }

  return { signal, once, settle };
}
