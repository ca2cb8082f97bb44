import { describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../../src/db/open.ts";
import { databases } from "../../support/databases.ts";
import { range, remember } from "../../support/graph.ts";
import { serve } from "../../support/serve.ts";

const RUNAWAYS = {
  "a cross product": "MATCH (a), (b), (c), (d), (e), (f), (g), (h) WHERE a.name + h.name = d.name RETURN count(*)",
  "a sorted cross product":
    "MATCH (a), (b), (c), (d), (e), (f), (g) RETURN a, b, c, d, e, f, g ORDER BY g.name + a.name SKIP 99999999",
  "a huge range": "RETURN range(1, 10000000000)",
  "an unbounded path": "MATCH p = (a)-[*]-(b) RETURN count(p)",
  "a doubling text": "RETURN reduce(text = 'ab', n IN range(1, 60) | text + text)",
  "nested lists": "RETURN size([a IN range(1, 100000) | range(1, 100000)])",
  "a huge collection": "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN collect([a, b, toString(a)])",
  "nested brackets": `RETURN ${"(".repeat(10_000)}1${")".repeat(10_000)}`,
};

describe.each(databases)("on $name", ({ createDatabase }) => {
  test("runaway queries stop with a clear message under a capped heap, while other calls are answered", async () => {
    const env = { NODE_OPTIONS: "--max-old-space-size=128", CAIRN_CYPHER_TIMEOUT: "0.5" };
    const client = (await serve({ db: await createDatabase(), env })).rest();
    const links = range(144).map((n) => ({ about: `N${n % 12}`, relation: "knows", to: `N${Math.floor(n / 12)}` }));
    await remember(client, ...links);

    const stopping = Object.entries(RUNAWAYS).map(async ([name, query]) => {
      const { status, body } = await client.post("cypher", { query });
      expect({ name, status, ...body.error }).toMatchObject({
        status: 400,
        message: expect.stringMatching(/limit|at most|more than/),
        fix: expect.any(String),
      });
    });
    await remember(client, { about: "Mira", text: "Prefers tea" });
    expect((await client.call("open", { names: ["Mira"] })).missing).toEqual([]);
    await Promise.all(stopping);

    // A backtracking engine would need centuries for this.
    const parameters = { text: `${"a".repeat(200)}!` };
    expect((await client.call("cypher", { query: "RETURN $text =~ '(a+)+'", parameters })).rows).toEqual([[false]]);
  });

  test("long reads keep their snapshots and hold up no other call, however many wait", async () => {
    const db = await openDatabase(await createDatabase(), { tables: [], migrations: [] });
    onTestFinished(() => db.close());
    const count = async ({ sql }) => (await sql.selectFrom("format").selectAll().execute()).length;
    const before = await db.read(count);
    let [release, running] = [(_?: unknown) => {}, 0];
    const released = new Promise((resolve) => (release = resolve));
    const reads = range(20).map(() =>
      db.readLong(async (session) => {
        await count(session);
        running++;
        await released;
        return count(session);
      }),
    );
    await expect.poll(() => running).toBe(3);

    await db.write((session) => session.insert("format", [{ version: 999 }]));
    expect(await db.read(count)).toBe(before + 1);
    expect(running).toBe(3);
    release();
    expect(await Promise.all(reads)).toEqual(range(20).map((index) => (index < 3 ? before : before + 1)));
  });
});
