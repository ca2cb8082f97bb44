import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { connect } from "../support/connect.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { cairn } from "../support/process.ts";
import { scratchFolder } from "../support/scratch.ts";

const openConsole = useConsole();

describe("the briefing in the console", { timeout: 120_000 }, () => {
  browserTest("is the start hook's text, with personal or without, and leads from a line to its fact", async () => {
    const [db, cwd] = [createSqliteFile(), scratchFolder()];
    mkdirSync(join(cwd, ".git"));
    const { page, see, press, visit, findings, problems } = await openConsole(db);
    await page.keyboard.press("b");
    await see("An agent is told nothing");

    const coder = await connect({ db, cwd, project: "auto" });
    await coder.call("remember", { project: "personal", facts: [{ about: "User", text: "Is allergic to walnuts" }] });
    const facts = [{ about: "shop", text: "Never push <b>straight</b> to main,\n  even at night", rule: true }];
    await coder.call("remember", { facts, handoff: "The importer is half ported" });
    await coder.call("ingest", { source: "handbook", text: "Releases go out on Tuesdays." });
    const { project } = await coder.call("status");
    async function hooked(project: string) {
      const { stdout } = await cairn(["hook", "start", "--client", "claude-code"], { db, cwd, project, stdin: "{}" });
      return JSON.parse(stdout).hookSpecificOutput.additionalContext;
    }
    const shown = () => page.locator("pre").textContent();
    const briefing = `briefing?${new URLSearchParams({ project })}`;

    await visit(briefing);
    await see("1 item from personal");
    const given = await hooked("auto");
    expect(given).toContain("walnuts");
    expect(await shown()).toBe(given);
    await see(`${Buffer.byteLength(given)} bytes`);
    expect(await findings()).toEqual([]);

    await page.getByRole("link", { name: /walnuts/ }).click();
    await press("Keep");
    await page.getByText("Unreviewed").waitFor({ state: "detached" });
    await page.goBack();
    await see(/kept; project personal/);
    await press("This project alone");
    await page.getByText("walnuts").waitFor({ state: "detached" });
    expect(await shown()).toBe(await hooked(project));
    await page.getByRole("link", { name: /Releases go out/ }).click();
    await page.getByRole("heading", { name: "handbook" }).waitFor();
    expect(problems()).toEqual([]);
  });
});

describe.each(databases)("rules, tasks and pairs on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  browserTest("are each listed and decided on their own page", async () => {
    const { server, page, dialog, see, press, toast, visit, findings, problems } = await openConsole(
      await createDatabase(),
    );
    const region = (name: string) => page.getByRole("region", { name, exact: true });
    const row = (text: string) => page.getByRole("main").getByRole("listitem").filter({ hasText: text });
    const tab = (name: string) => page.getByRole("main").getByRole("link", { name, exact: true }).click();
    const agent = await server.mcp();
    const owner = server.rest({ token: await page.evaluate("localStorage.getItem('cairn.token')") });
    const told = async (why: string) => (await agent.call("recall", {})).results.filter((one) => one.why === why);
    await agent.call("remember", {
      facts: [
        { about: "api", text: "Use pnpm", rule: true },
        { about: "Renew the domain", type: "task", text: "The card has expired", due: "2020-01-31" },
      ],
    });

    await visit("rules");
    await see("Use pnpm", region("Unreviewed"));
    await press("Keep", row("Use pnpm"));
    await see("Use pnpm", region("Kept"));
    await press("Add a rule");
    await dialog.getByLabel("Rule").fill("Answer in French");
    await dialog.getByLabel("About").fill("User");
    await press("Add", dialog);
    await press("Edit", row("Answer in French"));
    await page.getByLabel("Fact about User").fill("Answer in Welsh");
    await page.keyboard.press("Enter");
    await see("Answer in Welsh", region("Kept").locator(".statement"));
    await press("More for this fact", row("Use pnpm"));
    await press("No longer true");
    await see("Use pnpm", region("Ended"));
    expect(await told("kept rule")).toMatchObject([{ text: "Answer in Welsh" }]);
    expect(await findings()).toEqual([]);

    await tab("Tasks");
    await see("Overdue", row("The card has expired"));
    await press("Finish Renew the domain");
    await see("No open tasks");
    expect(await told("open task")).toEqual([]);
    await press("Finished");
    await press("Reopen Renew the domain");
    await see("No finished tasks");
    expect(await told("open task")).toHaveLength(1);

    for (const port of [3000, 4000])
      for (const about of ["billing", "gateway"])
        await owner.call("remember", { facts: [{ about, text: `Listens on port ${port}` }] });
    await visit("inbox");
    await see("billing", region("Possible changes"));
    await tab("See all");
    await page.getByRole("heading", { name: "Unsettled pairs" }).waitFor();
    await see("Kept", row("billing"));
    await press("Replaced", row("billing"));
    await see("Ended the older fact", toast);
    await row("billing").waitFor({ state: "detached" });
    await press("Both are true", row("gateway"));
    await see("Nothing is unsettled");
    const held = (await told("kept")).map(({ about, text }) => `${about} ${text.slice(-4)}`);
    expect(held.sort()).toEqual(["billing 4000", "gateway 3000", "gateway 4000"]);

    await owner.call("policy", { name: "gated" });
    await agent.call("remember", { facts: [{ about: "api", text: "Sign every commit", rule: true }] });
    await tab("Rules");
    await see("Sign every commit", region("Proposed"));
    expect(problems()).toEqual([]);
  });
});
