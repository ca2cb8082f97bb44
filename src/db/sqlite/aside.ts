import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { explainFailure } from "./failures.ts";

const PROGRAM = `
  const { parentPort, workerData } = require("node:worker_threads");
  const { driver, path, readOnly, sql } = workerData;
  const db = new (require(driver).DatabaseSync)(path, { readOnly });
  try {
    parentPort.postMessage(readOnly ? db.prepare(sql).all() : db.exec(sql));
  } finally {
    db.close();
  }
`;

/**
 * Runs SQL that cannot pause, such as VACUUM, on a thread and a connection of its own. With `readOnly` it is one
 * statement, whose rows are returned.
 */
export async function runAside<Row>(path: string, sql: string, { readOnly = false } = {}): Promise<Row[]> {
  const driver = createRequire(import.meta.url).resolve("@photostructure/sqlite");
  const worker = new Worker(PROGRAM, { eval: true, execArgv: [], workerData: { driver, path, readOnly, sql } });
  let rows: Row[] = [];
  worker.once("message", (given?: Row[]) => {
    rows = given ?? [];
  });
  await once(worker, "exit").catch((cause: unknown) => Promise.reject(explainFailure(cause, path)));
  return rows;
}
