import { describe, expect, vi } from "vitest";
import { Places } from "../../../src/models/shared/places.ts";
import { databases } from "../../support/databases.ts";
import { itemsIn } from "../../support/frame.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const PNPM = "Switched to pnpm";
const PEANUTS = "Is allergic to peanuts";
const NOTES = ["Plays the cello", "Has a brother in Porto", "Reads crime novels", "Was born in March"];

/** A store with a server beside it, and what its prompt hook gives. */
async function served(db, facts) {
  const options = { home: scratchFolder(), db, env: { ...localModelEnv, CAIRN_HOOK_TIMEOUT: "60" } };
  const run = (name, input) => cairnJson([name, "--input", "-"], { ...options, stdin: JSON.stringify(input) });
  await run("remember", { facts: facts.map(([about, text]) => ({ about, text })) });
  launch([], options);
  await vi.waitFor(() => expect(new Places(options.home).names()).toHaveLength(1), { timeout: 30_000 });
  async function given(prompt) {
    await cairnJson(["index"], options);
    const stdin = JSON.stringify({ prompt });
    const { stdout } = await cairn(["hook", "prompt", "--client", "claude-code"], { ...options, stdin });
    return stdout ? itemsIn(JSON.parse(stdout).hookSpecificOutput.additionalContext).map(({ text }) => text) : [];
  }
  return { run, given };
}

describe.each(databases)("the prompt hook on $name", ({ createDatabase }) => {
  modelTest("gives what a task needs though they share no word, and nothing for a general question", async () => {
    const facts = [["shop", PNPM], ["User", PEANUTS], ...NOTES.map((text) => ["User", text])];
    const { given } = await served(await createDatabase(), facts);
    expect((await given("Add lodash as a dependency"))[0]).toBe(PNPM);
    expect((await given("a recipe for satay"))[0]).toBe(PEANUTS);
    for (const prompt of ["How deep is the Mariana Trench?", "explain what a hash table is"])
      expect(await given(prompt), prompt).toEqual([]);
  });
});

modelTest("the prompt hook draws on documents and chats, and gives the newer of a pair first", async () => {
  const { run, given } = await served(undefined, [["api", "Hosted on Heroku"]]);
  await run("remember", { facts: [{ about: "api", text: "Is now hosted on Render" }] });
  const filler = "This page is kept by the platform team and is read at every onboarding. ".repeat(5);
  const rotation = "Certificates are rotated by running make certs on the bastion.";
  await run("ingest", { source: "runbook", text: `${filler}${rotation}`, extract: false });
  const said = "Invoices must be numbered without gaps, the auditor insists";
  await run("ingest", { source: "chat", messages: [{ speaker: "User", text: said }], extract: false });

  expect((await given("Where is the api hosted?")).slice(0, 2)).toEqual([
    "Is now hosted on Render",
    "Hosted on Heroku",
  ]);
  expect(await given("rotate the TLS certificates")).toContainEqual(expect.stringContaining(rotation));
  expect(await given("write the code that numbers invoices")).toContain(said);
});
