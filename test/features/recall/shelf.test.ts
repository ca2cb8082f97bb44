// A search keeps the passages that it read. Whatever changes them, here or elsewhere, must show in the next one.
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { actAs } from "../../support/owner.ts";

const turn = (speaker: string, text: string) => ({ speaker, text, date: "2024-05-02T10:00:00Z" });
const CHAT = [turn("Ines", "Where is the boat moored?"), turn("Tom", "The boat is at Kettlewick, behind the gate.")];
const texts = async ({ call }, query = "boat") =>
  (await call("recall", { query, kinds: ["passage"] })).results.map(({ text }) => text).sort();

describe.each(databases)("a repeated search, on $name", ({ createDatabase }) => {
  test.each(["the same", "another"])("follows what %s process adds, undoes and erases", async (which) => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    const asker = which === "another" ? await connect({ db }) : owner;
    await owner.call("ingest", { source: "chat", messages: CHAT });
    const before = await texts(asker);
    expect(before).toEqual(CHAT.map(({ text }) => text).sort());
    expect(await texts(asker)).toEqual(before);

    const more = turn("Ines", "The boat needs paint.");
    const { change } = await owner.call("ingest", { source: "chat", messages: [...CHAT, more] });
    expect(await texts(asker)).toEqual([...before, more.text].sort());
    await owner.call("undo", { changes: [change] });
    expect(await texts(asker)).toEqual(before);

    await owner.call("erase", { words: ["Kettlewick"] });
    const left = (await texts(asker)).join(" ");
    expect(left).toContain("behind the gate");
    expect(left).not.toContain("Kettlewick");
  });

  test("keeps apart two stores that have the same ids", async () => {
    const [one, other] = [await actAs("owner", await createDatabase()), await actAs("owner", await createDatabase())];
    await one.call("ingest", { source: "chat", messages: [turn("Tom", "The boat is red.")] });
    await other.call("ingest", { source: "chat", messages: [turn("Tom", "The boat is blue.")] });
    expect([await texts(one), await texts(other)]).toEqual([["The boat is red."], ["The boat is blue."]]);
  });

  test("gives the results of a first search, with vectors too", async () => {
    const [db, { env }] = [await createDatabase(), await embeddingsServer()];
    const warm = await connect({ db, env });
    const places = ["harbour", "gate", "shed", "river", "market"];
    const messages = places.flatMap((place) => [
      turn("Ines", `Was the boat near the ${place}?`),
      turn("Tom", `I left the oars at the ${place}.`),
    ]);
    await warm.call("ingest", { source: "chat", messages });
    for (const query of ["boat", "oars at the shed", "where did Tom leave the oars"]) await texts(warm, query);
    const asked = { query: "what did Ines ask about the river" };
    const { results } = await (await connect({ db, env })).call("recall", asked);
    expect(results[0].why).toContain("meaning");
    expect((await warm.call("recall", asked)).results).toEqual(results);
  });
});
