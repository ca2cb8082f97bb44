import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";
import { cairn, cairnJson } from "../support/process.ts";
import { scratchFolder } from "../support/scratch.ts";

const openConsole = useConsole();

browserTest("the inbox tells the owner of a folder that joined a project", { timeout: 60_000 }, async () => {
  const db = createSqliteFile();
  for (const name of ["first", "<b>second"]) {
    const cwd = join(scratchFolder(), name);
    execFileSync("git", ["init", "--quiet", cwd]);
    execFileSync("git", ["remote", "add", "origin", "https://example.org/acme/api"], { cwd });
    expect((await cairn(["remember", "api", `Cloned as ${name}`, "--project", "auto"], { db, cwd })).code).toBe(0);
  }
  const { page, see, press, visit, dialog, findings, problems } = await openConsole(db);
  await page.setViewportSize({ width: 375, height: 800 });
  const folders = page.getByRole("region", { name: "Folders" });
  await see("/<b>second joined git:example.org/acme/api", folders);
  expect(await folders.getByText("/first").count()).toBe(0);
  expect(await findings()).toEqual([]);
  await press("Accept these");
  await folders.waitFor({ state: "detached" });

  await visit("settings");
  const known = page.getByRole("region", { name: "Repositories" });
  await known.getByRole("button", { name: /^Detach .*second$/ }).click();
  await press("Detach", dialog);
  await dialog.waitFor({ state: "detached" });
  await known.getByText("second").waitFor({ state: "detached" });
  const { folders: left } = await cairnJson(["project", "folders", "--as-owner"], { db });
  expect(left.map(({ path }) => path)).toEqual([expect.stringMatching(/first$/)]);
  expect(await findings()).toEqual([]);
  expect(problems()).toEqual([]);
});
