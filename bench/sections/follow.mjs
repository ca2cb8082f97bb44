// A followed folder at two sizes: the first import, catching up with nothing changed, and an edit until it is found.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../random.mjs";
import { count, growth } from "../report.mjs";
import { median } from "../timing.mjs";
import { vocabulary } from "../vocabulary.mjs";

const SMALL = 100;
const LARGE = 10_000;
const EDITS = 9;
const CATCH_UPS = 3;

export async function follow(workspace) {
  const [small, large] = [await measure(workspace, SMALL), await measure(workspace, LARGE)];
  return {
    rows: [
      growth(`an edit until recall finds it, from ${SMALL} to ${count(LARGE)} notes`, {
        from: small.edit,
        to: large.edit,
        unit: "ms",
        times: 2,
      }),
      growth(`from the first import of ${count(LARGE)} notes to catching up with nothing changed`, {
        from: large.first / 1000,
        to: large.catchUp / 1000,
        unit: "s",
        times: 0.05,
      }),
    ],
    notes: [
      `A followed note has three paragraphs, and a folder 100 notes. Importing and catching up are \`cairn follow\`, its start included. An edit is the median of ${EDITS}, with the wait for a save to end.`,
    ],
  };
}

async function measure(workspace, size) {
  console.error(`  following ${count(size)} notes`);
  const random = new Random(`notes ${size}`);
  const paragraph = () => `${Array.from({ length: 50 }, () => random.pickRanked(vocabulary)).join(" ")}.\n\n`;
  const [folder, db] = [workspace.path(`notes-${size}`), workspace.path(`notes-${size}.db`)];
  const paths = Array.from({ length: size }, (_, n) => `${folder}/${Math.floor(n / 100)}/${n}.md`);
  for (const [n, path] of paths.entries()) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `# Note ${n}\n\n${paragraph()}${paragraph()}${paragraph()}`);
  }
  const run = () => workspace.runCairn("follow", folder, "--db", db, "--as-owner");
  const first = await run();
  const again = [];
  while (again.length < CATCH_UPS) again.push(await run());

  const server = await workspace.startNative({ db });
  await server.call("status", {});
  const edits = [];
  while (edits.length < EDITS) {
    const word = `${random.pick(["zeppelin", "quokka"])}${random.between(1e8, 1e9)}`;
    const savedAt = performance.now();
    appendFileSync(random.pick(paths), `It mentions ${word}. ${paragraph()}`);
    while (!(await server.call("recall", { query: word })).text.includes(`mentions ${word}`)) {
      if (performance.now() - savedAt > 60_000) throw new Error("An edit was not found within a minute.");
      await sleep(10);
    }
    edits.push({ ms: performance.now() - savedAt });
  }
  await server.close();
  return { first: first.ms, catchUp: median(again), edit: median(edits) };
}
