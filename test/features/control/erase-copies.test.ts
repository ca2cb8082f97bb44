import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

const words = ["quokkafinch"];

describe.each(databases)("on $name", ({ createDatabase }) => {
  test("erase names the store that a restore replaced, while that has the words", async () => {
    const owner = await actAs("owner", await createDatabase());
    const file = join(scratchFolder(), "backup.db");
    await owner.call("remember", { facts: [{ about: "Kim", text: "Rows" }] });
    await owner.call("backup", { file });
    await owner.call("remember", { facts: [{ about: "Kim", text: "Says quokkafinch" }] });
    await owner.call("restore", { file, replace: true });
    const report = await owner.call("erase", { words });
    expect(report).toMatchObject({ clean: false, copies: [expect.stringMatching(/\.replaced-.*\.db$/)] });
    rmSync(report.copies[0]);
    expect((await owner.call("erase", { words })).clean).not.toBe(false);
  });
});

test("erase names a stale log only if it has the words", async () => {
  const db = createSqliteFile();
  const owner = await actAs("owner", db);
  writeFileSync(`${db}.stale-00000000-wal`, "other text");
  expect((await owner.call("erase", { words })).clean).toBe(true);
  writeFileSync(`${db}.stale-11111111-wal`, "Says quokkafinch");
  expect(await owner.call("erase", { words })).toMatchObject({ clean: false, copies: [`${db}.stale-11111111-wal`] });
});
