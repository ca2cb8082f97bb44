// A capable model wrote these texts, and the replies to them by the extraction instructions. Ids differ between stores, so
// an ENDED row has the start of its fact's line in place of the id.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { factsOf } from "../../support/graph.ts";

const texts = JSON.parse(readFileSync(new URL("../../fixtures/model-replies.json", import.meta.url), "utf8"));

test.each(databases)("a model's replies pass whole, and end only what is outdated, on $name", async (database) => {
  const { agent, model, ingest } = await extracting(await database.createDatabase(), { triples: () => [] });
  const counts = [];
  for (const { ingest: input, quotes } of texts) {
    model.fault = ({ kind, prompt }) => {
      if (kind !== "triples") return undefined;
      const withId = (_row: string, line: string) =>
        `["ENDED","${new RegExp(`^(f\\w+) ${line}`, "m").exec(prompt)?.[1]}"`;
      return { reply: JSON.stringify({ quotes }).replace(/\["ENDED","([^"]+)"/g, withId) };
    };
    counts.push((await ingest(input)).extraction);
  }
  expect(counts).toMatchObject([
    { added: 9, dropped: 0 },
    { added: 4, dropped: 0, ended: 5 },
    { added: 5, dropped: 0 },
  ]);

  const current = async (name: string) =>
    (await factsOf(agent, name)).map(({ text, relation, to }) => text ?? `${relation} ${to}`).sort();
  expect(await current("Teo Marsh")).toEqual([
    "Does not drink coffee",
    "Is not going to Orkney, because they have no leave yet",
    "Name is Teo Marsh",
    "has_brother Finn",
    "has_role Baker",
    "works_at Tidewater Mill",
  ]);
  expect(await current("Finn")).toContain("will_join Sailing trip to Orkney");
  expect(await current("Renew hygiene certificate")).toEqual([
    "User has to renew their hygiene certificate by 30 June",
  ]);
  expect(await current("Werft Seeadler")).toContain("Baut keine Motorboote");
});
