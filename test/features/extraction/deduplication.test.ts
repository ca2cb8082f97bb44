import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { extracting } from "../../support/extracting.ts";
import { factsOf, linesOf, range, remember } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";

const callingAll = (verdict: string) => ({
  verdicts: (comparisons) => comparisons.map(({ stored }) => ({ [verdict]: range(stored.length) })),
});
const link = (about: string, relation: string, to: string, validFrom?: string) => ({ about, relation, to, validFrom });

describe.each(databases)("deduplication on $name", ({ createDatabase }) => {
  test("the inbox names what an extracted fact contradicted", async () => {
    const db = await createDatabase();
    const { agent, learn } = await extracting(db, callingAll("contradicts"));
    await remember(agent, link("Mira", "lives_in", "Porto"));
    await learn("b", ["Mira moved_to Graz"], "2024-03-10");
    const { items } = await (await actAs("owner", db)).call("inbox");
    expect(items.find(({ to }) => to === "Graz").effects).toMatchObject([
      { kind: "ended", statement: "Mira -lives_in-> Porto", standing: "unreviewed" },
    ]);
  });

  test("a model that calls everything contradicted ends only what is about the same matter", async () => {
    const { agent, learn } = await extracting(await createDatabase(), callingAll("contradicts"));
    await remember(agent, link("Mira", "works_at", "Brightloom"), link("Mira", "lives_in", "Porto"));
    expect((await learn("a", ["Mira chairs Chess Club"], "2024-02-01")).deduplication.ended).toBe(0);
    const before = await linesOf(agent, "Mira");
    expect(before).toHaveLength(3);

    const moved = await learn("b", ["Mira moved_to Graz"], "2024-03-10");
    expect(moved.deduplication).toMatchObject({ facts: 1, ended: 1, merged: 0 });
    expect(await linesOf(agent, "Mira")).toEqual([
      "Mira works_at Brightloom",
      "Mira chairs Chess Club",
      "Mira moved_to Graz",
    ]);
    expect(await linesOf(agent, "Mira", { asOf: "2024-03-09" })).toContain("Mira lives_in Porto");
    await agent.call("undo", { changes: [moved.change] });
    expect(await linesOf(agent, "Mira")).toEqual(before);
  });

  test("dates decide which fact ends, even among a hub's many", async () => {
    const { agent, learn } = await extracting(await createDatabase(), callingAll("contradicts"));
    await remember(
      agent,
      ...range(80).map((n) => ({ about: "Ana", text: `Note ${n}` })),
      link("Ana", "works_at", "Alder", "2020"),
      link("Ben", "works_at", "Birch", "2020"),
      link("Cal", "works_at", "Cedar"),
      link("Dee", "works_at", "Dogwood", "2020"),
      link("Eve", "leads", "Elm", "2020"),
    );
    const news = [
      "Ana works_for Xeno 2023..",
      "Ben works_at Yew 2015..",
      "Cal works_at Zelkova",
      "Dee works_at Oak 2010..2012",
    ];
    const { deduplication } = await learn("a", [...news, "Fay leads Elm 2022.."], "2024-01-01");
    const periods = async (name: string, asOf: string) =>
      (await factsOf(agent, name, { asOf })).flatMap(({ to, validUntil }) => (to ? `${to} ${validUntil}` : []));
    expect(await periods("Ana", "2022")).toEqual(["Alder 2023"]);
    expect([await periods("Ben", "2016"), await periods("Ben", "2021")]).toEqual([["Yew 2020"], ["Birch undefined"]]);
    expect(await periods("Cal", "2025")).toEqual(["Cedar undefined", "Zelkova undefined"]);
    expect([await periods("Dee", "2011"), await periods("Dee", "2021")]).toEqual([["Oak 2012"], ["Dogwood undefined"]]);
    expect(await periods("Eve", "2021")).toEqual(["Elm 2022"]);
    expect(deduplication.ended).toBe(3);
  });

  test.each(["keep", "pin"])("after %s, only the owner ends a fact", async (act) => {
    const { owner, agent, learn } = await extracting(await createDatabase(), callingAll("contradicts"));
    const { ids } = await remember(agent, link("Mira", "works_at", "Brightloom", "2020"));
    await owner.call(act, { ids });
    await learn("a", ["Mira works_at Tidewater 2023.."]);
    expect(await linesOf(agent, "Mira")).toContain("Mira works_at Brightloom");
    const [proposal] = (await owner.call("inbox")).items;
    expect(proposal).toMatchObject({ standing: "pending", replaces: ids[0], clash: "Mira -works_at-> Brightloom" });
    await owner.call("keep", { ids: [proposal.id] });
    expect(await linesOf(agent, "Mira")).toEqual(["Mira works_at Tidewater"]);
  });

  test("a repeat gives the first fact its evidence, and other facts are not touched", async () => {
    const { agent, graph, learn } = await extracting(await createDatabase(), callingAll("repeats"));
    await remember(agent, link("Oskar", "works_at", "Tidewater"), link("Oskar", "works_for", "Tidewater"));
    await learn("a", ["Mira works_at Brightloom ~0.6", "Mira likes Jazz"]);
    const before = await factsOf(agent, "Mira");
    const second = await learn("b", ["Mira works_for Brightloom ~0.95", "Mira dislikes Jazz", "Mira likes Tea"]);
    expect(second.deduplication).toMatchObject({ facts: 3, merged: 1 });
    const [first, ...others] = await factsOf(agent, "Mira");
    expect(first.id).toBe(before[0].id);
    expect(others.map(({ relation }) => relation)).toEqual(["likes", "dislikes", "likes"]);
    expect(await linesOf(agent, "Oskar")).toHaveLength(2);
    const [fact] = await graph.read((view) => view.find("facts", "id", [view.parseId("fact", first.id)]));
    expect(JSON.parse(fact.properties).confidence).toBe(0.95);

    const forgotten = await agent.call("forget", { source: "a" });
    expect((await factsOf(agent, "Mira"))[0]).toMatchObject({ id: first.id, source: "b" });
    await agent.call("undo", { changes: [forgotten.change] });
    await agent.call("undo", { changes: [second.change] });
    expect(await factsOf(agent, "Mira")).toEqual(before);
  });

  test("look-alikes wait for review, and things that only sound alike are left apart", async () => {
    const { agent, learn } = await extracting(await createDatabase());
    const apart = ["Sprint 14 comes_before Sprint 15", "Romana/person lives_in Romania/country"];
    expect((await learn("a", [...apart, "Mira Vale/person knows Romana/person"])).deduplication.lookAlikes).toBe(0);
    expect(
      (await learn("b", ["Mira Vale/person works_at Brightloom", "Oskar knows Bright Loom"])).deduplication.lookAlikes,
    ).toBe(1);
    const { findings } = await agent.call("tidy", { kinds: ["duplicate"] });
    expect(findings.map(({ entities }) => entities.map(({ name }) => name).sort())).toEqual([
      ["Bright Loom", "Brightloom"],
    ]);
  });
});

test.each([
  [{}, ["works_at", "loves", "employed_by", "hates", "advises"]],
  [{ CAIRN_MERGE_THRESHOLD: "0.85" }, ["works_at", "loves", "hates", "advises"]],
])("with %j, facts that are near in meaning leave %j", async (setting, left) => {
  const { env } = await embeddingsServer({ vector: (text) => (text.includes("advises") ? [0, 1] : [1, 0]) });
  const { agent, learn } = await extracting(
    createSqliteFile(),
    { provider: "anthropic", key: "k" },
    { ...env, ...setting },
  );
  await learn("a", ["Mira works_at Brightloom", "Mira loves Jazz"]);
  await learn("b", ["Mira employed_by Brightloom", "Mira hates Jazz", "Mira advises Brightloom"]);
  expect((await factsOf(agent, "Mira")).map(({ relation }) => relation)).toEqual(left);
});
