import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { AstBuilder, compile, GherkinClassicTokenMatcher, Parser } from "@cucumber/gherkin";
import { IdGenerator, type PickleStep } from "@cucumber/messages";

export interface Scenario {
  /** `Match1 [4]`, and for the second row of an outline `Match1 [4] #2`. */
  name: string;
  title: string;
  folder: string;
  group: "core" | "temporal";
  setUp: string[];
  parameters: string[][];
  query: string;
  /** The step that says what must happen, and its table. */
  outcome: string;
  table: string[][];
}

const cells = (step?: PickleStep) => step?.argument?.dataTable?.rows.map((row) => row.cells.map((c) => c.value)) ?? [];
const script = (step?: PickleStep) => step?.argument?.docString?.content ?? "";

/** The read-only scenarios of the TCK in `root`, without those of procedure calls. */
export function readScenarios(root: string): Scenario[] {
  const files = readdirSync(join(root, "features"), { recursive: true, encoding: "utf8" });
  return files
    .map((file) => file.replaceAll(sep, "/"))
    .filter((file) => file.endsWith(".feature") && dirname(file) !== "clauses/call")
    .sort()
    .flatMap((file) => readFeature(root, file))
    .filter(({ query }) => !/\b(CREATE|MERGE|SET|REMOVE|DELETE)\b/.test(query));
}

function readFeature(root: string, file: string): Scenario[] {
  const newId = IdGenerator.incrementing();
  const parser = new Parser(new AstBuilder(newId), new GherkinClassicTokenMatcher());
  const pickles = compile(parser.parse(readFileSync(join(root, "features", file), "utf8")), file, newId);
  const folder = dirname(file);

  return pickles.flatMap((pickle) => {
    if (pickle.tags.some(({ name }) => name === "@ignore")) return [];
    const steps = (start: RegExp) => pickle.steps.filter(({ text }) => start.test(text));
    const rows = pickles.filter(({ astNodeIds }) => astNodeIds[0] === pickle.astNodeIds[0]);
    const [number, ...title] = pickle.name.split(" ");
    const graphs = steps(/^the \S+ graph/).map(({ text }) => text.split(" ")[1]);
    const [outcome] = steps(/^the result should|should be raised/);
    return {
      name: `${basename(file, ".feature")} ${number}${rows.length > 1 ? ` #${rows.indexOf(pickle) + 1}` : ""}`,
      title: title.join(" "),
      folder,
      group: folder === "expressions/temporal" ? "temporal" : "core",
      setUp: [
        ...graphs.map((graph) => readFileSync(join(root, "graphs", graph, `${graph}.cypher`), "utf8")),
        ...steps(/^having executed/).map(script),
      ],
      parameters: cells(steps(/^parameters are/)[0]),
      query: script(steps(/^executing query/)[0]),
      outcome: outcome.text,
      table: cells(outcome),
    };
  });
}
