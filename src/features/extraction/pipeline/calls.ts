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
export class DurableCalls implements Calls {
  readonly signal: AbortSignal;
  readonly #context: JobContext<unknown>;
  readonly #purpose: CallPurpose;
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(context: JobContext<unknown>, purpose: CallPurpose) {
    this.signal = context.signal;
    this.#context = context;
    this.#purpose = purpose;
  }

  readonly once = <Answer>(request: string, ask: PaidCall<Answer>): Promise<Answer> => {
    const key = digest(request);
    const answer = this.#underWay.get(key) ?? this.#answer(key, ask).finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, answer);
    return answer as Promise<Answer>;
  };

  /** Waits for the calls that are under way, so that an attempt that fails still keeps what it has paid for. */
  async settle(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay.values());
  }

  async #answer(key: string, ask: PaidCall<unknown>): Promise<unknown> {
    const { runtime, job, read } = this.#context;
    this.signal.throwIfAborted();
    const kept = await runtime.db.read((session) => readMemo(session, job, key));
    if (kept !== undefined) return JSON.parse(kept);
    await read((view) => checkCap(view, runtime.settings.spendingCap));
    const used: UsageRecord[] = [];
    let answer: string | undefined;
    try {
      answer = JSON.stringify((await ask((usage) => used.push({ ...usage, ...this.#purpose }))) ?? null);
      return JSON.parse(answer);
    } finally {
      if (answer !== undefined || used.length > 0) await this.#record(key, answer, used);
    }
  }

  /** What was spent counts even if the job was cancelled meanwhile. The answer is then not kept. */
  #record(key: string, answer: string | undefined, used: UsageRecord[]): Promise<void> {
    const { runtime, job } = this.#context;
    return runtime.db.write(async (session) => {
      const now = await lockJob(session, job);
      if (!now) return;
      await addUsage({ session, project: { id: job.project_id } }, used);
      const held = now.state === "running" && now.attempts === job.attempts;
      if (held && answer !== undefined) await storeMemo(session, job, key, answer);
    });
  }
}
