import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, linesOf, relation, remember, subjects } from "../../support/graph.ts";

const uri = "memory://knowledge-graph";
const names = (graph) => graph.entities.map(({ name }) => name);

test("the memory profile presents the original's name, tools, titles and annotations", async () => {
  const { client, tools } = await connect({ profile: "memory" });
  const hints = (readOnlyHint: boolean, destructiveHint: boolean) => ({
    readOnlyHint,
    destructiveHint,
    idempotentHint: readOnlyHint || destructiveHint,
    openWorldHint: false,
  });
  const [creates, deletes, reads] = [hints(false, false), hints(false, true), hints(true, false)];

  expect(client.getServerVersion().name).toBe("memory-server");
  expect(client.getServerCapabilities().prompts).toBeUndefined();
  expect(tools.map(({ name, title, annotations }) => [name, title, annotations])).toMatchObject([
    ["create_entities", "Create Entities", creates],
    ["create_relations", "Create Relations", creates],
    ["add_observations", "Add Observations", creates],
    ["delete_entities", "Delete Entities", deletes],
    ["delete_observations", "Delete Observations", deletes],
    ["delete_relations", "Delete Relations", deletes],
    ["read_graph", "Read Graph", reads],
    ["search_nodes", "Search Nodes", reads],
    ["open_nodes", "Open Nodes", reads],
  ]);
  for (const tool of tools) expect(tool.outputSchema, tool.name).toBeDefined();

  const { inputSchema } = tools.find(({ name }) => name === "add_observations");
  expect(inputSchema.properties.observations.items.properties).toHaveProperty("contents");
});

describe.each(databases)("the memory profile on $name", ({ createDatabase }) => {
  const start = async (options = {}) => connect({ db: await createDatabase(), profile: "memory", ...options });

  test("serves the whole graph as its one resource", async () => {
    const { client, call } = await start();
    const graph = { entities: [entity("Ada", ["Keeps bees"])], relations: [relation("Ada", "tends", "Hive 3")] };
    await call("create_entities", { entities: graph.entities });
    await call("create_relations", { relations: graph.relations });

    expect((await client.listResources()).resources).toMatchObject([
      { uri, name: "knowledge-graph", title: "Knowledge Graph", mimeType: "application/json" },
    ]);
    expect((await client.listResourceTemplates()).resourceTemplates).toEqual([]);
    expect((await client.readResource({ uri })).contents).toEqual([
      { uri, mimeType: "application/json", text: JSON.stringify(graph, null, 2) },
    ]);
    await expect(client.readResource({ uri: "memory://other" })).rejects.toMatchObject({ code: -32602 });
  });

  test("tells a subscriber of every successful write call, even an empty one, and of nothing else", async () => {
    const { client, call, refusal } = await start();
    const updates = [];
    client.setNotificationHandler("notifications/resources/updated", ({ params }) => void updates.push(params));
    expect(client.getServerCapabilities().resources.subscribe).toBe(true);

    await call("create_entities", { entities: [entity("Before")] });
    expect(await client.subscribeResource({ uri })).toEqual({});
    await call("create_entities", { entities: [entity("Ada")] });
    await call("create_relations", { relations: [] });
    await call("add_observations", { observations: [] });
    await call("delete_entities", { entityNames: [] });
    await call("delete_observations", { deletions: [] });
    await call("delete_relations", { relations: [] });
    await call("read_graph");
    await refusal("add_observations", { observations: [{ entityName: "Nobody", contents: ["x"] }] });
    expect(await client.unsubscribeResource({ uri })).toEqual({});
    await call("create_entities", { entities: [entity("After")] });
    await client.ping();

    expect(updates).toEqual(Array(6).fill({ uri }));
  });

  test("a hit comes with its relations, whichever end it is", async () => {
    const { call } = await start();
    const relations = [relation("Mira", "owns", "Ledger"), relation("Oskar", "mentors", "Mira")];
    await call("create_entities", { entities: [entity("Mira"), entity("Ledger"), entity("Oskar")] });
    await call("create_relations", { relations: [...relations, relation("Oskar", "audits", "Ledger")] });

    expect(await call("open_nodes", { names: ["Mira"] })).toEqual({ entities: [entity("Mira")], relations });
    expect(await call("search_nodes", { query: "Mira" })).toEqual({ entities: [entity("Mira")], relations });
  });

  test("repeats within a call collapse to the first, and an existing entity is left alone", async () => {
    const { call } = await start();
    const edge = relation("Mira", "owns", "Ledger");

    const twice = [entity("Mira", ["first", "first"]), entity("Mira", ["second"], "robot")];
    expect(await call("create_entities", { entities: twice })).toEqual({ entities: [entity("Mira", ["first"])] });
    expect(await call("create_relations", { relations: [edge, edge] })).toEqual({ relations: [edge] });
    expect(await call("create_entities", { entities: [entity("Mira", ["third"])] })).toEqual({ entities: [] });
    expect(
      await call("add_observations", { observations: [{ entityName: "Mira", contents: ["echo", "echo"] }] }),
    ).toEqual({
      results: [{ entityName: "Mira", addedObservations: ["echo"] }],
    });

    expect(await call("read_graph")).toEqual({ entities: [entity("Mira", ["first", "echo"])], relations: [edge] });
  });

  test("an observation for an unknown entity fails by name, and none of the call is stored", async () => {
    const { call, refusal } = await start();
    await call("create_entities", { entities: [entity("Mira")] });
    // A relation's end is no entity until one is created.
    await call("create_relations", { relations: [relation("Mira", "knows", "Nobody")] });
    const observations = ["Mira", "Nobody"].map((entityName) => ({ entityName, contents: ["Prefers tea"] }));

    expect(await refusal("add_observations", { observations })).toContain("Nobody");
    expect((await call("read_graph")).entities).toEqual([entity("Mira")]);
  });

  test("takes observations under either key, with contents first", async () => {
    const { call } = await start();
    await call("create_entities", { entities: [entity("Ada")] });

    await call("add_observations", {
      observations: [
        { entityName: "Ada", observations: ["b"], contents: ["a"] },
        { entityName: "Ada", observations: ["c", "d"] },
      ],
    });
    expect((await call("read_graph")).entities).toEqual([entity("Ada", ["a", "b", "c", "d"])]);

    await call("delete_observations", { deletions: [{ entityName: "Ada", contents: ["a"], observations: ["c"] }] });
    expect((await call("read_graph")).entities).toEqual([entity("Ada", ["b", "d"])]);
  });

  test("folds, trims and supersedes nothing", async () => {
    const { call } = await start();
    const entities = ["Zoë", "Zoë".normalize("NFD"), "zoë", "Zoë ", ""].map((name) => entity(name, ["Tea", "tea", ""]));
    const relations = ["Porto", "porto", "Graz"].map((city) => relation("Zoë", "lives_in", city));
    await call("create_entities", { entities });
    await call("create_relations", { relations });

    expect(await call("read_graph")).toEqual({ entities, relations });
  });

  test("searches for a literal substring within one field", async () => {
    const { call } = await start();
    await call("create_entities", {
      entities: [
        entity("A", ['He said "50% off" AND left', "second line"]),
        entity("İstanbul", ["ΟΔΟΣ", "下周在杭州讨论预算"], "city"),
        entity("B", ["abc-bcd-cde", "a_b*"]),
      ],
    });
    const expected = {
      '"50% OFF" and': ["A"],
      "%": ["A"],
      leftsecond: [],
      "left second": [],
      " line": ["A"],
      "line ": [],
      İSTAN: ["İstanbul"],
      οδος: ["İstanbul"],
      预: ["İstanbul"],
      预算: ["İstanbul"],
      IT: ["İstanbul"],
      abcde: [],
      "_b*": ["B"],
      "a%": [],
    };

    for (const [query, found] of Object.entries(expected)) {
      expect(names(await call("search_nodes", { query })), query).toEqual(found);
    }
  });

  test("keeps creation order: an entity that a relation named first, or that came back, goes last", async () => {
    const { call } = await start();
    const [early, late] = [relation("Late", "knows", "A"), relation("A", "knows", "Late")];
    await call("create_relations", { relations: [early, late] });
    await call("create_entities", { entities: [entity("A", ["1", "2"]), entity("B")] });
    await call("create_entities", { entities: [entity("Late")] });
    await call("delete_entities", { entityNames: ["B"] });
    await call("create_entities", { entities: [entity("B")] });
    await call("delete_relations", { relations: [early] });
    await call("create_relations", { relations: [early] });
    await call("delete_observations", { deletions: [{ entityName: "A", observations: ["1"] }] });
    await call("add_observations", { observations: [{ entityName: "A", contents: ["1"] }] });

    expect(await call("read_graph")).toEqual({
      entities: [entity("A", ["2", "1"]), entity("Late"), entity("B")],
      relations: [late, early],
    });
  });

  test("is a view of the graph that the native tools search, extend and undo", async () => {
    const db = await createDatabase();
    const [profile, native] = await Promise.all([
      connect({ db, profile: "memory", clientName: "editor" }),
      connect({ db }),
    ]);
    await profile.call("create_entities", { entities: [entity("Ada", ["Keeps bees"], "person"), entity("Hive")] });
    await profile.call("create_relations", { relations: [relation("Ada", "tends", "Hive")] });
    expect(await subjects(native, "who keeps a bee?")).toEqual(["Ada"]);

    await remember(native, { about: "Ada", text: "Sells honey", tags: ["neighbour"] });
    await profile.call("add_observations", { observations: [{ entityName: "Ada", contents: ["Has a dog"] }] });
    const before = await profile.call("read_graph");
    expect(before.entities[0]).toEqual(entity("Ada", ["Keeps bees", "Sells honey", "Has a dog"], "person"));
    expect((await native.call("open", { names: ["Ada"] })).entities[0].tags).toEqual(["neighbour"]);

    await profile.call("delete_entities", { entityNames: ["Ada"] });
    expect(await linesOf(native, "Hive")).toEqual([]);
    const [deletion] = (await native.call("history")).changes;
    expect(deletion.writer).toBe("editor");
    await native.call("undo", { changes: [deletion.id] });
    expect(await profile.call("read_graph")).toEqual(before);
  });

  test("never logs stored content, even when debugging", async () => {
    const server = await start({ env: { CAIRN_LOG: "debug" } });
    await server.call("create_entities", { entities: [entity("Ada", ["Hides the key under the quince"])] });
    expect(textOf(await server.result("read_graph"))).toContain("quince");
    await server.close();

    expect(server.stderr()).not.toContain("quince");
  });
});
