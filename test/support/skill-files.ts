import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { App, settingsFor } from "../../src/app.ts";
import { Keyring, listLinks, listNodes, openVariables } from "../../src/features/skills/index.ts";
import { graphFor } from "../../src/ops/invoke.ts";
import { actAs } from "./owner.ts";
import { scratchFolder } from "./scratch.ts";

export function folderWith(files: Record<string, string | Buffer>, folder = scratchFolder()) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A store in this process, with the library's calls and a plain view of its skills. */
export async function skillStore(db: string, { home = scratchFolder(), env = {}, project = "personal" } = {}) {
  const variables = { HOME: home, ...env };
  const app = await App.open(await settingsFor({ db, home, project, embeddings: "none" }, variables), variables);
  onTestFinished(() => app.close());
  const { runtime } = app;
  const caller = { client: "test", connection: "test", role: "agent" } as const;
  const graph = graphFor(runtime, caller, "import");
  const key = new Keyring(runtime);
  const contents = () =>
    graph.read(async (view) => {
      const nodes = (await listNodes(view, undefined, { limit: 10_000 })).map((node) => ({
        id: node.row.outside_id,
        kind: node.row.kind,
        name: node.name,
        description: node.description,
        body: node.body,
        signature: node.row.signature,
        extras: JSON.parse(node.row.extras ?? "{}"),
        createdAt: new Date(node.row.created_at).toISOString(),
        ...(node.row.kind === "ENV" && openVariables(node, key)),
      }));
      const links = (await listLinks(view)).map(({ from, type, to, properties }) =>
        [from.name, type, to.name, ...Object.entries(properties).flat()].join(" "),
      );
      return { nodes: Object.fromEntries(nodes.map((node) => [node.name, node])), links: links.sort() };
    });
  const { call, failure } = await actAs("owner", db, { home, project, env: variables });
  return { home, runtime, graph, contents, call, failure };
}

/** The address of a server that hangs up at once, for settings that would otherwise name this machine's own Neo4j. */
export async function deadNeo4j() {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `bolt://127.0.0.1:${server.address().port}`;
}
