import PgBoss from "pg-boss";
import { parseAddress } from "../db/postgres/address.ts";
import { openStatements } from "../db/postgres/pool.ts";
import type { Delivery } from "./delivery.ts";
import type { JobKey } from "./tables.ts";

const QUEUE = "jobs";
/** Under this policy a job has one waiting message, however many workers offer it. */
const QUEUE_OPTIONS = { policy: "short", retryLimit: 0 };

/** Messages hold a job's key and nothing else. Leases and retries are the jobs table's, so pg-boss does neither. */
export async function openPgBoss(url: string): Promise<Delivery> {
  const address = parseAddress(url);
  const statements = openStatements(address);
  const schema = `${address.schema}_jobs`;
  const boss = new PgBoss({ db: { executeSql: statements.run }, schema, schedule: false });
  // Only its periodic upkeep reports here. That runs again, and an outage shows in the sweep as well.
  boss.on("error", () => {});
  const close = (): Promise<void> => boss.stop({ graceful: false }).finally(statements.close);
  try {
    await boss.start();
    // Workers that make the queue at the same moment deadlock, and `boss.createQueue` has no way to make them take turns.
    await statements.run(`select ${schema}.create_queue($1, $2) from pg_advisory_xact_lock(hashtextextended($3, 0))`, [
      QUEUE,
      QUEUE_OPTIONS,
      schema,
    ]);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    async take(due) {
      await boss.insert(due.map((job) => ({ name: QUEUE, data: job, singletonKey: job.id })));
      const [message] = await boss.fetch<JobKey>(QUEUE);
      if (message) await boss.deleteJob(QUEUE, message.id);
      return message?.data;
    },
    close,
  };
}
