import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { explainFailure } from "./failures.ts";

const PROGRAM = `
  const { driver, path, readOnly, script } = require("node:worker_threads").workerData;
  const db = new (require(driver).DatabaseSync)(path, { readOnly });
  try {
    db.exec(script);
  } finally {
    db.close();
  }
`;

/** Runs statements that cannot pause, such as VACUUM, on a thread and a connection of their own. */
export async function runAside(path: string, script: string, { readOnly = false } = {}): Promise<void> {
  const driver = createRequire(import.meta.url).resolve("@photostructure/sqlite");
  const worker = new Worker(PROGRAM, { eval: true, execArgv: [], workerData: { driver, path, readOnly, script } });
  await once(worker, "exit").catch((cause: unknown) => Promise.reject(explainFailure(cause, path)));
}
