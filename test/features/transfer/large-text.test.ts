import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

describe.each(databases)("a text file that no request could hold, on $name", ({ createDatabase }) => {
  test.for([["import"], ["ingest", "log", "--file"]])("goes in whole with %s", { timeout: 180_000 }, async (words) => {
    const db = await createDatabase();
    const file = join(scratchFolder(), "log.txt");
    // Dots are not indexed, which keeps this quick.
    const paragraphs = Array.from({ length: 15_000 }, (_, n) => `Entry${n} ${".".repeat(2300)}`);
    writeFileSync(file, `${paragraphs.join("\n\n")}\n\nThe heron left. password=hunter22`);
    const result = await cairnJson([...words, file], { db });
    expect(result.added ?? result).toMatchObject({ passages: 15_001 });
    expect(result.notices).toEqual([expect.stringMatching(/^1 secret redacted/)]);
    const { results } = await cairnJson(["recall", "heron", "--limit", "1"], { db });
    expect(results).toMatchObject([{ text: "The heron left. password=[redacted]" }]);
  });
});
