// The openCypher TCK in ../shared, on an in-memory graph. docs/cypher.md says how it is scored.
import { writeFileSync } from "node:fs";
import { inPackage, loadInternals } from "../bench/vectors/internals.mjs";

/** `filter` is a regular expression for a scenario's folder and name, as in `clauses/match/Match1 [4]`. */
export async function reportCypher(filter, record) {
  const { readScenarios, failureOf } = await loadInternals({
    "../test/features/cypher/tck/scenarios.ts": "readScenarios",
    "../test/features/cypher/tck/score.ts": "failureOf",
  });
  const wanted = new RegExp(record ? "" : (filter ?? ""), "i");
  const scenarios = readScenarios(inPackage("../shared/opencypher-tck")).filter(({ folder, name }) =>
    wanted.test(`${folder}/${name}`),
  );

  const failed = new Set();
  for (const scenario of scenarios) {
    const failure = await failureOf(scenario);
    if (!failure) continue;
    failed.add(scenario.name);
    if (filter) console.log(`${scenario.name} ${scenario.title}\n${scenario.query}\n${failure.slice(0, 600)}\n`);
  }

  console.log("| scenarios | pass | of | share |\n|---|---|---|---|");
  for (const key of ["folder", "group"]) {
    for (const title of new Set(scenarios.map((scenario) => scenario[key]))) {
      const all = scenarios.filter((scenario) => scenario[key] === title);
      const passed = all.filter(({ name }) => !failed.has(name)).length;
      console.log(`| ${title} | ${passed} | ${all.length} | ${((100 * passed) / all.length).toFixed(2)}% |`);
    }
  }
  if (record)
    writeFileSync(
      inPackage("test/features/cypher/tck/known-failures.json"),
      `${JSON.stringify([...failed], null, 2)}\n`,
    );
}
