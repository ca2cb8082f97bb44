import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { entity, factsOf, linesOf, memoryJsonl, range, relation, remember } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { readShared, sharedTest } from "../../support/shared.ts";

const serve = (options = {}) => connect({ profile: "domain", ...options });
const namesIn = ({ entities }) => entities.map(({ name }) => name);
const loan = { ...entity("Loan", ["Lasts 21 days"], "concept"), subdomain: "circulation" };
const fee = { ...entity("Fee", ["Caps at €12"], "component"), subdomain: "billing" };
const patron = entity("Patron", ["Has a card"], "concept");
const links = [relation("Patron", "takes_out", "Loan"), relation("Fee", "depends_on", "Loan")];

async function library(db: string) {
  const server = await serve({ db });
  expect(await server.call("create_entities", { entities: [loan, fee, patron] })).toEqual({
    entities: [loan, fee, patron],
  });
  await server.call("create_relations", { relations: links });
  return server;
}

describe.each(databases)("the domain profile on $name", ({ createDatabase }) => {
  test("finds any keyword, in subdomains too, with the relations among the hits", async () => {
    const server = await library(await createDatabase());
    const search = (query: string) => server.call("search_nodes", { query });
    expect(await search("CARD,circul")).toEqual({ entities: [loan, patron], relations: [links[0]] });
    expect(namesIn(await search("zzz&billing+\t21"))).toEqual(["Loan", "Fee"]);
    expect(await search(" ,&+ ")).toEqual({ entities: [], relations: [] });
    expect(await server.call("open_nodes", { names: ["Patron", "Fee", "Fee", "?"] })).toEqual({
      entities: [fee, patron],
      relations: [],
    });

    await server.call("update_entities", { updates: [{ name: "Fee", subdomain: "2024" }] });
    expect([namesIn(await search("billing")), namesIn(await search("2024"))]).toEqual([[], ["Fee"]]);
    const query = async (filter: object) => namesIn(await server.call("query_entities", filter));
    expect(await query({})).toEqual(["Loan", "Fee", "Patron"]);
    expect(await query({ entityType: "concept" })).toEqual(["Loan", "Patron"]);
    expect(await query({ entityType: "concept", subdomain: "circulation" })).toEqual(["Loan"]);
    expect([await query({ name: "loan" }), await query({ subdomain: "circ" }), await query({ name: "Fee" })]).toEqual([
      [],
      [],
      ["Fee"],
    ]);
  });

  test("keeps times as given, compares them as instants, and shares them with asOf", async () => {
    const db = await createDatabase();
    const server = await library(db);
    const past = {
      ...relation("Patron", "visits", "Hill"),
      validFrom: "2020-01-01",
      validTo: "2021-01-01T02:00:00+02:00",
    };
    const future = { ...relation("Patron", "chairs", "Board"), validFrom: "2999-01-01" };
    expect(
      await server.call("create_relations", {
        relations: [past, future, { ...past, validFrom: "1999", validTo: "2000" }],
      }),
    ).toEqual({ relations: [past, future] });
    expect(await server.call("create_relations", { relations: [relation("Patron", "visits", "Hill")] })).toEqual({
      relations: [],
    });
    const relations = async (filter: object) => (await server.call("query_relations", filter)).relations;
    expect(await relations({})).toEqual([...links, past, future]);
    expect(await relations({ from: "Patron", at: "2020-01-01" })).toEqual([links[0], past]);
    expect(await relations({ to: "Hill", at: "2021-01-01" })).toEqual([]);
    expect([await relations({ relationType: "chairs" }), await relations({ from: "Nobody" })]).toEqual([[future], []]);

    const timed = [
      { content: "Joined", occurredAt: "2020-05-01T10:00" },
      { content: "Retires", occurredAt: "2999-01-01" },
    ];
    const additions = timed.map(({ content, occurredAt }) => ({
      entityName: "Patron",
      contents: ["Has a card", content],
      occurredAt,
    }));
    await server.call("add_observations", { observations: [...additions, ...additions] });
    expect((await server.call("search_nodes", { query: "retires" })).entities).toEqual([
      { ...patron, observations: ["Has a card", "Joined", "Retires"], observationTimes: timed },
    ]);
    const contents = async (filter: object) =>
      (await server.call("query_observations", filter)).observations.map(({ content }) => content);
    expect(await contents({ since: "2020-05-01T12:00+02:00", until: "2999-01-01" })).toEqual(["Joined"]);
    expect(await contents({ entityName: "Patron" })).toEqual(["Has a card", "Joined", "Retires"]);

    const native = await actAs("agent", db);
    expect(await linesOf(native, "Patron", { asOf: "2020-02" })).toEqual([
      "Has a card",
      "Patron takes_out Loan",
      "Patron visits Hill",
    ]);
    expect(await linesOf(native, "Patron")).toEqual([
      "Has a card",
      "Patron takes_out Loan",
      "Patron chairs Board",
      "Joined",
      "Retires",
    ]);

    await server.call("delete_relations", { relations: [past, future] });
    await server.call("delete_observations", {
      deletions: [{ entityName: "Patron", observations: ["Retires", "Joined"] }],
    });
    expect(await server.call("read_graph")).toEqual({ entities: [loan, fee, patron], relations: links });

    const stays = [
      ["Porto", "2001"],
      ["Graz", "2005"],
      ["Porto", "2010"],
    ];
    await remember(native, ...stays.map(([to, validFrom]) => ({ about: "Kim", relation: "lives_in", to, validFrom })));
    expect(await relations({ to: "Porto" })).toEqual([{ ...relation("Kim", "lives_in", "Porto"), validFrom: "2010" }]);
    expect(await relations({ to: "Porto", at: "2002" })).toMatchObject([{ validFrom: "2001", validTo: "2005" }]);
  });

  test("updates in order and in place, clears with null, and is undone", async () => {
    const db = await createDatabase();
    const server = await library(db);
    await server.call("create_relations", {
      relations: [relation("Patron", "takes_out", "Lending"), relation("Van", "serves", "Lending")],
    });
    const before = await server.call("read_graph");
    const update = (what: string, ...updates: object[]) => server.call(`update_${what}`, { updates });

    const timed = { content: "Lasts 28 days", occurredAt: "2024" };
    expect(
      await update(
        "observations",
        { entityName: "Loan", content: "Lasts 21 days", newContent: timed.content },
        { entityName: "Loan", ...timed },
      ),
    ).toEqual({
      observations: [
        { entityName: "Loan", content: timed.content },
        { entityName: "Loan", ...timed },
      ],
    });
    const lending = { ...entity("Lending", ["New", timed.content, "Last"], "process"), observationTimes: [timed] };
    const { entities } = await update(
      "entities",
      { name: "Loan", newName: "Lending", entityType: "process" },
      { name: "Lending", subdomain: null, observations: ["New", timed.content, "New", "Last"] },
    );
    expect([entities[0].subdomain, entities[1]]).toEqual(["circulation", lending]);
    const moved = relation("Guest", "asks_for", "Fee");
    await update(
      "relations",
      {
        ...relation("Patron", "takes_out", "Lending"),
        newFrom: "Guest",
        newTo: "Fee",
        newRelationType: "asks_for",
        validFrom: "2001",
        validTo: "2002",
      },
      { ...moved, validFrom: null },
    );
    expect(await server.call("read_graph")).toEqual({
      entities: [lending, fee, patron],
      relations: [
        { ...moved, validTo: "2002" },
        relation("Fee", "depends_on", "Lending"),
        relation("Van", "serves", "Lending"),
      ],
    });

    const native = await actAs("agent", db);
    await native.call("undo", { changes: (await native.call("history")).changes.slice(0, 3).map(({ id }) => id) });
    expect(await server.call("read_graph")).toEqual(before);
  });

  test("a bad item fails by name, with isError, and nothing of its call is written", async () => {
    const server = await library(await createDatabase());
    await server.call("add_observations", { observations: [{ entityName: "Fee", observations: ["Monthly"] }] });
    const before = await server.call("read_graph");
    const good = {
      entities: { name: "Patron", entityType: "x" },
      relations: { ...links[0], validFrom: "2020" },
      observations: { entityName: "Loan", content: "Lasts 21 days", newContent: "x" },
    };
    for (const [what, bad, says] of [
      ["entities", { name: "Ghost" }, "Ghost"],
      ["entities", { name: "Loan", newName: "Fee" }, "already"],
      ["entities", { name: "Loan", subdomain: 5 }, "updates[1].subdomain"],
      ["relations", relation("Loan", "takes_out", "Patron"), "takes_out"],
      ["relations", { ...links[1], newFrom: "Patron", newRelationType: "takes_out" }, "already"],
      ["relations", { ...links[0], validTo: "2019" }, "before"],
      ["observations", { entityName: "Fee", content: "monthly" }, "monthly"],
      ["observations", { entityName: "Fee", content: "Monthly", newContent: "Caps at €12" }, "already"],
      ["observations", { entityName: "Fee", content: "Monthly", occurredAt: "2024-02-30" }, "occurredAt"],
    ])
      expect(await server.refusal(`update_${what}`, { updates: [good[what], bad] })).toContain(says);
    expect(
      await server.refusal("create_relations", {
        relations: [relation("a", "b", "c"), { ...links[0], validTo: "soon" }],
      }),
    ).toContain("validTo");
    expect(await server.refusal("create_entities", { entities: [{ name: 1 }] })).toContain("name");
    expect(await server.refusal("query_relations", { at: "yesterday" })).toContain("at:");
    expect(await server.refusal("no_such_tool")).toContain("no_such_tool");
    expect(await server.call("read_graph")).toEqual(before);
  });

  test("overlapping calls from two processes lose nothing, and repeats in a call collapse", async () => {
    const db = await createDatabase();
    const servers = await Promise.all([serve({ db }), serve({ db })]);
    const created = await Promise.all(
      range(20).map((n) =>
        servers[n % 2].call("create_entities", { entities: [entity(`E${n}`, ["a", "a"]), entity(`E${n}`)] }),
      ),
    );
    expect(created).toEqual(range(20).map((n) => ({ entities: [entity(`E${n}`, ["a"])] })));
    expect((await servers[0].call("read_graph")).entities).toHaveLength(20);
  });

  test("a second value beside a pinned one is refused in a profile, and skipped in an import", async () => {
    const db = await createDatabase();
    const [server, owner] = [await serve({ db }), await actAs("owner", db)];
    const { ids } = await remember(owner, { about: "Mira", relation: "lives_in", to: "Porto", validFrom: "2020" });
    await owner.call("pin", { ids });
    const graz = relation("Mira", "livesIn", "Graz");
    expect(await server.refusal("create_relations", { relations: [graz] })).toContain(`pinned another (${ids[0]})`);
    await server.call("create_relations", {
      relations: [{ ...graz, validTo: "2020" }, relation("Oskar", "lives_in", "Graz")],
    });
    expect(await server.refusal("update_relations", { updates: [{ ...graz, validTo: null }] })).toContain(ids[0]);
    expect(await server.refusal("update_entities", { updates: [{ name: "Porto", newName: "Oporto" }] })).toContain(
      ids[0],
    );

    const file = scratchFile(
      "more.jsonl",
      memoryJsonl([], [relation("Mira", "likes", "Rome"), relation("Mira", "lives_in", "Rome")]),
    );
    const { skipped } = await (await actAs("agent", db)).call("import", { file });
    expect(skipped).toEqual([{ line: 2, reason: expect.stringContaining(ids[0]) }]);
    expect(await linesOf(owner, "Mira")).toEqual(["Mira lives_in Porto", "Mira likes Rome"]);
  });

  test("in a gated project, subdomains and times wait with their facts", async () => {
    const db = await createDatabase();
    const [server, owner] = [await library(db), await actAs("owner", db)];
    await owner.call("policy", { name: "gated" });
    const [van, serves] = [
      { ...entity("Van", ["Blue"]), subdomain: "fleet" },
      { ...relation("Fee", "funds", "Loan"), validFrom: "2001", validTo: "2002" },
    ];
    const refusals = [
      await server.refusal("create_entities", { entities: [van] }),
      await server.refusal("create_relations", { relations: [serves] }),
    ];
    expect(await server.refusal("update_relations", { updates: [{ ...links[0], validTo: "2002" }] })).toContain(
      "gated",
    );
    await owner.call("keep", { ids: refusals.map((text) => /\bf\d+\w\w\b/.exec(text)[0]) });
    expect(await server.call("read_graph")).toEqual({
      entities: [loan, fee, patron, van],
      relations: [...links, serves],
    });
    expect(await factsOf(owner, "Van")).toMatchObject([{ standing: "kept" }]);
  });

  sharedTest("the sample is served as its records, and exports to the same bytes", async () => {
    const [db, sample] = [await createDatabase(), readShared("samples/domain.json")];
    const server = await serve({
      db,
      project: "personal",
      env: { MEMORY_FILE_PATH: scratchFile("memory.json", sample) },
    });
    const records = (kind: string) =>
      sample
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .flatMap(({ type, ...rest }) => (type === kind ? rest : []));
    expect(textOf(await server.result("read_graph"))).toBe(
      JSON.stringify({ entities: records("entity"), relations: records("relation") }, null, 2),
    );
    let exported = "";
    await (await actAs("reader", db)).call(
      "export",
      { format: "domain" },
      { onOutput: (chunk) => (exported += chunk) },
    );
    expect(exported).toBe(sample);
  });
});

test("presents fifteen tools under the original's name, answers with lists as text, and never logs content", async () => {
  const server = await serve({ args: ["--log", "debug"] });
  expect([server.client.getServerVersion().name, server.tools.length]).toEqual(["memory-server", 15]);
  await server.call("create_entities", { entities: [loan] });
  expect(textOf(await server.result("query_entities"))).toBe(JSON.stringify([loan], null, 2));
  await server.refusal("update_observations", { updates: [{ entityName: "Loan", content: "Lasts 21 days!" }] });
  await server.close();
  expect(server.stderr()).not.toMatch(/Loan|21 days|circulation/);
});

describe("the domain profile's file", () => {
  test("is memory.json in the original's package by default, and a bad line costs only itself", async () => {
    const home = scratchFolder();
    const content = `${memoryJsonl([loan])}\n{"type":"ent\n${memoryJsonl([{ ...patron, subdomain: null }])}\n`;
    const file = scratchFile("node_modules/@modelcontextprotocol/server-memory/dist/memory.json", content, home);
    const server = await serve({ home });
    await server.call("create_entities", { entities: [fee] });
    expect((await server.call("read_graph")).entities).toEqual([loan, patron, fee]);
    await expect.poll(server.stderr).toMatch(/lines? 2\b/i);
    expect(readFileSync(file, "utf8")).toBe(content);
  });

  test("may be in a folder that does not exist, and has the project that the memory profile gives it", async () => {
    const file = join(scratchFolder(), "no/such/memory.json");
    const options = { db: createSqliteFile(), env: { MEMORY_FILE_PATH: file } };
    const server = await serve(options);
    await server.call("create_entities", { entities: [loan] });
    await server.close();
    expect(namesIn(await (await connect({ ...options, profile: "memory" })).call("read_graph"))).toEqual(["Loan"]);
    expect(existsSync(file)).toBe(false);
  });
});
