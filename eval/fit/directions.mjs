// Writes src/features/recall/ranking/directions.json, for each model that the stores use, and puts it in force.
import { writeFileSync } from "node:fs";
import { inPackage } from "../../bench/vectors/internals.mjs";
import { CONCERNS } from "./concerns.mjs";
import { logistic, oddsOf } from "./logistic.mjs";
import { cairn } from "./store.mjs";

const FOLDS = 4;
const encoded = (vector) => Buffer.from(cairn.toBytes(Float32Array.from(vector))).toString("base64");
const round = (value) => Number(value.toFixed(2));

function fitOwnMatter(rows) {
  const share = rows.filter(({ right }) => right).length / rows.length;
  return logistic(
    rows.map((row) => ({ ...row, counts: 0.5 / (row.right ? share : 1 - share) })),
    { decay: 1 },
  );
}

/** Returns what gives a prompt the odds of a direction that was fitted without it. */
export async function fitDirections(labelled, embedded) {
  const stores = new Map();
  for (const store of new Set(labelled.map(({ store }) => store)))
    stores.set((await embedded(store.name, "a")).model, store);
  const unseen = new Map();
  for (const [model, { name, language }] of stores) {
    const vectorOf = async (text) => (await embedded(name, text)).vector;
    const sumOf = async (texts) =>
      encoded((await Promise.all(texts.map(vectorOf))).reduce((a, b) => a.map((value, at) => value + b[at])));
    const concerns = [];
    for (const [tasks, needs] of CONCERNS)
      concerns.push({ tasks: await Promise.all(tasks.map((task) => sumOf([task]))), needs: await sumOf(needs) });

    // A multilingual model puts a prompt near its translations, so it learns from the English ones too.
    const plain = labelled.filter(({ made, store }) => !made && (language !== "en" || store.language === "en"));
    const rows = [];
    for (const [prompt, { kind }] of new Map(plain.map((one) => [one.prompt, one])))
      rows.push({ prompt, values: await vectorOf(prompt), right: kind !== "general", fold: rows.length % FOLDS });
    const folds = Array.from({ length: FOLDS }, (_, left) => fitOwnMatter(rows.filter(({ fold }) => fold !== left)));
    unseen.set(model, new Map(rows.map(({ prompt, fold }) => [prompt, folds[fold]])));
    const { bias, weights } = fitOwnMatter(rows);
    const ownMatter = { bias: round(bias), scale: round(Math.hypot(...weights)), direction: encoded(weights) };
    cairn.BY_MODEL[model] = { ownMatter, concerns };
  }
  writeFileSync(
    inPackage("src/features/recall/ranking/directions.json"),
    `${JSON.stringify(cairn.BY_MODEL, null, 2)}\n`,
  );
  return ({ model, vector }, prompt) => oddsOf(unseen.get(model).get(prompt), vector);
}
