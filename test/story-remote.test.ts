// One story, told with commands, stdio and hooks. It must come out the same on a store and through a server.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "./support/connect.ts";
import { databases } from "./support/databases.ts";
import { cairn } from "./support/process.ts";
import { scratchFile, scratchFolder } from "./support/scratch.ts";
import { serve } from "./support/serve.ts";

const said = (type: string, uuid: string, content: string) =>
  `${JSON.stringify({ type, uuid, timestamp: "2025-03-04T10:00:00Z", message: { role: type, content } })}\n`;
const CHAT = said("user", "1", "Which courier takes parcels to Tromsø?") + said("assistant", "2", "Nordpost does.");

/** Ids end in letters that differ between stores, and times and connections differ between runs. */
const comparable = (told: unknown) =>
  JSON.parse(
    JSON.stringify(told)
      .replace(/\b([cefp]\d+)[a-z]{2}\b/g, "$1")
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME"),
  );

async function story(home: string, db?: string) {
  const [shop, blog] = ["shop", "blog"].map((name) => join(home, name));
  for (const folder of [shop, blog]) mkdirSync(join(folder, ".git"), { recursive: true });
  const env = { CAIRN_HOOK_TIMEOUT: "60" };
  const here = { home, db, env, project: "auto" };
  async function run(args: string[], more = {}) {
    const { code, stdout } = await cairn(args, { ...here, cwd: shop, ...more });
    return { code, stdout };
  }
  async function hook(name: string, input: object, ...flags: string[]) {
    const stdin = JSON.stringify({ session_id: "monday", cwd: shop, ...input });
    const { code, stdout, stderr } = await cairn(["hook", name, "--client", "claude-code", ...flags], {
      ...here,
      stdin,
    });
    return { code, stdout, stderr };
  }
  const prompt = "How do staging deploys work?";
  const remembered = await run(["remember", "Shop", "Prices are kept in cents"]);
  const briefing = await hook("start", { source: "startup" });
  const noBriefing = await hook("start", { session_id: "quiet" }, "--briefing-tokens", "0");
  const agent = await connect({ ...here, cwd: shop });
  const written = await agent.call("remember", {
    facts: [{ about: "Deploys", text: "Staging deploys run from the harbour branch" }],
  });
  const given = await hook("prompt", { prompt });
  const givenAgain = await hook("prompt", { prompt });
  const noBudget = await hook("prompt", { prompt, session_id: "quiet" }, "--prompt-tokens", "0");
  const elsewhere = await hook("prompt", { prompt, session_id: "other", cwd: blog });
  const transcript_path = scratchFile("chat.jsonl", CHAT);
  const ended = await hook("end", { transcript_path });
  const found = await agent.call("recall", { query: "courier parcels" });
  await agent.call("forget", { source: "claude-code:monday" });
  const longer = scratchFile("chat.jsonl", CHAT + said("user", "3", "Book that courier for Friday."));
  const resumed = await hook("end", { transcript_path: longer });
  const source = await run(["source", "claude-code:monday", "--json"]);
  const kept = JSON.parse(source.stdout).passages.map(({ text }) => text);
  const undone = await run(["undo", written.change, "--as-owner"]);
  const afterUndo = await hook("prompt", { prompt, session_id: "tuesday" });
  const refusal = await agent.refusal("revise", { edits: [{ action: "rename", name: "Nobody", newName: "X" }] });
  const hooks = { briefing, noBriefing, given, givenAgain, noBudget, elsewhere, ended, resumed, afterUndo };
  return comparable({ ...hooks, remembered, written, found, kept, undone, refusal });
}

describe.each(databases)("one story on $name", ({ createDatabase }) => {
  test("comes out the same on the store and through a server", async () => {
    const direct = await story(scratchFolder(), await createDatabase());
    expect(direct.briefing.stdout).toContain("Prices are kept in cents");
    expect(direct.given.stdout).toContain("harbour branch");
    for (const quiet of ["noBriefing", "givenAgain", "noBudget", "elsewhere", "afterUndo"])
      expect(direct[quiet], quiet).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(JSON.stringify(direct.found)).toContain("Tromsø");
    expect(direct.kept).toEqual(["Book that courier for Friday."]);
    expect(direct.undone.code).toBe(0);

    const server = await serve({ db: await createDatabase() });
    const home = scratchFolder();
    const stdin = await server.token("owner", { user: "mira" });
    expect(await cairn(["setup", "--server", server.url, "--yes"], { home, stdin, env: { PATH: "" } })).toMatchObject({
      code: 0,
    });
    expect(await story(home)).toEqual(direct);
  }, 180_000);
});
