import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";

const openConsole = useConsole();

describe("queries in the console", { timeout: 120_000 }, () => {
  browserTest("lead from a starter to a table, a graph and an entity, and mark a mistake where it is", async () => {
    const { page, agent, see, press, visit, findings, problems } = await openConsole(createSqliteFile());
    const [odd, relation] = ["<img src=x onerror=alert(1)>", "knows`]->() //\\u0060"];
    await agent().call("remember", {
      facts: [{ about: odd, type: "person", relation, to: "Mira", validFrom: "2020" }],
    });
    const editor = page.getByRole("textbox", { name: "Query" });
    const table = page.getByRole("table");
    async function run(query: string): Promise<void> {
      await editor.fill(query);
      await editor.press("Control+Enter");
    }

    await visit("query");
    await page.getByRole("button", { name: /^Follow/ }).click();
    await see(relation, table);
    await table.getByRole("link", { name: odd }).waitFor();
    expect(await findings()).toEqual([]);

    await press("Graph");
    await page.getByRole("img", { name: "Map of 2 nodes and 1 link" }).waitFor();
    await page.getByRole("list", { name: "On the map" }).getByText("Mira").click();
    await page.getByRole("link", { name: "Open" }).click();
    await page.getByRole("heading", { name: "Mira", level: 1 }).waitFor();
    await page.goBack();
    await page.getByRole("img", { name: "Map of 2 nodes and 1 link" }).waitFor();

    await editor.fill("MATCH ()-->({name: $name}) RETURN 'links: ' + toString(count(*))");
    await page.getByLabel("Parameters").fill('{"name": "Mira"}');
    await page.keyboard.press("Control+Enter");
    await see("links: 1", table);
    await page.getByLabel("As of").fill("2019-01-01");
    await press("Run");
    await see("links: 0", table);

    await run("MATCH (n:Persn) RETURN n");
    await see('no label "Persn"');
    await run(`UNWIND range(1, 100) AS n RETURN n, '${"x ".repeat(2500)}' AS text`);
    await see(/^The first \d+ rows/);
    await run("UNWIND range(1, 90000) AS n RETURN collect(n) AS numbers");
    await see("were cut to fit. UNWIND them to see all.");
    expect(await page.getByRole("main").innerText()).not.toContain("maxTokens");
    await run("EXPLAIN MATCH (n:PERSON) RETURN n");
    await see("PERSON", page.getByRole("list", { name: "Plan" }));
    await run("MATCH (n)\nRETURN nope");
    await see("Line 2, column 8", page.getByRole("alert"));
    expect(await page.locator(".query-text mark").textContent()).toBe("nope");

    await page.getByRole("region", { name: "Recent queries" }).getByText("links: ").click();
    await see("links: 0", table);
    expect(problems()).toEqual([expect.stringContaining("status of 400")]);
  });
});
