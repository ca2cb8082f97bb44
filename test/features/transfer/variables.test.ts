import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

describe.each(databases)("an export's secrets in a project in use, on $name", ({ createDatabase }) => {
  test("are each added, known, or named as left out", async () => {
    const owner = await actAs("owner", await createDatabase());
    const set = (project: string, env: string, name: string) =>
      owner.call("secretSet", { project, env, name, value: `${name} of ${project}` });
    for (const name of ["one", "two"]) await owner.call("projectCreate", { name });
    await set("one", "github", "GITHUB_TOKEN");
    await set("two", "github", "GITHUB_TOKEN");
    await set("two", "github", "DEPLOY_KEY");
    await set("two", "fly", "FLY_TOKEN");
    const file = join(scratchFolder(), "two.jsonl");
    await owner.call("export", { project: "two", file });
    const leftOut = async (dryRun = false) =>
      (await owner.call("import", { project: "one", file, dryRun })).skipped.map(({ reason }) => reason);

    const clash = expect.stringContaining('the secret "GITHUB_TOKEN" of "github"');
    for (const dryRun of [true, false, false]) expect(await leftOut(dryRun)).toEqual([clash]);
    await owner.call("forget", { project: "one", names: ["fly"] });
    expect(await leftOut()).toEqual([clash, expect.stringContaining('the secret "FLY_TOKEN"')]);
  });
});
