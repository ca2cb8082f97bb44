import { invalid } from "../../../base/errors.ts";

export const DEFAULT_BOLT_URL = "bolt://localhost:7687";

/** Where `mcp-kg-skills` keeps its graph and its env files. */
export interface Neo4jSource {
  /** It has no credentials, once it has been through `sourceAt`. */
  uri: string;
  username: string;
  password?: string;
  database: string;
  envDir: string;
  /** The names of secrets, if not the usual ones. */
  patterns?: readonly string[];
}

/** Also if mistyped, so that it is never taken for a path and printed with its password. */
export function isBoltUrl(location: string): boolean {
  return /^\s*(bolt|neo4j)(\+\w+)?:/i.test(location);
}

/** What the URL says wins over the settings. */
export function sourceAt(location: string, settings: Omit<Neo4jSource, "uri">): Neo4jSource {
  try {
    const { protocol, hostname, port, username, password, pathname, hash, search } = new URL(location.trim());
    if (!/^(bolt|neo4j)(\+s|\+ssc)?:$/.test(protocol) || !hostname || (pathname + search + hash).includes("@"))
      throw new URIError();
    return {
      ...settings,
      uri: `${protocol}//${hostname.toLowerCase()}:${port || 7687}`,
      username: decodeURIComponent(username) || settings.username,
      password: decodeURIComponent(password) || settings.password,
      database: decodeURIComponent(pathname.slice(1)) || settings.database,
    };
  } catch {
    throw invalid(
      "Nothing was imported: that Neo4j address cannot be read.",
      "Write it like bolt://localhost:7687, and put the password in NEO4J_PASSWORD.",
    );
  }
}

/** For messages, and for `cairn import`. */
export function addressOf({ uri, database }: Neo4jSource): string {
  return database === "neo4j" ? uri : `${uri}/${encodeURIComponent(database)}`;
}

export const neo4jKey = (source: Neo4jSource): string => `skills ${addressOf(source)}`;
