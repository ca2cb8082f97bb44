import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { remember } from "../../support/graph.ts";

const links = [
  ["Oskar", "mentors", "Mira"],
  ["Mira", "owns", "Ledger"],
  ["Mira", "owns", "Mailer"],
  ["Ledger", "uses", "Queue"],
  ["Mailer", "uses", "Queue"],
  ["Queue", "pages", "Pia"],
  ["Pia", "pages", "Pia"],
  ["Island", "faces", "Sea"],
];
const distances = ({ entities }) => Object.fromEntries(entities.map(({ name, distance }) => [name, distance]));

describe.each(databases)("explore on $name", ({ createDatabase }) => {
  async function start() {
    const server = await connect({ db: await createDatabase() });
    const { ids } = await remember(server, ...links.map(([about, relation, to]) => ({ about, relation, to })));
    return { ...server, ids, explore: (input) => server.call("explore", input) };
  }

  test("walks a neighbourhood by depth, direction and relation, visiting each entity once", async () => {
    const { explore, ids, refusal } = await start();

    const near = await explore({ from: "mira", depth: 1 });
    expect(distances(near)).toEqual({ Mira: 0, Oskar: 1, Ledger: 1, Mailer: 1 });
    expect(near.relations).toHaveLength(3);
    expect(near.relations).toContainEqual({ id: ids[0], from: "Oskar", relation: "mentors", to: "Mira" });

    const far = await explore({ from: "Mira", depth: 4, direction: "out" });
    expect(distances(far)).toEqual({ Mira: 0, Ledger: 1, Mailer: 1, Queue: 2, Pia: 3 });
    expect(far.entities).toHaveLength(5);
    expect(far.relations.map(({ id }) => id).sort()).toEqual(ids.slice(1, 7).sort());

    expect(distances(await explore({ from: "Mira", depth: 3, direction: "in" }))).toEqual({ Mira: 0, Oskar: 1 });
    expect(distances(await explore({ from: "Ledger", depth: 3, relations: ["owns"] }))).toEqual({
      Ledger: 0,
      Mira: 1,
      Mailer: 2,
    });
    expect(await refusal("explore", { from: "Nobody" })).toContain("Nobody");
  });

  test("finds every shortest path, and none where there is none", async () => {
    const { explore } = await start();

    expect((await explore({ from: "Oskar", to: "Queue" })).paths.sort()).toEqual([
      ["Oskar", "Mira", "Ledger", "Queue"],
      ["Oskar", "Mira", "Mailer", "Queue"],
    ]);
    expect((await explore({ from: "Ledger", to: "Oskar" })).paths).toEqual([["Ledger", "Mira", "Oskar"]]);
    expect((await explore({ from: "Ledger", to: "Oskar", direction: "out" })).paths).toEqual([]);
    expect((await explore({ from: "Mira", to: "Island" })).paths).toEqual([]);
  });

  test("draws Mermaid in which a name cannot break out of its label", async () => {
    const server = await start();
    await remember(server, { about: "Island", relation: "is|near", to: 'The "Rock"]\nend --> x' });

    const result = await server.result("explore", { from: "Island", depth: 1, format: "mermaid" });
    const { mermaid } = result.structuredContent;
    expect(mermaid).toMatch(/^(graph|flowchart) /);
    for (const word of ["Island", "faces", "Sea", "Rock"]) expect(mermaid).toContain(word);
    expect(mermaid).not.toContain('"Rock"');
    expect(mermaid).not.toMatch(/^end/m);
    expect(textOf(result)).toContain(mermaid);
  });
});
