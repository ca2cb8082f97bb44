import { randomBytes } from "node:crypto";
import { digest } from "../base/text.ts";
import type { Principal } from "../features/access/index.ts";
import { clientName } from "../ops/access.ts";
import type { Caller } from "../ops/define.ts";

/**
 * An MCP session id for older clients, which say their name only once. The server keeps nothing for it: it is a label
 * that carries the name, so any server takes any id.
 */
export function newSessionId(client: string): string {
  return `${randomBytes(9).toString("base64url")}.${Buffer.from(clientName(client)).toString("base64url")}`;
}

interface Hints {
  /** The name that the client gave in the protocol. */
  client?: string;
  /** What to call a client that gives no name. */
  unnamed: string;
  /** Something that all the calls of one session share. */
  session?: string;
}

/**
 * Over stateless HTTP a connection is the calls that share a token and a label. The label is the Cairn-Connection
 * header, else the MCP session id, else the client's name with the day in UTC.
 */
export function callerOf({ id, ...rights }: Principal, headers: Headers, hints: Hints): Caller {
  const session = hints.session ?? headers.get("mcp-session-id") ?? undefined;
  const carried = Buffer.from(session?.split(".")[1] ?? "", "base64url").toString();
  const client = clientName(headers.get("cairn-client") || hints.client || carried || hints.unnamed);
  const label = headers.get("cairn-connection") || session || `${client} ${new Date().toISOString().slice(0, 10)}`;
  const connection = Buffer.from(digest(`${id} ${label}`), "base64url").toString("hex", 0, 5);
  return { credential: "token", ...rights, client, connection, remote: true };
}
