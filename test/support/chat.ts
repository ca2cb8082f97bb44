import { onTestFinished } from "vitest";
import { openCairn } from "../../src/surfaces/library/index.ts";
import { scratchFolder } from "./scratch.ts";
import { serve } from "./serve.ts";

/** The library as an app opens it. It closes when the test ends. */
export async function appMemory(options: object = {}) {
  const cairn = await openCairn({ home: scratchFolder(), embeddings: "none", env: {}, ...options });
  onTestFinished(() => cairn.close());
  return cairn;
}

/** The library through a server that `pause` makes hang, until `resume`. */
export async function servedMemory() {
  const server = await serve();
  const token = await server.token("agent", { projects: ["users/*"] });
  const cairn = await appMemory({ server: server.url, token, embeddings: undefined });
  const resume = () => void server.child.kill("SIGCONT");
  onTestFinished(resume);
  return { cairn, pause: () => server.child.kill("SIGSTOP"), resume, stop: () => server.stop() };
}

/** Each passage of a user's source, as `speaker: text`. */
export async function transcript(cairn, user: string, source: string): Promise<string[]> {
  const memory = cairn.forUser(user);
  if ((await memory.sources({ prefix: source })).sources.length === 0) return [];
  return (await memory.open({ source })).passages.map(({ speaker, text }) => `${speaker}: ${text}`);
}
