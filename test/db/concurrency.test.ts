import { describe, expect, test } from "vitest";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { entity, linesOf, range, remember } from "../support/graph.ts";

const observe = (server, text: string) =>
  server.call("add_observations", { observations: [{ entityName: "Log", contents: [text] }] });
const observations = async (server) => (await server.call("open_nodes", { names: ["Log"] })).entities[0].observations;

describe.each(databases)("parallel work on $name", ({ createDatabase }) => {
  test("overlapping calls in one process all land, each as its own change", async () => {
    const server = await connect({ db: await createDatabase() });
    const texts = range(50).map((n) => `Note ${n}`);

    const results = await Promise.all(texts.map((text) => remember(server, { about: "Log", text })));

    expect(results.flatMap(({ created }) => created)).toEqual(["Log"]);
    expect(new Set(results.map(({ change }) => change)).size).toBe(50);
    expect((await linesOf(server, "Log")).sort()).toEqual(texts.sort());
  });

  test("a call that fails is never seen by a read, and takes no other call down with it", async () => {
    const server = await connect({ db: await createDatabase(), profile: "memory" });
    await server.call("create_entities", { entities: [entity("Log")] });
    const doomed = ["Log", "Nobody"].map((entityName) => ({ entityName, contents: ["Rolled back"] }));

    const rounds = range(30).map((n) =>
      Promise.all([
        server.refusal("add_observations", { observations: doomed }),
        observations(server),
        observe(server, `Note ${n}`),
      ]),
    );

    for (const [, seen] of await Promise.all(rounds)) expect(seen).not.toContain("Rolled back");
    expect((await observations(server)).sort()).toEqual(
      range(30)
        .map((n) => `Note ${n}`)
        .sort(),
    );
  });

  test("four processes that start together on a new database lose none of 200 writes", async () => {
    const db = await createDatabase();
    const texts = range(4).map((writer) => range(50).map((n) => `Writer ${writer}, note ${n}`));

    const servers = await Promise.all(
      texts.map(async (own) => {
        const server = await connect({ db, profile: "memory" });
        await server.call("create_entities", { entities: [entity("Log")] });
        await Promise.all(own.map((text) => observe(server, text)));
        return server;
      }),
    );

    for (const server of servers) {
      expect((await observations(server)).sort()).toEqual(texts.flat().sort());
      expect(server.stderr()).not.toMatch(/locked|busy/i);
    }
  });

  test("a process killed midway loses no acknowledged write, and leaves no half of one", async () => {
    const db = await createDatabase();
    const [victim, survivor] = await Promise.all([connect({ db }), connect({ db })]);
    const pair = (label: string) => ["a", "b"].map((half) => `${label}${half}`);
    const acknowledged = [];
    async function write(server, label: string) {
      await remember(server, ...pair(label).map((text) => ({ about: "Log", text })));
      acknowledged.push(...pair(label));
    }

    const doomed = range(150).map((n) => write(victim, `victim ${n}`));
    const settled = Promise.allSettled(doomed);
    const others = Promise.all(range(50).map((n) => write(survivor, `survivor ${n}`)));
    await doomed[10];
    victim.kill();
    await others;
    expect((await settled).map(({ status }) => status)).toContain("rejected");
    survivor.kill();

    const stored = await linesOf(await connect({ db }), "Log");
    expect(stored).toEqual(expect.arrayContaining(acknowledged));
    expect(stored).toEqual(expect.arrayContaining(stored.flatMap((text) => pair(text.slice(0, -1)))));
  });
});
