import { expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";

const openConsole = useConsole();

browserTest("the owner finds one of an app's users, and opens their memory", { timeout: 60_000 }, async () => {
  const db = createSqliteFile();
  const app = await actAs("agent", db);
  for (const id of ["ann", "<b>bo"])
    await app.call("remember", { project: `users/${id}`, facts: [{ about: "Pet", text: `Belongs to ${id}` }] });
  const { page, see, findings, problems } = await openConsole(db);
  const choice = page.getByLabel("Project", { exact: true });
  await choice.selectOption({ label: "Find a user (2)…" });
  const dialog = page.getByRole("dialog");
  await see("users/ann", dialog);
  await dialog.getByRole("textbox").fill("<");
  await dialog.getByText("users/ann").waitFor({ state: "detached" });
  expect(await findings()).toEqual([]);
  await dialog.getByRole("link", { name: "users/<b>bo" }).click();
  await see("Belongs to <b>bo");
  await expect.poll(() => choice.inputValue()).toBe("users/<b>bo");
  expect(problems()).toEqual([]);
});
