import { Readable } from "node:stream";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readChats } from "../../../../src/features/transfer/formats/chats/read.ts";
import { chatGpt, claude, START } from "../../../support/chats.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { actAs } from "../../../support/owner.ts";
import { cairn } from "../../../support/process.ts";
import { scratchFile, scratchFolder } from "../../../support/scratch.ts";

const KILN = [
  { id: "u1", role: "user", parts: ["How hot should the kiln be for stoneware? 🏺"] },
  { id: "a1", role: "assistant", parts: ["Fire stoneware to 1,240 °C."] },
];
const kiln = chatGpt("kiln", "Pottery", KILN);
const ferry = claude("ferry", "Island trip", [{ text: "When is the ferry to Hiddensee?" }, { text: "At noon." }]);
const json = (value: unknown, indent?: number) => Buffer.from(JSON.stringify(value, null, indent));
const fileOf = (...conversations: unknown[]) => scratchFile("conversations.json", json(conversations));

async function read(content: Buffer, chunkSize = 2 ** 16) {
  const chunks = Array.from({ length: Math.ceil(content.length / chunkSize) }, (_, index) =>
    content.subarray(index * chunkSize, (index + 1) * chunkSize),
  );
  const notices: string[] = [];
  const files = [{ read: () => Readable.from(chunks) }];
  const readings = await Readable.from(readChats(files, (text) => notices.push(text))).toArray();
  const records = readings.flatMap(({ record }) => record ?? []);
  const messages = records.flatMap((record) => record.messages);
  const problems = readings.filter(({ problem }) => problem).map(({ shownLine, problem }) => [shownLine, problem]);
  return { records, messages, texts: messages.map(({ text }) => text), problems, notices };
}

describe.each(databases)("a chat export on $name", ({ createDatabase }) => {
  test("is found with its title, speaker and date, grows with a later export, and is undone in one step", async () => {
    const { call } = await actAs("owner", await createDatabase());
    const file = fileOf(kiln, ferry);
    const both = { sources: 2, passages: 4 };
    expect(await call("import", { file, dryRun: true })).toMatchObject({ added: both });
    const first = await call("import", { file });
    expect(first).toMatchObject({ added: both, skipped: [] });
    expect((await call("recall", { query: "ferry Hiddensee" })).results[0]).toMatchObject({
      text: "When is the ferry to Hiddensee?",
      speaker: "User",
      title: "Island trip",
      source: "claude/ferry",
      ref: "m0",
      date: "2025-06-01T09:00:00Z",
    });
    expect(await call("import", { file })).toMatchObject({ added: { passages: 0 }, known: both });

    const glaze = { id: "u2", role: "user", parts: ["Which glaze suits stoneware? password=hunter2x9"] };
    const later = await call("import", { file: fileOf(chatGpt("kiln", "Renamed", [...KILN, glaze]), ferry) });
    expect(later).toMatchObject({ added: { passages: 1 }, known: { passages: 4 } });
    const refs = async () => (await call("recall", { query: "stoneware" })).results.map(({ ref }) => ref).sort();
    expect(await refs()).toEqual(["a1", "u1", "u2"]);
    expect((await call("recall", { query: "glaze" })).results[0]).toMatchObject({
      text: "Which glaze suits stoneware? password=[redacted]",
      source: "chatgpt/kiln",
      date: "2024-03-10T14:32:00Z",
    });

    await call("undo", { changes: [later.change] });
    expect(await refs()).toEqual(["a1", "u1"]);
    await call("undo", { changes: [first.change] });
    expect(await refs()).toEqual([]);
  });
});

describe("the forms of an export", () => {
  const split = { "conversations-000.json": json([kiln]), "conversations-001.json": json([ferry, kiln]) };
  const others = { "chat.html": Buffer.from("<html>"), "README.md": Buffer.from("# Notes"), "user.json": json({}) };
  const zip = (files: object) => scratchFile("export.zip", Buffer.from(zipSync(files)));
  function folder(files: object) {
    const path = scratchFolder();
    for (const [name, content] of Object.entries(files)) scratchFile(name, content, path);
    return path;
  }

  test.each([
    ["an archive", () => zip({ ...others, "conversations.json": json([kiln, ferry]) })],
    ["an archive of a folder, split", () => zip({ export: split, "__MACOSX/._conversations.json": json(1) })],
    ["a folder", () => folder(split)],
    ["a renamed file", () => scratchFile("old.txt", `\ufeff${json([kiln, ferry], 2)}`.replaceAll("\n", "\r\n"))],
    ["conversations outside a list", () => scratchFile("one.json", `${json(kiln, 2)}\n${json(ferry)}\n`)],
  ])("%s gives the same conversations", async (_, make) => {
    const { call } = await actAs("owner", createSqliteFile());
    expect(await call("import", { file: make() })).toMatchObject({ added: { sources: 2, passages: 4 }, skipped: [] });
    expect(await call("import", { file: fileOf(kiln, ferry) })).toMatchObject({ added: { passages: 0 } });
  });

  test("an archive that is cut off, or holds something else, is refused with the cause", async () => {
    const { call } = await actAs("owner", createSqliteFile());
    const cut = scratchFile("export.zip", Buffer.from(zipSync(split)).subarray(0, 300));
    await expect(call("import", { file: cut })).rejects.toThrow("is cut off or damaged");
    await expect(
      call("import", { file: zip({ "Activity/Conversations_1.zip": zipSync(split) }) }),
    ).rejects.toMatchObject({ fix: "Unpack it, and import Activity/Conversations_1.zip." });
  });

  test("a file with a line above its JSON is refused, and not read as another format", async () => {
    const { call } = await actAs("owner", createSqliteFile());
    const file = scratchFile("chats.json", `// saved on Monday\n${json([ferry])}`);
    await expect(call("import", { file })).rejects.toThrow("Line 1: conversation 1: this is not valid JSON");
  });

  test("a file that was sent as text is read too", async () => {
    const { call } = await actAs("owner", createSqliteFile());
    expect((await call("import", { text: String(json([kiln])), dryRun: true })).added.passages).toBe(2);
  });

  test("the command names the file and the conversation that it skips", async () => {
    const file = zip({ ...split, "conversations-002.json": json([kiln, { mapping: [] }]) });
    const { code, stdout } = await cairn(["import", file]);
    expect(code).toBe(0);
    expect(stdout).toContain("Added 2 sources and 4 passages.");
    expect(stdout).toContain(
      "line 1 of conversations-002.json: conversation 2: mapping is missing or of the wrong type",
    );
  });

  test("characters survive wherever the chunks end", async () => {
    expect((await read(json([kiln]), 1)).texts).toEqual(KILN.map(({ parts }) => parts[0]));
  });

  test("a malformed conversation is skipped by its line, and the others are read", async () => {
    const lines = [kiln, null, { chat_messages: [{ uuid: "m" }] }, ferry].map((item) => json(item));
    const { records, problems } = await read(Buffer.from(`[\n${lines.join(",\n")}\n]`));
    expect(records.map(({ source }) => source)).toEqual(["chatgpt/kiln", "claude/ferry"]);
    expect(problems).toEqual([
      [3, "conversation 2: it has neither ChatGPT's mapping nor Claude's chat_messages"],
      [4, "conversation 3: chat_messages.0.sender is missing or of the wrong type"],
    ]);
  });

  test("a file that is cut off anywhere, or broken, keeps the whole conversations before that and says so", async () => {
    const content = json([ferry, kiln]);
    for (let end = json([ferry]).length; end < content.length - 1; end += 7) {
      const { records, problems } = await read(content.subarray(0, end));
      expect(records).toHaveLength(1);
      expect(problems).toEqual([[1, expect.stringContaining("conversation 2: the file is cut off")]]);
    }
    const broken = await read(Buffer.from(`[${json(ferry)},\n{"title":\n oops},\n${json(kiln)}]`));
    expect(broken.problems).toEqual([[3, expect.stringContaining("conversation 2: this is not valid JSON")]]);
  });

  test("a conversation and a message far over the limits of a call are one source", async () => {
    const { call } = await actAs("owner", createSqliteFile());
    const turns = Array.from({ length: 10_001 }, (_, n) => ({ id: `t${n}`, role: "user", parts: [`turn ${n}`] }));
    turns[5] = { id: "long", role: "user", parts: [`${"and so on ".repeat(120_000)}zeppelin`] };
    const { added } = await call("import", { file: fileOf(chatGpt("long", "Long", turns)) });
    expect(added).toMatchObject({ sources: 1, passages: 10_501 });
    expect((await call("recall", { query: "zeppelin" })).results[0].ref).toBe("long");
    expect((await call("recall", { query: "10000" })).results[0].ref).toBe("t10000");
  });
});

describe("ChatGPT", () => {
  test("keeps what was said on the branch last shown, and counts the rest", async () => {
    const voice = [
      { content_type: "audio_transcription", text: "Said aloud" },
      { content_type: "audio_asset_pointer" },
    ];
    const canvas = JSON.stringify({ name: "Plan", type: "document", content: "Step one" });
    const turns = [
      { id: "s", role: "system", parts: [""], create_time: null },
      { id: "h", role: "user", parts: ["Hidden"], metadata: { is_visually_hidden_from_conversation: true } },
      { id: "u", role: "user", parts: [{ content_type: "image_asset_pointer" }, "What is this?"] },
      { id: "t", role: "assistant", content: { content_type: "thoughts", thoughts: [] } },
      { id: "c", role: "assistant", recipient: "python", content: { content_type: "code", text: "1 + 1" } },
      { id: "r", role: "tool", content: { content_type: "execution_output", text: "2" } },
      { id: "a", role: "assistant", parts: ["A heron."], create_time: null },
      { id: "v", role: "user", parts: voice, create_time: (START + 3600) * 1000 },
      { id: "d", role: "assistant", recipient: "canmore.create_textdoc", parts: [canvas] },
      { id: "other", role: "assistant", parent: "u", parts: ["A stork."] },
    ];
    const { messages, notices } = await read(
      json([chatGpt("c", null, turns, { current_node: "d" }), chatGpt("e", "", [])]),
    );
    expect(messages).toEqual([
      { ref: "u", speaker: "User", text: "What is this?", date: "2024-03-10T14:32:00Z" },
      { ref: "a", speaker: "ChatGPT", text: "A heron.", date: "2024-03-10T14:35:00Z" },
      { ref: "v", speaker: "User", text: "Said aloud", date: "2024-03-10T15:30:00Z" },
      { ref: "d", speaker: "ChatGPT", text: "Plan\n\nStep one", date: "2024-03-10T14:38:00Z" },
    ]);
    expect(notices).toEqual([
      "Left out: 2 images, recordings or files; 2 tool calls or results; 1 reasoning step; 2 system or hidden messages; " +
        "1 message on an abandoned branch; 1 conversation without text.",
    ]);
    const newest = await read(json(chatGpt("c", null, turns, { current_node: null })));
    expect(newest.texts).toEqual(["What is this?", "A stork."]);
  });

  test("takes citations out of answers, and keeps the names and links that were shown", async () => {
    const answer =
      '\ue203Ask \ue200entity\ue202["people","Ada Lovelace","mathematician"]\ue201.\ue204 \ue200cite\ue202turn0search1\ue201 ' +
      "See \ue200url\ue202Notes\ue202https://example.org\ue201【3:0†source】 【重要】";
    const { texts } = await read(json(chatGpt("c", "", [{ id: "a", role: "assistant", parts: [answer] }])));
    expect(texts).toEqual(["Ask Ada Lovelace. See Notes (https://example.org) 【重要】"]);
  });

  test("reads parents that form a circle once", async () => {
    expect((await read(json(chatGpt("c", "", [{ ...KILN[0], parent: "a1" }, KILN[1]])))).texts).toHaveLength(2);
  });
});

describe("Claude", () => {
  test("keeps text, pastes and artifacts of the newest branch, and counts the rest", async () => {
    const content = [
      { type: "thinking", thinking: "Hmm" },
      { type: "text", text: "Here it is." },
      { type: "tool_use", name: "web_search", input: { query: "lease" } },
      { type: "tool_result", name: "web_search", content: [{ type: "text", text: "Results" }] },
      { type: "tool_use", name: "artifacts", input: { command: "create", title: "Notice", content: "Dear landlord" } },
    ];
    const { messages, notices } = await read(
      json(
        claude("c", "", [
          {
            text: "Read my lease",
            content: [],
            parent_message_uuid: "00000000-0000-4000-8000-000000000000",
            attachments: [{ file_name: "lease.txt", extracted_content: "Rent is 900" }],
            files: [{ file_name: "lease.txt" }, { file_name: "door.png" }],
          },
          { text: "First try", parent_message_uuid: "m0" },
          { sender: "assistant", text: "Hmm Here it is. Not supported", content, parent_message_uuid: "m0" },
        ]),
      ),
    );
    expect(messages.map(({ ref, speaker, text }) => [ref, speaker, text])).toEqual([
      ["m0", "User", "Read my lease"],
      ["m0/attachment-1", "User", "lease.txt\n\nRent is 900"],
      ["m2", "Claude", "Here it is.\n\nNotice\n\nDear landlord"],
    ]);
    expect(notices).toEqual([
      "Left out: 1 image, recording or file; 2 tool calls or results; 1 reasoning step; 1 message on an abandoned branch.",
    ]);
  });
});
