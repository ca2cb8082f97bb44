import { ProtocolError, ProtocolErrorCode, type Server, type ServerContext } from "@modelcontextprotocol/server";
import { asCairnError, invalid } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Caller } from "../../ops/define.ts";
import type { McpInterface, Prompt } from "../../ops/feature.ts";
import type { McpHost } from "./host.ts";
import { Resources } from "./resources.ts";
import { LIST, type Watch } from "./watch.ts";

const PAGE = 100;
const MOST_COMPLETIONS = 100;
const OUR_FAULT = ["internal", "storage", "unavailable"];

type CallerOf = (context: ServerContext) => Caller;

/** Only tools can fail in a result. Elsewhere the cause and the fix go in a protocol error. */
async function answering<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof ProtocolError) throw cause;
    const { kind, text } = asCairnError(cause);
    throw new ProtocolError(
      OUR_FAULT.includes(kind) ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams,
      text,
    );
  }
}

export function servePrompts(server: Server, mcp: McpInterface, prompts: readonly Prompt[], callerOf: CallerOf): void {
  server.setRequestHandler("prompts/list", () => ({ prompts: prompts.map(({ text: _, ...described }) => described) }));
  server.setRequestHandler("prompts/get", ({ params }, context) =>
    answering(async () => {
      const prompt = prompts.find(({ name }) => name === params.name);
      const names = prompts.map(({ name }) => name).join(", ");
      if (!prompt) throw invalid(`There is no prompt ${quoted(params.name)}.`, `There are: ${names}.`);
      const served = mcp.tools.map(({ name }) => name);
      const { ownProject } = mcp;
      const text = prompt.text({ served, mayWrite: callerOf(context).role !== "reader", ownProject });
      return { description: prompt.description, messages: [{ role: "user", content: { type: "text", text } }] };
    }),
  );
}

/** `watch` is given if a client that has read the list is to be told when it changes. */
export function serveResources(server: Server, app: McpHost, callerOf: CallerOf, watch?: Watch): void {
  const { templates = [] } = app.mcp;
  const resourcesFor = (context: ServerContext): Resources => new Resources(app, callerOf(context));

  server.setRequestHandler("resources/list", ({ params }, context) =>
    answering(async () => {
      await watch?.add([LIST]);
      const all = await resourcesFor(context).list();
      const start = startOf(all, params?.cursor);
      const next = all[start + PAGE];
      return { resources: all.slice(start, start + PAGE), nextCursor: next && `${start + PAGE} ${next.uri}` };
    }),
  );
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: templates.map(({ read: _, list: __, complete: ___, ...described }) => described),
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }, context) =>
    answering(async () => {
      const content = await resourcesFor(context).read(uri);
      if (content) return { contents: [{ uri, ...content }] };
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no resource ${quoted(uri)}.`, { uri });
    }),
  );
  if (templates.length === 0) return;
  server.setRequestHandler("completion/complete", ({ params: { ref, argument, context: known } }, context) =>
    answering(async () => {
      // No prompt takes arguments.
      if (ref.type === "ref/prompt") return { completion: { values: [] } };
      const values = await resourcesFor(context).complete(ref.uri, argument.name, argument.value, known?.arguments);
      return { completion: { values: values.slice(0, MOST_COMPLETIONS), hasMore: values.length > MOST_COMPLETIONS } };
    }),
  );
}

/** A cursor names the next resource, so that writes between pages repeat none. If that has gone, its place serves. */
function startOf(all: { uri: string }[], cursor: string | undefined): number {
  if (!cursor) return 0;
  const [, place, next] = /^(\d+) (\S+)$/.exec(cursor) ?? [];
  if (!place) throw invalid("That cursor is not one that Cairn gave.", "Leave it out to start again.");
  const found = all.findIndex(({ uri }) => uri === next);
  return found < 0 ? Number(place) : found;
}

/** Returns what to call after each write of this client's, if the profile announces those. */
export function serveSubscriptions(
  server: Server,
  { mcp }: McpHost,
  era: "legacy" | "modern",
  watch: Watch,
): (() => void) | undefined {
  const announce = (uri: string): void => void server.sendResourceUpdated({ uri }).catch(() => {});
  if (mcp.announcesEveryWrite) {
    const uris = mcp.resources.map(({ uri }) => uri);
    // From revision 2026-07-28 the SDK keeps the subscriptions, and drops the notifications that nobody asked for.
    const subscribed = new Set(era === "modern" ? uris : []);
    onSubscription(
      server,
      async (uri) => void (uris.includes(uri) && subscribed.add(uri)),
      (uri) => subscribed.delete(uri),
    );
    return () => subscribed.forEach(announce);
  }
  watch.onchange = (subject): void =>
    subject === LIST ? void server.sendResourceListChanged().catch(() => {}) : announce(subject);
  onSubscription(
    server,
    (uri) => watch.add([uri]),
    (uri) => watch.delete(uri),
  );
  return undefined;
}

function onSubscription(server: Server, add: (uri: string) => Promise<void>, remove: (uri: string) => void): void {
  server.setRequestHandler("resources/subscribe", ({ params }) => answering(() => add(params.uri).then(() => ({}))));
  server.setRequestHandler("resources/unsubscribe", ({ params }) => {
    remove(params.uri);
    return {};
  });
}
