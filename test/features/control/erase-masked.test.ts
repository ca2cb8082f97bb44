import { describe, expect, test } from "vitest";
import { piecesOf } from "../../../src/features/control/erase/blanking.ts";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { storedText } from "../../support/stored-text.ts";

const [WIFI, VAULT] = ["tulip-Harbor-91", "Otter!canal77"];

test("what a passage would lose is shown with its secrets masked", () => {
  const was = `The password is ${WIFI} and the admin password is ${VAULT} now`;
  expect(piecesOf(was, was.replace(VAULT, "█".repeat(VAULT.length)))).toEqual([
    { text: "The password is [redacted] and the admin password is ", goes: false },
    { text: "[redacted]", goes: true },
    { text: " now", goes: false },
  ]);
});

describe.each(databases)("erasing what reads mask, on $name", ({ createDatabase }) => {
  test("finds the secret behind a mark or in a record, and erases only that one, wherever it stands", async () => {
    const db = await createDatabase();
    // A profile stores text exactly.
    const profile = await connect({ db, args: ["--profile", "memory"] });
    await profile.call("create_entities", {
      entities: [
        { name: "Wifi", entityType: "thing", observations: [`The guest password is ${WIFI}`] },
        { name: "Vault", entityType: "thing", observations: [`The admin password is ${VAULT}`] },
      ],
    });
    const owner = await actAs("owner", db);
    await owner.call("remember", { facts: [{ about: "Bank", text: "The card password is Zq8!mmel42" }] });
    await owner.call("ingest", { source: "chat", text: `Try ${WIFI} upstairs.` });
    await owner.call("projectCreate", { name: "other" });
    await owner.call("remember", { project: "other", facts: [{ about: "Kim", text: `Typed ${VAULT} twice` }] });

    const pointing = { words: ["Wifi: The guest password is [redacted]"], secrets: true };
    const preview = await owner.call("erase", { ...pointing, dryRun: true });
    expect(preview.secrets).toBe(1);
    expect(preview.found.map(({ table, excerpts }) => [table, excerpts])).toEqual([
      ["facts", ["The guest password is [redacted]"]],
      ["passages", [`Try ${WIFI} upstairs.`]],
    ]);
    const neverStored = { words: ["The card password is [redacted]"], secrets: true, dryRun: true };
    expect(await owner.call("erase", neverStored)).toMatchObject({ secrets: 0, erased: { facts: 1, blanked: 0 } });

    const done = await owner.call("erase", pointing);
    expect(done).toMatchObject({ erased: { facts: 1, blanked: 1 }, left: [] });
    expect(done.found).toBeUndefined();
    expect(await storedText(db)).not.toContain(WIFI.toLowerCase());

    const ids = (await owner.call("entity", { name: "Vault" })).facts.map(({ id }) => id);
    const here = await owner.call("erase", { ids, secrets: true, dryRun: true });
    expect(here.left).toMatchObject([{ project: "other", table: "facts" }]);
    expect(JSON.stringify(here)).not.toContain(VAULT);
    const all = await owner.call("erase", { ids, secrets: true, allProjects: true });
    expect(all).toMatchObject({ secrets: 1, erased: { facts: 2 }, left: [] });
    expect(await storedText(db)).not.toContain(VAULT.toLowerCase());
  });

  test("takes no secret that was not meant, and those that go with an entity", async () => {
    const db = await createDatabase();
    const key = `ghp_${"a1B2c3".repeat(6)}`;
    const said = { Wifi: `The password is ${WIFI}`, Vault: `The password is ${VAULT}`, Git: key };
    const profile = await connect({ db, args: ["--profile", "memory"] });
    await profile.call("create_entities", {
      entities: Object.entries(said).map(([name, text]) => ({ name, entityType: "thing", observations: [text] })),
    });
    const owner = await actAs("owner", db);
    await owner.call("ingest", { source: "chat", text: `Try ${WIFI} upstairs.` });
    const [wifi, vault] = [await owner.call("entity", { name: "Wifi" }), await owner.call("entity", { name: "Vault" })];
    const preview = (input: object) => owner.call("erase", { ...input, secrets: true, dryRun: true });

    const alike = { words: ["The password is [redacted]"] };
    await expect(preview(alike)).rejects.toMatchObject({
      code: "ambiguous_secret",
      details: { ids: [wifi.facts[0].id, vault.facts[0].id] },
    });
    await expect(preview({ words: ["[redacted]"] })).rejects.toThrow("3 different secrets");
    expect((await preview({ words: ["no such text [redacted] at all"] })).secrets).toBe(0);
    expect((await preview({ words: ["Git: [redacted]"] })).secrets).toBe(1);
    for (const input of [
      { ids: [wifi.id] },
      { names: ["Wifi"] },
      { ...alike, ids: [wifi.facts[0].id] },
      { ...alike, shownIn: wifi.facts[0].id },
    ])
      expect(await preview(input)).toMatchObject({ secrets: 1, erased: { facts: 1, blanked: 1 } });

    for (const secrets of [1, 0])
      expect(await owner.call("erase", { words: ["Wifi: The password is [redacted]"], secrets: true })).toMatchObject({
        secrets,
      });
    const stored = await storedText(db);
    expect([WIFI, VAULT, key].map((secret) => stored.includes(secret.toLowerCase()))).toEqual([false, true, true]);
  });

  test("no version tells one masked secret from another", async () => {
    const versions = async (secret: string) => {
      const db = await createDatabase();
      const profile = await connect({ db, args: ["--profile", "memory"] });
      const observations = [`The password is ${secret}`];
      await profile.call("create_entities", { entities: [{ name: "Wifi", entityType: "thing", observations }] });
      const agent = await actAs("agent", db);
      const body = `password = "${secret}"`;
      await agent.call("skillSave", { name: "join", kind: "script", description: "Joins", body });
      const { version, shown } = await agent.call("skillNode", { id: "join" });
      return [(await agent.call("entity", { name: "Wifi" })).facts[0].version, version, shown.body];
    };
    expect(await versions(WIFI)).toEqual(await versions(VAULT));
  });
});
