import { onTestFinished } from "vitest";
import { App, settingsFor } from "../../src/app.ts";
import { findOp } from "../../src/ops/invoke.ts";
import { pythonEnv } from "./python.ts";
import { scratchFile, scratchFolder } from "./scratch.ts";

/** A home folder with the original's settings file in it. */
export function homeWith(yaml: string | Buffer) {
  const home = scratchFolder();
  scratchFile(".mcp-kg-skills/config/database.yaml", yaml, home);
  return home;
}

/** The skills profile in this process. It closes when the test ends. */
export async function openSkillsServer(db: string, { home = scratchFolder(), env = {}, flags = {} } = {}) {
  const variables = { ...pythonEnv, HOME: home, ...env };
  const settings = await settingsFor(
    { home, db, embeddings: "none", profile: "skills", log: "error", ...flags },
    variables,
  );
  const app = await App.open(settings, variables);
  onTestFinished(() => app.close());
  const caller = { client: "test", connection: "test", role: "agent" } as const;
  const call = async (name: string, input: object) =>
    JSON.parse((await app.call(findOp(app.mcp.tools, name), input, { caller })).text());
  const usual = { description: "For a test", body: "pass", function_signature: "f()" };
  return {
    app,
    call,
    /** Gives the new node's id. */
    add: async (node_type: string, name: string, fields: object = {}) =>
      (await call("nodes", { operation: "create", node_type, data: { name, ...usual, ...fields } })).node.id,
    link: (source_id: string, target_id: string, relationship_type = "CONTAINS", properties?: unknown) =>
      call("relationships", { operation: "create", relationship_type, source_id, target_id, properties }),
    rows: async (cypher: string, parameters?: unknown) => (await call("query", { cypher, parameters })).results,
  };
}
