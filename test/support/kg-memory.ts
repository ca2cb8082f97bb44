import { expect, onTestFinished } from "vitest";
import { App, settingsFor } from "../../src/app.ts";
import { operations, profiles } from "../../src/catalog.ts";
import { findOp } from "../../src/ops/invoke.ts";
import { connect, textOf } from "./connect.ts";
import { scratchFolder } from "./scratch.ts";

export const said = ({ triple }) => `${triple.subject} ${triple.predicate} ${triple.object}`;

function shortcuts(data) {
  /** The pipeline's status once it is over. */
  async function finished(parentJobId: string) {
    const status = () => data("get_pipeline_status", { parentJobId });
    await expect.poll(async () => (await status()).isComplete, { timeout: 50_000, interval: 25 }).toBe(true);
    return status();
  }
  const search = (query: string, more = {}) => data("search_knowledge_graph", { query, ...more });
  return {
    data,
    finished,
    search,
    process: async (input: object) => finished((await data("process_knowledge", input)).parentJobId),
    stats: () => data("get_knowledge_graph_stats"),
    /** One list alone, as sentences. */
    list: async (type: string, query: string, more = {}) =>
      (await search(query, { searchTypes: [type], ...more })).map(said),
  };
}

/** The profile over stdio. `data` gives what a tool's text holds. */
export async function connectProfile(options = {}) {
  const client = await connect({ profile: "extraction", ...options });
  async function data(name: string, input: object = {}) {
    const reply = await client.result(name, input);
    if (reply.isError) throw new Error(`${name} failed: ${textOf(reply)}`);
    expect(textOf(reply)).toBe(JSON.stringify(JSON.parse(textOf(reply)), null, 2));
    return JSON.parse(textOf(reply));
  }
  return { ...client, ...shortcuts(data) };
}

/** The profile in this process. `call` takes Cairn's own operations, and `log` gives what went to stderr. */
export async function openProfile({ env = {}, ...flags }: Record<string, unknown> = {}) {
  const lines: string[] = [];
  const keep = (_, message) => void lines.push(message);
  const settings = await settingsFor(
    { home: scratchFolder(), embeddings: "none", profile: "extraction", ...flags },
    env,
  );
  const app = await App.open(settings, settings.env(), { debug() {}, info: keep, warn: keep, error: keep });
  let closing: Promise<void>;
  const close = () => (closing ??= app.close());
  onTestFinished(close);
  const caller = { client: "test", connection: "test", role: "agent" } as const;
  const using =
    (ops) =>
    async (name: string, input: object = {}) =>
      (await app.call(findOp(ops, name), input, { caller })).result;
  const data = async (name: string, input?: object) => (await using(app.mcp.tools)(name, input)).data;
  const as = (profile: string) => using(profiles[profile].tools);
  return { app, close, as, call: using(operations), log: () => lines.join("\n"), ...shortcuts(data) };
}
