import { randomBytes } from "node:crypto";
import { unescape as percentDecoded } from "node:querystring";
import manifest from "../../package.json" with { type: "json" };
import { clip, digest } from "../base/text.ts";
import type { Principal } from "../features/access/index.ts";
import { COMMAND } from "../graph/writers.ts";
import { clientName } from "../ops/access.ts";
import { type Caller, ROLES } from "../ops/define.ts";
import type { Call } from "../ops/invoke.ts";
import { PLACE_HEADER } from "../settings/place.ts";
import { placeFromHeader } from "../settings/place-schema.ts";
import type { Exchange } from "./context.ts";
import { otherVersion, worksWith } from "./protocol.ts";

/**
 * An MCP session id for older clients, which say their name only once. The server keeps nothing for it: it is a label
 * that carries the name, so any server takes any id.
 */
export function newSessionId(client: string): string {
  return `${randomBytes(9).toString("base64url")}.${Buffer.from(clientName(client)).toString("base64url")}`;
}

const markOf = (text: string): string => Buffer.from(digest(text), "base64url").toString("hex", 0, 5);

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
  const client = rights.client ?? clientName(headers.get("cairn-client") || hints.client || carried || hints.unnamed);
  const label = headers.get("cairn-connection") || session || `${client} ${new Date().toISOString().slice(0, 10)}`;
  return { credential: "token", ...rights, client, connection: markOf(`${id} ${label}`), remote: true };
}

/** The call that Cairn's own client asks for. It may take a lower role than its token's, and never a higher. */
export function callOf(c: Exchange): Call {
  const told = (name: string): string | undefined => c.req.header(name) && percentDecoded(c.req.header(name) ?? "");
  const version = told("cairn-version") ?? "unknown";
  if (!worksWith(version, manifest.version)) throw otherVersion(`version ${manifest.version}`, clip(version, 40));
  const { principal } = c.var;
  const caller = callerOf(principal, c.req.raw.headers, { unnamed: "library" });
  const command = told("cairn-connection")?.startsWith(COMMAND) ? `${COMMAND}${markOf(principal.id)}-` : "";
  const key = told("idempotency-key");
  return {
    caller: {
      ...caller,
      role: ROLES.find((role) => role === caller.role || role === told("cairn-role")) ?? caller.role,
      client: principal.client ?? clientName(told("cairn-client") || caller.client),
      connection: command + caller.connection,
    },
    idempotencyKey: key && `${principal.id} ${key}`,
    place: placeFromHeader(c.req.header(PLACE_HEADER)),
    signal: c.req.raw.signal,
  };
}
