import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { connect } from "../support/connect.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";
import { storedText } from "../support/stored-text.ts";

const openConsole = useConsole();
const CODE = "tulip-Harbor-91";

async function confirm({ dialog, press }) {
  await dialog.getByLabel("to confirm").fill("erase");
  await press("Erase for good", dialog);
}

describe.each(databases)("on $name", ({ name, createDatabase }) => {
  browserTest("a password in a fact, a chat and a rejection is erased to the end", { timeout: 120_000 }, async () => {
    const db = await createDatabase();
    const [agent, owner] = [await connect({ db }), await actAs("owner", db)];
    await agent.call("ingest", { source: "chat", text: `Try ${CODE} upstairs.\n\nOr else ${CODE}x, she said.` });
    const { facts } = await agent.call("remember", {
      facts: [
        { about: "Wifi", text: `Opens with ${CODE}` },
        { about: "Router", text: `Has a label that reads ${CODE}` },
      ],
    });
    await owner.call("reject", { ids: [facts[1].id] });
    await owner.call("projectCreate", { name: "work" });
    await owner.call("remember", { project: "work", facts: [{ about: "Kim", text: `Knows ${CODE}` }] });
    const ui = await openConsole(db);
    const { page, visit, see, press, dialog, toast } = ui;
    await visit(`query?q=${encodeURIComponent(`RETURN "${CODE}" AS typed`)}`);
    await page.getByRole("button", { name: /^Run/ }).click();
    await expect.poll(() => page.evaluate("JSON.stringify(localStorage)")).toContain(CODE);

    await owner.call("curriculum", { edits: [{ action: "add", name: "Poems" }] });
    await visit(`learning?student=${CODE}`);
    await expect.poll(() => page.evaluate("localStorage['cairn.learning']")).toContain(CODE);

    await visit(`search?q=${CODE}`);
    await press("Erase this fact…");
    await see("This destroys 1 fact", dialog);
    await confirm(ui);
    await see(`“${CODE}” is still in`, dialog);
    expect(await toast.textContent()).toBe("");
    await press("Erase these words everywhere…", dialog);
    await see(`Has a label that reads ${CODE}`, dialog);
    await see(/This destroys .*1 rejection/, dialog);
    expect(await ui.findings()).toEqual([]);
    await confirm(ui);
    await see("The text is still in 1 passage here and 1 fact in the project “work”", dialog);
    await press("Erase in other projects…", dialog);
    await see("This destroys 1 fact", dialog);
    await confirm(ui);
    await dialog.getByRole("checkbox", { name: `${CODE}x` }).check();
    await press("Erase these spellings…", dialog);
    await see("blanks the words in 1 passage", dialog);
    await confirm(ui);
    await see(/sqlite/i.test(name) ? "Erased for good" : "until VACUUM FULL", toast);

    expect(await storedText(db)).not.toContain(CODE.toLowerCase());
    const kept = await page.evaluate("[location.href, document.body.innerText, JSON.stringify(localStorage)].join()");
    expect(kept).not.toContain(CODE);
    await page.reload();
    for (const before of ["learning", "query"]) {
      await page.goBack();
      await page.locator(`.page-${before}`).waitFor();
      expect(page.url()).not.toContain(CODE);
    }
    expect(ui.problems()).toEqual([]);
  });
});

browserTest("selected, masked and forgotten text is erased, also on a phone", { timeout: 120_000 }, async () => {
  const db = createSqliteFile();
  const profile = await connect({ db, args: ["--profile", "memory"] });
  const observations = [`The guest password is ${CODE}`, "Hums like a quokkafinch"];
  await profile.call("create_entities", { entities: [{ name: "Wifi", entityType: "thing", observations }] });
  const owner = await actAs("owner", db);
  await owner.call("ingest", { source: "chat", text: `Try ${CODE} upstairs.` });
  const { facts } = await owner.call("remember", { facts: [{ about: "Kim", text: "Owes the zebrawood dealer" }] });
  await owner.call("forget", { ids: [facts[0].id] });
  await owner.call("ingest", { source: "call", text: "The router password is otterlantern. I like otterlantern." });
  const quote = "The router password is otterlantern";
  await (await connect({ db })).call("remember", { source: "call", facts: [{ about: "Router", text: quote, quote }] });
  const ui = await openConsole(db);
  const { page, visit, see, press, dialog, toast } = ui;

  await press("Erase this fact…", page.locator(".item", { hasText: "otterlantern" }));
  await expect.poll(() => dialog.locator("del").allTextContents()).toEqual([`${quote}.`]);
  await confirm(ui);
  await see("“otterlantern” is still in 1 passage", dialog);
  await press("Leave it", dialog);
  await visit("source?name=call");
  await see(/^[█ ]+ I like otterlantern\.$/);

  await visit("history");
  await page.getByRole("button", { name: /Forgot/ }).click();
  await press("Erase this fact…");
  await see("This destroys 1 fact", dialog);
  await confirm(ui);
  await see("Erased this fact", toast);

  await visit("entity?name=Wifi");
  const statement = (text: string) => page.getByRole("region", { name: "Facts" }).getByText(text);
  await statement("quokkafinch").selectText();
  await page.keyboard.press("Shift+E");
  expect(await dialog.getByLabel("Words to erase").inputValue()).toBe("Hums like a quokkafinch");
  await dialog.getByLabel("Words to erase").fill("quokkafinch");
  await confirm(ui);
  await statement("quokkafinch").waitFor({ state: "detached" });

  await page.setViewportSize({ width: 390, height: 800 });
  await statement("[redacted]").selectText();
  await press("Erase these words everywhere…");
  await see("blanks the words in 1 passage", dialog);
  await confirm(ui);
  await dialog.waitFor({ state: "detached" });
  await see("Erased for good", toast);
  expect(await storedText(db)).not.toMatch(/tulip-harbor|quokkafinch|zebrawood/);

  const alike = Object.entries({ Shed: "Otter!canal77", Barn: "walrus-Pier-77" });
  await profile.call("create_entities", {
    entities: alike.map(([name, code]) => ({ name, entityType: "thing", observations: [`The password is ${code}`] })),
  });
  await visit("inbox");
  await press("Erase this fact…", page.locator(".item", { hasText: "Shed" }));
  await press("Erase these words everywhere…", dialog);
  await see("the 1 secret behind", dialog);
  await confirm(ui);
  await dialog.waitFor({ state: "detached" });
  const stored = await storedText(db);
  expect(alike.map(([, code]) => stored.includes(code.toLowerCase()))).toEqual([false, true]);
  expect(ui.problems()).toEqual([]);
});

browserTest(
  "each Erase takes its own record, and offers what is left piece by piece",
  { timeout: 120_000 },
  async () => {
    const db = createSqliteFile();
    const profile = await connect({ db, args: ["--profile", "memory"] });
    const observations = ["The password is walrus-Pier-77"];
    await profile.call("create_entities", { entities: [{ name: "Safe", entityType: "thing", observations }] });
    const owner = await actAs("owner", db);
    const ui = await openConsole(db);
    const { page, visit, see, press, dialog, toast } = ui;
    const texts = ["Rides a yak", `Opens with ${CODE}`, "Owes Ann money", "Does the planning", "Juggles limes"];
    const { facts } = await ui.agent().call("remember", { facts: texts.map((text) => ({ about: "Kim", text })) });
    await owner.call("reject", { ids: [facts[0].id] });
    await owner.call("remember", { facts: ["Ann", "Ann Ltd"].map((about) => ({ about, text: "Sells figs" })) });
    await owner.call("ingest", { source: "chat", text: `Try ${CODE} upstairs.` });
    for (const [source, text] of [
      ["diary", "Saw an okapi."],
      ["memo", "Fed the ibis."],
    ])
      await owner.call("ingest", { source, text });
    async function erase(button: string, says: string, within?) {
      await press(button, within);
      await confirm(ui);
      await dialog.waitFor({ state: "detached" });
      await see(says, toast);
    }

    const row = (text: string) => page.locator(".item", { hasText: text });
    await row("planning").getByRole("checkbox").check();
    await erase("Erase this fact…", "Erased this fact", row("Juggles"));
    await row("Juggles").waitFor({ state: "detached" });
    await see("1 selected");
    expect(await row("planning").getAttribute("aria-current")).toBe("true");
    await visit("settings");
    await erase("Erase this rejection…", "Erased this rejection");
    await visit("upkeep");
    await erase("Erase…", "Erased for good");
    await visit("source?name=memo");
    await erase("Erase this passage…", "Erased this passage");

    await visit("source?name=diary");
    await press("Erase…");
    await see("This destroys 1 passage", dialog);
    await owner.call("projectCreate", { name: "work" });
    await visit("inbox?project=work");
    await see("Nothing is remembered yet");
    await see("Facts wait in personal");
    await visit("sources?project=work");
    await page.locator(".page-sources").waitFor();
    expect(await dialog.count()).toBe(0);
    await visit("source?name=diary");
    await erase("Erase…", "Erased this source");
    expect(page.url()).toMatch(/#\/sources$/);

    await owner.call("revise", { edits: [{ action: "correct", id: facts[1].id, text: "Opens with a key" }] });
    await visit("history");
    await page.locator(".change", { hasText: "Opens with" }).getByRole("button", { expanded: false }).first().click();
    await press("Erase this fact…", page.locator(".differences .changed"));
    await see(`Erase “${CODE}” everywhere…`, dialog);
    await confirm(ui);
    await see(`“${CODE}” is still in 1 passage`, dialog);
    await press("Leave it", dialog);

    await visit("entity?name=Ann");
    await press("More for this entity");
    await press("Erase…");
    await confirm(ui);
    const remaining = dialog.getByRole("list", { name: "Remaining" });
    await remaining.getByRole("link", { name: "Ann Ltd" }).waitFor();
    expect(await ui.findings()).toEqual([]);
    await press("Erase this fact…", remaining.getByRole("listitem").filter({ hasText: "Owes Ann money" }));
    await confirm(ui);
    await expect.poll(() => remaining.getByRole("link").allTextContents()).toEqual(["Ann Ltd"]);
    expect(await dialog.getByRole("checkbox", { name: "planning" }).isChecked()).toBe(false);
    await dialog.getByRole("checkbox", { name: "Ann", exact: true }).check();
    await press("Erase these spellings…", dialog);
    await confirm(ui);
    await see("In names, the words now read", dialog);
    const stored = await storedText(db);
    expect(stored).toContain("does the planning");
    expect(stored).not.toMatch(/juggles|a yak|walrus|the ibis|okapi|owes ann|ann ltd/);
  },
);

browserTest("a fact's dates and link are corrected, and its marks are shown", { timeout: 120_000 }, async () => {
  const db = createSqliteFile();
  const ui = await openConsole(db);
  const { page, visit, see, press, dialog, toast } = ui;
  const agent = ui.agent();
  // At any hour, one of these zones is on another day than UTC.
  const timezoneId = new Date().getUTCHours() < 11 ? "Etc/GMT+12" : "Pacific/Kiritimati";
  await (await page.context().newCDPSession(page)).send("Emulation.setTimezoneOverride", { timezoneId });
  const { facts } = await agent.call("remember", {
    facts: [
      { about: "Kim", text: "Rows on Sundays", validFrom: "2019-05", metadata: { ticket: "OPS-7" } },
      { about: "Kim", text: "Teaches a pottery class", validFrom: "2999" },
      { about: "Kim", relation: "works_at", to: "Acme", toType: "company" },
    ],
  });
  const stored = (at: number) => agent.call("fact", { id: facts[at].id });
  const row = (text: string) => page.locator("li.fact", { hasText: text });
  async function save(dates: Record<string, string>) {
    for (const [label, date] of Object.entries(dates)) await dialog.getByLabel(label, { exact: true }).fill(date);
    await press("Save", dialog);
  }
  async function choose(item: string) {
    await press("More for this fact", row("Rows"));
    await press(item);
  }

  await visit("entity?name=Kim");
  await see("Upcoming", row("pottery"));
  await see("ticket: OPS-7", row("Rows"));
  await choose("Start and end dates…");
  await save({ End: "2018" });
  await see("It would end (2018) before it began (May 2019).", dialog);
  await save({ End: "2021-02-30" });
  await see("is not a date", dialog);
  await save({ End: "May 2019" });
  await see("It would end as it began", dialog);
  await save({ Start: "2020-1-5", End: "2021-02-03" });
  await see("Jan 5, 2020 – Feb 3, 2021", row("Rows"));
  await choose("Start and end dates…");
  await save({ Start: "", End: "" });
  await row("Rows").getByText("Ended").waitFor({ state: "detached" });
  expect(Object.keys(await stored(0)).filter((key) => key.startsWith("valid"))).toEqual([]);

  await choose("No longer true");
  await see("Ended", row("Rows"));
  const day = new Date((await stored(0)).validUntil).toLocaleDateString("en-US", {
    dateStyle: "medium",
    timeZone: timezoneId,
  });
  await see(`until ${day}`, row("Rows"));

  await press("Edit", row("Acme"));
  await page.getByLabel("To", { exact: true }).fill("Borealis");
  await see("“Borealis” is new, and will be added.");
  expect(await page.getByLabel("Its type").inputValue()).toBe("company");
  await page.keyboard.press("Enter");
  await see("Corrected", toast);
  expect(await stored(2)).toMatchObject({ relation: "works_at", to: "Borealis" });
  expect((await agent.call("open", { names: ["Borealis"] })).entities[0].type).toBe("company");

  await agent.call("revise", { edits: [{ action: "correct", id: facts[2].id, relation: "advises" }] });
  await page.keyboard.press("u");
  await see("Could not undo: Corrected", toast);
  await press("See which", toast);
  await see("Corrected “Kim advises Borealis” by claude-code", dialog);
  await press("Cancel", dialog);
  ui.problems();

  const hosted = async (text: string) =>
    (await agent.call("remember", { facts: [{ about: "api", text }] })).facts[0].id;
  const older = await hosted("Runs on Node 18");
  await hosted("Runs on Node 22");
  await (await actAs("owner", db)).call("pin", { ids: [older] });
  await visit("search?q=api+node");
  await press("May be outdated. Settle…");
  await see("Runs on Node 22", dialog);
  await see("“Replaced” changes 1 pinned fact", dialog);
  expect(await ui.findings()).toEqual([]);
  await press("Replaced", dialog);
  await dialog.waitFor({ state: "detached" });
  expect((await agent.call("fact", { id: older })).ended).toBe(true);
  await page.getByRole("searchbox").fill("pottery class");
  await see("Upcoming");
  await agent.call("remember", {
    facts: [{ about: "Taxes", type: "task", text: "File them", tags: ["due:2030-04-15"] }],
  });
  await page.getByRole("searchbox").fill("taxes");
  await see("due Apr 15, 2030", page.locator(".hits"));
  expect(ui.problems()).toEqual([]);
});
