import { describe, expect, test } from "vitest";
import { settingsFor } from "../../../src/app.ts";
import { answerHook } from "../../../src/surfaces/hooks/answer.ts";
import { readPayload } from "../../../src/surfaces/hooks/payload.ts";
import { spoken } from "../../../src/surfaces/hooks/spoken.ts";
import { readTranscript } from "../../../src/surfaces/hooks/transcripts.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const transcript = (lines) => scratchFile("chat.jsonl", lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
const read = async (client, path) =>
  (await readTranscript(client, path)).map(({ speaker, text }) => `${speaker}: ${text}`);

const [QUESTION, ANSWER, REASON] = ["Which glaze?", "Tenmoku", "never on the rims"];
const claudeResult = (id, content, more = {}, line = {}) => ({
  type: "user",
  message: { content: [{ type: "tool_result", tool_use_id: id, content, ...more }] },
  ...line,
});
const claudeAnswer = claudeResult("t1", "…", undefined, {
  toolUseResult: { questions: [{ question: QUESTION }], answers: { [QUESTION]: ANSWER } },
});
const refused = (reason) =>
  `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n${reason}`;
const codexCall = (call_id, name, input, output) => [
  { type: "response_item", payload: { type: "function_call", name, call_id, arguments: JSON.stringify(input) } },
  { type: "response_item", payload: { type: "function_call_output", call_id, output: JSON.stringify(output) } },
];
const geminiCall = (id, name, args, output) => ({
  id,
  name,
  args,
  result: [{ functionResponse: { id, name, response: { output } } }],
});
const geminiMessage = {
  id: "m1",
  type: "gemini",
  content: "",
  toolCalls: [
    geminiCall("c0", "read_file", { questions: [{ question: "No" }] }, '{"answers":{"0":"A file"}}'),
    geminiCall(
      "c1",
      "ask_user",
      { questions: [{ question: "Skipped?" }, { question: QUESTION }] },
      `{"answers":{"1":"${ANSWER}"}}`,
    ),
    geminiCall("c2", "exit_plan_mode", {}, `Plan rejected. User feedback: ${REASON}\n\nThe plan is stored at: plan.md`),
  ],
};

test.each([
  {
    client: "claude-code",
    between: "\nUser: ",
    lines: [
      claudeAnswer,
      { ...claudeResult("t0", refused("A sub-agent's"), { is_error: true }), isSidechain: true },
      claudeResult("t2", `${refused(REASON)}\n\nNote: The user's next message may be a correction.`, {
        is_error: true,
      }),
      claudeResult("t3", refused("A file that was read")),
      claudeResult("t4", refused("The user wants to clarify these questions."), { is_error: true }),
      { type: "user", origin: { kind: "peer" }, message: { content: "Check the build" } },
      { type: "user", promptSource: "system", message: { content: "Check the build" } },
    ],
  },
  {
    client: "codex",
    between: "\n",
    lines: [
      ...codexCall(
        "c1",
        "request_user_input",
        {
          questions: [
            { id: "glaze", question: QUESTION },
            { id: "pin", question: "PIN?", isSecret: true },
          ],
        },
        { answers: { glaze: { answers: [ANSWER, `user_note: ${REASON}`] }, pin: { answers: ["user_note: 4821"] } } },
      ),
      ...codexCall("c2", "shell", {}, { answers: { glaze: { answers: ["A file"] } } }),
    ],
  },
  { client: "gemini", between: "\nUser: ", lines: [geminiMessage, geminiMessage] },
])("what is typed into a dialog of $client is the person's", async ({ client, lines, between }) => {
  expect((await read(client, transcript(lines))).join("\n")).toBe(
    `Assistant: ${QUESTION}\nUser: ${ANSWER}${between}${REASON}`,
  );
});

test.each([
  ["claude-code", "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file.", ""],
  ["claude-code", '<system-reminder id="1">Plan</system-reminder>\n<scheduled-task name="kiln">\nCheck it', ""],
  ["claude-code", 'Another Claude session sent a message:\n<teammate-message id="a">Done</teammate-message>', ""],
  ["claude-code", "[SYSTEM NOTIFICATION - NOT USER INPUT]\nThe build ended", ""],
  ["claude-code", "<local-command-stdout>Set model</local-command-stdout>", ""],
  ["claude-code", "Why is <system-reminder> in my log? Fix it", "Why is <system-reminder> in my log? Fix it"],
  ["codex", '<subagent_notification>\n{"status":"done"}', ""],
  ["codex", '<hook_prompt hook_run_id="stop:1">Run the tests</hook_prompt>', ""],
  ["codex", "# Files mentioned by the user:\n\n## a.ts\n\n## My request for Codex:\nFix it", "Fix it"],
  [
    "codex",
    '<send_user_message_question_reply>\n[{"question":"Q","answer":"Tabs"}]\n</send_user_message_question_reply>',
    "Tabs",
  ],
  ["gemini", "System: Please continue.", ""],
  ["gemini", "System: Potential loop detected. Details: none", ""],
  ["gemini", "I ran the following shell command:\n```sh\nenv\n```\n\nThis produced the following result:", ""],
  ["gemini", "Here is the user's editor context as a JSON object.\n{}", ""],
  ["gemini", "User steering update:\n<user_input>\nUse tabs\n</user_input>\nInternal instruction: go on", "Use tabs"],
  ["gemini", "System: Debian 12. The build fails", "System: Debian 12. The build fails"],
  ["vscode", "[Terminal 3f2 notification: command completed.]\nTerminal output: ok", ""],
  ["cursor", "<system_reminder>Plan mode is on</system_reminder>", ""],
])("of %s's %j, the person wrote %j", (client, text, own) => {
  expect(spoken(client, text)).toBe(own);
});

test.each([0, 2])("a Gemini chat that is one JSON object is read, with an indent of %i", async (indent) => {
  const messages = [
    { id: "1", type: "user", content: [{ text: "A long template" }], displayContent: [{ text: "/plan the firing" }] },
    { id: "2", type: "gemini", content: { text: "Noted" }, thoughts: ["hm ".repeat(30_000)] },
    { id: "3", type: "user", content: ["Go", { text: "on" }] },
  ];
  const path = scratchFile("session.json", JSON.stringify({ sessionId: "s", messages }, null, indent));
  expect(await read("gemini", path)).toEqual(["User: /plan the firing", "Assistant: Noted", "User: Go\non"]);
});

test("a message that is left out does not move the refs of those after it", async () => {
  const lines = ["Build it", "[Terminal 1 notification: done]", "Ship it"].map((content) => ({
    type: "user.message",
    data: { content },
  }));
  expect(await readTranscript("vscode", transcript(lines))).toMatchObject([{ ref: "1" }, { ref: "3" }]);
});

test.each([
  ["", "is empty"],
  ['{\n  "sessionId": "s",\n  "messages": [', "is not JSON Lines (line 1"],
  ['{"kind":"turn","words":"Hello"}', "has no message in a form that Cairn knows"],
  ['{"type":"user","message":{"content":"Hello"}}', "looks like a transcript of claude-code"],
  ['{"type":"user","content":"System: Please continue."}', "has only what gemini wrote"],
])("the transcript %j yields nothing, and says why", async (content, why) => {
  await expect(readTranscript("gemini", scratchFile("chat.jsonl", content))).rejects.toThrow(why);
});

describe.each(databases)("on $name", ({ createDatabase }) => {
  test("an answer is stored once and found, and only a typed prompt is given facts", async () => {
    const db = await createDatabase();
    const { call } = await actAs("agent", db);
    const settings = await settingsFor({ db, home: scratchFolder(), embeddings: "none", log: "silent" }, {});
    async function hook(name, given) {
      const payload = await readPayload([Buffer.from(JSON.stringify(given))]);
      return answerHook({ hook: name, client: "claude-code", payload, settings, tell: () => {} });
    }
    const chat = { session_id: "s", transcript_path: transcript([claudeAnswer]) };
    await hook("end", chat);
    await hook("end", chat);
    expect((await call("status")).counts.passages).toBe(2);
    expect((await call("recall", { query: ANSWER })).results[0]).toMatchObject({ speaker: "User", text: ANSWER });

    await call("remember", { facts: [{ about: "Kiln", text: "The kiln fires on Mondays" }] });
    const prompt = "Check when the kiln fires";
    for (const source of [undefined, "user", "sdk"])
      expect(JSON.stringify(await hook("prompt", { prompt, source }))).toContain("Mondays");
    const untyped = [
      { prompt, source: "schedule_wakeup" },
      { prompt, agent_id: "a1" },
      { prompt: `<scheduled-task name="kiln">\n${prompt}` },
    ];
    for (const given of untyped) expect(await hook("prompt", given)).toBeUndefined();
  });
});
