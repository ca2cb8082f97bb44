import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";
import { llmServer } from "../support/llm-server.ts";

const openConsole = useConsole();

const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: "text/plain" });

describe("extraction in the console", { timeout: 120_000 }, () => {
  browserTest("a run shows what was dropped, as text, and why", async () => {
    const { page, agent, see, visit, findings } = await openConsole(createSqliteFile());
    await agent().call("ingest", { source: "standup", text: "Mira works at Acme." });
    const quotes = [{ quote: "Mira works at Acme.", facts: [["ENTITY_ENTITY", "Mira", "owns", "<b>Hooli</b>"]] }];
    await agent().call("extract_submit", { page: (await agent().call("extract_next")).page, quotes });
    await visit("extraction");
    await page.getByText("What was dropped, and why").click();
    await see("Mira owns <b>Hooli</b>");
    await see("The text does not name its object.");
    expect(await findings()).toEqual([]);
  });

  browserTest("a pasted text fails with its cause, is taken up again, and is reviewed and undone as one", async () => {
    const works = { subject: "Mira", predicate: "works_at", object: "Acme", quote: "Mira works at Acme" };
    const leads = { subject: "Oskar", predicate: "leads", object: "Billing", quote: "Oskar leads Billing" };
    const model = await llmServer({
      fault: 401,
      usage: { input: 100_000, output: 10_000 },
      triples: () => [{ ...works, confidence: 0.85 }, leads],
      concepts: (elements) => [
        { element: elements.findIndex(({ name }) => name === "Mira"), concept: "employee", level: "MEDIUM" },
      ],
    });
    const { page, agent, see, press, toast, dialog, visit, findings, problems } = await openConsole(
      createSqliteFile(),
      { ...model.env, CAIRN_SPENDING_CAP: "5" },
    );
    await visit("extraction");
    await see("Nothing has been extracted");
    await page.keyboard.press("n");
    await dialog.getByLabel("Name").fill("standup");
    await dialog.getByLabel("Text", { exact: true }).fill("Mira works at Acme. It rained. Oskar leads Billing.");
    await press("Add", dialog);
    await see(/key/, page.getByRole("alert"));
    await see("It rained");
    expect(await findings()).toEqual([]);

    Object.assign(model, { fault: undefined, hold: ({ kind }) => kind === "concepts" });
    await press("Try again");
    await see("2 new");
    await see("Running");
    model.release();
    await see("Done");

    await visit("extraction");
    // At the list price of $0.15 and $0.60 a million tokens, a call costs 2.1 cents.
    const calls = model.requests.filter(({ answered }) => answered).length;
    const month = page.getByRole("region", { name: "This month" });
    await see(`$${(calls * 0.021).toFixed(3)}`, month);
    await see("of a cap of $5.00", month);
    await see(`${calls}00,000 tokens in`, page.getByRole("list", { name: "Extractions" }));

    await visit("inbox");
    const entry = page.getByRole("region", { name: /^Drawn from standup by .*gpt-4o-mini/ });
    await see("85% confident", entry);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("v");
    await see(leads.quote, page.locator("mark.chosen"));
    await press("Show the words for Mira works at Acme");
    await see(works.quote, page.locator("mark.chosen"));

    await visit("entity?name=Mira");
    await page.getByRole("region", { name: "Concepts" }).getByRole("link", { name: "employee" }).click();
    await see("Mira", page.getByRole("region", { name: "Under this concept" }));
    await visit("history");
    await see(/drawn by .*gpt-4o-mini/);
    expect(await page.locator(".change").count()).toBe(1);

    await visit("inbox");
    await press("Undo…", entry);
    await see("removes", dialog);
    await press("Undo", dialog);
    await see("Undid 1 change", toast);
    expect((await agent().call("status")).counts).toMatchObject({ entities: 0, facts: 0, passages: 0 });
    await visit("extraction");
    await see("Undone");
    expect(problems()).toEqual([]);
  });

  browserTest("a chosen file is read with no model, and rejected whole, past the page that is shown", async () => {
    const { page, agent, see, press, toast, dialog, visit, problems } = await openConsole(createSqliteFile());
    const names = ["Anna", "Maria", "Peter", "David", "Laura", "Sarah", "James", "Thomas"].flatMap((first) =>
      ["Berg", "Novak", "Silva", "Meyer", "Rossi", "Kovac", "Larsen"].map((last) => `${first} ${last}`),
    );
    const text = names.map((name) => `${name} works at Siemens.`).join("\r\n\r\n");
    await visit("sources");
    await press("Add a text");
    await dialog.getByLabel("Choose a file").setInputFiles(file("old.txt", Buffer.from("René", "latin1")));
    await see("old.txt is not UTF-8 text", dialog);
    await dialog.getByLabel("Choose a file").setInputFiles(file("staff.txt", Buffer.from(`\ufeff${text}`, "utf16le")));
    await dialog.getByLabel("Draw facts from it").uncheck();
    await press("Add", dialog);
    await press("Draw facts");
    await see("Done");
    await see("56 new");
    await press("Draw facts");
    await see("All of this source has been read", dialog);
    await press("Cancel", dialog);

    await agent().call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    await visit("inbox");
    await see("Prefers tea");
    await press("Reject all", page.getByRole("region", { name: /^Drawn from staff.txt by .*built-in/ }));
    await see("Rejected 56 facts", toast);
    expect((await agent().call("inbox")).items).toMatchObject([{ text: "Prefers tea" }]);

    await visit("settings");
    const sheet = file("facts.csv", Buffer.from("about,text,validFrom\nZoë,Rows,03/04/2024\n"));
    await page.getByLabel("Import a file").setInputFiles(sheet);
    await see("Choose how the dates are written", dialog);
    expect(problems()).toEqual([]);
    await dialog.getByLabel("Order of CSV dates").selectOption("dmy");
    await press("Import", dialog);
    await see("Imported 1 entity and 1 fact", toast);
    expect((await agent().call("entity", { name: "Zoë" })).facts).toMatchObject([{ validFrom: "2024-04-03" }]);
    expect(problems()).toEqual([]);
  });
});
