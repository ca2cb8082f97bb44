// npm run fit [-- --db FILE]: fits recall's ranking, and its test of whether anything answers, on all the sets together,
// and writes src/features/recall/ranking/fitted.json. It prints how each set fares when it is left out of the fit.
// Candidates are gathered by today's weights, so run it twice after a large change. `--db` keeps the embedded sets.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inPackage } from "../../bench/vectors/internals.mjs";
import { names, openStore } from "./examples.mjs";
import { callsWeak, learn, learnDoubt, recallOf } from "./learn.mjs";

const { values } = parseArgs({ options: { db: { type: "string" } } });
const home = mkdtempSync(join(tmpdir(), "cairn-fit-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));

const store = await openStore(values.db ?? join(home, "cairn.db"), home);
const [words, byWord] = [await store.examples({ meaning: 0 }), await store.examples({})];
await store.close();

/** A server's model gives one vector for a text, and none for its words. */
const isByWord = (name) => /byword|farthest/i.test(name);
const meaning = {
  found: byWord.found.map((one) => ({
    ...one,
    rows: one.rows.map((row) => row.map((value, at) => (isByWord(names[at]) ? 0 : value))),
  })),
  answers: byWord.answers.map((one) => ({
    ...one,
    signs: Object.fromEntries(Object.entries(one.signs).map(([name, value]) => [name, isByWord(name) ? 0 : value])),
  })),
};

const rounded = (entries) =>
  Object.fromEntries(
    entries.map(([name, weight]) => [name, Number(weight.toFixed(2))]).filter(([, weight]) => weight !== 0),
  );
const percent = (items) => ((100 * items.filter(Boolean).length) / items.length).toFixed(1);
const fitted = { ranking: {}, answered: {} };
for (const [senses, { found, answers }] of Object.entries({ words, meaning, byWord })) {
  const weights = learn(found);
  fitted.ranking[senses] = rounded(names.map((name, at) => [name, weights[at]]));
  fitted.answered[senses] = rounded(Object.entries(learnDoubt(answers)));

  console.log(`\n| ${senses} | fitted on all | its questions left out | the set left out |\n|---|---|---|---|`);
  const folds = [0, 1, 2].map((fold) => learn(found.filter((_, at) => at % 3 !== fold)));
  for (const set of new Set(found.map((one) => one.set))) {
    const own = found.filter((one) => one.set === set);
    const unseen = own.reduce((sum, one) => sum + recallOf(folds[found.indexOf(one) % 3], [one]), 0) / own.length;
    const scores = [recallOf(weights, own), unseen, recallOf(learn(found.filter((one) => one.set !== set)), own)];
    console.log(`| ${[set, ...scores.map((score) => score.toFixed(1))].join(" | ")} |`);
  }
  const asked = answers.filter(({ set, real }) => set === "everyday" && real);
  const without = new Map(
    [...new Set(asked.map(({ project }) => project))].map((left) => [
      left,
      learnDoubt(answers.filter(({ project }) => project !== left)),
    ]),
  );
  const [doubted, admitted] = [true, false].map((answered) =>
    percent(asked.filter((one) => one.answered === answered).map((one) => callsWeak(without.get(one.project), one))),
  );
  console.log(`\nEach scenario left out: no answer admitted ${admitted}, answer called weak ${doubted}.`);
}
writeFileSync(inPackage("src/features/recall/ranking/fitted.json"), `${JSON.stringify(fitted, null, 2)}\n`);
