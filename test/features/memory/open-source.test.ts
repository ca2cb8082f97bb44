import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { exportOf } from "../../support/exports.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";

const step = (n: number): string => `Step ${n} of the procedure is described here at some length.`;
const steps = Array.from({ length: 12 }, (_, n) => step(n));
const RUNBOOK = `# Runbook\n\nWhat to do when the pager goes off at night.\n\n## Zanzibar rollback\n\n${steps.join("\n\n")}`;
const rows = Array.from({ length: 300 }, (_, n) => `| svc-${n} | ${n % 7} |`).join("\n");
const code = Array.from({ length: 500 }, (_, n) => `value_${n} = compute(${n})`).join("\n");

describe.each(databases)("passages on $name", ({ createDatabase }) => {
  async function start() {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    await agent.call("ingest", { source: "docs/runbook", text: RUNBOOK });
    const { passages } = await agent.call("open", { source: "docs/runbook" });
    return { db, owner, agent, passages };
  }

  test("are found by their headings, and shown with them and their lines", async () => {
    const client = await connect({ db: await createDatabase() });
    await client.call("ingest", { source: "runbook", text: RUNBOOK });
    const { results } = await client.call("recall", { query: "zanzibar", limit: 20 });
    expect(results.filter(({ why }) => why.includes("words: zanzibar"))).toHaveLength(12);
    expect(results.find(({ text }) => text === step(1))).toMatchObject({
      headings: ["Runbook", "Zanzibar rollback"],
      firstLine: 9,
      lastLine: 9,
    });
    expect((await client.call("recall", {})).results[0]).toMatchObject({ headings: ["Runbook"], firstLine: 1 });
  });

  test("are read in order, a page at a time or around one", async () => {
    const { agent, passages } = await start();
    expect(passages.map(({ text }) => text).join("\n\n")).toBe(RUNBOOK);
    const paged = [];
    let cursor: string | undefined;
    do {
      const page = await agent.call("open", { source: "docs/runbook", maxTokens: 300, cursor });
      expect(page.passages.length).toBeLessThan(5);
      paged.push(...page.passages);
      cursor = page.cursor;
    } while (cursor);
    expect(paged).toEqual(passages);

    const around = passages[6].id;
    const near = await agent.call("open", { around });
    expect(near).toMatchObject({ sources: [{ name: "docs/runbook" }], passages: passages.slice(4, 9) });
    expect((await agent.call("open", { around, cursor: near.cursor })).passages).toEqual(passages.slice(9));
    expect((await agent.call("open", { around, maxTokens: 180 })).passages[0].id).toBe(around);
    expect(await agent.failure("open", { source: "nothing" })).toBe("unknown_source");
    expect(await agent.failure("open", { around: "p999zz" })).toBe("unknown_id");
    expect(await agent.failure("open", { around, names: ["Mira"] })).toBe(await agent.failure("open", {}));
  });

  test("have sources that are listed by prefix, with the fallback project's", async () => {
    const { db, agent, passages } = await start();
    await agent.call("ingest", { source: "notes", text: step(50) });
    const names = async (source: string) => (await agent.call("open", { source })).sources.map(({ name }) => name);
    expect([await names("*"), await names("docs/*"), await names("x*")]).toEqual([
      ["docs/runbook", "notes"],
      ["docs/runbook"],
      [],
    ]);
    const first = await agent.call("open", { source: "*", maxTokens: 1 });
    expect((await agent.call("open", { source: "*", cursor: first.cursor })).sources).toMatchObject([
      { name: "notes" },
    ]);

    const other = await actAs("agent", db, { project: "other" });
    await other.call("ingest", { source: "own", text: step(51) });
    expect((await other.call("open", { source: "*" })).sources).toMatchObject([{ name: "own" }]);
    expect(await other.failure("open", { around: passages[0].id })).toBe("unknown_id");
  });

  test("keep forgotten words hidden, in headings too, until that is undone", async () => {
    const { owner, agent } = await start();
    const facts = [{ about: "ops", text: "Has a way back", quote: "Zanzibar rollback" }];
    await agent.call("remember", { source: "docs/runbook", facts });
    const [{ id }] = (await agent.call("open", { names: ["ops"] })).entities[0].facts;
    const { change } = await agent.call("forget", { ids: [id] });
    for (const [op, input] of [
      ["open", { source: "docs/runbook" }],
      ["source", { name: "docs/runbook" }],
      ["recall", { query: "procedure" }],
    ] as const)
      expect(JSON.stringify(await agent.call(op, input))).not.toContain("Zanzibar");
    expect((await agent.call("recall", { query: "zanzibar" })).results).toEqual([]);
    await owner.call("undo", { changes: [change] });
    expect((await agent.call("recall", { query: "zanzibar", kinds: ["passage"] })).results).toHaveLength(10);
  });

  test.each(["words", "passage"])("lose a heading whose %s the owner erases", async (what) => {
    const { owner, agent, passages } = await start();
    await owner.call("erase", what === "words" ? { words: ["Zanzibar"] } : { ids: [passages[1].id] });
    expect((await agent.call("recall", { query: "zanzibar" })).results).toEqual([]);
    const exported = JSON.stringify(await exportOf(owner));
    expect(exported).toContain(step(5));
    expect(exported).not.toContain("Zanzibar");
  });

  test("give evidence for a quote across the parts of a table or of code", async () => {
    const { agent } = await start();
    await agent.call("ingest", {
      source: "long",
      text: `| service | retries |\n|---|---|\n${rows}\n\n\`\`\`py\n${code}\n\`\`\``,
    });
    const [row] = (await agent.call("recall", { query: "svc-290 retries", limit: 1 })).results;
    expect(row.text).toMatch(/^\| service \| retries \|[\s\S]*svc-290/);
    const texts = (await agent.call("open", { source: "long" })).passages.map(({ text }) =>
      text.split("\n").filter((line) => /svc|value/.test(line)),
    );
    const quotes = texts
      .slice(1)
      .flatMap((lines, n) => (lines[0][0] === texts[n][0][0] ? `${texts[n].at(-1)}\n${lines[0]}` : []));
    expect(quotes.length).toBeGreaterThan(5);
    const facts = quotes.map((quote, n) => ({ about: `thing ${n}`, text: `Is number ${n}`, quote }));
    expect(JSON.stringify(await agent.call("remember", { source: "long", facts }))).not.toContain("unverifiedQuote");
    const cited = (await agent.call("source", { name: "long" })).passages.flatMap(({ text, facts }) =>
      facts.map(({ start, end }) => text.slice(start, end)),
    );
    expect(cited).toEqual(quotes.flatMap((quote) => quote.split("\n")));
  });
});
