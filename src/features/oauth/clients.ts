import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { clientName } from "../../ops/access.ts";
import { fetchDocument } from "./fetch-document.ts";
import { parsed, Refusal } from "./refusal.ts";

export const GRANT_TYPES = ["authorization_code", "refresh_token"];

const LONGEST_ID = 2000;
const MOST_FETCHES = 16;
const LOOPBACK = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?=[/?]|$)/;

export interface Client {
  /** Its own claim. */
  name: string;
  /** The host that published its metadata, if any did. */
  site?: string;
  redirectUris: string[];
}

function isSafeRedirect(uri: string): boolean {
  if (!URL.canParse(uri) || /[^!-~]|#/.test(uri)) return false;
  const { username, password } = new URL(uri);
  return !username && !password && (uri.startsWith("https://") || LOOPBACK.test(uri));
}

/** Exactly as listed, except that a program on the person's machine listens on whichever port is free. */
export function redirectsTo({ redirectUris }: Client, uri: string): boolean {
  const portless = (address: string): string => address.replace(LOOPBACK, "$1");
  return isSafeRedirect(uri) && redirectUris.map(portless).includes(portless(uri));
}

const metadata = z.object({ client_name: z.string().nullish(), redirect_uris: z.array(z.string()) });
const published = metadata.extend({
  client_id: z.string(),
  token_endpoint_auth_method: z.string().default("none"),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

function clientOf({ client_name, redirect_uris }: z.output<typeof metadata>): Client {
  const redirectUris = redirect_uris.filter(isSafeRedirect);
  const [first] = redirectUris;
  if (first === undefined) {
    const fix = "Give one that is https://, or http:// on loopback, with no fragment or password.";
    throw new Refusal("invalid_redirect_uri", "The client has no redirect address that may be used.", fix);
  }
  const shown = client_name?.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim();
  return { name: clientName(shown || new URL(first).hostname), redirectUris };
}

/**
 * Dynamic registration that stores nothing: the id holds the metadata. It needs no signature, as anyone may register
 * anything, and a changed id is only another client.
 */
export function register(given: unknown): object {
  const { name, redirectUris } = clientOf(parsed(metadata, given, "invalid_client_metadata"));
  const held = { client_name: name, redirect_uris: redirectUris };
  const id = `${randomBytes(6).toString("hex")}.${Buffer.from(JSON.stringify(held)).toString("base64url")}`;
  if (id.length > LONGEST_ID)
    throw new Refusal("invalid_client_metadata", "The redirect addresses are too long.", "Register fewer.");
  return {
    ...held,
    client_id: id,
    token_endpoint_auth_method: "none",
    grant_types: GRANT_TYPES,
    response_types: ["code"],
  };
}

function registered(id: string): Client {
  try {
    return clientOf(metadata.parse(JSON.parse(Buffer.from(id.split(".")[1] ?? "", "base64url").toString())));
  } catch {
    throw new Refusal(
      "invalid_client",
      "The client_id is unknown.",
      "Leave it empty in the client, which then registers.",
    );
  }
}

/** Finds a client by its id, which is the address of its metadata document or what `register` gave it. */
export function clientFinder(read: (url: URL) => Promise<unknown> = fetchDocument): (id: string) => Promise<Client> {
  const known = new LRUCache<string, Client>({ max: 200, ttl: 300_000 });
  let fetches = 0;

  async function fetched(id: string): Promise<Client> {
    const url = URL.canParse(id) ? new URL(id) : undefined;
    if (url?.href !== id || url.pathname === "/" || !isSafeRedirect(id))
      throw new Refusal("invalid_client", "The client_id must be a plain https:// address with a path.");
    if (fetches >= MOST_FETCHES)
      throw new Refusal("temporarily_unavailable", "Too many clients are being looked up.", "Try again shortly.");
    fetches++;
    const document = parsed(published, await read(url).finally(() => fetches--), "invalid_client");
    if (document.client_id !== id) throw new Refusal("invalid_client", "The metadata document is another client's.");
    if (![document.token_endpoint_auth_method, ...document.token_endpoint_auth_methods_supported].includes("none"))
      throw new Refusal("invalid_client", "The client does not offer the authentication method none.");
    const client = { ...clientOf(document), site: url.host };
    known.set(id, client);
    return client;
  }

  return async (id) => {
    if (id.length > LONGEST_ID) throw new Refusal("invalid_client", "The client_id is too long.");
    return id.startsWith("https://") ? (known.get(id) ?? fetched(id)) : registered(id);
  };
}
