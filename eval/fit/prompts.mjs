// npm run fit:prompts [-- --db FILE]: fits what the prompt hook gives, and writes bearing.json and directions.json.
// It prints how the prompts of each store fare under weights that were fitted to the other stores alone.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inPackage } from "../../bench/vectors/internals.mjs";
import { logistic } from "./logistic.mjs";
import { askAll } from "./prompt-examples.mjs";
import { cairn } from "./store.mjs";

/** Added to the log odds that something is needed. A miss costs more than a few lines do, but words alone mislead more. */
const LEANING = { words: -0.25, meaning: 0, byWord: 0.25 };
const FOLDS = 4;
/** A server's model gives one vector for a text, and none for its words. */
const OF_LOCAL_MODELS = ["closestWord", "secondWord", "closestUnspelt", "ownMatter", "concern"];

const { values } = parseArgs({ options: { db: { type: "string" } } });
const home = mkdtempSync(join(tmpdir(), "cairn-fit-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const asked = await askAll(values.db ?? join(home, "cairn.db"), home);

const round = (value) => Number(value.toFixed(2));
const percent = (items) => (items.length ? ((100 * items.filter(Boolean).length) / items.length).toFixed(1) : "");

/** Weights by name, from rows of `{ signs, right, counts? }`. */
function fitNamed(rows, senses, leaning = 0) {
  const names = Object.keys(rows[0].signs).filter(
    (name) => name !== "always" && (senses === "byWord" || !OF_LOCAL_MODELS.includes(name)),
  );
  const { bias, weights } = logistic(
    rows.map(({ signs, ...row }) => ({ ...row, values: names.map((name) => signs[name]) })),
    { decay: 0.3 },
  );
  const named = [["always", bias + leaning], ...names.map((name, at) => [name, weights[at]])];
  return Object.fromEntries(named.map(([name, weight]) => [name, round(weight)]).filter(([, weight]) => weight !== 0));
}

function fitBoth(all, senses) {
  const examples = all.filter(({ found }) => found.length > 0);
  const needs = ({ gold }) => gold.length > 0;
  const rowsOf = ({ found, gold, stale = [] }) =>
    found
      .filter(({ label }) => !stale.includes(label))
      .map(({ label, signs }) => ({ signs, right: gold.includes(label) }));
  const which = fitNamed(examples.filter(needs).flatMap(rowsOf), senses);
  // In each store, the prompts that need nothing count as much together as those that do.
  const count = (project, need) => examples.filter((one) => one.project === project && needs(one) === need).length;
  const rows = examples.map((one) => ({
    signs: cairn.likeliest(one, which).signs,
    right: needs(one),
    counts: needs(one) ? 1 : count(one.project, true) / count(one.project, false),
  }));
  return { which, whether: fitNamed(rows, senses, LEANING[senses]) };
}

function given(example, { which, whether }) {
  const { best, signs } = cairn.likeliest(example, which);
  return cairn.oddsOf(whether, signs) < 0 ? [] : best.map(({ candidate }) => candidate.label);
}

const fitted = { which: {}, whether: {} };
for (const [senses, examples] of Object.entries({ words: asked.words, meaning: asked.byWord, byWord: asked.byWord })) {
  ({ which: fitted.which[senses], whether: fitted.whether[senses] } = fitBoth(examples, senses));
  const stores = [...new Set(examples.map(({ project }) => project))];
  const foldOf = ({ project }) => stores.indexOf(project) % FOLDS;
  const without = Array.from({ length: FOLDS }, (_, fold) =>
    fitBoth(
      examples.filter((one) => foldOf(one) !== fold),
      senses,
    ),
  );
  const unseen = (one) => given(one, without[foldOf(one)]);
  console.log(
    `\n| ${senses}, the store left out | right | quiet: general | quiet: another's task |\n|---|---|---|---|`,
  );
  for (const group of new Set(examples.map(({ group }) => group))) {
    const of = (kind) => examples.filter((one) => one.group === group && one.kind === kind);
    const right = of("needs").map((one) => unseen(one).some((label) => one.gold.includes(label)));
    const quiet = ["general", "another's"].map((kind) => percent(of(kind).map((one) => unseen(one).length === 0)));
    console.log(`| ${[group, percent(right), ...quiet].join(" | ")} |`);
  }
}
writeFileSync(inPackage("src/features/recall/ranking/bearing.json"), `${JSON.stringify(fitted, null, 2)}\n`);
