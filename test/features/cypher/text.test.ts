import { expect, test } from "vitest";
import { spelt } from "../../../src/features/cypher/tools/notation.ts";
import { tableText } from "../../../src/features/cypher/tools/table.ts";
import { createSqliteFile } from "../../support/databases.ts";
import { remember } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";

const ODD = "a`b\\c";

async function open() {
  const owner = await actAs("owner", createSqliteFile());
  await remember(
    owner,
    { about: "Zoë", type: "team member", relation: ODD, to: "Mira" },
    { about: "Mira", text: "Rows" },
  );
  return (query: string, parameters = {}) => owner.call("cypher", { query, parameters });
}

test("values are written as in a query, and no text passes for one", async () => {
  const ask = await open();
  const shown = async (query: string) => tableText(await ask(query)).split("\n")[2];
  expect(await shown("MATCH (n {name: 'Zoë'}) RETURN n")).toMatch(/^\(:TEAM_MEMBER \{id: "e\w+", name: "Zoë", /);
  expect(await shown(`MATCH ()-[r:${spelt(ODD)}]->() RETURN [r]`)).toMatch(
    /^\[\(\{name: "Zoë"\}\)-\[:`a``b\\c` \{id: "f.*\}\]->\(\{name: "Mira"\}\)\]$/,
  );
  expect(await shown("MATCH p = (:Fact)<--()<--() RETURN p")).toBe(
    '({text: "Rows"})<-[:HAS_FACT]-({name: "Mira"})<-[:`a``b\\c`]-({name: "Zoë"})',
  );
  expect(await shown("RETURN {`$type`: 'node'} AS a, '(:X)' AS b, '12' AS c, date('2026-03-12') AS d")).toBe(
    '{`$type`: "node"} | "(:X)" | "12" | 2026-03-12',
  );
});

test("another server's property is answered with the way to ask here", async () => {
  const { notices } = await (await open())("MATCH (n) RETURN n.observations, n.createdAt");
  expect(notices).toEqual([expect.stringContaining("HAS_FACT"), expect.stringContaining("have learnedAt")]);
});

test("a query that finds nothing is told of a name that is not exact", async () => {
  const ask = await open();
  const notices = async (query: string, parameters = {}) => (await ask(query, parameters)).notices;
  const nearZoe = ['No entity is named exactly "zoe". The nearest is "Zoë".'];
  expect(await notices("MATCH (n {name: 'zoe'}) RETURN n")).toEqual(nearZoe);
  expect(await notices("MATCH (n)--() WHERE n.name = $name RETURN count(*)", { name: "zoe" })).toEqual(nearZoe);
  expect(await notices("MATCH (n {name: 'Nobody'}) RETURN n")).toEqual([expect.stringContaining("recall")]);
  expect(await notices("MATCH (n {name: 'Zoë'})<--() RETURN n")).toBeUndefined();
});
