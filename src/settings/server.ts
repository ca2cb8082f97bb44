import { badSetting } from "../base/errors.ts";

const EXAMPLE = "Give the address that `cairn serve` is reached at, such as https://memory.example.org.";

/** A server's address in one form, with no slash at its end. What was given is never quoted, as it may hold a token. */
export function serverAddress(given: string, origin = "--server"): string {
  const url = /^https?:\/\//i.test(given.trim()) && URL.canParse(given) ? new URL(given) : undefined;
  if (!url) throw badSetting(`${origin} is not an address that starts with https:// or http://.`, EXAMPLE);
  if (url.username || url.password || url.search) {
    throw badSetting(
      `${origin} must not hold a user, a password or a query.`,
      "Give the address alone, and the token in CAIRN_TOKEN.",
    );
  }
  // People paste the address that they gave an MCP or REST client.
  return url.origin + url.pathname.replace(/(\/mcp|\/sse|\/v1)?\/*$/, "");
}

/** A token as it goes in a header. */
export function cleanToken(given: string | undefined): string | undefined {
  const token = given?.trim().replace(/^Bearer\s+/i, "");
  if (!token || /^[\x21-\x7e]+$/.test(token)) return token || undefined;
  throw badSetting(
    "The token has a space or another character in it that no token has.",
    "Copy it again, exactly as `cairn token create` printed it.",
  );
}
