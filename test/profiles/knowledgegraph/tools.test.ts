import { describe, expect, test } from "vitest";
import { textOf } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { openProfile, payloadOf } from "../../support/knowledgegraph.ts";
import { actAs } from "../../support/owner.ts";
import { serve } from "../../support/serve.ts";

const entity = (name: string, observations: string[] = [], tags: string[] = []) => ({
  name,
  entityType: "item",
  observations,
  tags,
});
const link = (from: string, relationType: string, to: string) => ({ from, to, relationType });

describe.each(databases)("the knowledgegraph profile on $name", ({ createDatabase }) => {
  async function holding(...entities) {
    const db = await createDatabase();
    const server = await openProfile({ db });
    await server.say("create_entities", { entities });
    return { db, ...server };
  }

  test("collapses repeats, takes any relation type, and counts what really changed", async () => {
    const { say, status, read } = await holding(entity("A", ["x", "x"], ["t", "t"]), entity("B"), entity("B", ["y"]));
    const relations = ["analysis_of", "owned_by", "is_a", "owned_by"].map((type) => link("A", type, "B"));
    expect(await say("create_relations", { relations })).toMatch(/Created 3 relations\n.*duplicate.*owned_by/);
    const updates = [
      ["t", "u"],
      ["u", "v"],
    ].map((tags) => ({ entityName: "A", tags }));
    expect(await status("add_tags", { updates })).toContain("Added 2 tags to 2 entities");
    expect((await read("read_graph")).entities).toEqual([entity("A", ["x"], ["t", "u", "v"]), entity("B")]);

    const deletions = ["A", "Nobody"].map((entityName) => ({ entityName, contents: ["x", "absent"] }));
    expect(await status("delete_observations", { deletions })).toContain("Deleted 1 observations from 2 entities");
    expect(await status("delete_relations", { relations: [relations[0], link("B", "no", "A")] })).toContain(
      "Deleted 1 ",
    );
    expect(await status("delete_entities", { entityNames: ["B", "B", "Nobody"] })).toContain("Deleted 1 ");
    expect((await read("read_graph")).relations).toEqual([]);
  });

  test("refuses a bad call whole, naming the cause", async () => {
    const { say, read } = await holding(entity("A"));
    const refused = [
      ["create_entities", { entities: [] }, "entities"],
      ["create_entities", { entities: [entity("B"), entity(" ")] }, "entities[1].name"],
      ["create_entities", { entities: [{ name: "B", entityType: 5 }] }, "entityType"],
      ["create_relations", { relations: [link("A", "is", "A"), link("A", "is", "Nobody")] }, "Nobody"],
      ["add_observations", { observations: [{ entityName: "A", observations: ["x", " "] }] }, "blank"],
      ["add_tags", { updates: ["A", "Nobody"].map((entityName) => ({ entityName, tags: ["t"] })) }, "Nobody"],
      ["search_knowledge", {}, "query"],
      ["search_knowledge", { query: [], exactTags: ["t"] }, "query"],
      ["search_knowledge", { query: "a", page: 0.5 }, "page"],
      ["search_knowledge", { query: "a", pageSize: 1001 }, "pageSize"],
    ];
    for (const [tool, input, cause] of refused) await expect(say(tool, input)).rejects.toThrow(cause);
    expect(await read("read_graph")).toEqual({ entities: [entity("A")], relations: [] });
  });

  test("matches substrings exactly, several queries in turn, and text together with tags", async () => {
    const late = `${"filler ".repeat(300)}anemometer`;
    const { names } = await holding(
      entity("c", [late], ["Site"]),
      entity("b", ["anemomiter"]),
      entity("a", [], ["site"]),
    );
    expect(await names({ query: "ANEMOMETER" })).toEqual(["c"]);
    expect(await names({ query: ["anemom", "site"] })).toEqual(["b", "c", "a"]);
    expect(await names({ query: '["anemom", "site"]', page: 1, pageSize: 2 })).toEqual(["a"]);
    expect(await names({ query: "anemom", exactTags: ["Site", "site"] })).toEqual(["c"]);
    expect(await names({ query: null, exactTags: ["site"] })).toEqual(["a"]);
  });

  test("keeps names in the order of their bytes, whenever they were written, and tags in step with undo", async () => {
    const ordered = ["Z", "a", "é", "\uff21", "😀"];
    const { db, say, read, names } = await holding(entity("😀", [], ["t"]), entity("a", [], ["t", "u"]));
    await say("create_entities", { entities: ["\uff21", "é", "Z"].map((name) => entity(name, [], ["t"])) });
    expect((await read("read_graph")).entities.map(({ name }) => name)).toEqual(ordered);
    for (const search of [{ query: "item" }, { exactTags: ["t"] }, { exactTags: ["u", "t"] }])
      expect(await names(search)).toEqual(ordered);

    const agent = await actAs("agent", db);
    const { change } = await agent.call("revise", { edits: [{ action: "rename", name: "a", newName: "A" }] });
    expect(await names({ exactTags: ["t"], pageSize: 2 })).toEqual(["A", "Z"]);
    await agent.call("undo", { changes: [change] });
    expect(await names({ exactTags: ["t"], pageSize: 2 })).toEqual(["Z", "a"]);
  });

  test("fuzzy search finds every single slip in each field, exact matches first, and less as the threshold rises", async () => {
    const { say, names } = await holding(
      entity("A", ["The garden, in May"]),
      entity("B", [], ["garden"]),
      entity("roofGarden"),
      { ...entity("D"), entityType: "garden" },
      entity("Unrelated", ["Keeps bees"]),
    );
    const fuzzy = (query: string, fuzzyThreshold?: number) => names({ query, searchMode: "fuzzy", fuzzyThreshold });
    for (let at = 0; at < 6; at++) {
      const [start, rest] = ["garden".slice(0, at), "garden".slice(at)];
      for (const slip of [`${start}x${rest.slice(1)}`, start + rest.slice(1), `${start}x${rest}`])
        expect(await fuzzy(slip), slip).toEqual(["roofGarden", "A", "B", "D"]);
    }
    await say("create_entities", { entities: [entity("Z", ["Paid the warden"]), entity("Y", ["Купил телескоп"])] });
    expect(await fuzzy("warden")).toEqual(["Z", "roofGarden", "A", "B", "D"]);
    expect(await fuzzy("warden", 0.9)).toEqual(["Z"]);
    expect(await fuzzy("may gardne")).toEqual(["A"]);
    expect(await fuzzy("тилескоп")).toEqual(["Y"]);
    expect(await fuzzy(",")).toEqual(["A"]);
  });

  test("any string names a project, which reads as empty until it is written to", async () => {
    const { db, say, names } = await holding(entity("A"));
    const project_id = "clients/Ö'; --";
    expect(await names({ project_id, query: "item", searchMode: "fuzzy" })).toEqual([]);
    await say("create_entities", { project_id, entities: [entity("B", ["Keeps bees"])] });
    expect(await names({ project_id, query: "item" })).toEqual(["B"]);
    expect(await names({ query: "item" })).toEqual(["A"]);
    const { results } = await (await actAs("agent", db)).call("recall", { project: project_id, query: "bees" });
    expect(results).toMatchObject([{ about: "B" }]);
    const other = await openProfile({ db, env: { KNOWLEDGEGRAPH_PROJECT: project_id } });
    expect(await other.names({ query: "item" })).toEqual(["B"]);
    expect(await other.names({ query: "item", project_id: "knowledgegraph_default_project" })).toEqual(["A"]);
  });

  test("overlapping calls from two servers lose nothing", async () => {
    const first = await holding(entity("A"));
    const servers = [first, await openProfile({ db: first.db })];
    const tags = Array.from({ length: 20 }, (_, index) => `t${index}`);
    await Promise.all(
      tags.map((tag, n) => servers[n % 2].say("add_tags", { updates: [{ entityName: "A", tags: [tag] }] })),
    );
    expect(await first.names({ exactTags: tags, tagMatchMode: "all" })).toEqual(["A"]);
  });

  test("pins, rejections and policies hold", async () => {
    const { db, say, read } = await holding(entity("A", ["Pinned", "Wrong"]));
    const owner = await actAs("owner", db);
    const { facts } = (await owner.call("open", { names: ["A"] })).entities[0];
    const idsOf = (wanted: string) => facts.filter(({ text }) => text === wanted).map(({ id }) => id);
    await owner.call("pin", { ids: idsOf("Pinned") });
    await owner.call("reject", { ids: idsOf("Wrong") });
    await expect(say("delete_entities", { entityNames: ["A"] })).rejects.toThrow("pinned");
    const observations = [{ entityName: "A", observations: ["Wrong"] }];
    await expect(say("add_observations", { observations })).rejects.toThrow("rejected");

    await owner.call("policy", { name: "gated" });
    await expect(say("add_tags", { updates: [{ entityName: "A", tags: ["t"] }] })).rejects.toThrow("gated");
    const proposed = entity("B", ["New"], ["t"]);
    const { message } = await say("create_entities", { entities: [proposed] }).catch((error) => error);
    await owner.call("keep", { ids: [/ as (f\w+)/.exec(message)[1]] });
    expect((await read("read_graph")).entities).toEqual([entity("A", ["Pinned"]), proposed]);
  });
});

test("over HTTP a token's projects limit project_id, failures set isError, and no content is logged", async () => {
  const db = createSqliteFile();
  const server = await serve({ db, profile: "knowledgegraph", env: { CAIRN_LOG: "debug" } });
  const client = await server.mcp({ token: await server.token("agent", { projects: ["mine"] }) });
  const entities = [entity("Quillon", ["Keeps bees"])];
  await client.call("create_entities", { entities });
  expect(payloadOf(textOf(await client.result("read_graph", { project_id: "mine" }))).entities).toEqual(entities);
  for (const project_id of ["theirs", "knowledgegraph_default_project"]) {
    expect(await client.refusal("read_graph", { project_id })).toContain("not for project");
    expect(await client.refusal("create_entities", { project_id, entities })).toContain("not for project");
  }
  expect(server.output.stderr).toContain("create_entities");
  expect(server.output.stderr).not.toMatch(/Quillon|bees/);
});
