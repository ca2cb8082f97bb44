import { isStorable, toStorable } from "../../base/text.ts";
import { tryParseTime } from "../../base/time.ts";
import type { SourceInput } from "../../knowledge/sources/store.ts";
import type { AdoptedRun, NewConcept } from "../extraction/index.ts";
import type { UsageRecord } from "../spending/index.ts";
import type { SkillRecord } from "./formats/skills/records.ts";

/** Times are ISO 8601. `properties` and `metadata` are JSON objects, as text. */
export interface RecordDetails {
  validFrom?: string;
  validUntil?: string;
  properties?: string | null;
  metadata?: string | null;
  source?: string;
}

export type ObservationRecord = { text: string } & RecordDetails;

/** An entity that exists gains the tags, aliases, properties and observations that it lacks, and a type if it is only a `thing`. */
export interface EntityRecord {
  kind: "entity";
  name: string;
  type?: string;
  tags?: string[];
  aliases?: string[];
  properties?: string | null;
  observations?: (string | ObservationRecord)[];
  /** The input has given this entity before, so it is not counted as known. */
  again?: boolean;
}

/** An end that is missing becomes an entity if it has a type, and otherwise a hidden placeholder. */
export interface RelationRecord extends RecordDetails {
  kind: "relation";
  from: string;
  relation: string;
  to: string;
  fromType?: string;
  toType?: string;
}

/** What `ingest` takes. */
export interface SourceRecord extends SourceInput {
  kind: "source";
  /** It goes on from the record before, so it is not counted as a source. */
  again?: boolean;
  /** The job that another extractor kept this text in. */
  run?: Omit<AdoptedRun, "source" | "sourceDate" | "text">;
}

/** What another extractor left besides facts. A concept's `element` is an entity's name, or else a predicate. */
export interface ExtractedRecord {
  kind: "extracted";
  concept?: Omit<NewConcept, "elements"> & { element?: string };
  usage?: UsageRecord;
}

/** A topic that exists takes what is given here, and keeps its students' progress. */
export interface CurriculumTopic {
  kind: "curriculum-topic";
  name: string;
  id?: string;
  description?: string;
  domain?: string;
  difficulty?: number;
  tags?: string[];
}

/** Between two topics. Its reader has made sure that it closes no cycle. */
export interface CurriculumLink extends Pick<RelationRecord, "from" | "relation" | "to" | "properties"> {
  kind: "curriculum-link";
  /** It is to be taken away. */
  dropped?: boolean;
}

/** Of a kind that only its format knows, whose `storeBatch` stores it. */
export interface CustomRecord {
  kind: "custom";
  /** About how many rows it takes. */
  rows: number;
}

export type ImportRecord =
  | EntityRecord
  | RelationRecord
  | SourceRecord
  | ExtractedRecord
  | CustomRecord
  | CurriculumTopic
  | CurriculumLink
  | SkillRecord;

export interface Position {
  /** Never falls, and is the same on every reading. An import resumes after one, and records that share one are stored together. */
  line: number;
  /** The line to report, if not `line`. */
  shownLine?: number;
  /** Within a folder or an archive. */
  file?: string;
}

/** A record or a problem of a store with several parts, before it is given a line. */
export type StoreItem<Record extends ImportRecord> = { file: string; shownLine?: number } & (
  | { record: Record }
  | { problem: string }
);

/** A record, or why there is none, with the bytes read up to its end. A reason never quotes content. */
export type ReadResult = Position & { bytes: number } & ({ record: ImportRecord } | { problem: string });

export function observationsOf(record: EntityRecord): ObservationRecord[] {
  return (record.observations ?? []).map((item) => (typeof item === "string" ? { text: item } : item));
}

/** About how many rows it takes. */
export function rowsIn(record: ImportRecord): number {
  if (record.kind === "custom") return record.rows;
  if (record.kind === "source") return 1 + (record.messages?.length ?? Math.ceil((record.text?.length ?? 0) / 500));
  if (record.kind === "curriculum-topic") return 3;
  if (record.kind === "skill-node") return 25;
  return 1 + (record.kind === "entity" ? (record.observations?.length ?? 0) : 0);
}

/** Why a record cannot be stored, if it cannot. */
export function faultIn(record: ImportRecord): string | undefined {
  if (record.kind === "source") {
    if ((record.text === undefined) === (record.messages === undefined))
      return "a source needs either text or messages";
    const dates = [record, ...(record.messages ?? [])].map(({ date }) => date);
    return dates.some(isNoTime) ? "a date is not in ISO 8601" : undefined;
  }
  if (record.kind !== "entity" && record.kind !== "relation") return undefined;
  for (const { validFrom, validUntil } of record.kind === "entity" ? observationsOf(record) : [record]) {
    if (isNoTime(validFrom) || isNoTime(validUntil)) return "validFrom or validUntil is not in ISO 8601";
    if (validFrom && validUntil && Number(tryParseTime(validUntil)) < Number(tryParseTime(validFrom)))
      return "validUntil is before validFrom";
  }
  return undefined;
}

function isNoTime(text: string | undefined): boolean {
  return text !== undefined && tryParseTime(text) === undefined;
}

/** The same record if all its text can be stored, and otherwise a copy with U+FFFD for what cannot. */
export function storable(record: ImportRecord): ImportRecord {
  const isClean = (value: unknown): boolean =>
    typeof value === "string" ? isStorable(value) : Object.values(value ?? {}).every(isClean);
  if (isClean(record)) return record;
  return JSON.parse(JSON.stringify(record), (_, value) => (typeof value === "string" ? toStorable(value) : value));
}
