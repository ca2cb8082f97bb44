import { expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";
import { pdfOf } from "../support/documents.ts";
import { cairnJson } from "../support/process.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";

const openConsole = useConsole();

browserTest(
  "a text outlasts Esc, a name in use is asked about, and versions go back",
  { timeout: 120_000 },
  async () => {
    const db = createSqliteFile();
    const folder = scratchFolder();
    scratchFile("plan.md", "We ship in May.", folder);
    const { path } = await cairnJson(["follow", folder, "--as-owner"], { db });
    const { page, agent, see, press, visit, toast, dialog, findings, problems } = await openConsole(db);
    const { call } = agent();
    const textOf = async (name: string) => (await call("document_read", { names: [name] })).documents[0].text;
    await call("ingest", { source: "menu", text: "Soup on Monday." });
    const field = dialog.getByLabel("Text", { exact: true });
    async function begin(text: string) {
      await visit("sources");
      await press("Add a text");
      await dialog.getByLabel("Name", { exact: true }).fill("menu");
      await field.fill(text);
      await dialog.getByLabel("Draw facts from it").uncheck();
      await see("There is already a source named “menu”", dialog);
    }

    await begin("Fish on Friday.");
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
    await see("Discard what you entered?", dialog);
    expect(await findings()).toEqual([]);
    await press("Keep editing");
    expect(await field.inputValue()).toBe("Fish on Friday.");
    expect(await dialog.getByRole("button", { name: "Add", exact: true }).isDisabled()).toBe(true);
    await dialog.getByLabel("Add to it").check();
    await press("Add", dialog);
    await see("Added 1 passage to menu", toast);

    await begin("Bread on Sunday.");
    await dialog.getByLabel("Use another name").click();
    await expect
      .poll(() => dialog.getByLabel("Name", { exact: true }).inputValue(), { timeout: 15_000 })
      .toBe("menu (2)");
    await press("Add", dialog);
    await see("Stored 1 passage", toast);

    await begin("Stew on Tuesday.");
    await dialog.getByLabel("Make a new version").check();
    await press("Add", dialog);
    await see("Stored a new version of menu", toast);
    expect(await textOf("menu")).toBe("Stew on Tuesday.");

    await press("Versions 3");
    await see(/^Written by /);
    await page.getByLabel("Compare with").selectOption({ index: 1 });
    await page.locator("del", { hasText: "Fish on Friday." }).waitFor();
    await page.locator("ins", { hasText: "Stew on Tuesday." }).waitFor();
    expect(await findings()).toEqual([]);
    await page.getByLabel("Version", { exact: true }).selectOption({ index: 1 });
    await press("Go back to this version");
    await see("Went back to version 2", toast);
    expect(await textOf("menu")).toBe("Soup on Monday.\n\nFish on Friday.");

    await visit("sources");
    await press("Add a text");
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "detached" });
    await press("Add a text");
    await dialog
      .getByLabel("Choose a file")
      .setInputFiles(scratchFile("report.pdf", pdfOf([[["Sales rose.", 72, 700]]])));
    await see("It adds 1 source and 1 passage.", dialog);
    await press("Import", dialog);
    await see("Imported 1 source and 1 passage", toast);

    await page.getByRole("link", { name: /plan\.md/ }).click();
    await press("Versions 1");
    await see("Read from its file");
    await visit("sources");
    await press(`Unfollow ${path}`);
    await press("Unfollow", dialog);
    await page.getByRole("list", { name: "Followed files and folders" }).waitFor({ state: "detached" });
    expect((await call("status")).following).toBeUndefined();
    await see("plan.md");
    expect(problems()).toEqual([]);

    await visit("source?name=gone");
    await see("It may have been renamed or forgotten.");
    expect(await page.getByRole("alert").textContent()).not.toContain("call open");
    await press("See all sources");
    await see("menu (2)");
  },
);
