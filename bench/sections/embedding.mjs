// How long an import takes to become searchable by meaning, with the default model, on one core and on all.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { count, figure } from "../report.mjs";
import { inPackage } from "../workspace.mjs";

const SIZE = Number(process.env.BENCH_ENTITIES ?? 20_000);
const MODEL = { CAIRN_EMBEDDINGS: "local", CAIRN_MODEL_CACHE: inPackage(".cache/models"), HF_HUB_OFFLINE: "1" };

export async function embedding(workspace) {
  const stores = await workspace.stores(SIZE);
  const table = [["on", "texts", "time", "peak memory"]];
  for (const cores of ["one core", "all cores"]) {
    const db = workspace.path(`embedding ${cores}.db`);
    copyFileSync(stores.db, db);
    const server = await workspace.startNative({ db }, MODEL);
    if (cores === "one core") execFileSync("taskset", ["--all-tasks", "--pid", "--cpu-list", "0", String(server.pid)]);
    const progress = async () => (await server.call("status", {})).answer.embeddings;
    const startedAt = performance.now();
    while ((await progress()).waiting > 0) await sleep(1000);
    const seconds = (performance.now() - startedAt) / 1000;
    table.push([
      cores,
      count((await progress()).embedded),
      `${figure(seconds)} s`,
      `${figure(server.peakMegabytes())} MB`,
    ]);
    await server.close();
  }
  return {
    table,
    rows: [],
    notes: [`An MCP server embeds ${count(SIZE)} imported entities. It needs Linux and \`npm run models\`.`],
  };
}
