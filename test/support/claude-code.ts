import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { claudeCode } from "../../scripts/client-tools.mjs";

const REPLY = [
  { type: "message_start", message: { id: "msg_1", role: "assistant", model: "m", content: [], usage: {} } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Noted." } },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
];

/** Real Claude Code in a scratch home, with its telemetry and updates off. Its model is a stand-in on loopback. */
export async function claudeIn(home: string, cwd: string, variables: Record<string, string> = {}) {
  const requests = [];
  const api = createServer(async (request, response) => {
    if (request.url.split("?")[0] !== "/v1/messages") return void response.writeHead(404).end();
    requests.push(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(REPLY.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  }).listen(0, "127.0.0.1");
  await once(api, "listening");
  onTestFinished(() => void api.close());
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}`,
    ANTHROPIC_API_KEY: "stand-in",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    ...variables,
  };

  /** What a command prints; throws if it fails. */
  async function run(...args: string[]) {
    const running = promisify(execFile)(process.execPath, [claudeCode.script, ...args], { env, cwd, timeout: 50_000 });
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** A chat of one prompt: all that the model was sent, and the MCP tools named there. */
  async function chat(prompt: string) {
    await run("--print", prompt);
    const sent = JSON.stringify(requests.findLast((request) => request.tools?.length > 0));
    return { sent, tools: [...new Set(sent.match(/mcp__\w+/g))] };
  }

  return { run, chat };
}
