import { isPostgresUrl } from "../base/paths.ts";
import type { JobKey } from "./tables.ts";

/** Shares due jobs out among workers. It may lose or repeat one: the jobs table decides, and offers it again. */
export interface Delivery {
  /** Offers the due jobs to every worker, and takes one for this one. */
  take(due: readonly JobKey[]): Promise<JobKey | undefined>;
  close(): Promise<void>;
}

const inProcess: Delivery = { take: async ([first]) => first, close: async () => {} };

export async function openDelivery(location: string): Promise<Delivery> {
  return isPostgresUrl(location) ? (await import("./pg-boss.ts")).openPgBoss(location) : inProcess;
}
