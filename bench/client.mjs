// A bare MCP client over stdio. The SDK's would add its own validation to both servers' times.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { peakMegabytes } from "./memory.mjs";

/** Starts a Node program and completes the handshake. `startMs` runs from the spawn to the `initialize` reply. */
export async function connect({ args, env }) {
  const spawnedAt = performance.now();
  const child = spawn(process.execPath, args, { env });
  const waiting = new Map();
  let lastId = 0;
  let stderr = "";

  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  // A broken pipe is reported below, with the server's own words.
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdout }).on("line", (line) => {
    const reply = JSON.parse(line);
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  const ended = once(child, "close").then(() => ({ error: { message: `the server exited. ${stderr}` } }));

  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  async function request(method, params) {
    const id = ++lastId;
    const replied = new Promise((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    const { result, error } = await Promise.race([replied, ended]);
    if (error) throw new Error(`${method} failed: ${error.message}`);
    return result;
  }

  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "1.0.0" },
  });
  const startMs = performance.now() - spawnedAt;
  send({ method: "notifications/initialized" });

  return {
    startMs,
    pid: child.pid,
    /** The time a call took, its `structuredContent` and its text. */
    async call(name, input) {
      const sentAt = performance.now();
      const result = await request("tools/call", { name, arguments: input });
      if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
      return { ms: performance.now() - sentAt, answer: result.structuredContent, text: result.content[0].text };
    },
    peakMegabytes: () => peakMegabytes(child.pid),
    async close() {
      child.stdin.end();
      await ended;
    },
  };
}
