// Most of the TCK runs on a graph in memory. This shows that Cairn's tables answer as that graph does.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runQuery } from "../../../src/features/cypher/run/query.ts";
import { fromJson, toJson } from "../../../src/features/cypher/values/json.ts";
import { databases } from "../../support/databases.ts";
import { remember } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";
import { MemoryStore } from "./memory-store.ts";

const SEED = 2144;
const NAMES = ["Ada", "Bo", "Céline", "C++", "O'Neil", "東京", "Gus"];
/** Each type's labels besides Entity. One is also the label of observations. */
const TYPES = {
  person: ["person", "PERSON"],
  Person: ["Person", "PERSON"],
  "team member": ["team member", "TEAM_MEMBER"],
  Fact: ["Fact", "FACT"],
};
const PREDICATES = ["knows", "works with", "HAS_FACT"];
const YEARS = ["2001", "2010", "2020"];

const one = fc.constantFrom;
const text = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
const maybe = (part, weight = 1) => fc.oneof({ arbitrary: fc.constant(""), weight }, { arbitrary: part, weight: 1 });

const graphs = fc.record({
  entities: fc.tuple(
    ...NAMES.map((name) =>
      fc.record({ name: one(name), type: one(...Object.keys(TYPES)), tags: fc.subarray(["x", "y"]) }),
    ),
  ),
  facts: fc.uniqueArray(
    fc.record({
      about: one(...NAMES),
      claim: fc.oneof(
        fc.record({ text: one("Rows", "Sails") }),
        fc.record({ relation: one(...PREDICATES), to: one(...NAMES) }),
        fc.record({ relation: one("knows"), to: one(...NAMES) }),
      ),
      period: one({}, {}, { validFrom: "2005" }, { validUntil: "2010" }, { validFrom: "2010", validUntil: "2015" }),
    }),
    { minLength: 8, maxLength: 16, selector: ({ about, claim }) => JSON.stringify([about, claim]) },
  ),
});

const name = one(...NAMES, "ada", "Nobody").map((each) => JSON.stringify(each));
const label = one(
  ":Entity",
  ":PERSON",
  ":person",
  ":`team member`",
  ":Fact",
  ":Entity:Fact",
  ":person|Fact",
  ":!Entity",
  ":None",
);
const properties = fc.oneof(text(" {name: ", name, "}"), one(" {type: 'Person'}", " {text: 'Rows'}", " {name: 1}"));
const node = (variable: string) => text("(", variable, maybe(label), maybe(properties, 4), ")");
const types = maybe(one(":knows", ":HAS_FACT", ":`works with`|knows", ":knows|HAS_FACT"));
const step = (inside) =>
  fc
    .tuple(one(["-", "->"], ["<-", "-"], ["-", "-"]), inside)
    .map(([[left, right], middle]) => `${left}[${middle}]${right}`);
const condition = fc.oneof(
  text("a.name IN [", name, ", ", name, ", null]"),
  text("b.name = ", name),
  one(
    "'x' IN a.tags",
    "'x' IN b.tags AND 'y' IN b.tags",
    "'x' IN a.tags OR b.type = 'person'",
    "a.type IN ['person', 'Fact']",
    "a.name < b.name",
    "b.validFrom IS NOT NULL",
    "b.text CONTAINS 'ail'",
    "toLower(b.text) STARTS WITH 'row' AND a.name CONTAINS 'Ada'",
    "a.text ENDS WITH 'OWS' OR b.text ENDS WITH 'ows'",
  ),
  text("EXISTS { (b)", step(types), node(""), " }"),
);
const where = maybe(text(" WHERE ", condition));
const ends = one(
  " RETURN a.name, a.text, labels(a), b.name, b.text, b.tags",
  " RETURN a.type, count(*), count(DISTINCT b)",
  " RETURN DISTINCT b.name AS name ORDER BY name LIMIT 3",
  " RETURN a.name, COUNT { (a)--() }, size([(b)<--(c) | c.name])",
);
const queries = fc.oneof(
  text(
    "MATCH (a)",
    step(text("r", types)),
    one("()", "(a)"),
    one(" RETURN count(r)", " RETURN type(r), count(*) ORDER BY type(r) DESC LIMIT 2"),
  ),
  text(
    "MATCH ",
    node("a"),
    one(" RETURN count(a)", " RETURN a.type, count(*)", " RETURN a.name, a.text, a.validUntil"),
  ),
  text(
    "MATCH ",
    node("a"),
    step(text("r", types)),
    node("b"),
    where,
    " RETURN startNode(r).name, type(r), r.validFrom, b.name, b.text",
  ),
  text("MATCH ", node("a"), step(text(types, maybe(one("*0..1", "*2", "*1..3")))), node("b"), where, ends),
  text("MATCH ", node("a"), step(types), node(""), step(types), node("b"), where, ends),
  text("MATCH ", node("a"), one(" OPTIONAL MATCH ", " MATCH "), "(a)", step(types), node("b"), where, ends),
  text("MATCH ", node("a"), ", ", node("b"), where, ends),
  text(
    "MATCH ",
    node("a"),
    ", (b {name: ",
    name,
    "}) WHERE a <> b MATCH p = shortestPath((a)",
    step(text(types, "*")),
    "(b)) RETURN a.name, length(p)",
  ),
);

/** Built from what was generated, by the documented mapping, and not from anything that Cairn stored. */
function inMemory({ entities, facts }, asOf: string) {
  const store = new MemoryStore();
  const nodes = new Map(
    entities.map((entity) => [entity.name, store.addNode(["Entity", ...TYPES[entity.type]], fromJson(entity))]),
  );
  for (const { about, claim, period } of facts) {
    if ((period.validFrom ?? "0") > asOf || (period.validUntil ?? "9") <= asOf) continue;
    const times = Object.fromEntries(Object.entries(period).map(([key, year]) => [key, `${year}-01-01T00:00:00.000Z`]));
    const to = nodes.get(claim.to) ?? store.addNode(["Fact"], fromJson({ ...claim, ...times }));
    store.addRelationship(claim.relation ?? "HAS_FACT", nodes.get(about), to, fromJson(times));
  }
  return store;
}

const unordered = (rows: unknown[]) => rows.map((row) => JSON.stringify(row)).sort();

describe.each(databases)("$name", ({ createDatabase }) => {
  test("answers generated queries over generated graphs as the graph in memory does", async () => {
    const db = await createDatabase();
    let answered = 0;
    for (const [index, generated] of fc.sample(graphs, { seed: SEED, numRuns: 4 }).entries()) {
      const cairn = await actAs("owner", db, { project: `graph-${index}` });
      const { ids } = await remember(
        cairn,
        ...generated.entities.map(({ name: about, ...rest }) => ({ about, ...rest, text: "Exists" })),
      );
      await cairn.call("forget", { ids });
      await remember(cairn, ...generated.facts.map(({ about, claim, period }) => ({ about, ...claim, ...period })));

      const alike = fc.asyncProperty(queries, one(...YEARS), async (query, asOf) => {
        const expected = await runQuery(query, { store: inMemory(generated, asOf), parameters: new Map(), now: 0 });
        const { rows } = await cairn.call("cypher", { query, asOf, maxTokens: 1e7 });
        expect(unordered(rows)).toEqual(unordered(expected.rows.map(toJson)));
        if (rows.length > 0) answered++;
      });
      await fc.assert(alike, { seed: SEED + index, numRuns: 75 });
    }
    expect(answered).toBeGreaterThan(120);
  });
});
