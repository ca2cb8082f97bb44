import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { openProfile, statusOf } from "../../support/knowledgegraph.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFile } from "../../support/scratch.ts";
import { readTranscript, sharedPath, sharedTest } from "../../support/shared.ts";

/** The status line and the payload. The note lines between them are free. */
const fixedParts = (text: string) => [statusOf(text), ...text.split("\n\n").slice(1)];

describe.each(databases)("knowledgegraph-mcp's own data on $name", ({ createDatabase }) => {
  sharedTest("every recorded call gets the recorded answer, as text alone", async () => {
    const server = await connect({ db: await createDatabase(), profile: "knowledgegraph" });
    const transcript = readTranscript("knowledgegraph");
    expect(transcript).toHaveLength(45);
    expect(server.client.getServerVersion().name).toBe("knowledgegraph-server");
    expect(server.tools.map(({ name }) => name).sort()).toEqual(
      [...new Set(transcript.map(({ tool }) => tool))].sort(),
    );
    for (const tool of server.tools) expect(Object.keys(tool).sort()).toEqual(["description", "inputSchema", "name"]);

    for (const [index, line] of transcript.entries()) {
      const where = `line ${index + 1}, ${line.tool}`;
      const result = await server.result(line.tool, line.arguments);
      expect(fixedParts(textOf(result)), where).toEqual(fixedParts(textOf(line.result)));
      expect([result.isError, result.structuredContent], where).toEqual([undefined, undefined]);
    }
  });

  sharedTest(
    "its sample gives the graphs it ended with, by import or as the named store, and is left alone",
    async () => {
      const sample = readFileSync(sharedPath("samples/knowledgegraph.db"));
      const file = scratchFile("knowledgegraph.db", sample);
      const db = await createDatabase();
      const imported = await (await actAs("agent", db)).call("import", { file });
      expect(imported).toMatchObject({ added: { entities: 12, observations: 16, relations: 9 }, skipped: [] });

      const byHand = await openProfile({ db });
      const named = await openProfile({ db: await createDatabase(), env: { KNOWLEDGEGRAPH_SQLITE_PATH: file } });
      for (const server of [byHand, named]) {
        for (const line of readTranscript("knowledgegraph").slice(43)) {
          expect(await server.say("read_graph", line.arguments)).toBe(textOf(line.result));
        }
      }
      expect(readdirSync(dirname(file))).toEqual(["knowledgegraph.db"]);
      expect(readFileSync(file).equals(sample)).toBe(true);
    },
  );
});
