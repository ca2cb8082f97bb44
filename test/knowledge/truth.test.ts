import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { homeKind } from "../../src/graph/homes.ts";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { ownerAndAgent } from "../support/owner.ts";
import { cairn } from "../support/process.ts";
import { scratchFolder } from "../support/scratch.ts";

const livesIn = (to: string, more: object = {}) => ({ about: "Kim", relation: "lives_in", to, ...more });
const say = (who, ...facts: object[]) => who.call("remember", { facts });
const factsOf = async (who, name = "Kim") => (await who.call("open", { names: [name] })).entities[0].facts;
const homes = async (who, name?: string) => (await factsOf(who, name)).map(({ to, text }) => to ?? text).sort();

function file(name: string, text: string): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}

test.each([
  ["Kim", "thing", "Linz", "thing", "locality"],
  ["the user", "thing", "St. Louis", "thing", "locality"],
  ["Ludwig van Beethoven", "thing", "Frankfurt/Oder", "place", "locality"],
  ["Kim", "team member", "Singapore", "city", "locality"],
  ["Kim", "person", "Bavaria", "federal state", "region"],
  ...Object.entries({
    country: "Österreich|the Netherlands|U.S.A.|UK|Allemagne|日本|Scotland|Mexico",
    continent: "Europe",
    region: `Texas|Bayern|Bavaria|Lombardia|Lombardy|Ontario|Virginia|Montana|Florida|Victoria|Catalunya|Guangdong|Kerala|Kent|Cornwall|Tirol|New York State|Osaka Prefecture|Comunidad de Madrid|Texas, USA`,
    locality: `Berlin|Wien|Vienna|New York|Tokyo|Madrid|Osaka|Leeds|Zürich|Genève|Praha|Lisboa|Moscow|Seoul|Beijing|São Paulo|Buenos Aires|Mexico City|Ciudad de México|Portland|Manchester|London|Paris|Milano|Singapore|Singapur|Hong Kong|Luxembourg|Monaco|Austin, Texas|A Coruña|the Bronx|new york|Hallstatt`,
  }).flatMap(([kind, names]) => names.split("|").map((name) => ["Kim", "thing", name, "thing", kind])),
  ...["a small flat", "A small flat", "Shared house", "eine Wohnung", "her parents' house", "abroad"].map((name) => [
    "Kim",
    "person",
    name,
    "thing",
    undefined,
  ]),
  ["Kim", "person", "a small flat", "apartment", undefined],
  ["Jonas", "Mitarbeiter", "München", "thing", "locality"],
  ["Rex", "dog", "Leeds", "thing", "locality"],
  ["Billing", "service", "Gateway", "thing", undefined],
  ["Kim", "person", "Emacs", "place", undefined],
  ["Kim", "person", "Zed", "editor", undefined],
  ["Config", "thing", "src/config", "thing", undefined],
  ["Auth", "thing", "login.py", "thing", undefined],
  ["retry logic", "thing", "Gateway", "thing", undefined],
  ["Acme", "company", "Oslo", "city", undefined],
])("%s (%s) in %s (%s) has a home of kind %s", (name, type, place, placeType, kind) => {
  expect(homeKind({ name, type }, { name: place, type: placeType })).toBe(kind);
});

describe.each(databases)("on $name", ({ createDatabase }) => {
  const start = async () => ownerAndAgent(await createDatabase());

  test.each([
    ["forget", (id) => ({ ids: [id] })],
    ["forget", () => ({ source: "rumour" })],
    ["forget", () => ({ names: ["Linz"] })],
    ["erase", (id) => ({ ids: [id] })],
    ["erase", () => ({ source: "rumour" })],
    ["erase", () => ({ names: ["Linz"] })],
    ["revise", (id) => ({ edits: [{ action: "correct", id, relation: "visited" }] })],
  ])("%s of a wrong successor makes the true fact hold again (%#)", async (operation, input) => {
    const { owner, agent } = await start();
    await say(agent, livesIn("Graz"));
    const { facts } = await agent.call("remember", { facts: [livesIn("Linz")], source: "rumour" });
    expect(await homes(agent)).toEqual(["Linz"]);
    await owner.call(operation, input(facts[0].id));
    expect((await factsOf(agent)).filter(({ relation }) => relation === "lives_in")).toMatchObject([{ to: "Graz" }]);
  });

  test("what a forgotten fact replaced holds again, but only until the next, and undo ends it again", async () => {
    const { agent } = await start();
    const first = await say(agent, { about: "api", text: "On Fly" });
    const wrong = await say(agent, { about: "api", text: "On Railway", replaces: first.facts[0].id });
    const { change } = await agent.call("forget", { ids: [wrong.facts[0].id] });
    expect(await homes(agent, "api")).toEqual(["On Fly"]);
    await agent.call("undo", { changes: [change] });
    expect(await homes(agent, "api")).toEqual(["On Railway"]);

    await say(agent, livesIn("Graz", { validFrom: "2010" }));
    const linz = await say(agent, livesIn("Linz", { validFrom: "2015" }));
    await say(agent, livesIn("Wels", { validFrom: "2020" }));
    await agent.call("forget", { ids: [linz.facts[0].id] });
    expect(await homes(agent)).toEqual(["Wels"]);
    expect((await agent.call("open", { names: ["Kim"], asOf: "2017" })).entities[0].facts).toMatchObject([
      { to: "Graz", validUntil: "2020" },
    ]);
  });

  test("a new home ends only homes of its kind that did not come with it", async () => {
    const { owner, agent } = await start();
    await say(agent, livesIn("Berlin"), livesIn("Kreuzberg"), livesIn("Germany"));
    await say(agent, livesIn("Emacs"));
    expect(await homes(agent)).toEqual(["Berlin", "Emacs", "Germany", "Kreuzberg"]);
    expect(JSON.stringify(await owner.call("tidy"))).not.toContain("takes one value");
    const { change } = await say(agent, livesIn("Hamburg"));
    expect(await homes(agent)).toEqual(["Emacs", "Germany", "Hamburg"]);
    await say(agent, livesIn("Frankreich"));
    await agent.call("undo", { changes: [change] });
    expect(await homes(agent)).toEqual(["Berlin", "Emacs", "Frankreich", "Kreuzberg"]);
    await say(agent, livesIn("Mitte"), livesIn("Berlin"));
    expect(await homes(agent)).toEqual(["Berlin", "Emacs", "Frankreich", "Mitte"]);

    for (const to of ["auth.ts", "middleware"]) await say(agent, livesIn(to, { about: "auth logic" }));
    expect(await homes(agent, "auth logic")).toEqual(["auth.ts", "middleware"]);
  });

  test("a region ends neither its city nor its country, and the reply names the homes that still hold", async () => {
    const { agent } = await start();
    const [austin, usa] = (await say(agent, livesIn("Austin"), livesIn("USA"))).facts;
    expect(usa.reason).toBeUndefined();
    const [texas] = (await say(agent, livesIn("Texas"))).facts;
    expect(await homes(agent)).toEqual(["Austin", "Texas", "USA"]);
    expect(texas.reason).toContain(`[${usa.id}] "USA", [${austin.id}] "Austin". If no longer true, use revise`);
    await agent.call("revise", { edits: [usa, texas].map(({ id }) => ({ action: "end", id })) });
    const [moved] = (await say(agent, livesIn("Singapore"))).facts;
    expect(moved).toEqual({ id: moved.id, status: "added", ended: [austin.id] });
  });

  test("the note on a home that still holds gives the date at which to end it", async () => {
    const { agent } = await start();
    await say(agent, livesIn("Austin", { validFrom: "2019" }));
    const [texas] = (await say(agent, livesIn("Texas", { validFrom: "2024-05" }))).facts;
    expect(texas.reason).toContain("with validUntil 2024-05.");
  });

  test.each(["keep", "pin"])("after %s, an agent's new value waits, and a country needs not", async (approve) => {
    const { owner, agent } = await start();
    await owner.call(approve, { ids: [(await say(agent, livesIn("Graz"))).facts[0].id] });
    expect((await say(agent, livesIn("Austria"))).facts).toMatchObject([{ status: "added" }]);
    const { facts } = await say(agent, livesIn("Linz"));
    expect(facts).toMatchObject([{ status: "pending" }]);
    await owner.call("import", { file: file("a.csv", "name,relation,to,toType\nKim,lives_in,Styria,state\n") });
    expect(await homes(agent)).toEqual(["Austria", "Graz", "Styria"]);
    await owner.call("keep", { ids: [facts[0].id] });
    expect(await homes(agent)).toEqual(["Austria", "Linz", "Styria"]);
    await owner.call("forget", { ids: [facts[0].id] });
    expect(await homes(agent)).toEqual(["Austria", "Graz", "Styria"]);
  });

  test("an extracted home obeys the same rules", async () => {
    const { owner, agent } = await start();
    await say(owner, livesIn("Graz", { validFrom: "2020" }));
    for (const place of ["Emacs", "Austria", "Linz"]) {
      await agent.call("ingest", { text: `Kim lives in ${place}.`, source: place, extract: true });
      await agent.runJobs();
    }
    expect(await homes(agent)).toEqual(["Austria", "Emacs", "Graz"]);
    expect(JSON.stringify(await owner.call("inbox"))).toContain("which the owner has kept");
  });

  test("a profile's removal of a successor reopens, and its rename leaves an alias", async () => {
    const { db, agent } = await start();
    const profile = await connect({ db, profile: "domain" });
    for (const to of ["Graz", "Linz"]) await say(agent, livesIn(to));
    await profile.call("delete_relations", { relations: [{ from: "Kim", relationType: "lives_in", to: "Linz" }] });
    await profile.call("update_entities", { updates: [{ name: "Kim", newName: "Kim Ito" }] });
    expect(await homes(agent, "Kim")).toEqual(["Graz"]);
  });

  test("a write or an import under an old name reaches the renamed entity, and the rename can be undone", async () => {
    const { owner, agent } = await start();
    await say(agent, { about: "Kim", text: "a" });
    const { change } = await agent.call("revise", { edits: [{ action: "rename", name: "Kim", newName: "Kim Ito" }] });
    expect((await say(agent, { about: "Kim", text: "b" })).created).toEqual([]);
    await owner.call("import", { file: file("a.csv", "name,observation\nKim,c\n") });
    expect(await homes(agent, "Kim Ito")).toEqual(["a", "b", "c"]);
    await agent.call("undo", { changes: [change] });
    expect(await agent.call("open", { names: ["Kim", "Kim Ito"] })).toMatchObject({ missing: ["Kim Ito"] });
    expect(await homes(agent)).toEqual(["a", "b", "c"]);
  });

  test.each(["Kim\u00a0Ito", "Kim\u202fIto", "Kim \u200bIto", "Kim\u3000Ito\u00a0"])(
    "an odd space splits no person (%#)",
    async (odd) => {
      const { owner } = await start();
      await owner.call("import", { file: file("a.csv", `name,observation\n${odd},a\nKim Ito,b\n`) });
      const line = { type: "entity", name: odd, entityType: "person", observations: ["c"] };
      await owner.call("import", { file: file("a.jsonl", `${JSON.stringify(line)}\n`) });
      await owner.call("import", { file: join(file(`${odd}.md`, "---\ntype: person\n---\n- [note] d\n"), "..") });
      await say(owner, { about: odd, text: "e" });
      const { rows } = await owner.call("cypher", { query: "MATCH (n:Entity) RETURN n.name AS name" });
      expect(rows.flatMap(Object.values)).toEqual(["Kim Ito"]);
    },
  );

  test("the newer value wins after the clock is set back", async () => {
    const { agent } = await start();
    await say(agent, livesIn("Graz"));
    await say(agent, livesIn("Linz"));
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 86400e3 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await homes(agent)).toEqual(["Linz"]);
    const { change } = await say(agent, livesIn("Wels"));
    expect(await homes(agent)).toEqual(["Wels"]);
    expect((await agent.call("history", { since: "1m" })).changes[0].id).toBe(change);
    vi.useRealTimers();
    expect(await homes(agent)).toEqual(["Wels"]);
  });

  test.each([false, true])("a write under a clock far ahead leaves the present alone (a move: %s)", async (moves) => {
    const { db, agent } = await start();
    const year = new Date().getUTCFullYear();
    await say(agent, livesIn("Graz"), { about: "Kim", text: "Has a lease", validUntil: String(year + 2) });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(year + 50) });
    onTestFinished(() => void vi.useRealTimers());
    const ahead = await say(agent, moves ? livesIn("Linz") : { about: "Ola", text: "Sings" });
    vi.useRealTimers();
    expect(await homes(agent)).toEqual(moves ? ["Linz"] : ["Graz", "Has a lease"]);
    await say(agent, { about: "Pia", text: "Rows" });
    expect(await homes(agent)).toEqual(moves ? ["Has a lease", "Linz"] : ["Graz", "Has a lease"]);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3600e3 });
    const { change } = await say(agent, livesIn("Wels"));
    expect(await homes(agent)).toEqual(["Has a lease", "Wels"]);
    expect((await agent.call("undo", { since: "5m" })).undone).toEqual([change]);
    await agent.call("undo", { changes: [ahead.change] });
    expect(await homes(agent)).toEqual(["Graz", "Has a lease"]);
    expect((await cairn(["doctor"], { db })).stdout).toContain("no problems");
  });

  test("a clock set back before a long history moves none of its dates", async () => {
    const { agent } = await start();
    const now = Date.now();
    onTestFinished(() => void vi.useRealTimers());
    vi.useFakeTimers({ toFake: ["Date"], now: now - 30 * 86400e3 });
    await say(agent, livesIn("Graz"));
    vi.setSystemTime(now);
    await say(agent, livesIn("Linz"));
    vi.setSystemTime(Date.UTC(2001));
    await say(agent, { about: "Ola", text: "Sings" });
    expect(await factsOf(agent)).toMatchObject([{ to: "Linz", validFrom: new Date(now).toISOString() }]);
  });

  test.each([
    ["late news", undefined, false, ["Graz"]],
    ["moves in one call", undefined, true, ["Graz"]],
    ["an end that is still to come", "2999", false, ["Graz"]],
    ["an end of its own", "2023", false, []],
    ["an end that has passed", "2024", true, []],
  ])("a value cut short as it was stored gets its own end back: %s", async (_, validUntil, together, expected) => {
    const { agent } = await start();
    const [graz, linz] = [livesIn("Graz", { validFrom: "2020", validUntil }), livesIn("Linz", { validFrom: "2023" })];
    const { facts } = await (together ? say(agent, graz, linz) : say(agent, linz));
    if (!together) await say(agent, graz);
    const { change } = await agent.call("forget", { ids: [facts.at(-1).id] });
    expect(await homes(agent)).toEqual(expected);
    await agent.call("undo", { changes: [change] });
    expect(await homes(agent)).toEqual(["Linz"]);
  });

  test.each([false, true])(
    "a value that two wrong ones cut short in turn holds again (late news: %s)",
    async (late) => {
      const { agent } = await start();
      const graz = livesIn("Graz", { validFrom: "2020" });
      if (!late) await say(agent, graz);
      const linz = await say(agent, livesIn("Linz", { validFrom: "2023" }));
      if (late) await say(agent, graz);
      const wels = await say(agent, livesIn("Wels", { validFrom: "2021" }));
      await agent.call("forget", { ids: [linz.facts[0].id] });
      expect(await homes(agent)).toEqual(["Wels"]);
      await agent.call("forget", { ids: [wels.facts[0].id] });
      expect(await homes(agent)).toEqual(["Graz"]);
    },
  );

  test("forget points to names when it is given a name as an id", async () => {
    const { agent } = await start();
    await say(agent, livesIn("Graz"));
    await expect(agent.call("forget", { ids: ["kim"] })).rejects.toMatchObject({
      fix: expect.stringContaining("--names kim"),
    });
    expect((await agent.call("forget", { ids: ["Nobody"] })).missing).toEqual(["Nobody"]);
    expect(await homes(agent)).toEqual(["Graz"]);
  });

  test("no write closes a cycle of prerequisites between topics", async () => {
    const { owner, agent } = await start();
    const before = (about: string, to: string, relation = "prerequisite") => ({ about, relation, to });
    await owner.call("curriculum", { edits: ["A", "B", "C"].map((name) => ({ action: "add", name })) });
    const { facts } = await say(agent, before("A", "B"), before("B", "C"), before("C", "A", "related_to"));
    await say(agent, before("C", "plain"));
    await owner.call("policy", { name: "gated" });
    const proposed = await say(agent, before("C", "A"));
    const writes = [
      ["remember", { facts: [before("C", "A", "Prerequisite")] }],
      ["remember", { facts: [before("A", "A")] }],
      ["revise", { edits: [{ action: "correct", id: facts[2].id, relation: "prerequisite" }] }],
      ["revise", { edits: [{ action: "merge", name: "plain", into: "A" }] }],
      ["revise", { edits: [{ action: "merge", name: "A", into: "plain" }] }],
      ["keep", { ids: [proposed.facts[0].id] }],
      ["import", { file: file("a.csv", "name,relation,to\nC,prerequisite,A\n") }],
    ];
    for (const [name, input] of writes) expect(await owner.failure(name, input), name).toBe("prerequisite_cycle");
    expect((await say(owner, before("X", "Y"), before("Y", "X"))).created).toEqual(["X", "Y"]);
  });
});
