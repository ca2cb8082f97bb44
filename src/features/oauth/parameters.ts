import { Refusal } from "./refusal.ts";

/** What a person may type into a client, after the public URL. All name one audience: this server. */
export const RESOURCE_PATHS = ["", "/mcp", "/sse"];

/** A request's parameters, once it is known to be meant for this server. An empty one counts as absent. */
export function parametersOf(given: URLSearchParams, issuer: string): Record<string, string> {
  const own = RESOURCE_PATHS.map((path) => issuer + path);
  // An address may name a default project, and is still this server's.
  const isOwn = (url: string): boolean =>
    URL.canParse(url) && own.includes(new URL(url).href.replace(/\?project=[^&#]*$/, "").replace(/\/$/, ""));
  const parameters = new Map<string, string>();
  for (const [name, value] of given) {
    if (value === "") continue;
    if (name === "resource") {
      if (isOwn(value)) continue;
      throw new Refusal("invalid_target", "The resource is not this server.", `Connect to ${issuer}/mcp.`);
    }
    if (parameters.has(name)) throw new Refusal("invalid_request", "A parameter is given twice.");
    parameters.set(name, value);
  }
  return Object.fromEntries(parameters);
}
