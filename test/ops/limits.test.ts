import { describe, expect, test } from "vitest";
import { connect, textOf } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { entity, range, remember } from "../support/graph.ts";
import { callLine, openWire } from "../support/wire.ts";

const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);

describe.each(databases)("limits on $name", ({ createDatabase }) => {
  const start = async (profile?: string) => connect({ db: await createDatabase(), profile });

  test("a native call past a limit is refused by that limit's name, and the server lives on", async () => {
    const server = await start();
    const refused = (facts) => server.refusal("remember", { facts });

    expect(await refused([{ about: "n".repeat(1100), text: "x" }])).toMatch(/1 KB.*\n./s);
    expect(await refused([{ about: "語".repeat(400), text: "x" }])).toMatch(/1 KB/);
    expect(await refused([{ about: "Mira", relation: "knows", to: "n".repeat(1100) }])).toMatch(/1 KB/);
    expect(await refused([{ about: "Mira", text: "x".repeat(1_100_000) }])).toMatch(/1 MB.*\n./s);
    expect(await refused(range(10_001).map((n) => ({ about: "Mira", text: `${n}` })))).toMatch(/10,000.*\n./s);
    expect(await refused(JSON.parse(nested(70)))).toMatch(/\b64\b.*\n./s);
    expect(await refused(nested(70))).toMatch(/\b64\b/);
    expect((await server.call("history")).changes).toEqual([]);

    const { facts } = await remember(server, { about: "n".repeat(1000), text: "word ".repeat(200_000) });
    expect(facts).toMatchObject([{ status: "added" }]);
  });

  test("the same limits hold in the memory profile", async () => {
    const { call, refusal } = await start("memory");
    const refused = (entities) => refusal("create_entities", { entities });

    expect(await refused([entity("n".repeat(1100))])).toMatch(/1 KB/);
    expect(await refused([entity("Mira", ["x".repeat(1_100_000)])])).toMatch(/1 MB/);
    expect(await refused(range(10_001).map((n) => entity(`${n}`)))).toMatch(/10,000/);
    expect(await refused([entity("Mira", range(10_001).map(String))])).toMatch(/10,000/);
    expect(await refused([{ ...entity("Mira"), extra: JSON.parse(nested(70)) }])).toMatch(/\b64\b/);
    expect(await call("read_graph")).toEqual({ entities: [], relations: [] });
  });

  test("a 33 MB message is answered with a refusal, and an 11 MB one is read", async () => {
    const server = await start();
    const send = (megabytes: number) => {
      const input = { facts: [{ about: "Mira", text: "x".repeat(megabytes * 2 ** 20) }] };
      const reply = server.client.callTool({ name: "remember", arguments: input }, { timeout: 15_000 });
      return reply.then(textOf, (error) => error.message);
    };

    expect(await send(33)).toMatch(/32 MB/);
    expect(await send(11)).toMatch(/\b1 MB/);
    expect((await server.call("status")).counts.facts).toBe(0);
  });

  test("JSON deep enough to overflow a stack is refused like any other", async () => {
    const wire = openWire({ db: await createDatabase() });
    wire.send(callLine(1, "remember", { facts: "HERE" }).replace('"HERE"', nested(100_000)));
    wire.send(callLine(2, "status"));

    expect(JSON.stringify(await wire.reply(1))).toMatch(/\b64\b/);
    expect((await wire.reply(2)).result.structuredContent.counts.facts).toBe(0);
  });
});
