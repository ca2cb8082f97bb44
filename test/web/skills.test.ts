import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app.ts";
import { nodesNamed } from "../../src/features/skills/index.ts";
import { logRun } from "../../src/features/skills/run/log.ts";
import { graphFor } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";
import { scratchFolder } from "../support/scratch.ts";

const openConsole = useConsole();

const code = (tag: string) => `def wrap(text):\n    return "<${tag} src=x onerror=alert(1)>" + text\n`;
const NODES = [
  { name: "blog", kind: "env", variables: ["BASE_URL=https://example.org", "BLOG_TOKEN=first-hush"] },
  { name: "wrap", kind: "script", description: "Wraps a text", body: code("img"), contains: ["blog"] },
  { name: "House style", kind: "knowledge", description: "How we write", body: "Short." },
  { name: "publishing", kind: "skill", description: "Publishes a post", contains: ["wrap", "House style"] },
];

/** Logs a run of the script as it stands, without needing Python. */
async function runLogger(db: string) {
  const app = await App.open(loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {}), {});
  onTestFinished(() => app.close());
  const graph = graphFor(app.runtime, { client: "cursor", connection: "test", role: "agent" }, "test");
  return async (exit_code: number) => {
    const scripts = await graph.read((view) => nodesNamed(view, "SCRIPT", ["wrap"]));
    const ending = { at: Date.now(), mode: "sandbox", status: "exited", exit_code, duration_ms: 420 } as const;
    await logRun(app.runtime.db, graph, [...scripts.values()], ending);
    // A version saved in the millisecond that a run began would count as the one that ran.
    await expect.poll(() => Date.now(), { interval: 1 }).toBeGreaterThan(ending.at);
  };
}

describe.each(databases)("the skills page's operations on $name", ({ createDatabase }) => {
  test("show links, versions and the version of each run, and no secret", async () => {
    const db = await createDatabase();
    const { call, failure } = await actAs("owner", db);
    const ran = await runLogger(db);
    expect(await call("skillNodes")).toMatchObject({ nodes: [], empty: true });
    for (const node of NODES) await call("skillSave", node);
    await ran(0);
    await call("skillSave", { name: "wrap", body: code("video") });
    await call("skillPin", { name: "wrap" });
    await ran(1);

    expect((await call("skillNodes", { kind: "skill" })).nodes).toMatchObject([{ contains: ["wrap", "House style"] }]);
    expect(await call("skillNodes", { name: "nothing" })).toMatchObject({ nodes: [], empty: false });
    expect(await call("skillNode", { id: "wrap", against: 1 })).toMatchObject({
      pinned: true,
      shown: { number: 2, body: code("video") },
      against: { body: code("img") },
      links: [
        { as: "within", node: { name: "publishing" } },
        { as: "contains", node: { name: "blog" } },
      ],
    });
    expect(await failure("skillNode", { id: "wrap", revision: 3 })).toBe("invalid_input");
    expect((await call("skillNode", { id: "blog" })).variables).toEqual([
      { name: "BASE_URL", value: "https://example.org" },
      { name: "BLOG_TOKEN" },
    ]);
    expect((await call("skillRuns", { script: "wrap" })).runs).toMatchObject([
      { exitCode: 1, scripts: [{ name: "wrap", version: 2 }] },
      { exitCode: 0, scripts: [{ name: "wrap", version: 1 }] },
    ]);
    await call("skillSave", { name: "wrap", remove: true });
    expect((await call("skillRuns")).runs.map(({ scripts }) => scripts)).toEqual([[{}], [{}]]);
  });

  test("label a run with the version that stood, after a new description, an undo or going back", async () => {
    const db = await createDatabase();
    const { call, failure } = await actAs("owner", db);
    const ran = await runLogger(db);
    const save = (fields: object) => call("skillSave", { name: "wrap", ...fields });
    await save({ kind: "script", description: "Wraps", body: code("img") });
    await ran(1);
    await save({ description: "Wraps a text", signature: "wrap(text)" });
    await ran(2);
    const { change } = await save({ body: code("video") });
    await ran(3);
    await call("undo", { changes: [change] });
    await ran(4);
    await save({ revert: 1 });
    await ran(5);
    expect((await call("skillRuns")).runs.map(({ scripts }) => scripts[0].version)).toEqual([5, 4, 3, 2, 1]);
    expect((await call("skillGet", { name: "wrap" })).node.runs.map(({ version }) => version)).toEqual([5, 4, 3, 2, 1]);
    const { shown, versions } = await call("skillNode", { id: "wrap" });
    expect(shown).toEqual({ number: 5, description: "Wraps", signature: "", body: code("img") });
    expect(versions.slice(0, 2).map(({ changed }) => changed)).toEqual([["description", "signature"], ["body"]]);
    expect(await save({ revert: 1 })).toMatchObject({ status: "unchanged" });
    for (const wrong of [{ revert: 9 }, { revert: 1, body: "pass" }])
      expect(await failure("skillSave", { name: "wrap", ...wrong })).toBe("invalid_input");
  });
});

describe("skills in the console", { timeout: 120_000 }, () => {
  browserTest("lead from a skill to a script's differences and runs, and to setting a secret", async () => {
    const db = createSqliteFile();
    const { page, agent, see, press, visit, dialog, toast, beforeNext, findings, problems } = await openConsole(db);
    const ran = await runLogger(db);
    const follow = (list: string, name: RegExp) =>
      page.getByRole("list", { name: list }).getByRole("link", { name }).click();

    await visit("skills");
    await see("No skills yet");
    await agent().call("skill_save", NODES[0]);
    await see("blog", page.getByRole("list", { name: "Environments" }));
    for (const node of NODES.slice(1)) await agent().call("skill_save", node);
    await ran(3);
    await agent().call("skill_save", { name: "wrap", body: code("video") });
    await follow("Skills", /^publishing/);
    await follow("Contains", /^wrap/);
    await see("Failed with exit code 3");
    await page.getByLabel("Compare with").selectOption("1");
    await see("<img src=x", page.locator(".code del"));
    await see("<video src=x", page.locator(".code ins"));
    await beforeNext("skill_pin", () => agent().call("skill_save", { name: "wrap", body: code("video controls") }));
    await press("Pin");
    await see("it changed after it was shown", toast);
    await see("controls", page.locator(".code"));
    expect(problems()).toEqual([expect.stringMatching(/409.*skill_pin/)]);
    await press("Pin");
    await see("Pinned: agents cannot change it");
    expect((await agent().post("skill_save", { name: "wrap", body: "pass" })).status).not.toBe(200);
    expect(await findings()).toEqual([]);
    await follow("Runs", /^wrap v1/);
    await see("Not current");
    await press("Go back to this version");
    await see("Version 4", page.getByRole("list", { name: "Versions" }));
    await ran(0);
    await see("wrap v4", page.getByRole("list", { name: "Runs" }));
    await see("Succeeded");
    await page.getByRole("link", { name: "Changed the code" }).first().click();
    await see("<img src=x", page.locator(".code ins"));

    await follow("Contains", /^blog/);
    await press("Set a secret");
    await dialog.getByLabel("Name").fill("WEBHOOK");
    await dialog.getByLabel("Value").fill(" second-hush ");
    const sent = page.waitForRequest(/secret_set/);
    await press("Save");
    expect((await sent).postDataJSON()).toMatchObject({ env: "blog", name: "WEBHOOK", value: " second-hush " });
    await page.getByRole("button", { name: "Replace WEBHOOK" }).waitFor();

    const key = "-----BEGIN KEY-----\r\nthird-hush\r\n-----END KEY-----\r\n";
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(key)})`);
    await press("Replace WEBHOOK");
    await dialog.getByLabel("Value").press("ControlOrMeta+V");
    await see("on 3 lines", dialog);
    expect(await page.evaluate("getComputedStyle(document.activeElement).webkitTextSecurity")).toBe("disc");
    const replaced = page.waitForRequest(/secret_set/);
    await page.keyboard.press("Enter");
    expect((await replaced).postDataJSON().value).toBe(key);
    await press("Remove WEBHOOK");
    await press("Remove", dialog);
    await see("Removed WEBHOOK", toast);
    expect((await agent().call("skill_get", { name: "blog" })).node.variables.join()).not.toContain("WEBHOOK");
    await page.keyboard.press("u");
    await page.getByRole("button", { name: "Replace WEBHOOK" }).waitFor();
    const kept = await page.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])");
    expect(`${kept} ${await page.content()}`).not.toContain("hush");
    expect(problems()).toEqual([]);
  });
});
