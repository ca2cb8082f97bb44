import { readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { databases } from "../support/databases.ts";
import { entity, memoryJsonl } from "../support/graph.ts";
import { scratchFile } from "../support/scratch.ts";

const openConsole = useConsole();
const SLOW = 120_000;

async function standup(agent) {
  const text = "Mira said that she prefers green tea. She leads the billing team. The weather was fine.";
  await agent.call("ingest", { source: "standup", title: "Monday standup", text });
  return agent.call("remember", {
    source: "standup",
    facts: [
      { about: "Mira", type: "person", text: "Prefers tea", quote: "she prefers green tea" },
      { about: "Mira", relation: "leads", to: "Billing", toType: "team", quote: "She leads the billing team" },
      { about: "Mira", text: "Owns a dragon" },
    ],
  });
}

/** An entity's facts as an agent reads them, each with its standing. */
async function standings(agent, name: string) {
  const [found] = (await agent.call("open", { names: [name] })).entities;
  return Object.fromEntries(found?.facts.map((fact) => [fact.text ?? fact.relation, fact.standing]) ?? []);
}

describe.each(databases)("the console on $name", { timeout: SLOW }, ({ createDatabase }) => {
  browserTest("a fact that may be outdated is marked, and settled either way", async () => {
    const { page, agent, see, press, toast, dialog, visit, beforeNext, problems, findings } = await openConsole(
      await createDatabase(),
    );
    const claude = agent();
    for (const port of [3000, 4000])
      await claude.call("remember", { facts: [{ about: "api", text: `Listens on port ${port}` }] });
    await visit("entity?name=api");
    await page.getByRole("button", { name: "May be outdated" }).click();
    await see("Has this changed?");
    expect(await findings()).toEqual([]);
    await press("Both are true");
    await page.getByText("Has this changed?").waitFor({ state: "detached" });
    await toast.getByRole("button", { name: /Undo/ }).click();
    await press("May be outdated. Settle…");
    await press("Replaced");
    await expect.poll(async () => Object.keys(await standings(claude, "api"))).toEqual(["Listens on port 4000"]);
    expect(problems()).toEqual([]);

    const row = (text: string) => page.locator("li.fact", { hasText: text });
    await claude.call("project_create", { name: "other" });
    const { facts } = await claude.call("remember", {
      project: "other",
      facts: [
        { about: "Kim", text: "Rows" },
        { about: "Kim", relation: "lives_in", to: "Graz", validFrom: "2018" },
        { about: "Kim", relation: "lives_in", to: "Porto", validFrom: "2023-04-05T12:00:00Z" },
      ],
    });
    await visit("entity?name=Kim&project=other");
    await press("More for this fact", row("Graz"));
    await press("Start and end dates…");
    await see("Changing the start also keeps this fact.", dialog);
    await dialog.getByLabel("End", { exact: true }).fill("2025");
    await press("Save", dialog);
    await see(/It ends on Apr \d, 2023, where/, toast);

    // Undo means the act on the toast, whichever project is open.
    await press("Keep", row("Rows"));
    await see("Kept", toast);
    await visit("entity?name=api");
    await page.keyboard.press("u");
    await see("Undone: Kept", toast);
    expect((await claude.call("fact", { id: facts[0].id, project: "other" })).standing).toBe("unreviewed");

    // A fact that was reworded unseen is not forgotten, and undo does not reach past that refusal.
    await press("More for this fact", row("port 4000"));
    const [{ id }] = (await claude.call("open", { names: ["api"] })).entities[0].facts;
    await beforeNext("fact", () => claude.call("revise", { edits: [{ action: "correct", id, text: "Has no port" }] }));
    await press("Forget");
    await page.keyboard.press("u");
    await see("Your last act has no undo: Nothing was decided", toast);
    expect(Object.keys(await standings(claude, "api"))).toEqual(["Has no port"]);
  });

  browserTest("rules lead the inbox in a group of their own, and are made and unmade", async () => {
    const { page, agent, see, visit, problems, findings } = await openConsole(await createDatabase());
    const claude = agent();
    const about = "api";
    await claude.call("remember", { facts: [{ about, text: "Be brief today", rule: true }] });
    await claude.call("remember", { facts: [{ about, text: "Use pnpm" }] });
    const rules = async () =>
      (await claude.call("open", { names: [about] })).entities[0].facts.map(({ rule, standing }) => [rule, standing]);
    await see("Use pnpm");
    expect(await page.locator(".group h2").allTextContents()).toEqual(["Rules from claude-code", "claude-code"]);
    expect(await findings()).toEqual([]);
    await page.keyboard.type("mm");
    await expect.poll(rules).toEqual([
      [undefined, "kept"],
      [true, "kept"],
    ]);
    await visit("entity?name=api");
    await page.locator(".fact", { hasText: "Use pnpm" }).getByRole("button", { name: "More for this fact" }).click();
    await page.getByText("Not a rule").click();
    await expect.poll(async () => (await rules())[1]).toEqual([undefined, "kept"]);
    expect(problems()).toEqual([]);
  });

  browserTest("the inbox fills live, is cleared by keyboard, and leaves a selection or an edit alone", async () => {
    const { server, page, agent, see, press, toast, dialog, problems, visit } = await openConsole(
      await createDatabase(),
    );
    const [claude, cursor] = [agent(), agent("cursor")];
    const { keyboard } = page;
    await see("cairn setup");
    await standup(claude);
    await see("Owns a dragon");
    const group = page.getByRole("region", { name: /^claude-code/ });
    expect(await group.locator("mark").allTextContents()).toEqual([
      "She leads the billing team",
      "she prefers green tea",
    ]);

    await keyboard.type("rk");
    await expect.poll(() => standings(claude, "Mira")).toEqual({ "Prefers tea": "unreviewed", leads: "kept" });
    await keyboard.press("u");
    await see(/Undone: Kept “Mira leads Billing/, toast);
    await see("Billing", page.locator("[aria-current=true] .claim"));
    await keyboard.press("ArrowDown");
    await keyboard.press("e");
    await keyboard.type(", green");
    await cursor.call("remember", { facts: ["Rows", "Sings", "Skis"].map((text) => ({ about: "Oskar", text })) });
    await see("Memory has changed");
    expect(await page.getByText("Sings").count()).toBe(0);
    await keyboard.press("Enter");
    await see("Sings");
    expect(await standings(claude, "Mira")).toEqual({ "Prefers tea, green": "kept", leads: "unreviewed" });

    await page.getByRole("checkbox", { name: "Select all from cursor" }).check();
    await cursor.call("remember", { facts: [{ about: "Oskar", text: "Bakes" }] });
    await see("Memory has changed");
    await see("3 selected");
    await keyboard.press("Shift+R");
    await dialog.getByLabel("Reason").fill("Those were jokes");
    await keyboard.press("Enter");
    await see("Bakes");
    const again = await cursor.call("remember", { facts: [{ about: "Oskar", text: "Sings" }] });
    expect(again.facts).toMatchObject([{ status: "rejected", reason: expect.stringContaining("jokes") }]);
    await press("Undo", toast);
    await see("Sings");
    await press("Keep all 4");
    await press("Keep it");
    await see("All caught up");

    await visit("settings");
    await page.getByRole("radio", { name: /Gated/ }).check();
    await see("now gated", toast);
    await page.getByRole("radio", { name: /Read-only/ }).check();
    await see("now read-only", toast);
    await press("Undo", toast);
    await see("Undone: The policy is now read-only", toast);
    await page.getByRole("radio", { name: /Gated/, checked: true }).waitFor();
    await claude.call("remember", { facts: [{ about: "Mira", text: "Runs" }] });
    await keyboard.press("1");
    await see("Proposed");
    await keyboard.press("p");
    await expect.poll(() => standings(claude, "Mira")).toMatchObject({ Runs: "pinned", leads: "kept" });

    const owner = server.rest({ token: await page.evaluate("localStorage.getItem('cairn.token')") });
    const home = await owner.call("remember", { facts: [{ about: "Mira", relation: "lives_in", to: "Graz" }] });
    await owner.call("pin", { ids: [home.facts[0].id] });
    await claude.call("remember", {
      facts: [
        { about: "Mira", relation: "lives_in", to: "Porto" },
        { about: "Mira", text: "Swims" },
      ],
    });
    await see("would end “Mira lives in Graz”");
    await keyboard.press("a");
    await expect.poll(() => standings(claude, "Mira")).toMatchObject({ Swims: "kept", lives_in: "pinned" });
    await see("1 proposal to check");
    expect(problems()).toEqual([]);
  });

  browserTest("search leads to an entity, which is edited, renamed, merged and erased, and to its source", async () => {
    const { page, agent, see, press, toast, dialog, problems, visit } = await openConsole(await createDatabase());
    const claude = agent();
    await standup(claude);
    await claude.call("remember", { facts: [{ about: "M. Novak", text: "Plays the cello", validFrom: "2019-05" }] });

    await page.keyboard.press("/");
    await page.getByRole("searchbox").fill("green tea");
    const { results } = await claude.call("recall", { query: "green tea" });
    const reasons = results.flatMap(({ why }) => why.split("; "));
    await expect
      .poll(() => page.getByRole("list", { name: "Why it matched" }).getByRole("listitem").allTextContents())
      .toEqual(reasons);
    await page.getByRole("link", { name: "Mira" }).first().click();

    const row = (text: string) =>
      page.getByRole("region", { name: "Facts" }).getByRole("listitem").filter({ hasText: text });
    await press("Edit", row("Owns a dragon"));
    await page.getByRole("textbox").fill("Owns a kayak");
    await press("Save");
    await press("Pin", row("Owns a kayak"));
    await see("Pinned", row("Owns a kayak"));
    await press("Add a link");
    await page.getByLabel("Relation").fill("lives_in");
    await page.getByLabel("To", { exact: true }).fill("Graz");
    await press("Add");
    await see("Graz", page.getByRole("region", { name: "Links" }));

    await press("Rename");
    for (const [name, refusal] of [
      [" ", "the name must not be blank."],
      ["x".repeat(2000), "the name is over the limit of 1 KB a name. Make it shorter."],
    ]) {
      await dialog.getByLabel("Name").fill(name);
      await press("Save", dialog);
      await see(refusal, dialog);
      expect(await dialog.getByRole("alert").innerText()).toBe(`Nothing was done: ${refusal}`);
    }
    expect(problems().filter((problem) => !/4\d\d.*v1\/revise/.test(problem))).toEqual([]);
    await dialog.getByLabel("Name").fill("Mira Novak");
    await dialog.getByLabel("Tags").fill("staff, remote");
    await press("Save", dialog);
    await see("#remote");
    await visit("entities");
    await page.getByRole("link", { name: "M. Novak" }).click();
    await press("More for this entity");
    await press("Merge into…");
    await dialog.getByLabel("Into").fill("Mira Novak");
    await press("Merge", dialog);
    await see("Also called");
    await see("May 2019", page.getByRole("region", { name: "Timeline" }));
    expect(await standings(claude, "Mira Novak")).toMatchObject({
      "Owns a kayak": "pinned",
      "Plays the cello": "unreviewed",
    });

    await press("More for this fact", row("Prefers tea"));
    await press("Erase…");
    await see("This destroys 1 fact", dialog);
    expect(await dialog.getByRole("button", { name: "Erase for good" }).isDisabled()).toBe(true);
    await dialog.getByRole("textbox").fill("erase");
    await press("Erase for good");
    await see("Erased", toast);
    await row("Prefers tea").waitFor({ state: "detached" });

    await visit("sources");
    await page.getByRole("link", { name: "Monday standup" }).click();
    await see("Mira Novak leads Billing");
    expect(await page.locator("mark").allTextContents()).toEqual(["She leads the billing team"]);
    expect(await page.getByRole("main").textContent()).not.toContain("green tea");
    await press("Forget");
    await see("No sources here");
    await press("Undo", toast);
    await see("Monday standup");
    expect(problems()).toEqual([]);
  });

  browserTest("the graph expands, filters and goes back in time, and history previews and undoes", async () => {
    const { page, agent, see, press, toast, dialog, problems, visit } = await openConsole(await createDatabase());
    const [claude, cursor] = [agent(), agent("cursor")];
    await claude.call("remember", {
      facts: [
        { about: "Mira", type: "person", relation: "lives_in", to: "Porto", toType: "place", validFrom: "2018" },
        { about: "Mira", relation: "lives_in", to: "Graz", toType: "place", validFrom: "2023" },
        { about: "Oskar", type: "person", tags: ["staff"], relation: "mentors", to: "Mira", validFrom: "2022" },
        { about: "Oskar", relation: "leads", to: "Billing", toType: "team" },
      ],
    });
    const map = (holds: string) => page.getByRole("img", { name: `Map of ${holds}`, exact: true });
    expect(
      await page.evaluate("performance.getEntriesByType('resource').some(({ name }) => name.includes('canvas'))"),
    ).toBe(false);
    await visit("graph?name=Mira");
    const canvas = map("3 entities and 2 links");
    const position = await canvas.evaluate((element) => element._cyreg.cy.$("[label = 'Oskar']").renderedPosition());
    await canvas.click({ position });
    await map("4 entities and 3 links").waitFor();
    await page.getByRole("slider").press("Home");
    await map("3 entities and 1 link").waitFor();
    await page.getByRole("slider").press("End");
    await press("Reset");
    await page.getByLabel("Type").selectOption("person");
    await map("2 entities and 1 link").waitFor();
    await page.getByLabel("Tag").selectOption("staff");
    await map("1 entity and 0 links").waitFor();

    const { facts } = await cursor.call("remember", { facts: [{ about: "Mira", text: "Prefers black tea" }] });
    await cursor.call("revise", { edits: [{ action: "correct", id: facts[0].id, text: "Prefers green tea" }] });
    await visit("history");
    await page.getByRole("button", { name: /Prefers green tea/ }).click();
    await see("green", page.locator("ins"));
    await see("black", page.locator("del"));
    const undo = page.getByRole("button", { name: "Undo…" });
    await undo.first().click();
    await see("takes back 1 change", dialog);
    await press("Its connection");
    await see("takes back 2 changes", dialog);
    await press("All since");
    await dialog.getByLabel("Since").fill("2020-01-01T00:00");
    await see("takes back 3 changes", dialog);
    await press("Cancel");
    expect(problems()).toEqual([]);

    await undo.nth(1).click();
    await see("Later changes build on this.", dialog);
    await see(/Corrected “Mira: Prefers green tea” by cursor/, dialog);
    expect(await dialog.innerText()).not.toContain("cascade");
    await press("Include them", dialog);
    await see("takes back 2 changes", dialog);
    expect(await standings(claude, "Mira")).toHaveProperty("Prefers green tea");
    await press("Undo", dialog);
    await see("Undid 2 changes", toast);
    expect(Object.keys(await standings(claude, "Mira")).sort()).toEqual(["lives_in", "mentors"]);

    const late = await cursor.call("remember", { facts: [{ about: "Ines", text: "Rows" }] });
    await see("Ines");
    await undo.first().click();
    await see("takes back 1 change", dialog);
    await cursor.call("revise", { edits: [{ action: "correct", id: late.facts[0].id, text: "Sails" }] });
    await press("Undo", dialog);
    await see("memory changed after the preview", dialog);
    await press("Include them", dialog);
    await see("takes back 2 changes", dialog);
    expect(problems().filter((problem) => !/409.*v1\/undo/.test(problem))).toEqual([]);
  });

  browserTest("settings manage projects, files and tokens, and upkeep fixes one finding at a time", async () => {
    const { server, page, see, press, toast, dialog, problems, visit, link } = await openConsole(
      await createDatabase(),
    );
    await visit("settings");
    await press("New project");
    await dialog.getByLabel("Name").fill("work");
    await press("Create");
    await see("Created work", toast);
    await page.getByRole("link", { name: "Settings" }).click();
    await press("Rename work");
    await dialog.getByLabel("Name").fill("office");
    await press("Rename", dialog);
    await see("Project renamed", toast);
    const names = ["Mira Novak", "mira novak"];
    const file = scratchFile("memory.jsonl", memoryJsonl(names.map((name) => entity(name, [`Signs as ${name}`]))));
    await page.getByLabel("Import a file").setInputFiles(file);
    await press("Import", dialog);
    await see("Imported 2 entities and 2 facts", toast);

    const entities = async () => (await server.rest().call("status", { project: "office" })).counts.entities;
    await page.getByRole("link", { name: "Upkeep" }).click();
    const merge = page.getByRole("main").getByRole("button", { name: /^Merge/ });
    await merge.waitFor();
    expect(await entities()).toBe(2);
    await merge.click();
    await see("Done: Merge", toast);
    expect(await merge.count()).toBe(0);
    expect(await entities()).toBe(1);
    await press("Undo", toast);
    await merge.waitFor();

    await page.getByRole("link", { name: "Settings" }).click();
    await page.getByLabel("Export format").selectOption("memory");
    const [download] = await Promise.all([page.waitForEvent("download"), press("Export this project")]);
    expect(download.suggestedFilename()).toMatch(/^cairn-.*-memory\.jsonl$/);
    const lines = readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n");
    expect(lines.map((line) => JSON.parse(line).name)).toEqual(names);

    async function newToken(user: string) {
      await press("New token");
      await dialog.getByLabel("Whom it is for").fill(user);
      await press("reader");
      await press("Create");
      const tokens = page.getByRole("region", { name: "Tokens" });
      await see(user, tokens);
      return tokens.locator("code").textContent();
    }
    const revoked = await newToken("Oskar");
    await page.getByRole("button", { name: /^Revoke the token for “Oskar”, reader, t\w+$/ }).click();
    await see("reader", dialog);
    await press("Revoke", dialog);
    await see("No tokens are in use");
    expect((await server.rest({ token: revoked }).post("status")).status).toBe(401);
    const reader = await newToken("Ines");
    await press("Delete office");
    await dialog.getByRole("textbox").fill("office");
    await press("Delete for good");
    await see("Deleted office", toast);
    expect((await server.rest({ token: reader }).post("status", { project: "office" })).status).toBe(404);

    await press("Sign out");
    await see("Sign in to Cairn");
    // A poll that was under way may meet the project's old name, or the ended session.
    expect(problems().filter((problem) => !/40[14].*v1\/(pulse|inbox|rejections|extractions)/.test(problem))).toEqual(
      [],
    );
    await page.goto(link);
    await page.getByRole("alert").waitFor();
    await page.getByLabel("Or paste a token").fill(reader);
    await press("Sign in");
    await page.getByRole("link", { name: "Settings" }).click();
    await see("Signed in as Ines (reader)");
    expect(await page.getByRole("button", { name: /^New / }).count()).toBe(0);
  });
});
