import { expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";

const openConsole = useConsole();

browserTest("a goal is found by a word, says what it leaves out, and is remembered", { timeout: 120_000 }, async () => {
  const { page, agent, see, press, toast, visit, findings } = await openConsole(createSqliteFile());
  const plan = page.getByRole("region", { name: "Today’s plan" });
  const [student, goal] = [page.getByLabel("Student"), page.getByLabel("Goal", { exact: true })];
  const nav = (name: string) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
  const tutor = agent();
  const topics = [
    { name: "Adding fractions" },
    { name: "Dividing fractions", requires: ["Adding fractions"] },
    { name: "Poems" },
  ];
  await tutor.call("project_create", { name: "school" });
  for (const project of ["personal", "school"])
    await tutor.call("curriculum", { project, edits: topics.map((topic) => ({ action: "add", ...topic })) });
  const results = [
    { topic: "Poems", rating: "good", at: "2020-01-01" },
    { topic: "Adding fractions", rating: "again", misconception: "Adds the denominators", at: "2020-01-01" },
  ];
  await tutor.call("practice", { student: "Ada", results });

  await visit("learning");
  await student.selectOption("Ada");
  await see("Adds the denominators", plan);
  await goal.fill("fract");
  await press("Dividing fractions", page.getByRole("list", { name: "Matching topics" }));
  await see(/Left out, .* 1 due review, starting with Poems/, plan);
  expect(await findings()).toEqual([]);
  await press("Plan for all topics");
  await plan.getByRole("button", { name: "Poems" }).waitFor();

  await nav("History");
  await page.reload();
  await nav("Learning");
  await see("Towards Dividing fractions", plan);
  expect(await student.inputValue()).toBe("Ada");
  await visit("learning?project=school");
  await see("Not studied yet", plan);
  await expect.poll(() => student.count()).toBe(0);
  expect(await goal.inputValue()).toBe("");
  await visit("learning?project=personal");
  await see("Path to Dividing fractions");

  await press("Clear goal");
  await nav("Learning");
  await plan.getByRole("button", { name: "Poems" }).waitFor();
  await expect.poll(() => student.inputValue()).toBe("Ada");
  expect(await goal.inputValue()).toBe("");

  await goal.fill("dividing");
  await goal.press("Enter");
  await see("Path to Dividing fractions");
  await tutor.call("curriculum", { edits: [{ action: "remove", name: "Dividing fractions" }] });
  await see("The goal is cleared", toast);
  await plan.getByRole("button", { name: "Poems" }).waitFor();
});
