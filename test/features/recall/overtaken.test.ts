import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";

describe.each(databases)("a passage whose fact has ended, on $name", ({ createDatabase }) => {
  test("goes behind what holds now, but not for a question about the past or another matter", async () => {
    const { call } = await connect({ db: await createDatabase() });
    const old = "The choir rehearses in the chapel. Tenors bring their own folders.";
    const latest = "After a long debate about heating, parking and the piano, the choir now rehearses at the school.";
    await call("ingest", { source: "spring", date: "2024-03-01", text: old });
    await call("ingest", { source: "autumn", date: "2024-10-01", text: latest });
    const best = async (query) => (await call("recall", { query, kinds: ["passage"] })).results[0].text;
    const quote = "The choir rehearses in the chapel";
    const { facts } = await call("remember", {
      source: "spring",
      facts: [{ about: "choir", text: "Meets in the chapel", quote }],
    });
    expect(await best("choir rehearses")).toBe(old);

    await call("revise", { edits: [{ action: "end", id: facts[0].id, validUntil: "2024-10-01" }] });
    expect(await best("where the choir rehearses")).toBe(latest);
    expect(await best("where the choir used to rehearse")).toBe(old);
    expect(await best("tenors folders")).toBe(old);
  });
});
