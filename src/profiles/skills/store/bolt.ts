import neo4j, { type Session } from "neo4j-driver-lite";
import { CairnError, messageOf } from "../../../base/errors.ts";
import { NODE_KINDS } from "../../../features/skills/index.ts";
import type { Fields } from "../../../features/transfer/formats/skills/records.ts";
import { addressOf, type Neo4jSource } from "./neo4j-source.ts";
import type { OldGraph, OldLink, OldNode } from "./old-graph.ts";

const ROWS_A_PAGE = 200;
const CONNECT_MS = 10_000;

const isOurs = (variable: string): string => `(${NODE_KINDS.map((kind) => `${variable}:${kind}`).join(" OR ")})`;
const NODES = `MATCH (n) WHERE ${isOurs("n")}`;
const LINKS = `MATCH (a)-[n]->(b) WHERE ${isOurs("a")} AND ${isOurs("b")}`;

/** As JSON would hold it. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (neo4j.isInt(value)) return value.inSafeRange() ? value.toNumber() : value.toString();
  if (neo4j.isDateTime(value)) return value.toStandardDate().toISOString();
  if (ArrayBuffer.isView(value))
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64");
  return typeof value === "object" && value !== null ? String(value) : value;
}

/** Neo4j gives properties in no fixed order. */
function fieldsOf(properties: Fields): Fields {
  const names = Object.keys(properties).sort();
  return Object.fromEntries(names.map((name) => [name, plain(properties[name])]));
}

function failure(source: Neo4jSource, cause: unknown): CairnError {
  const code = cause instanceof neo4j.Neo4jError ? cause.code : "";
  const [reason, fix] = code.includes(".Security.")
    ? ["it refused the user name or password", "Set NEO4J_USERNAME and NEO4J_PASSWORD, or give them in the URL."]
    : code.endsWith("DatabaseNotFound")
      ? [`it has no database "${source.database}"`, "Name the database in NEO4J_DATABASE."]
      : [
          messageOf(cause).replace(/^.*Caused by: |\.$/gs, ""),
          "Check that Neo4j is running, and that this is its Bolt address.",
        ];
  const message = `Cannot read the Neo4j at ${addressOf(source)}: ${reason}.`;
  return new CairnError("unreadable_store", { kind: "invalid", message, fix });
}

function graphIn(session: Session, source: Neo4jSource): OldGraph {
  /** The driver fetches a page at a time, as the rows are used. */
  async function* rows<T>(cypher: string): AsyncGenerator<T> {
    try {
      for await (const record of session.run(cypher)) {
        const { properties = {}, ...columns } = record.toObject();
        yield { ...fieldsOf(columns), properties: fieldsOf(properties) } as T;
      }
    } catch (cause) {
      throw failure(source, cause);
    }
  }
  const common = "id(n) AS place, properties(n) AS properties";
  return {
    nodes: () => rows<OldNode>(`${NODES} WITH n ORDER BY id(n) RETURN ${common}, labels(n) AS labels`),
    links: () =>
      rows<OldLink>(
        `${LINKS} WITH a, n, b ORDER BY id(n) RETURN ${common}, type(n) AS type, id(a) AS source, id(b) AS target`,
      ),
  };
}

/** Connects for as long as `work` takes. The server refuses any write in a session for reading. */
export async function usingNeo4j<T>(source: Neo4jSource, work: (old: OldGraph) => Promise<T>): Promise<T> {
  const { uri, username, password, database } = source;
  const driver = neo4j.driver(uri, neo4j.auth.basic(username, password ?? ""), {
    connectionTimeout: CONNECT_MS,
    connectionAcquisitionTimeout: 2 * CONNECT_MS,
    telemetryDisabled: true,
  });
  const session = driver.session({ database, defaultAccessMode: neo4j.session.READ, fetchSize: ROWS_A_PAGE });
  try {
    return await work(graphIn(session, source));
  } finally {
    await session.close().finally(() => driver.close());
  }
}
