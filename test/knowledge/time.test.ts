import { describe, expect, test } from "vitest";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { factsOf, linesOf, recall, remember } from "../support/graph.ts";
import { cairn } from "../support/process.ts";

const livesIn = (to: string, validFrom?: string) => ({ about: "Mira", relation: "lives_in", to, validFrom });
const homes = async (server, asOf?: string) => (await factsOf(server, "Mira", { asOf })).map(({ to }) => to);

describe.each(databases)("world time on $name", ({ createDatabase }) => {
  const start = async () => connect({ db: await createDatabase() });

  test("a fact holds from its start up to but not at its end, and keeps both as given", async () => {
    const server = await start();
    const span = { validFrom: "2020-03-01", validUntil: "2021-06-01T12:00:00+02:00" };
    await remember(server, { about: "Mira", text: "Chairs the chess club", ...span });

    const held = {
      "2020-02-29T23:59:59.999Z": 0,
      "2020-03-01": 1,
      "2021-06-01T09:59:59.999Z": 1,
      "2021-06-01T10:00:00Z": 0,
    };
    for (const [asOf, count] of Object.entries(held)) {
      expect(await factsOf(server, "Mira", { asOf }), asOf).toHaveLength(count);
      expect(await recall(server, "chess", { asOf }), asOf).toHaveLength(count);
    }
    expect(await factsOf(server, "Mira")).toEqual([]);
    expect(await recall(server, "chess")).toEqual([]);

    const [fact] = await factsOf(server, "Mira", { asOf: "2021-01-01" });
    expect(fact).toMatchObject(span);
    expect(Date.parse(fact.learnedAt)).toBeGreaterThan(Date.now() - 60_000);
  });

  test("a time with no offset is UTC, wherever the server runs", async () => {
    const server = await connect({ db: await createDatabase(), env: { TZ: "Asia/Tokyo" } });
    await remember(server, { about: "Mira", text: "On call", validFrom: "2024-01-01T12:00:00" });

    expect(await linesOf(server, "Mira", { asOf: "2024-01-01T11:59:00Z" })).toEqual([]);
    expect(await linesOf(server, "Mira", { asOf: "2024-01-01T12:00:00Z" })).toEqual(["On call"]);
  });

  test("a new home ends the old one, leaves other facts alone, and undo reopens it", async () => {
    const server = await start();
    const jobs = ["Brightloom", "Harbour"].map((to) => ({ about: "Mira", relation: "works_with", to }));
    const porto = await remember(server, livesIn("Porto", "2019-01-01"), ...jobs);
    const before = await factsOf(server, "Mira");

    const graz = await remember(server, livesIn("Graz", "2023-04-01"));
    expect(graz.facts).toMatchObject([{ status: "added", ended: [porto.ids[0]] }]);
    expect(await homes(server)).toEqual(["Brightloom", "Harbour", "Graz"]);
    expect(await factsOf(server, "Porto", { asOf: "2020-01-01" })).toMatchObject([
      { id: porto.ids[0], validFrom: "2019-01-01", validUntil: "2023-04-01" },
    ]);

    await server.call("undo", { changes: [graz.change] });
    expect(await factsOf(server, "Mira")).toEqual(before);
  });

  test("with no dates, the newer home wins, and a return is a new fact", async () => {
    const server = await start();
    for (const city of ["Porto", "Graz", "Porto"]) {
      expect((await remember(server, livesIn(city))).facts).toMatchObject([{ status: "added" }]);
      expect(await homes(server)).toEqual([city]);
    }
  });

  test("late news of the past fits into its place and never ends a newer fact", async () => {
    const server = await start();
    await remember(server, livesIn("Graz", "2023-01-01"));
    const late = await remember(server, livesIn("Porto", "2015-01-01"));
    expect(late.facts[0].ended ?? []).toEqual([]);
    await remember(server, livesIn("Lyon", "2019-01-01"));

    expect(await homes(server)).toEqual(["Graz"]);
    expect(await homes(server, "2014-01-01")).toEqual([]);
    expect(await homes(server, "2016-01-01")).toEqual(["Porto"]);
    expect(await homes(server, "2020-01-01")).toEqual(["Lyon"]);
  });

  test.each([
    { order: "in order", indexes: [0, 1, 2] },
    { order: "backwards", indexes: [2, 1, 0] },
    { order: "with the gap last", indexes: [0, 2, 1] },
  ])("a fact may recur: Porto, Graz, Porto, told $order", async ({ indexes }) => {
    const server = await start();
    const moves = [livesIn("Porto", "2018-01-01"), livesIn("Graz", "2020-01-01"), livesIn("Porto", "2022-01-01")];
    for (const index of indexes) await remember(server, moves[index]);

    expect(await homes(server, "2019-01-01")).toEqual(["Porto"]);
    expect(await homes(server, "2021-01-01")).toEqual(["Graz"]);
    expect(await homes(server)).toEqual(["Porto"]);
    expect((await remember(server, ...moves)).change).toBeUndefined();
  });

  test("a move that lies ahead leaves today's home in place", async () => {
    const server = await start();
    await remember(server, livesIn("Porto", "2019-01-01"));
    await remember(server, livesIn("Graz", "2999-01-01"));

    expect(await homes(server)).toContain("Porto");
    expect(await homes(server, "2999-06-01")).toEqual(["Graz"]);
  });

  test("a project can declare its own single-valued predicates", async () => {
    const db = await createDatabase();
    const server = await connect({ db });
    expect((await cairn(["predicates", "--single", "works_at"], { db })).code).toBe(0);

    for (const to of ["Brightloom", "Harbour"]) await remember(server, { about: "Mira", relation: "works_at", to });
    expect(await linesOf(server, "Mira")).toEqual(["Mira works_at Harbour"]);
  });

  test("replaces ends the fact it names, and an unknown id stores nothing", async () => {
    const server = await start();
    const { ids } = await remember(server, { about: "Mira", text: "Prefers tea", validFrom: "2020-01-01" });
    const coffee = { about: "Mira", text: "Prefers coffee", validFrom: "2024-01-01" };

    expect(await server.refusal("remember", { facts: [{ ...coffee, replaces: "no-such-fact" }] })).toContain(
      "no-such-fact",
    );
    expect((await remember(server, { ...coffee, replaces: ids[0] })).facts).toMatchObject([
      { status: "added", ended: ids },
    ]);
    expect(await linesOf(server, "Mira")).toEqual(["Prefers coffee"]);
    expect(await linesOf(server, "Mira", { asOf: "2022-01-01" })).toEqual(["Prefers tea"]);
  });

  test("an ended fact shows under asOf; a corrected or forgotten one never does", async () => {
    const server = await start();
    const texts = ["Rows on Sundays", "Born in Porot", "Owns a boat"];
    const { ids } = await remember(server, ...texts.map((text) => ({ about: "Mira", text, validFrom: "2020-01-01" })));

    await server.call("revise", {
      edits: [
        { action: "end", id: ids[0], validUntil: "2022-01-01" },
        { action: "correct", id: ids[1], text: "Born in Porto" },
      ],
    });
    await server.call("forget", { ids: [ids[2]] });

    expect(await linesOf(server, "Mira")).toEqual(["Born in Porto"]);
    expect(await linesOf(server, "Mira", { asOf: "2021-01-01" })).toEqual(["Rows on Sundays", "Born in Porto"]);
    expect(await recall(server, "boat", { asOf: "2021-01-01" })).toEqual([]);
  });
});

describe.each(databases)("one value at a time on $name", ({ createDatabase }) => {
  test("news of a finished period leaves the undated value current, and alone at each time", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(server, { about: "Mira", relation: "lives_in", to: "Porto" });
    await remember(server, { about: "Mira", relation: "lives_in", to: "Graz", validFrom: "2010", validUntil: "2015" });
    expect(await factsOf(server, "Mira")).toMatchObject([{ to: "Porto" }]);
    expect(await factsOf(server, "Mira", { asOf: "2012" })).toMatchObject([{ to: "Graz" }]);
  });

  test("a merge keeps the value stored later, and keeps current what was current", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(
      server,
      { about: "Mira", relation: "lives_in", to: "Porto" },
      { about: "Mira", text: "Rows", validUntil: "2020" },
      { about: "M. Voss", relation: "lives_in", to: "Graz" },
      { about: "M. Voss", text: "Rows" },
    );
    await server.call("revise", { edits: [{ action: "merge", name: "M. Voss", into: "Mira" }] });
    expect(await factsOf(server, "Mira")).toMatchObject([{ text: "Rows" }, { to: "Graz" }]);
  });
});
