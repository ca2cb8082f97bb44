import { expect, test } from "vitest";
import { createSqliteFile } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { range } from "../../support/graph.ts";

test("of a model's facts that take one passage's place, the best match is first", async () => {
  const { agent, learn } = await extracting(createSqliteFile());
  const asides = range(6).map(
    (n) => `Person${n} visits the old stall by the far gate of the northern honey market ${n}`,
  );
  await learn("diary", ["Ida sells Honey", ...asides]);
  const { results } = await agent.call("recall", { query: "honey", limit: 20 });
  expect(results.find(({ kind }) => kind === "fact").text).toBe("Ida sells Honey");
});
