import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { entity, memoryJsonl, range, relation, remember } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const TEAM = [
  { about: "Mira", type: "team member", tags: ["crew", "chess"], text: "Prefers tea", validFrom: "2024-03-10" },
  { about: "Mira", relation: "lives_in", to: "Porto", toType: "city", validFrom: "2020" },
  { about: "Mira", relation: "lives_in", to: "Graz", toType: "city", validFrom: "2023-05-01T12:00:00+02:00" },
  { about: "Oskar", type: "teamMember", tags: ["crew"], relation: "works with", to: "Mira" },
];
const EVERYTHING = "MATCH (a) OPTIONAL MATCH (a)-[r]-(b) RETURN a, r, b";

function memoryFile(entities: object[], relations: object[] = []) {
  const path = join(scratchFolder(), "memory.jsonl");
  writeFileSync(path, memoryJsonl(entities, relations));
  return path;
}

async function openTeam(db: string, options = {}) {
  const owner = await actAs("owner", db, options);
  const { ids } = await remember(owner, ...TEAM);
  const rows = async (query: string, more = {}) => (await owner.call("cypher", { query, ...more })).rows;
  return { ...owner, ids, rows };
}

describe.each(databases)("Cypher on $name", ({ createDatabase }) => {
  test("a filter that is tried on a few columns finds what it finds in whole rows", async () => {
    const { call, rows } = await openTeam(await createDatabase());
    const many = range(150).map((n) => entity(`Crate ${n}`, [`Holds ${"very ".repeat(n % 9)}old tea ${n}`]));
    const vault = entity("Vault", ["Its password=Zq81xw77Kp is old", `Long "é\\ ${"word ".repeat(14_000)}end`]);
    await call("import", { file: memoryFile([...many, vault], [relation("Vault", "guards", "Nobody")]) });
    const filters = [
      ["(x:Fact)", "size(x.text) > 45"],
      ["(x:Fact)", "x.text =~ '.*tea 1.'"],
      ["(x:Fact)", "x.text =~ '(?s).*redacted.*' OR right(x.text, 3) = 'end'"],
      ["(x:Fact)", "x.learnedAt > '2001' AND x.validFrom IS NULL"],
      ["(x)", "size(x.tags) > 1 OR x.validFrom < '2025'"],
      ["(x:Entity)", "right(x.name, 1) = '7' AND x.aliases = []"],
      ["(:Entity)-[:HAS_FACT]->(x)", "size(x.text) < 16"],
      ["()-[x]->()", "x.validFrom >= '2023' AND x.text IS NULL"],
      ["()-[x:lives_in|guards]->()", "x.standing IS NOT NULL"],
    ];
    for (const [pattern, filter] of filters) {
      const whole = await rows(`MATCH ${pattern} WITH * WHERE ${filter} RETURN x.id ORDER BY x.id`);
      expect(whole, filter).not.toEqual([]);
      expect(await rows(`MATCH ${pattern} WHERE ${filter} RETURN x.id ORDER BY x.id`), filter).toEqual(whole);
      expect(await rows(`MATCH ${pattern} WHERE ${filter} RETURN keys(x) ORDER BY x.id`), filter).toEqual(
        await rows(`MATCH ${pattern} WITH * WHERE ${filter} RETURN keys(x) ORDER BY x.id`),
      );
    }
    expect(await rows("MATCH (f:Fact) WHERE f.text =~ '(?s).*Zq81.*' RETURN count(f)")).toEqual([[0]]);
    // Only the filter raises an error, and only for a row that gets that far.
    expect(
      await rows("MATCH (n:Entity) WHERE 'chess' IN n['tags'] AND 1 / (size(n.name) - 5) < 0 RETURN n.name"),
    ).toEqual([["Mira"]]);
    await expect(rows("MATCH (f:Fact) WHERE f.text.year > 1 RETURN f.id")).rejects.toThrow("A string has no .year");
  });

  test("finds by the index of substrings just what reading every text finds, and tells nothing of a secret", async () => {
    const { call, rows } = await openTeam(await createDatabase());
    const texts = [
      "Green TEA, 100%",
      "ΟΔΟΣ ΟΔΟΣΑ",
      "İstanbul’da 東京タワー 🍵🍵",
      "Team of two\nin Graz",
      "Has a door",
    ];
    await remember({ call }, ...texts.map((text) => ({ about: "Oskar", text })));
    await call("import", { file: memoryFile([entity("Vault", ["Its password=Zq81xw77Kp is old"])]) });
    const parts = [
      "tea",
      "TEA",
      "a, 100%",
      "ΔΟΣ",
      "οδος",
      "οδοσ",
      "İst",
      "東京タ",
      "🍵🍵",
      "o\nin",
      "Zq81x",
      "dact",
      "=[red",
      "d] is",
      "e",
      "",
    ];
    const found = new Set<string>();
    for (const part of parts) {
      for (const test of ["f.text CONTAINS", "toLower(f.text) CONTAINS", "f.text STARTS WITH", "f.text ENDS WITH"]) {
        const ask = (between: string) =>
          rows(`MATCH (f:Fact) ${between} WHERE ${test} $part RETURN f.text`, { parameters: { part } });
        const scanned = await ask("WITH f LIMIT 100");
        expect(await ask(""), `${test} ${part}`).toEqual(scanned);
        if (scanned.length > 0) found.add(part);
      }
    }
    expect(parts.filter((part) => !found.has(part))).toEqual(["Zq81x"]);

    const firstStep = async (part: string) =>
      (await rows(`EXPLAIN MATCH (e)-[:HAS_FACT]->(f:Fact) WHERE f.text CONTAINS '${part}' RETURN e`))[0][0];
    expect(await firstStep("Zq81x")).toMatch(/^Find \(f:Fact\) by text/);
    expect(await firstStep("Zq81x")).toBe(await firstStep("Zq81y"));

    // This fails on any row that is looked at, so the failure would tell a right guess from a wrong one.
    const probe = (part: string) =>
      rows(`MATCH (f:Fact) WHERE 1 / (size(f.id) * 0) = 1 AND f.text CONTAINS '${part}' RETURN f.id`);
    await expect(probe("password")).rejects.toThrow(/zero/i);
    expect(await probe("Zq81y")).toEqual([]);
    expect(await probe("Zq81x")).toEqual([]);
  });

  test("sees entities, relations and observations as documented, now or at asOf", async () => {
    const { call, rows, ids } = await openTeam(await createDatabase());
    await remember({ call }, { about: "M. Varga", text: "Rows" });
    await call("revise", { edits: [{ action: "merge", name: "M. Varga", into: "Mira" }] });

    expect(await rows("MATCH (n {name: 'Mira'}) RETURN labels(n), properties(n)")).toEqual([
      [
        ["Entity", "team member", "TEAM_MEMBER"],
        {
          id: expect.stringMatching(/^e\d+/),
          name: "Mira",
          type: "team member",
          tags: ["crew", "chess"],
          aliases: ["M. Varga"],
        },
      ],
    ]);
    const learnedAt = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(
      await rows("MATCH (:Entity)-[:HAS_FACT]->(f:Fact {id: $id}) RETURN properties(f)", {
        parameters: { id: ids[0] },
      }),
    ).toEqual([
      [{ id: ids[0], text: "Prefers tea", validFrom: "2024-03-10T00:00:00.000Z", learnedAt, standing: "kept" }],
    ]);
    const names = async (pattern: string) => (await rows(`MATCH ${pattern} RETURN n.name ORDER BY n.name`)).flat();
    expect(await names("(n:TEAM_MEMBER)")).toEqual(["Mira", "Oskar"]);
    expect(await names("(n:`team member`)")).toEqual(["Mira"]);
    expect(await names("(n) WHERE 'chess' IN n.tags")).toEqual(["Mira"]);
    expect(await names("(n) WHERE 'M. Varga' IN n.aliases")).toEqual(["Mira"]);
    expect(await names("(n)-[:`works with`]->()")).toEqual(["Oskar"]);
    expect(await names("(n {name: 'mira'})")).toEqual([]);
    expect(await rows("MATCH (n {type: $t})-[:`\\u0000`]-() RETURN n", { parameters: { t: "\0" } })).toEqual([]);

    const home = "MATCH ()-[r:lives_in]->(city) RETURN city.name, r.validUntil";
    expect(await rows(home)).toEqual([["Graz", null]]);
    expect(await rows(home, { asOf: "2021" })).toEqual([["Porto", "2023-05-01T10:00:00.000Z"]]);
    expect(await rows(home, { asOf: "2023-05-01T10:00:00Z" })).toEqual([["Graz", null]]);
    expect(await rows("MATCH (f:Fact) RETURN count(f)", { asOf: "2021" })).toEqual([[1]]);
  });

  test("sees no other project, and nothing pending, rejected, forgotten, erased, secret or only pointed at", async () => {
    const db = await createDatabase();
    const owner = await openTeam(db);
    const [agent, other] = [await actAs("agent", db), await actAs("owner", db, { project: "other" })];
    const ghost = (word: string) => [
      { about: "Mira", text: `ghost ${word}` },
      { about: "Mira", relation: `ghost_${word}`, to: "Oskar" },
    ];
    await remember(other, ...ghost("abroad"), { about: "ghost", type: "ghost", tags: ["crew"], text: "Boo" });
    await owner.call("reject", { ids: (await remember(agent, ...ghost("rejected"))).ids });
    await owner.call("forget", { ids: (await remember(agent, ...ghost("forgotten"))).ids });
    await owner.call("erase", { ids: (await remember(agent, ...ghost("erased"))).ids });
    await remember(agent, { about: "ghost gone", type: "ghost", tags: ["crew"], relation: "knows", to: "Mira" });
    await agent.call("forget", { names: ["ghost gone"] });
    await agent.call("undo", { changes: [(await remember(agent, ...ghost("undone"))).change] });
    const dangling = [
      relation("Mira", "ghost_link", "ghost placeholder"),
      relation("ghost origin", "ghost_link", "Mira"),
    ];
    expect((await owner.call("import", { file: memoryFile([], dangling) })).change).toBeDefined();
    await agent.call("ingest", { source: "chat", text: "DB_PASSWORD=ghost-7731-x" });
    await owner.call("policy", { name: "gated" });
    await remember(agent, ...ghost("pending"), { about: "ghost new", text: "Waits" });

    for (const asOf of [undefined, "2021", "2999"]) {
      const seen = [await owner.call("cypherSchema", { asOf })];
      for (const query of [
        EVERYTHING,
        "MATCH ()-[r]->() RETURN type(r), count(*)",
        "MATCH ()-[r]->() RETURN r",
        "MATCH (n) WHERE 'crew' IN n.tags RETURN n",
      ]) {
        seen.push(await owner.rows(query, { asOf }));
      }
      expect(JSON.stringify(seen)).toContain("Mira");
      expect(JSON.stringify(seen)).not.toMatch(/ghost/i);
    }
    expect(await owner.rows("MATCH (n) RETURN count(n)")).toEqual([[5]]);
    expect(await owner.rows("MATCH (n {name: 'ghost placeholder'}) RETURN n")).toEqual([]);
    expect(await owner.rows("MATCH ()-[r:ghost_link|ghost_abroad]-() RETURN count(r)")).toEqual([[0]]);
  });

  test("lists what there is to ask about, and names the nearest to what there is not", async () => {
    const { call } = await openTeam(await createDatabase());
    const schema = await call("cypherSchema");
    expect(schema.labels).toEqual([
      { label: "Entity", count: 4 },
      { label: "CITY", type: "city", count: 2 },
      { label: "Fact", count: 1 },
      { label: "TEAM_MEMBER", type: "team member", count: 1 },
      { label: "TEAM_MEMBER", type: "teamMember", count: 1 },
    ]);
    expect(schema.relationshipTypes.map(({ type }) => type)).toEqual(["HAS_FACT", "lives_in", "works with"]);
    expect(schema.propertyKeys).toContainEqual({ key: "validFrom", on: "relation", count: 1 });
    expect(schema.shapes).toContainEqual({ from: "TEAM_MEMBER", type: "lives_in", to: "CITY", count: 1 });

    const { notices } = await call("cypher", {
      query: "MATCH (n:TeamMembr)-[:LIVES_IN]->(:city) RETURN n.nmae, {a: 1}.b",
    });
    expect(notices).toEqual([
      expect.stringMatching(/no label "TeamMembr". The nearest is "teamMember"/),
      expect.stringMatching(/no relationship type "LIVES_IN". The nearest is "lives_in"/),
      expect.stringMatching(/no property "nmae". The nearest is "name"/),
    ]);
  });

  test("pages every row once, through a hub, a type, a tag and a predicate", async () => {
    const { call, pages } = await actAs("owner", await createDatabase());
    const names = range(300).map((index) => `Crate ${index}`);
    await remember(
      { call },
      ...names.map((about) => ({ about, type: "crate", tags: ["cargo"], relation: "on", to: "Ship" })),
    );
    for (const pattern of ["(n)-->({name: 'Ship'})", "(n:CRATE)", "(n) WHERE 'cargo' IN n.tags", "(n)-[:on]->()"]) {
      const all = await pages("cypher", { query: `MATCH ${pattern} RETURN n.name`, maxTokens: 700 });
      expect(all[0].notices).toEqual([expect.stringContaining(all[0].cursor)]);
      expect(all.flatMap(({ rows }) => rows.flat()).sort()).toEqual([...names].sort());
    }
    const { rows, notices } = await call("cypher", { query: "MATCH (n) RETURN collect(n)", maxTokens: 1000 });
    expect(JSON.stringify(rows).length).toBeLessThan(3000);
    expect(notices).toEqual([expect.stringContaining("raise maxTokens")]);
  });
});

test("an entity's own properties can be asked for", async () => {
  const { call } = await actAs("owner", createSqliteFile());
  await call("import", { file: memoryFile([{ ...entity("Billing"), subdomain: "finance" }]) });
  const query = "MATCH (n) RETURN n.subdomain";
  expect(await call("cypher", { query })).toEqual({ columns: ["n.subdomain"], rows: [["finance"]] });
  expect((await call("cypher", { query: "MATCH (n:Fact) RETURN n.subdomain" })).notices).toBeUndefined();
});

test("a fault in a query comes with its place and a hint", async () => {
  const { call, failure } = await actAs("reader", createSqliteFile());
  const error = await call("cypher", { query: "MATCH (n)\r\nRETURN m.name" }).catch((caught) => caught);
  expect(error).toMatchObject({ code: "invalid_query", details: { line: 2, column: 8, text: "m" }, fix: /\w/ });
  expect(error.message).toContain("line 2, column 8:\n  RETURN m.name\n         ^");
  expect(await failure("cypher", { query: "MATCH (n) DELETE n" })).toBe("query_refused");
});

test("the toolset and the command give columns and rows, and a table as text", async () => {
  const db = createSqliteFile();
  await openTeam(db);
  const query = "MATCH (n {name: $name}) RETURN n.name AS name, n.tags AS tags, 'a | b' AS odd";
  const expected = { columns: ["name", "tags", "odd"], rows: [["Oskar", ["crew"], "a | b"]] };
  const client = await connect({ db, args: ["--toolsets", "cypher"] });
  const reply = await client.result("cypher", { query, parameters: { name: "Oskar" } });
  expect(reply.structuredContent).toEqual(expected);
  expect(textOf(reply)).toBe('name  | tags     | odd\n----- | -------- | -------\nOskar | ["crew"] | "a | b"\n(1 row)');
  expect(textOf(await client.result("cypher_schema", {}))).toContain(
    "(:TEAM_MEMBER)-[:`works with`]->(:TEAM_MEMBER) 1",
  );

  const { stdout } = await cairn(["cypher", query, "--parameters", '{"name": "Oskar"}', "--json"], { db });
  expect(JSON.parse(stdout)).toEqual(expected);
});
