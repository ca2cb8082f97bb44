import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { range, remember } from "../../support/graph.ts";
import { serve } from "../../support/serve.ts";

describe.each(databases)("the graph to draw on $name", ({ createDatabase }) => {
  const start = async () => (await serve({ db: await createDatabase() })).rest();
  const names = ({ nodes }) => nodes.map(({ name }) => name).sort();

  test("is filtered by relation, date and type before it is cut, and says how much there is", async () => {
    const client = await start();
    await remember(
      client,
      { about: "Ada", type: "person", relation: "Sits On", to: "Hub", validFrom: "2019", validUntil: "2021" },
      { about: "Bo", type: "person", relation: "sits_on", to: "Hub", validFrom: "2021" },
      ...range(1100).map((n) => ({ about: `Crate ${n}`, relation: "under", to: "Hub", validFrom: "2022" })),
    );
    const draw = (input: object) => client.call("neighbours", { limit: 2, ...input });

    expect(await draw({ name: "Hub", relations: ["sitsOn"] })).toMatchObject({
      degree: 1102,
      matching: { count: 2 },
      relations: ["sits_on", "under"],
      dates: { first: "2019-01-01T00:00:00.000Z", last: "2022-01-01T00:00:00.000Z" },
      links: [{ relationKey: "sits_on" }, { relationKey: "sits_on", validUntil: "2021" }],
    });
    expect(names(await draw({ name: "Hub", asOf: "2020" }))).toEqual(["Ada", "Hub"]);
    expect(names(await draw({ name: "Hub", asOf: "2023", types: ["person"] }))).toEqual(["Bo", "Hub"]);
    const today = await draw({ name: "Hub", asOf: "2023" });
    expect(today).toMatchObject({ matching: { count: 1101, capped: false }, cursor: expect.any(String) });

    expect((await draw({})).matching).toEqual({ count: 1000, capped: true });
    expect(names(await draw({ types: ["person"] }))).toEqual(["Ada", "Bo"]);
    expect(names(await draw({ relations: ["sits on"], asOf: "2020" }))).toEqual(["Ada", "Hub"]);
    expect(await draw({ relations: ["unheard_of"] })).toMatchObject({ nodes: [], matching: { count: 0 } });

    await remember(client, ...range(9).map((n) => ({ about: "Cy", relation: `rel_${n}`, to: "Di" })));
    expect(await draw({ limit: 1 })).toMatchObject({ moreLinks: true, links: { length: 8 } });
  });

  test("has a date begin at midnight by asOf's own offset, as every other read does", async () => {
    const client = await start();
    const periods = {
      Began: { validFrom: "2024-03-05" },
      Left: { validUntil: "2024-03-05" },
      Tomorrow: { validFrom: "2024-03-06" },
      Leaving: { validUntil: "2024-03-06" },
      Evening: { validFrom: "2024-03-05T16:00:00-08:00" },
    };
    const job = { relation: "works_at", to: "Acme" };
    await remember(client, ...Object.entries(periods).map(([about, period]) => ({ about, ...job, ...period })));
    for (const [offset, staff] of [
      ["-08:00", ["Began", "Leaving", "Evening"]],
      ["+13:00", ["Began", "Leaving"]],
      ["Z", ["Began", "Leaving"]],
    ] as const) {
      const asOf = `2024-03-05T23:59:59.999${offset}`;
      for (const [operation, input] of [
        ["neighbours", { name: "Acme" }],
        ["neighbours", { relations: ["works_at"] }],
        ["cypher", { query: "MATCH (p)-->() RETURN p.name" }],
        ["recall", { query: "works at Acme", kinds: ["fact"] }],
        ["open", { names: ["Acme"] }],
        ["explore", { from: "Acme" }],
      ] as const) {
        const answer = JSON.stringify(await client.call(operation, { ...input, asOf }));
        expect(
          Object.keys(periods).filter((name) => answer.includes(name)),
          `${operation} ${offset}`,
        ).toEqual(staff);
      }
    }
  });

  test("takes a type or tag whole and in its case, at either end of a link, page by page", async () => {
    const client = await start();
    const long = "x".repeat(200);
    const tags = { Ada: ["vip"], Bo: ["old", "vip"], Cy: ["VIP", "vips", '["vip"'], Di: [`${long}y`] };
    await remember(
      client,
      ...Object.entries(tags).map(([about, own]) => ({ about, type: own[0], tags: own, text: "Rows" })),
      { about: "Hub", relation: "pays", to: "Ada" },
      ...["Bo", "Cy", "Di"].map((about) => ({ about, relation: "knows", to: "Hub" })),
    );
    const draw = (input: object) => client.call("neighbours", input);
    expect(names(await draw({ tags: ["vip", ...range(1100).map(String)] }))).toEqual(["Ada", "Bo"]);
    expect(names(await draw({ tags: [long], types: [long, "vip"] }))).toEqual(["Di"]);
    const input = { name: "Hub", tags: ["vip"], limit: 1 };
    const first = await draw(input);
    const second = await draw({ ...input, cursor: first.cursor });
    expect([names(first), names(second), second.cursor]).toEqual([["Bo", "Hub"], ["Ada", "Hub"], undefined]);
    expect(second).toMatchObject({ degree: 4, matching: { count: 2 } });
  });
});
