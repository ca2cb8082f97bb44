// The four ways to call an operation. Each starts on a store, and gives `{ serves(op), call(op, input), close() }`.
import { writeFileSync } from "node:fs";

const methodOf = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** Calls by name, as the owner only where an agent may not. */
export async function openLibrary(workspace, db, { operations }) {
  const { openCairn } = await import("../../dist/library.js");
  const open = (role) => openCairn({ db, role, home: workspace.path(""), env: { CAIRN_EMBEDDINGS: "none" } });
  const [agent, owner] = [await open("agent"), await open("owner")];
  const forOwner = new Set(operations.filter((op) => op.access === "owner" || op.local).map(({ name }) => name));
  return {
    call: (name, input) => (forOwner.has(name) ? owner : agent)[methodOf(name)](input),
    undo: (change) => owner.undo({ changes: [change], cascade: true }),
    close: () => Promise.all([agent.close(), owner.close()]),
  };
}

export const interfaces = {
  library: ({ library }) => ({ serves: () => true, call: (op, input) => library.call(op.name, input), close() {} }),

  async MCP({ workspace, db, catalog }) {
    const server = await workspace.startNative({ db }, { CAIRN_TOOLSETS: catalog.toolsets.join() });
    return {
      serves: (op) => catalog.tools.includes(op),
      call: async (op, input) => (await server.call(op.name, input)).answer,
      close: server.close,
    };
  },

  async REST({ workspace, db, library }) {
    const tokens = {};
    for (const role of ["reader", "agent", "owner"])
      tokens[role] = (await library.call("token_create", { role })).token;
    const { url, close } = await workspace.startHttp("--db", db, "--rate-limit", "0");
    async function call(op, input) {
      const headers = { "content-type": "application/json", authorization: `Bearer ${tokens[op.access]}` };
      const response = await fetch(new URL(`/v1/${op.name}`, url), {
        method: "POST",
        headers,
        body: JSON.stringify(input),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    }
    return { serves: (op) => !op.local, call, close };
  },

  CLI: ({ workspace, db }) => ({
    // A secret is typed at a prompt.
    serves: (op) => !op.cli?.unseen,
    async call(op, input) {
      const file = workspace.path("input.json");
      writeFileSync(file, JSON.stringify(input));
      const role = op.access === "owner" || op.local ? ["--as-owner"] : [];
      await workspace.runCairn(...(op.cli?.command ?? op.name).split(" "), "--input", file, "--db", db, ...role);
    },
    close() {},
  }),
};
