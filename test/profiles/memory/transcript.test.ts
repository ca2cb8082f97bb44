import { describe, expect } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFile } from "../../support/scratch.ts";
import { readShared, readTranscript, sharedTest } from "../../support/shared.ts";

describe.each(databases)("the official memory server's own data on $name", ({ createDatabase }) => {
  sharedTest("every recorded call gets the recorded answer", async () => {
    const server = await connect({ db: await createDatabase(), profile: "memory" });
    const transcript = readTranscript("memory");
    expect(transcript).toHaveLength(54);

    for (const [index, line] of transcript.entries()) {
      const where = `line ${index + 1}, ${line.tool}`;
      const result = await server.result(line.tool, line.arguments);
      if (line.compare === "skip") continue;

      expect(result.isError ?? false, where).toBe(line.compare === "error-only");
      expect(result.content, where).toMatchObject([{ type: "text" }]);
      if (line.compare === "error-only") continue;

      expect(textOf(result), where).toBe(textOf(line.result));
      expect(result.structuredContent, where).toEqual(line.result.structuredContent);
    }
  });

  sharedTest("its sample file imports to the graph it ended with, and exports to the same bytes", async () => {
    const db = await createDatabase();
    const sample = readShared("samples/memory.jsonl");

    expect(await cairnJson(["import", scratchFile("memory.jsonl", sample)], { db })).toMatchObject({
      added: { entities: 9, observations: 19, relations: 5 },
      skipped: [],
    });

    const server = await connect({ db, profile: "memory" });
    const result = await server.result("read_graph");
    const recorded = readTranscript("memory")[53].result;
    expect(textOf(result)).toBe(textOf(recorded));
    expect(result.structuredContent).toEqual(recorded.structuredContent);

    expect(await cairn(["export", "--format", "memory"], { db })).toMatchObject({ code: 0, stdout: sample });
  });
});
