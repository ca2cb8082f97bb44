import { LIMITS } from "../../../../base/limits.ts";
import { distinct, groupBy } from "../../../../base/lists.ts";
import { foldCase } from "../../../../base/text.ts";
import { iso, tryParseTime } from "../../../../base/time.ts";
import { DAY } from "../../../../base/zones.ts";
import { DEFAULT_TYPE } from "../../../../graph/entities.ts";
import { type Metadata, storedMetadata } from "../../../../knowledge/metadata.ts";
import type { ImportRecord, ObservationRecord, ReadResult } from "../../import-record.ts";
import type { Entry } from "./read.ts";

type MemoryEntry = Extract<Entry, { memory: object }>;
type Memory = MemoryEntry["memory"];

export interface Subject {
  about: string;
  type?: string;
}

const msOf = (time: string): number => tryParseTime(time) ?? 0;
const inOrder = (times: string[]): string[] => times.toSorted((a, b) => msOf(a) - msOf(b));

/** mem0 still shows a memory on the day that it expires. */
const endOf = (expiry: string): string => (expiry.length === 10 ? iso(msOf(expiry) + DAY).slice(0, 10) : expiry);

function fieldsOf(memory: Memory): Metadata {
  const { id, agent_id, app_id, run_id, actor_id, role, attributed_to, categories, created_at, updated_at } = memory;
  const fields = { mem0_id: id, agent_id, app_id, run_id, actor_id, role, attributed_to, categories };
  const edited = updated_at !== created_at && { updated_at };
  return Object.fromEntries(Object.entries({ ...fields, ...edited }).filter(([, value]) => value?.length));
}

/** Where they differ, a key gets the list of their values, in which a filter finds each. */
function combined(all: Metadata[]): Metadata {
  const byKey = groupBy(all.flatMap(Object.entries), ([key]) => key);
  const once = (values: unknown[]): unknown[] => [...new Map(values.map((one) => [JSON.stringify(one), one])).values()];
  return Object.fromEntries(
    [...byKey].map(([key, entries]) => {
      const values = once(entries.map(([, value]) => value));
      return [key, values.length === 1 ? values[0] : once(values.flat())];
    }),
  );
}

/** Memories in the same words are one fact, which holds from the first one's time for as long as any does. */
function observationOf(alike: Memory[]): ObservationRecord {
  const [from] = inOrder(alike.flatMap(({ created_at }) => created_at || []));
  const ends = alike.flatMap(({ expiration_date }) => (expiration_date ? endOf(expiration_date) : []));
  const validUntil = ends.length === alike.length ? inOrder(ends).at(-1) : undefined;
  const isRelayed = alike.every(({ role, attributed_to }) => (attributed_to ?? role) === "assistant");
  return {
    text: alike[0]?.memory ?? "",
    validFrom: from && validUntil && msOf(validUntil) <= msOf(from) ? undefined : from,
    validUntil,
    source: "mem0",
    properties: isRelayed ? JSON.stringify({ relayed: true }) : null,
    metadata: storedMetadata(combined(alike.map((one) => ({ ...one.metadata, ...fieldsOf(one) })))),
  };
}

/** The records of one project. `self` is its user. */
export async function* recordsOf(entries: Entry[], self: Subject): AsyncGenerator<ReadResult> {
  let line = 0;
  const at = (entry: Entry, found: { record: ImportRecord } | { problem: string }): ReadResult => ({
    line: ++line,
    shownLine: entry.line,
    bytes: line,
    ...found,
  });
  const subjectOf = ({ user, memory }: MemoryEntry): Subject =>
    user === undefined && memory.agent_id ? { about: memory.agent_id, type: "agent" } : self;

  const memories = entries.filter((entry) => "memory" in entry);
  const seen = new Set<string>();
  for (const alike of groupBy(memories, (one) => JSON.stringify([subjectOf(one).about, one.memory.memory])).values()) {
    const first = alike[0] as MemoryEntry;
    const fact = observationOf(alike.map(({ memory }) => memory));
    if (Buffer.byteLength(fact.metadata ?? "") > LIMITS.metadata.most) {
      fact.metadata = storedMetadata(fieldsOf(first.memory));
      yield at(first, {
        problem: `only the metadata of ${first.what}, which is over the limit of ${LIMITS.metadata.label}`,
      });
    }
    const { about: name, type } = subjectOf(first);
    yield at(first, { record: { kind: "entity", name, type, observations: [fact], again: seen.has(name) } });
    seen.add(name);
  }

  for (const entry of entries.filter((one) => "relation" in one)) {
    // mem0 names the user's node after their id, in lower case and with underscores for spaces.
    const own = distinct([entry.user]).flatMap((id) => [id, `user_id: ${id}`].map((one) => nodeName(one)));
    const end = (node: string): Subject => (own.includes(nodeName(node)) ? self : { about: node });
    const { source, relationship: relation, target } = entry.relation;
    const [{ about: from, type: fromType = DEFAULT_TYPE }, { about: to, type: toType = DEFAULT_TYPE }] = [
      end(source),
      end(target),
    ];
    yield at(entry, { record: { kind: "relation", from, fromType, relation, to, toType, source: "mem0" } });
  }
}

const nodeName = (name: string): string => foldCase(name).replaceAll(" ", "_");
