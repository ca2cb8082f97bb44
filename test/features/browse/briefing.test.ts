import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { serve } from "../../support/serve.ts";

describe.each(databases)("the view of a briefing on $name", { timeout: 60_000 }, ({ createDatabase }) => {
  test("adds the caller's own personal project, and nobody else's", async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    const tell = (client, project, text) => client.call("remember", { project, facts: [{ about: "Note", text }] });
    await owner.call("projectCreate", { name: "shop" });
    await tell(owner, "shop", "Sells tea");
    await tell(owner, "personal", "Sleeps badly");
    await tell(owner, "users/7", "Orders weekly");
    const server = await serve({ db });
    const member = server.rest({ token: await server.token("agent", { user: "ines" }) });
    const guest = server.rest({ token: await server.token("reader", { projects: ["shop"] }) });
    await tell(member, "me", "Rows at dawn");
    const given = async (client, input) =>
      (await client.call("briefing", { project: "shop", ...input })).items.map(({ line }) => line.split("Note: ")[1]);

    expect(await given(owner, {})).toEqual(["Sells tea"]);
    expect(await given(owner, { auto: true })).toEqual(["Sells tea", "Sleeps badly"]);
    expect(await given(member, { auto: true })).toEqual(["Sells tea", "Rows at dawn"]);
    expect(await given(guest, { auto: true })).toEqual(["Sells tea"]);
    expect(await given(owner, { project: "users/7", auto: true })).toEqual(["Orders weekly"]);
  });
});
