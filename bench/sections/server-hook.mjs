// The prompt hook at its quickest on a file, where a running server answers over its socket, and through that server's URL.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { CAIRN, inPackage } from "../workspace.mjs";

const ENTITIES = 400;
const MODELS = inPackage(".cache/models");

/** Gives `measure` the two ways to run it. Only a server with a model answers over its socket, so without one it gives nothing. */
export async function withPromptHook(workspace, measure) {
  if (!existsSync(MODELS)) return undefined;
  const { graph, file } = workspace.dataset(ENTITIES);
  const settings = ["--home", workspace.path("hooked"), "--embeddings", "local", "--model-cache", MODELS];
  await workspace.runCairn("import", file, ...settings);
  await workspace.runCairn("index", ...settings);
  const { url, close } = await workspace.startHttp(...settings);
  const env = { PATH: process.env.PATH, HOME: workspace.path("") };
  const way = (name, flags) => async (round) => {
    const spawnedAt = performance.now();
    const child = spawn(process.execPath, [CAIRN, "hook", "prompt", "--client", "claude-code", ...flags], { env });
    const prompt = `What do we know about ${graph.entities[round].name}?`;
    child.stdin.end(JSON.stringify({ prompt, session_id: `${name}-${round}` }));
    const [, , stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    if (stderr) throw new Error(`The prompt hook failed: ${stderr}`);
    return { ms: performance.now() - spawnedAt };
  };
  try {
    const laptop = ["--home", workspace.path("laptop"), "--server", url];
    return await measure({ file: way("file", settings), server: way("server", laptop) });
  } finally {
    await close();
  }
}
