import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { connect, newClient, toolsOf } from "../support/connect.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { scratchFile } from "../support/scratch.ts";

const openConsole = useConsole();

describe.each(databases.slice(-1))("on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  browserTest("an export is imported again: whole in a new project, and after a preview in one in use", async () => {
    const { page, agent, see, press, visit, toast, dialog, findings, problems } = await openConsole(
      await createDatabase(),
    );
    const { call } = agent();
    await call("ingest", { source: "diary", text: "It rained all day." });
    const facts = [
      { about: "Zoë", text: "Keeps bees" },
      { about: "Zoë", relation: "knows", to: "Ines" },
    ];
    await call("remember", { facts });
    async function exportAndChoose(format: string) {
      await visit("settings");
      await page.getByLabel("Export format").selectOption(format);
      const [download] = await Promise.all([page.waitForEvent("download"), press("Export this project")]);
      const file = scratchFile(download.suggestedFilename(), readFileSync(await download.path()));
      await page.getByLabel("Import a file").setInputFiles(file);
    }
    async function importInto(project: string) {
      await press("Into a new project", dialog);
      await dialog.getByLabel("Name of the new project").fill(project);
      await press("Import", dialog);
    }

    await exportAndChoose("cairn");
    await see("It adds nothing.", dialog);
    await see("merged in without its history. Import into a new project to keep the history.", dialog);
    expect(await findings()).toEqual([]);
    await importInto("personal");
    await see("There is already a project named “personal”", dialog);
    await importInto("copy");
    await see("Imported 1 source, 1 passage, 2 entities and 2 facts", toast);
    expect(await page.getByLabel("Project", { exact: true }).inputValue()).toBe("copy");
    const zoe = (project?: string) => call("entity", { name: "Zoë", project });
    expect((await zoe("copy")).facts).toEqual((await zoe()).facts);

    for (const format of ["domain", "graphml"]) {
      await exportAndChoose(format);
      await importInto(format);
      await dialog.waitFor({ state: "detached" });
      expect((await zoe(format)).facts, format).toHaveLength(2);
    }

    await call("remember", { project: "graphml", facts: [{ about: "Zoë", text: "Rowed", validUntil: "2020" }] });
    await page.getByLabel("Export format").selectOption("memory");
    await press("Export this project");
    await see("Left out 1 ended or future fact. Cairn’s own format keeps everything.");
    await page.getByLabel("Export format").selectOption("domain");
    await page.getByText("Left out").waitFor({ state: "detached" });

    await page.getByLabel("Import a file").setInputFiles(scratchFile("photo.png", Buffer.alloc(64)));
    await see("photo.png is a binary file. Choose an export, a CSV sheet, a chat archive or a document.", dialog);
    await press("Into a new project", dialog);
    await see("photo.png is a binary file.", dialog);
    expect(await dialog.getByRole("button", { name: "Import", exact: true }).isDisabled()).toBe(true);
    expect(problems()).toEqual([]);
  });
});

browserTest("a new project is opened, and each of its recipes writes to it", { timeout: 120_000 }, async () => {
  const db = createSqliteFile();
  const { page, agent, see, press, visit, toast, dialog, beforeNext, problems } = await openConsole(db);
  const name = `-R&D's "50%" #1+ü $HOME`;
  await agent().call("project_create", { name: "taken" });
  await visit("settings");
  await press("New project");
  await dialog.getByLabel("Name").fill("Taken");
  await see("This would be a second, separate one.", dialog);
  await dialog.getByLabel("Name").fill("taken");
  // What was sent cannot be cancelled, so the dialog stays to show the answer.
  let couldCancel = true;
  await beforeNext("project_create", async () => {
    await page.keyboard.press("Escape");
    couldCancel = await dialog.getByRole("button", { name: "Cancel" }).isEnabled();
  });
  await press("Create");
  await see("There is already a project named “taken”", dialog);
  expect(couldCancel).toBe(false);
  await dialog.getByLabel("Name").fill(name);
  await press("Create");
  await see(`Created ${name}`, toast);
  await see("Nothing is remembered yet");

  async function recipe(client: string, shows: string) {
    await press(client);
    return page.locator(".snippet code", { hasText: shows }).textContent();
  }
  const command = await recipe("This machine", "cairn setup");
  const { args } = JSON.parse(await recipe("Other clients", "mcpServers")).mcpServers.cairn;
  const address = await recipe("HTTP", "/mcp");
  const words = execFileSync("sh", ["-c", `cairn() { printf '%s\\n' "$@"; }; ${command}`], { encoding: "utf8" });
  expect(words.trimEnd().split("\n")).toEqual(["setup", ...args]);

  const overHttp = newClient();
  await overHttp.connect(new StreamableHTTPClientTransport(new URL(address)));
  await (await toolsOf(overHttp)).call("remember", { facts: [{ about: "Mira", text: "Came over HTTP" }] });
  await (await connect({ args })).call("remember", { facts: [{ about: "Mira", text: "Came over stdio" }] });
  await see("Came over HTTP");
  await see("Came over stdio");
  expect((await agent().call("status")).counts.entities).toBe(0);
  expect(problems()).toEqual([]);
});

browserTest("an outage signs no one out, and a revoked token is told why", { timeout: 120_000 }, async () => {
  const { server, page, see, press, visit, dialog } = await openConsole(createSqliteFile());
  const unavailable = (route) => route.fulfill({ status: 503, body: "Service Unavailable" });
  await page.route("**/session", unavailable);
  await page.reload();
  await see("You have not been signed out");
  for (const path of ["**/v1/pulse", "**/v1/inbox"]) await page.route(path, unavailable, { times: 1 });
  await page.unroute("**/session");
  await see("Nothing is remembered yet");

  await visit("settings");
  await press("Sign out");
  await see("Sign in to Cairn");
  await page.getByText("You were signed out").waitFor({ state: "detached" });
  const owner = server.rest({ token: await server.token("owner") });
  const { id, token } = await owner.call("token_create", { role: "reader" });
  await page.getByLabel("Or paste a token").fill(token);
  await press("Sign in");
  await see("Signed in as");
  await owner.call("token_revoke", { id });
  await see("You were signed out. That token is unknown or revoked.");

  await page.getByLabel("Or paste a token").fill((await owner.call("token_create", { role: "owner" })).token);
  await press("Sign in");
  await page.locator(".entry", { hasText: "You are signed in with this" }).getByRole("button").click();
  await see("Revoking it signs you out.", dialog);
  await press("Cancel", dialog);
  await page
    .locator(".entry", { hasNotText: "signed in" })
    .getByRole("button", { name: /^Revoke/ })
    .click();
  await press("Revoke", dialog);
  await expect.poll(() => page.getByRole("button", { name: /^Revoke/ }).count()).toBe(1);
  await page.getByRole("button", { name: /^Revoke/ }).click();
  await see("This is the last token.", dialog);
});
