import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";

const openConsole = useConsole();

const say = async (client, ...facts) =>
  (await client.call("remember", { facts: facts.map((fact) => ({ about: "Mira", ...fact })) })).facts.map(
    ({ id }) => id,
  );
const notes = (count: number, word: string) => Array.from({ length: count }, (_, n) => ({ text: `${word} ${n}` }));

async function standings(client) {
  const [found] = (await client.call("open", { names: ["Mira"] })).entities;
  return Object.fromEntries(found.facts.map(({ text, standing }) => [text, standing]));
}

describe.each(databases)("the inbox on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  browserTest("a click or a key decides only what was shown, and says what that ends", async () => {
    const db = await createDatabase();
    const { server, page, see, press, toast, visit, findings } = await openConsole(db);
    const claude = await connect({ db });
    const owner = server.rest({ token: await page.evaluate("localStorage.getItem('cairn.token')") });
    const row = (text: string) => page.locator(".item", { has: page.locator(".statement", { hasText: text }) });
    const [tea] = await say(claude, { text: "Likes tea" }, { text: "Sings" }, { text: "Skis" }, { text: "Rows" });

    // The events carry their own times, so the gaps are exact however slow the machine is.
    const input = await page.context().newCDPSession(page);
    let { x, y } = await row("Rows").getByRole("button", { name: "Keep" }).boundingBox();
    const start = Date.now();
    async function click(after: number, clickCount = 1) {
      const at = { x: x + 8, y: y + 8, button: "left", clickCount, timestamp: (start + after) / 1000 };
      for (const type of ["mousePressed", "mouseReleased"])
        await input.send("Input.dispatchMouseEvent", { type, ...at });
    }
    await click(0);
    await row("Rows").waitFor({ state: "detached" });
    for (const after of [30, 400]) await click(after);
    expect(await page.locator(".item").count()).toBe(3);
    await click(700);
    await see("2 new facts");
    expect(await standings(claude)).toMatchObject({ Rows: "kept", Skis: "kept", Sings: "unreviewed" });

    await page.route("**/v1/undo", (route) => route.abort(), { times: 1 });
    await page.keyboard.press("u");
    await page.locator(".toast.failed").waitFor();
    await page.keyboard.press("u");
    await see("Undone: Kept “Mira: Skis”", toast);
    expect(await standings(claude)).toMatchObject({ Rows: "kept", Skis: "unreviewed" });

    const overtake = (operation: string, text: string) =>
      page.route(
        `**/v1/${operation}`,
        async (route) => {
          await claude.call("revise", { edits: [{ action: "correct", id: tea, text }] });
          await route.continue();
        },
        { times: 1 },
      );
    await overtake("keep", "Likes gin");
    await press("Keep all 3");
    await see("Changed since you read it", row("Likes gin"));
    await see("a correction of “Mira: Likes tea”", row("Likes gin"));
    await visit("entity?name=Mira");
    await overtake("pin", "Likes rum");
    await press("Pin", page.locator(".fact", { hasText: "Likes gin" }));
    await see("Likes rum");
    await see("Nothing was decided", toast);
    expect(await standings(claude)).toMatchObject({ "Likes rum": "unreviewed", Sings: "unreviewed" });

    const [allergy] = await say(owner, { text: "Allergic to nuts" });
    await owner.call("policy", { name: "gated" });
    await say(
      claude,
      { text: "Likes hiking", replaces: allergy, validFrom: "2024-05" },
      { text: "Likes port", replaces: tea },
    );
    await visit("inbox");
    await see("would end “Mira: Allergic to nuts”, which is kept. That would end in May 2024.", row("Likes hiking"));
    await see("Keeping these 4 would end 1 fact: “Mira: Likes rum” (unreviewed)");
    expect(await findings()).toEqual([]);
    await press("Keep the other 4");
    await see("1 proposal to check");
    expect(await standings(claude)).toMatchObject({ "Allergic to nuts": "kept", "Likes port": "kept" });

    await say(owner, { relation: "lives_in", to: "Graz" });
    await say(claude, { relation: "visits", to: "Porto" });
    await press("Edit", row("Porto"));
    await page.getByLabel("Relation").fill("lives_in");
    await page.keyboard.press("Enter");
    await see("Not saved yet. Keeping it would end “Mira lives in Graz”, which is kept.");
    await page.keyboard.press("Enter");
    await see("Corrected and kept", toast);

    await owner.call("policy", { name: "open" });
    const [, , swims] = await say(claude, { text: "Dives" }, { text: "Surfs" }, { text: "Swims" });
    await press("Edit", row("Swims"));
    await claude.call("revise", { edits: [{ action: "correct", id: swims, text: "Sails" }] });
    await page.keyboard.press("Enter");
    await see("Changed since you read it", row("Sails"));
    await press("Cancel", row("Sails"));

    // A person may have set double clicks slower than usual, which the system's count tells.
    ({ x, y } = await row("Sails").getByRole("button", { name: "Reject" }).boundingBox());
    await click(2000);
    await see("Rejected “Mira: Sails”", toast);
    await click(2030);
    await click(2900, 2);
    expect(await row("Surfs").count()).toBe(1);
    expect(await standings(claude)).toMatchObject({ Surfs: "unreviewed", Dives: "unreviewed" });
  });
});

describe.each(databases.slice(0, 1))("a flood of facts on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  browserTest("leaves the current row in place, and is undone by its writer after a whole preview", async () => {
    const { page, agent, see, press, dialog, toast, visit, problems } = await openConsole(await createDatabase());
    const [claude, bot] = [agent(), agent("bot")];
    const [tea] = await say(claude, { text: "Likes tea" }, { text: "Sings" }, { text: "Skis" });
    const row = (text: string) => page.locator(".item", { has: page.locator(".statement", { hasText: text }) });
    const keep = (text: string) => row(text).getByRole("button", { name: "Keep" });
    await keep("Likes tea").hover();
    const hovered = await keep("Likes tea").boundingBox();
    await claude.call("revise", { edits: [{ action: "correct", id: tea, text: "Likes gin" }] });
    await say(claude, { text: "Rows" });
    await see("Rows");
    await see("Changed since you read it", row("Likes gin"));
    expect(await page.locator(".item .statement").allTextContents()).toEqual(
      ["Rows", "Skis", "Sings", "Likes gin"].map((text) => `Mira ${text}`),
    );
    expect(Math.abs((await keep("Likes gin").boundingBox()).y - hovered.y)).toBeLessThan(2);
    await page.mouse.click(hovered.x + 8, hovered.y + 8);
    await see("Nothing was decided", toast);
    await expect.poll(problems).toEqual([expect.stringContaining("409")]);
    await page.keyboard.press("p");
    await see("Pinned “Mira: Likes gin”", toast);
    await press("Keep all 3");
    await page.mouse.move(0, 0);
    await see("All caught up");

    await say(claude, ...notes(20, "Old"));
    await see("Old 19");
    await page.keyboard.press("ArrowDown");
    const current = page.locator(".item[aria-current=true]", { hasText: "Old 18" });
    const { y } = await current.boundingBox();
    await say(bot, ...notes(120, "New"));
    await see("New 119");
    expect(Math.abs((await current.boundingBox()).y - y)).toBeLessThan(2);

    await say(claude, { text: "Latest" });
    await visit("history?writer=bot&since=1h");
    await press("Undo since a time…");
    await see("removes 120 facts", dialog);
    await press("Show more", dialog);
    await see("New 119", dialog);
    await say(bot, { text: "After the preview" });
    await press("Undo", dialog);
    await see("Undid 1 change", toast);
    expect(Object.keys(await standings(claude))).toHaveLength(26);
    expect(problems()).toEqual([]);
  });
});
