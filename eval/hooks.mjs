// Scores the hooks on an everyday scenario: each is a process of its own and a new chat, beside a running MCP server.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { inPackage } from "../bench/vectors/internals.mjs";

export const HOOK_MEASURES = ["hook right", "hook only stale", "hook quiet", "rules briefed", "rules after 500 notes"];

const program = inPackage("dist/cairn.js");
const NOTES = 500;

export async function scoreHooks(cairn, { facts, prompts }, ids, explain) {
  const { env } = cairn;
  const server = new Client({ name: "eval", version: "1" });
  await server.connect(new StdioClientTransport({ command: process.execPath, args: [program], env, stderr: "ignore" }));
  await server.callTool({ name: "recall", arguments: { query: "anything" } });
  const hook = (name, payload) =>
    spawnSync(process.execPath, [program, "hook", name, "--client", "claude-code"], {
      env,
      encoding: "utf8",
      input: JSON.stringify({ session_id: randomUUID(), ...payload }),
    }).stdout;
  const has = (output, id) => new RegExp(`\\b${ids.get(id)}\\b`).test(output);

  const scores = prompts.map(({ prompt, gold, stale }) => {
    const output = hook("prompt", { prompt });
    const right = gold.some((id) => has(output, id));
    if (explain && (gold.length > 0 ? !right : output)) console.error(`prompt: ${prompt}${output ? "" : " (quiet)"}`);
    if (gold.length === 0) return { "hook quiet": output === "" };
    return { "hook right": right, ...(stale && { "hook only stale": !right && stale.some((id) => has(output, id)) }) };
  });
  await server.close();

  const superseded = facts.flatMap(({ supersedes = [] }) => supersedes);
  const rules = facts.filter(({ id, rule }) => rule && !superseded.includes(id));
  const briefed = (measure) => {
    const output = hook("start", { source: "startup" });
    return rules.map(({ id }) => ({ [measure]: has(output, id) }));
  };
  scores.push(...briefed("rules briefed"));
  const notes = Array.from({ length: NOTES }, (_, n) => ({ about: `Item ${n}`, text: `Was looked at, round ${n}` }));
  await cairn.remember({ facts: notes });
  return [...scores, ...briefed("rules after 500 notes")];
}
