import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { storedText } from "../../support/stored-text.ts";

const [WIFI, VAULT] = ["tulip-Harbor-91", "Otter!canal77"];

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
});
