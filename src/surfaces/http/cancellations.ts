import { finished } from "node:stream";
import { isJSONRPCNotification, type RequestId } from "@modelcontextprotocol/server";
import type { Exchange } from "../../http/context.ts";

/** Request ids are unique only within a session, and nobody may cancel the call of another token. */
function keyOf(c: Exchange, id: unknown): string | undefined {
  const session = c.req.header("mcp-session-id");
  return session && JSON.stringify([c.var.principal.id, session, id]);
}

/** The calls under way of MCP clients before revision 2026-07-28, which cancel one in a request of its own. */
export class Cancellations {
  readonly #underWay = new Map<string, AbortController>();

  signalFor(c: Exchange, id: RequestId): AbortSignal | undefined {
    const key = keyOf(c, id);
    if (!key) return undefined;
    const controller = new AbortController();
    this.#underWay.set(key, controller);
    finished(c.env.outgoing, () => this.#underWay.get(key) === controller && this.#underWay.delete(key));
    return controller.signal;
  }

  heed(c: Exchange, body: unknown): void {
    for (const message of [body].flat()) {
      if (isJSONRPCNotification(message) && message.method === "notifications/cancelled")
        this.#underWay.get(keyOf(c, message.params?.requestId) ?? "")?.abort();
    }
  }
}
