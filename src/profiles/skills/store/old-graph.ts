import { createHash } from "node:crypto";
import { z } from "zod";
import { clip, digest, head, quoted, toStorable } from "../../../base/text.ts";
import { checkVariable, LINK_TYPES, NODE_KINDS, type NodeKind, SECRET_MASK } from "../../../features/skills/index.ts";
import {
  type Fields,
  linkCounter,
  type NodeRecord,
  type SkillRecord,
} from "../../../features/transfer/formats/skills/records.ts";
import type { ReadResult, StoreItem } from "../../../features/transfer/import-record.ts";
import { unwrap } from "../../../ops/arguments.ts";
import { readEnvFile } from "./env-file.ts";

/** `place`, `source` and `target` are Neo4j's own ids. */
export interface OldNode {
  place: number;
  labels: string[];
  properties: Fields;
}

export interface OldLink {
  place: number;
  type: string;
  source: number;
  target: number;
  properties: Fields;
}

/** The graph of `mcp-kg-skills`, in the same order on every reading. */
export interface OldGraph {
  nodes(): AsyncIterable<OldNode> | Iterable<OldNode>;
  links(): AsyncIterable<OldLink> | Iterable<OldLink>;
}

function textOf(value: unknown): string {
  return toStorable(typeof value === "string" ? value : value == null ? "" : JSON.stringify(value));
}

/** A time with no offset is in UTC. */
function timeOf(value: unknown): number | undefined {
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d/.test(value)) return undefined;
  const time = Date.parse(/[T ][\d:.]+$/.test(value) ? `${value}Z` : value);
  return Number.isNaN(time) ? undefined : time;
}

/** Unchecked updates may have left any field missing, or of another type. */
function nodeRecord(kind: NodeKind, { place, properties }: OldNode): NodeRecord {
  const { id, name, description, created_at, updated_at, ...rest } = properties;
  const outsideId = textOf(id) || `neo4j-${digest(JSON.stringify([place, kind, created_at]))}`;
  const own = { SKILL: ["body"], KNOWLEDGE: ["body"], SCRIPT: ["body", "function_signature"] };
  const known = kind === "ENV" ? ["variables", "secret_keys"] : own[kind];
  const extras = Object.fromEntries(Object.entries(rest).filter(([key]) => !known.includes(key)));
  if ("properties" in extras) extras.properties = unwrap(extras.properties);
  const called = clip(textOf(name).trim() || outsideId, 255);
  return {
    kind: "skill-node",
    node: {
      kind,
      outsideId,
      name: called,
      description: textOf(description).trim() || kind === "ENV" ? textOf(description) : called,
      body: kind === "ENV" ? undefined : textOf(rest.body),
      signature: kind === "SCRIPT" ? textOf(rest.function_signature) : undefined,
      extras,
      createdAt: timeOf(created_at) ?? timeOf(updated_at),
      updatedAt: timeOf(updated_at) ?? timeOf(created_at),
    },
    otherName: `${head(called, 240)} (${head(outsideId, 8)})`,
    secret: z.array(z.string()).safeParse(unwrap(rest.secret_keys)).data,
  };
}

function faultOf(name: string, value: string): string | undefined {
  if (value === SECRET_MASK) return `the original overwrote ${quoted(name)} with ${SECRET_MASK}, so set it again`;
  try {
    checkVariable(name, value);
    return undefined;
  } catch {
    return "a variable has no usable name, holds a NUL character or is over 128 KB; save the file as UTF-8";
  }
}

async function* found(old: OldGraph, envDir: string): AsyncGenerator<StoreItem<SkillRecord>> {
  const [ids, taken] = [new Map<number, string>(), new Set<string>()];
  for await (const node of old.nodes()) {
    const at = { file: "nodes", shownLine: node.place };
    const kind = NODE_KINDS.find((label) => node.labels.includes(label));
    if (!kind) continue;
    const record = nodeRecord(kind, node);
    const { outsideId, name } = record.node;
    const variables = kind === "ENV" ? readEnvFile(envDir, outsideId) : new Map<string, string>();
    if (!variables) {
      const fix = "name the folder with --env-dir, and import again";
      yield { ...at, problem: `the variables of ${quoted(name)}, as ${envDir} has no ${outsideId}.env; ${fix}` };
    }
    record.variables = [];
    for (const variable of variables ?? []) {
      const problem = faultOf(...variable);
      if (problem) yield { file: `${outsideId}.env`, shownLine: 1, problem };
      else record.variables.push(variable);
    }
    // The original keeps ids apart only within a label.
    if (taken.has(outsideId)) record.node.outsideId = `${outsideId}-${node.place}`;
    taken.add(record.node.outsideId);
    ids.set(node.place, record.node.outsideId);
    yield { ...at, record };
  }
  const counted = linkCounter();
  for await (const link of old.links()) {
    const at = { file: "relationships", shownLine: link.place };
    const [from, to, type] = [ids.get(link.source), ids.get(link.target), LINK_TYPES.find((t) => t === link.type)];
    const { created_at, id, type: _, source_id, target_id, ...properties } = link.properties;
    if (from && to && type)
      yield { ...at, record: counted({ from, to, type, properties, createdAt: timeOf(created_at) }) };
    else yield { ...at, problem: type ? "one of its ends was not read" : "its type is not CONTAINS or RELATE_TO" };
  }
}

/** Nodes, then relationships. Neo4j's own id of each stands for a line. */
export async function* readOldGraph(old: OldGraph, envDir: string): AsyncGenerator<ReadResult> {
  let line = 0;
  for await (const item of found(old, envDir)) yield { ...item, line: ++line, bytes: line };
}

/** The fingerprint is stored, so it covers the names of variables and never their values. */
export async function measureOldGraph(old: OldGraph, envDir: string): Promise<{ fingerprint: string; size: number }> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const item of found(old, envDir)) {
    const record = "record" in item ? item.record : undefined;
    const variables = record?.kind === "skill-node" ? record.variables?.map(([name]) => name) : undefined;
    hash.update(JSON.stringify({ ...record, variables }));
    size++;
  }
  return { fingerprint: hash.digest("base64url"), size };
}
