import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { type Agent, get } from "node:https";
import { globalHttpsAgent as publicOnly } from "request-filtering-agent";
import { utf8 } from "../../base/utf8.ts";
import { Refusal } from "./refusal.ts";

const MOST_BYTES = 16_384;
const WAIT_MS = 5000;

const unread = (why: string): Refusal =>
  new Refusal("invalid_client", `The client's metadata document ${why}.`, "Try again, or tell the client's maker.");

/**
 * The JSON at an address that a stranger chose. The agent checks the address that it connects to, after DNS, and no
 * redirect is followed. Failures to connect all read alike, so that they say nothing of this server's network.
 */
export async function fetchDocument(url: URL, agent: Agent = publicOnly, waitMs = WAIT_MS): Promise<unknown> {
  const request = get(url, { agent, signal: AbortSignal.timeout(waitMs), headers: { accept: "application/json" } });
  // A failure after the headers also ends the body, which is where it is met.
  request.on("error", () => {});
  try {
    const [response] = (await once(request, "response")) as [IncomingMessage];
    if (response.statusCode !== 200) throw unread(`was answered with status ${response.statusCode}, not 200`);
    let body = Buffer.alloc(0);
    for await (const chunk of response) {
      body = Buffer.concat([body, chunk]);
      if (body.length > MOST_BYTES) throw unread(`is over ${MOST_BYTES} bytes`);
    }
    return JSON.parse(utf8.decode(body));
  } catch (cause) {
    throw cause instanceof Refusal ? cause : unread("could not be read as JSON from a public address in time");
  } finally {
    request.destroy();
  }
}
