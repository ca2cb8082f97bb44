import { describe, expect, test } from "vitest";
import { connect, textOf } from "../support/connect.ts";
import { databases } from "../support/databases.ts";

describe.each(databases)("hints on $name", ({ createDatabase }) => {
  test("a model that sees only structuredContent is told what the text tells", async () => {
    const args = ["--toolsets", "extraction,learning,skills,cypher"];
    const { result, tools } = await connect({ db: await createDatabase(), args });
    async function hints(name: string, input: object = {}) {
      const reply = await result(name, input);
      const given = reply.structuredContent.hints ?? [];
      for (const words of given) expect(textOf(reply)).toContain(words);
      return given.join("\n");
    }
    for (const { name, outputSchema } of tools)
      if (outputSchema) expect(outputSchema.properties.hints, name).toMatchObject({ type: "array" });

    expect(await hints("recall", { query: "kiln" })).toBe("Nothing found.");
    expect(await hints("history")).toBe("No changes.");
    expect(await hints("skill_get")).toContain("skill_save adds one");
    expect(await hints("cypher_schema")).toBe("This project is empty.");
    expect(await hints("extractions")).toBe("No extractions.");

    const fires = (text: string, more = {}) => ({ facts: [{ about: "Kiln", text, ...more }] });
    expect(await hints("remember", fires("Fires at 1200 degrees"))).toMatch(/^Change \w+ \(undo takes it back\)\.$/);
    expect(await hints("remember", fires("Fires at 1200 degrees"))).toBe("Nothing changed.");
    expect(await hints("remember", fires("Now fires at 1250 degrees"))).toMatch(/call revise.*"end".*"coexist"/s);
    expect(await hints("open", { names: ["Kiln"] })).toBe("");
    await hints("remember", fires("Stood in the shed", { validUntil: "2020" }));
    expect(await hints("open", { names: ["Kiln"] })).toContain("ended: true");
    expect(await hints("ingest", { source: "log", text: "Glazed ten mugs." })).toContain("undo takes it back");
    expect(await hints("forget", { names: ["Kiln"], dryRun: true })).toBe("Nothing changed.");
  });
});
