import { json } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, test } from "vitest";
import { cairnMemoryTool } from "../../../src/surfaces/adapters/anthropic.ts";
import { databases } from "../../support/databases.ts";
import { loopback } from "../../support/embeddings-server.ts";
import { openLibrary, runExample, unreliable } from "../../support/stores-of-frameworks.ts";

/** Stands in for the Messages API. It gives the commands for a prompt in one reply, and then says their results as JSON. */
function messagesApi(commandsFor: (prompt: string) => object[]) {
  return loopback(async (request, response) => {
    const { messages, tools } = await json(request);
    const last = messages.at(-1).content;
    const asks = typeof last === "string";
    if (asks && tools[0].type !== "memory_20250818") return void response.writeHead(400).end();
    const content = asks
      ? commandsFor(last).map((input, at) => ({ type: "tool_use", id: `toolu_${at}`, name: "memory", input }))
      : [
          {
            type: "text",
            text: JSON.stringify(last.map((one) => (one.is_error ? { error: one.content } : one.content))),
          },
        ];
    response.writeHead(200, { "content-type": "application/json" });
    const stop_reason = asks ? "tool_use" : "end_turn";
    response.end(JSON.stringify({ id: "msg_1", type: "message", role: "assistant", content, stop_reason, usage: {} }));
  });
}

async function claudeWith(cairn, options = {}) {
  const client = new Anthropic({ baseURL: await messagesApi(JSON.parse), apiKey: "none", maxRetries: 0 });
  return async (user, ...commands) => {
    const reply = await client.beta.messages.toolRunner({
      model: "claude",
      max_tokens: 100,
      tools: [cairnMemoryTool(cairn, { user, ...options })],
      messages: [{ role: "user", content: JSON.stringify(commands) }],
    });
    return JSON.parse(reply.content[0].text);
  };
}

const view = (path, view_range?) => ({ command: "view", path, view_range });
const create = (path, file_text = "") => ({ command: "create", path, file_text });
const replace = (path, old_str, new_str) => ({ command: "str_replace", path, old_str, new_str });
const insert = (path, insert_line, insert_text) => ({ command: "insert", path, insert_line, insert_text });
const remove = (path) => ({ command: "delete", path });
const rename = (old_path, new_path) => ({ command: "rename", old_path, new_path });
const error = (part) => ({ error: expect.stringContaining(part) });
const FILE = "/memories/a/b/food.md";

describe.each(databases)("Claude's memory tool on $name", ({ createDatabase }) => {
  test("does its six commands, in the order given, and says why it refuses one", async () => {
    const claude = await claudeWith(await openLibrary(await createDatabase()));
    const steps = [
      [view("/memories/"), "/memories is empty."],
      [create(FILE, "tea\n\n  tea cake"), `Created ${FILE}.`],
      [create("/memories/ab"), "Created /memories/ab."],
      [view("/memories/ab"), "/memories/ab is empty."],
      [create(FILE), error("exists")],
      [create("/memories/a"), error("is a folder")],
      [create("/memories/ab/c"), error("/memories/ab exists")],
      [{ command: "create", path: "/memories/x" }, error("file_text")],
      [replace(FILE, "tea", "x"), error("first on line 1 and last on line 3")],
      [replace(FILE, "rum", "x"), error("does not hold")],
      [replace(FILE, "cake", "$& pie"), expect.stringContaining("     3\t  tea $& pie")],
      [insert(FILE, 4, "x"), error("from 0 to 3")],
      [insert(FILE, 3, "last"), expect.stringContaining("Inserted")],
      [insert(FILE, 0, "first\n"), expect.stringContaining("Inserted")],
      [view(FILE, [4, -1]), `${FILE}, with line numbers:\n     4\t  tea $& pie\n     5\tlast`],
      [view(FILE, [9, 10]), error("has 5 lines")],
      [view("/memories"), "/memories, two levels deep:\n/memories/a/\n/memories/a/b/\n/memories/ab"],
      [rename("/memories/a", "/memories/a/c"), error("into itself")],
      [rename(FILE, "/memories/ab"), error("exists")],
      [rename("/memories/a", "/memories/c"), "Renamed /memories/a to /memories/c."],
      [view("/memories/c/b/food.md", [1, 1]), expect.stringMatching(/\n {5}1\tfirst$/)],
      [remove("/memories/a"), error("nothing at")],
      [remove("/memories"), error("cannot be deleted")],
      [remove("/memories/c"), "Deleted /memories/c."],
      [view("/memories"), "/memories, two levels deep:\n/memories/ab"],
      [create("/memories/k", `ghp_${"a1B2c3".repeat(6)}`), expect.stringContaining("1 secret redacted")],
      [{ command: "constructor" }, error("command must be")],
    ];
    expect(await claude("mira", ...steps.map(([command]) => command))).toEqual(steps.map(([, result]) => result));
  });

  test("a file reaches the user's next chat and recall, and no other user, and can be undone", async () => {
    const cairn = await openLibrary(await createDatabase());
    const [claude, mira] = [await claudeWith(cairn), cairn.forUser("mira")];
    await claude("mira", create(FILE, "Allergic to peanuts"));
    expect(await claude("Mira", { ...view(FILE), project: mira.project })).toEqual([error("nothing at")]);
    expect((await mira.recall({ query: "peanuts" })).results).toMatchObject([{ source: `memory-tool:${FILE}` }]);
    await claude("mira", remove(FILE));
    await mira.undo({ changes: [(await mira.history()).changes[0].id] });
    expect(await claude("mira", view(FILE))).toEqual([expect.stringContaining("Allergic to peanuts")]);
  });

  test("two chats that edit one file both have their way", async () => {
    const cairn = await openLibrary(await createDatabase());
    const tools = [1, 2, 3].map(() => cairnMemoryTool(cairn, { user: "mira" }));
    await tools[0].run(create(FILE));
    await Promise.all(tools.map((tool, at) => tool.run(insert(FILE, 0, `note ${at}`))));
    expect((await tools[0].run(view(FILE))).match(/note \d/g).sort()).toEqual(["note 0", "note 1", "note 2"]);
  });

  test("no path leaves /memories, or reaches another source", async () => {
    const cairn = await openLibrary(await createDatabase());
    const [claude, mira] = [await claudeWith(cairn), cairn.forUser("mira")];
    for (const source of ["diary", "/memories/diary"]) await mira.ingest({ source, text: `Private ${source}` });
    await claude("mira", create(FILE));
    const inside = [
      "..",
      "a/../../diary",
      "%2e%2e/diary",
      "%252E%252e%252fdiary",
      "..\\diary",
      "．．/diary",
      "a\0",
      "a\nb",
    ];
    const paths = [
      "",
      "/",
      "diary",
      "memories/a",
      "/memoriesX",
      "/Memories/a",
      ...inside.map((one) => `/memories/${one}`),
    ];
    const commands = paths.flatMap((path) => [
      ...[view, create, remove].map((command) => command(path)),
      replace(path, "Private", ""),
      insert(path, 0, "x"),
      rename(path, "/memories/x"),
      rename(FILE, path),
    ]);
    expect(await claude("mira", ...commands)).toEqual(commands.map(() => error("not a plain path")));
    expect(await claude("mira", view("/memories/diary"))).toEqual([error("nothing at")]);
    expect((await mira.sources()).sources).toHaveLength(3);
  });
});

test.each(["down", "hang"])("the chat goes on when Cairn is at fault (%s), and both sides are told", async (fault) => {
  const { cairn, state } = unreliable(await openLibrary(await databases[0].createDatabase()));
  const errors = [];
  state.fault = fault;
  const claude = await claudeWith(cairn, { timeoutMs: 20, onError: (one) => errors.push(one) });
  expect(await claude("mira", view("/memories"))).toEqual([error("cannot be used just now")]);
  expect(errors).toHaveLength(1);
});

test("the example runs", async () => {
  const url = await messagesApi((prompt) => [prompt.endsWith("?") ? view(FILE) : create(FILE, prompt)]);
  const printed = await runExample("anthropic", { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "none" });
  expect(printed).toMatch(/^To Mira: .*peanuts.*\nTo Oskar: .*nothing at.*\n$/);
});
