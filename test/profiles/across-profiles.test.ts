import { describe, expect, test } from "vitest";
import { connect, textOf } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { entity, factsOf, relation, subjects } from "../support/graph.ts";
import { actAs } from "../support/owner.ts";

describe.each(databases)("the profiles and native tools on $name", ({ createDatabase }) => {
  test("see what the others write, and erase no field that they do not know", async () => {
    const db = await createDatabase();
    const [memory, domain, tagged] = await Promise.all(
      ["memory", "domain", "knowledgegraph"].map((profile) => connect({ db, profile, project: "personal" })),
    );
    const owner = await actAs("owner", db);
    const taggedGraph = async () => JSON.parse(textOf(await tagged.result("read_graph")).split("\n\n")[1]);
    const tends = relation("Ada", "tends", "Hive");

    await domain.call("create_entities", { entities: [{ ...entity("Ada"), subdomain: "apiary" }] });
    await domain.call("add_observations", {
      observations: [{ entityName: "Ada", contents: ["Joined"], occurredAt: "2020" }],
    });
    await tagged.call("create_entities", { entities: [{ ...entity("Hive", ["Swarmed"]), tags: ["wooden"] }] });
    await tagged.call("add_tags", { updates: [{ entityName: "Ada", tags: ["staff"] }] });
    await domain.call("create_relations", { relations: [{ ...tends, validFrom: "2021" }] });
    await memory.call("create_entities", { entities: [entity("Smoker", ["Burns burlap"])] });
    await owner.call("ingest", { source: "diary", text: "It rained. Ada rows on Sundays." });
    await owner.call("remember", {
      source: "diary",
      facts: [{ about: "Ada", text: "Rows", quote: "Ada rows on Sundays" }],
    });
    const before = await factsOf(owner, "Ada");
    expect(before.at(-1)).toMatchObject({ text: "Rows", standing: "kept", source: "diary" });

    for (const server of [memory, tagged, domain]) {
      await server.call("create_entities", { entities: [entity("Ada", ["Ignored"], "other")] });
      await server.call("create_relations", { relations: [tends] });
      await server.call("add_observations", {
        observations: [{ entityName: "Ada", observations: ["Joined", "Rows", "Brief"] }],
      });
      await server.call("delete_observations", { deletions: [{ entityName: "Ada", observations: ["Brief"] }] });
    }
    await domain.call("update_entities", {
      updates: [{ name: "Ada", entityType: "keeper", observations: ["Joined", "Rows"] }],
    });
    await owner.call("revise", { edits: [{ action: "tag", name: "Ada", addTags: ["early"] }] });

    const [ada, hive, smoker] = [
      entity("Ada", ["Joined", "Rows"], "keeper"),
      entity("Hive", ["Swarmed"]),
      entity("Smoker", ["Burns burlap"]),
    ];
    expect(await memory.call("read_graph")).toEqual({ entities: [ada, hive, smoker], relations: [tends] });
    expect(await domain.call("read_graph")).toEqual({
      entities: [
        { ...ada, subdomain: "apiary", observationTimes: [{ content: "Joined", occurredAt: "2020" }] },
        hive,
        smoker,
      ],
      relations: [{ ...tends, validFrom: "2021" }],
    });
    expect(await taggedGraph()).toEqual({
      entities: [
        { ...ada, tags: ["staff", "early"] },
        { ...hive, tags: ["wooden"] },
        { ...smoker, tags: [] },
      ],
      relations: [tends],
    });
    expect(await factsOf(owner, "Ada")).toEqual(before);
    for (const [query, name] of [
      ["joined", "Ada"],
      ["swarmed", "Hive"],
      ["burlap", "Smoker"],
    ])
      expect(await subjects(owner, query)).toContain(name);

    // Each searches only the fields that it shows.
    expect((await memory.call("search_nodes", { query: "apiary" })).entities).toEqual([]);
    expect((await domain.call("search_nodes", { query: "wooden" })).entities).toEqual([]);
    expect(textOf(await tagged.result("search_knowledge", { query: "apiary" }))).toContain("Found 0 entities");

    // Only a fact that still has its evidence hides the quoted words when it goes.
    const passages = async () =>
      JSON.stringify(await owner.call("recall", { query: "rained Sundays", kinds: ["passage"] }));
    expect(await passages()).toContain("rows on Sundays");
    await memory.call("delete_observations", { deletions: [{ entityName: "Ada", observations: ["Rows"] }] });
    expect(await passages()).not.toContain("rows on Sundays");
  });
});
