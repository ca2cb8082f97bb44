import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";
import { range } from "../support/graph.ts";

const openConsole = useConsole();

describe("learning in the console", { timeout: 120_000 }, () => {
  browserTest("follows a tutor live, and leads by keyboard from the map to a topic and its path", async () => {
    const db = createSqliteFile();
    const { page, agent, see, press, toast, visit, findings, problems } = await openConsole(db);
    const region = (name: string) => page.getByRole("region", { name, exact: true });
    const tutor = agent();
    await tutor.call("project_create", { name: "R&D $HOME" });
    for (const address of ["skills", "learning"]) {
      await visit(`${address}?project=R%26D+%24HOME`);
      const commands = page.locator(`.page-${address} .snippet code`);
      await expect.poll(() => commands.count()).toBe(address === "skills" ? 2 : 1);
      for (const command of await commands.allTextContents())
        expect(command).toContain(` --project 'R&D $HOME' --db '${db}'`);
    }
    const project = "R&D $HOME";
    await tutor.call("curriculum", { project, edits: [{ action: "add", name: "Sums" }] });
    await tutor.call("practice", { project, results: [{ topic: "Sums", mastery: 0.9 }] });
    await see("Ask your agent for more topics", region("Today’s plan"));
    await visit("entities");
    await see("No entities yet");
    await page.getByLabel("Name starts with").fill("x");
    await see("Search also finds aliases");
    await visit("learning");
    await see("No topics yet");

    const odd = "<b>Fractions</b>";
    const edits = [{ name: "Counting" }, { name: odd, requires: ["Counting"] }, { name: "Ratios", requires: [odd] }];
    await tutor.call("curriculum", { edits: edits.map((edit) => ({ action: "add", ...edit })) });
    const results = [
      { topic: "Counting", mastery: 0.9 },
      { topic: odd, rating: "again", misconception: "Adds the denominators", at: "2020-01-01" },
    ];
    await tutor.call("practice", { student: "Ada", results });
    await page.getByLabel("Student").selectOption("Ada");
    await see("1 of 3 topics reached mastery", region("Progress"));
    await see("1 review due by tonight", region("Coming weeks"));
    await see(/^Gap, /, region("Today’s plan"));
    await see(/since (Jan|Dec) \d+, 20\d\d;/, region("Today’s plan"));
    await see("Choose a goal below", region("Today’s plan"));

    await page.getByRole("button", { name: "Counting: Mastered, 90%" }).press("ArrowDown");
    await page.keyboard.press("Enter");
    await see("Adds the denominators", region("Topic"));
    await page.keyboard.press("g");
    await see(`Path to ${odd}`);
    await see("1 of 2 topics left", region("Path"));
    expect(await findings()).toEqual([]);

    await page.keyboard.press("l");
    await see("Needs Counting", page.getByRole("table"));
    await press("SM-2");
    await see("now scheduled by SM-2", toast);
    await page.getByRole("button", { name: "SM-2", pressed: true }).waitFor();

    const verbs = range(9).map((n) => `Irregular verbs ${n}`);
    await tutor.call("curriculum", { edits: verbs.map((name) => ({ action: "add", name })) });
    await visit("learning?student=Ada&goal=&minutes=120");
    const steps = region("Today’s plan").getByRole("list");
    await steps.getByRole("listitem").nth(7).waitFor();
    expect(await steps.evaluate((list) => list.scrollHeight - list.clientHeight)).toBe(0);

    await page.setViewportSize({ width: 390, height: 800 });
    await page.locator(".topic-map .lines:not(.lit)").waitFor({ state: "detached" });
    const pages = page.getByRole("navigation", { name: "Pages" });
    expect(await pages.getByRole("link").count()).toBe(4);
    await press("More", pages);
    expect(await pages.getByRole("link").count()).toBe(12);
    expect(await findings()).toEqual([]);
    await pages.getByRole("link", { name: "History" }).click();
    await page.getByRole("heading", { name: "History" }).waitFor();
    expect(await pages.getByRole("link").count()).toBe(4);
    expect(problems()).toEqual([]);
  });
});
