import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, factsOf, linesOf, memoryJsonl, recall, relation, remember } from "../../support/graph.ts";
import { ownerAndAgent } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

const TEA = { about: "Mira", text: "Prefers tea" };
const livesIn = (to: string, more = {}) => ({ about: "Mira", relation: "lives_in", to, ...more });

function memoryFile(...entities: object[]) {
  const file = join(scratchFolder(), "memory.jsonl");
  writeFileSync(file, memoryJsonl(entities));
  return file;
}

describe.each(databases)("policies on $name", ({ createDatabase }) => {
  test.each(["readonly", "gated"])("%s refuses every agent's write that is no proposal", async (name) => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const { ids, change } = await remember(agent, TEA);
    const { job } = await agent.call("import", { text: memoryJsonl([entity("Queued", ["Early"])]) });
    await owner.call("policy", { name });
    const before = await owner.call("history");

    const writes = [
      ["ingest", { source: "diary", text: "It rained." }],
      ["revise", { edits: [{ action: "correct", id: ids[0], text: "Prefers juice" }] }],
      ["revise", { edits: [{ action: "tag", name: "Mira", addTags: ["x"] }] }],
      ["forget", { ids }],
      ["undo", { changes: [change] }],
      ["predicates", { single: ["works_at"] }],
      ["import", { file: memoryFile(entity("Lena", ["Keeps bees"])) }],
      ["import", { text: memoryJsonl([entity("Lena")]) }],
      ...(name === "readonly" ? [["remember", { facts: [{ about: "Lena", text: "Keeps bees" }] }]] : []),
    ];
    for (const [operation, input] of writes)
      expect(await agent.failure(operation, input), operation).toBe(`policy_${name}`);
    const profile = await connect({ db, profile: "memory", env: { CAIRN_JOBS: "off" } });
    expect(await profile.refusal("delete_entities", { entityNames: ["Mira"] })).toContain(name);
    expect(await profile.refusal("create_entities", { entities: [entity("Lena")] })).toContain(name);
    await cairn(["worker", "--once"], { db });
    expect((await agent.call("status", { job })).job.state).toBe("failed");
    expect(await owner.call("history")).toEqual(before);

    await owner.call("import", { text: memoryJsonl([entity("Lena", ["Keeps bees"])]) });
    await cairn(["worker", "--once"], { db });
    expect(await factsOf(agent, "Lena")).toMatchObject([{ standing: "unreviewed" }]);
  });

  test("gated shows nothing of a proposal until it is kept, under the id that remember gave", async () => {
    const { db, owner } = await ownerAndAgent(await createDatabase());
    await owner.call("ingest", { source: "chat", text: "She moved north in spring." });
    await owner.call("policy", { name: "gated" });
    const agent = await connect({ db });
    const facts = [
      { ...TEA, type: "person", tags: ["team"] },
      livesIn("Porto", { quote: "moved north", validFrom: "2024" }),
    ];
    const first = await agent.call("remember", { facts, source: "chat" });
    const ids = first.facts.map(({ id }) => id);
    expect(first).toMatchObject({ created: [], facts: [{ status: "pending" }, { status: "pending" }] });
    expect(await agent.call("remember", { facts, source: "chat" })).toEqual({
      created: [],
      facts: first.facts,
      hints: ["Nothing changed."],
    });

    expect((await agent.call("open", { names: ["Mira", "Porto"] })).missing).toEqual(["Mira", "Porto"]);
    const reads = [await recall(agent, "tea Porto"), await agent.call("recall"), await agent.call("history")];
    expect(JSON.stringify(reads)).not.toMatch(/Mira|Prefers/);
    expect(await agent.call("status")).toMatchObject({
      policy: "gated",
      counts: { entities: 0, facts: 0, pending: 2 },
    });

    const { change } = await owner.call("keep", { ids });
    expect((await agent.call("open", { names: ["Mira"] })).entities).toMatchObject([
      {
        type: "person",
        tags: ["team"],
        facts: [
          { id: ids[0], standing: "kept", writer: "test-client" },
          { id: ids[1], to: "Porto", validFrom: "2024", source: "chat", quote: "moved north" },
        ],
      },
    ]);
    expect((await remember(agent, TEA)).facts).toEqual([{ id: ids[0], status: "known" }]);

    await owner.call("undo", { changes: [change] });
    expect((await agent.call("status")).counts).toMatchObject({ entities: 0, pending: 2 });
    await agent.call("undo", { changes: [first.change] });
    expect((await agent.call("status")).counts.pending).toBe(0);
  });

  test("a proposal follows its entity's rename, and can be corrected as it is kept", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const old = await remember(owner, TEA);
    await owner.call("policy", { name: "gated" });
    const { ids } = await remember(agent, { about: "Mira", text: "Prefers cofee", replaces: old.ids[0] });
    await owner.call("revise", { edits: [{ action: "rename", name: "Mira", newName: "Mira Voss" }] });
    expect(await owner.failure("keep", { ids: [...ids, ...old.ids], text: "Both" })).toBe("invalid_input");
    expect(await owner.failure("keep", { ids, relation: "likes" })).toBe("invalid_input");
    expect(await owner.failure("keep", { ids: [...ids, "f999zz"] })).toBe("unknown_id");
    await owner.call("keep", { ids, text: "Prefers coffee" });
    expect(await factsOf(agent, "Mira Voss")).toMatchObject([{ id: ids[0], text: "Prefers coffee", writer: "owner" }]);
  });

  test("a profile's facts wait too, and it says so in an error", async () => {
    const { db, owner } = await ownerAndAgent(await createDatabase());
    await owner.call("policy", { name: "gated" });
    const profile = await connect({ db, profile: "memory" });
    const said = [
      await profile.refusal("create_entities", { entities: [entity("Mira", ["Prefers tea"], "person")] }),
      await profile.refusal("create_relations", { relations: [relation("Mira", "knows", "Oskar")] }),
    ];
    expect(await profile.call("read_graph")).toEqual({ entities: [], relations: [] });
    await owner.call("keep", { ids: said.map((text) => /gated.* as (f\w+)/.exec(text)[1]) });
    expect(await profile.call("open_nodes", { names: ["Mira"] })).toEqual({
      entities: [entity("Mira", ["Prefers tea"], "person")],
      relations: [relation("Mira", "knows", "Oskar")],
    });
  });

  test("REST and the command line go by the caller's role", async () => {
    const db = await createDatabase();
    expect((await cairn(["policy", "readonly"], { db })).stderr).toContain("--as-owner");
    await cairnJson(["policy", "readonly", "--as-owner"], { db });
    expect(await cairn(["remember", "Mira", "Rows"], { db })).toMatchObject({ code: 1 });
    await cairnJson(["remember", "Mira", "Sails", "--as-owner"], { db });
    await cairnJson(["import", memoryFile(entity("Mira", ["Swims"])), "--as-owner"], { db });
    const rest = (await serve({ db })).rest();
    expect(await rest.post("remember", { facts: [TEA] })).toMatchObject({
      status: 403,
      body: { error: { code: "policy_readonly" } },
    });
    expect((await rest.post("policy", { name: "open" })).status).toBe(403);
    expect(await factsOf(rest, "Mira")).toMatchObject([
      { text: "Sails", standing: "kept" },
      { text: "Swims", standing: "unreviewed" },
    ]);
  });
});

describe.each(databases)("standing on $name", ({ createDatabase }) => {
  test("no door lets an agent alter a pinned fact", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    await agent.call("ingest", { source: "chat", text: "I live in Porto." });
    const wrote = await agent.call("remember", {
      source: "chat",
      facts: [livesIn("Oporto", { quote: "live in Porto" })],
    });
    const renamed = await agent.call("revise", { edits: [{ action: "rename", name: "Oporto", newName: "Porto" }] });
    await remember(agent, { about: "M. Voss", relation: "lives_in", to: "Graz" });
    const [{ id }] = wrote.facts;
    const pinned = await owner.call("pin", { ids: [id] });
    const before = await factsOf(agent, "Mira");
    const [passage] = await recall(agent, "Porto", { kinds: ["passage"] });

    const edits = [
      { action: "correct", id, relation: "visited" },
      { action: "end", id },
      { action: "rename", name: "Mira", newName: "Ines" },
      { action: "rename", name: "Porto", newName: "Lyon" },
      { action: "merge", name: "Mira", into: "M. Voss" },
      { action: "merge", name: "M. Voss", into: "Mira" },
    ];
    for (const edit of edits) expect(await agent.failure("revise", { edits: [edit] }), edit.action).toBe("pinned");
    for (const input of [{ ids: [id] }, { ids: [passage.id] }, { names: ["Porto"] }, { source: "chat" }]) {
      expect(await agent.failure("forget", input)).toBe("pinned");
    }
    expect(await agent.failure("undo", { changes: [renamed.change] })).toBe("pinned");
    expect(await agent.failure("undo", { changes: [wrote.change], cascade: true })).toBe("pinned");
    for (const input of [
      { changes: [pinned.change] },
      { since: "1h", everyone: true },
      { connection: owner.connection },
    ]) {
      expect(await agent.failure("undo", input)).toBe("owners_change");
    }
    const profile = await connect({ db, profile: "memory" });
    expect(await profile.refusal("delete_entities", { entityNames: ["Mira"] })).toContain("pinned");
    expect(await profile.refusal("delete_relations", { relations: [relation("Mira", "lives_in", "Porto")] })).toContain(
      "pinned",
    );
    expect((await remember(agent, livesIn("Porto", { validFrom: "2020" }))).facts).toEqual([{ id, status: "known" }]);
    expect(await factsOf(agent, "Mira")).toEqual(before);

    await owner.call("unpin", { ids: [id] });
    expect(await agent.call("forget", { ids: [id] })).toMatchObject({ forgotten: { facts: 1 } });
  });

  test("what would end a pinned fact waits, while late news of the past and the rest of the call go in", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const pins = await remember(agent, livesIn("Porto", { validFrom: "2020" }), TEA);
    await owner.call("pin", { ids: pins.ids });
    const { facts, created, ids } = await remember(
      agent,
      livesIn("Graz"),
      { about: "Mira", text: "Rows" },
      { about: "Mira", text: "Prefers coffee", replaces: pins.ids[1] },
      livesIn("Lyon", { validFrom: "2010" }),
      { ...TEA, validUntil: "2999" },
    );
    expect(facts.map(({ status }) => status)).toEqual(["pending", "added", "pending", "added", "pending"]);
    expect(facts[0].reason).toContain(pins.ids[0]);
    expect(created).toEqual(["Lyon"]);
    await owner.call("keep", { ids: [ids[0], ids[2]] });
    expect((await linesOf(agent, "Mira")).sort()).toEqual(["Mira lives_in Graz", "Prefers coffee", "Rows"]);
  });

  test("a fact is kept only in the words, and about the entity, that the owner saw", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const { ids } = await remember(agent, TEA, { about: "Oskar", text: "Rows" });
    const standing = async (name = "Mira") => (await factsOf(agent, name))[0].standing;
    const kept = await owner.call("keep", { ids: [ids[0]], text: "Prefers green tea" });
    expect([kept.kept, await standing()]).toEqual([1, "kept"]);
    expect(await owner.call("keep", { ids: [ids[0]] })).toEqual({ kept: 0 });

    for (const edit of [
      { action: "correct", id: ids[0], text: "Hates tea" },
      { action: "merge", name: "Mira", into: "Oskar" },
    ]) {
      const { change, notices } = await agent.call("revise", { edits: [edit] });
      expect(notices).toEqual([expect.stringContaining("unreviewed again")]);
      expect(await standing()).toBe("unreviewed");
      expect((await agent.call("undo", { changes: [change] })).notices).toEqual([
        expect.stringContaining("kept again"),
      ]);
      expect(await factsOf(agent, "Mira")).toMatchObject([{ text: "Prefers green tea", standing: "kept" }]);
    }
    await remember(owner, { about: "Oskar", text: "Rows" });
    expect(await standing("Oskar")).toBe("kept");
    await owner.call("pin", { ids });
    await owner.call("revise", { edits: [{ action: "correct", id: ids[0], text: "Prefers oolong" }] });
    expect(await standing()).toBe("pinned");
  });
});
