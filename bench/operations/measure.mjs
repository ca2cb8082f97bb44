import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../timing.mjs";
import { BIG_SOURCE, HUB } from "./store.mjs";

/** A case is not repeated once it has taken this long. */
const ENOUGH_MS = 1000;

let turns = 0;

/** What one call's input refers to: the hub, the big source, a new fact and change, and files of its own. */
async function prepare({ library, filled }, folder) {
  const turn = ++turns;
  const { facts, change } = await library.call("remember", {
    facts: [{ about: HUB, text: `Drank tea number ${turn}` }],
  });
  mkdirSync(folder);
  function notes() {
    const path = join(folder, `notes-${turn}`);
    mkdirSync(path);
    writeFileSync(join(path, "hives.md"), `The hives are checked every ${turn} days.\n`);
    return path;
  }
  return {
    ...filled,
    turn,
    name: HUB,
    source: BIG_SOURCE,
    fact: facts[0].id,
    change,
    file: join(folder, "out"),
    notes,
  };
}

const latestChange = async (library) => (await library.call("history", { limit: 1 })).changes[0].id;

/** The median time of a case, in ms. Each write is undone, so that every call meets the same store. */
export async function timeCase(store, way, { op, input }, repeats) {
  const { library, workspace } = store;
  const folder = workspace.path("operation");
  const samples = [];
  while (samples.length < repeats && samples.reduce((sum, { ms }) => sum + ms, 0) < ENOUGH_MS) {
    try {
      const seeded = await prepare(store, folder);
      const given = await input(seeded, library);
      const before = await latestChange(library);
      const startedAt = performance.now();
      await way.call(op, given);
      samples.push({ ms: performance.now() - startedAt });
      if (op.name === "follow") await library.call("unfollow", given);
      const after = await latestChange(library);
      if (after !== before && op.name !== "erase") await library.undo(after);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  return median(samples);
}
