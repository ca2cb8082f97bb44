import { Readable } from "node:stream";
import { foldCase, toStorable } from "../../../base/text.ts";
import { tryParseTime } from "../../../base/time.ts";
import { isText } from "../../../features/transfer/formats/detect-import.ts";
import type { Importer, ImportInput } from "../../../features/transfer/formats/format.ts";
import { readJsonValues } from "../../../features/transfer/formats/json-values.ts";
import { streamImporter } from "../../../features/transfer/import-file.ts";
import type { ImportRecord, ObservationRecord, ReadResult } from "../../../features/transfer/import-record.ts";
import { isRecord } from "../../../ops/arguments.ts";

type Fields = Record<string, unknown>;

/**
 * Reads the official memory server's file, with the times that the domain profile adds. Other fields, and times that
 * cannot be read, are kept as JSON in `properties`.
 */
export async function* readMemory(open: () => Readable): AsyncGenerator<ReadResult> {
  const { asUtf8 } = await import("../../../base/decode.ts");
  let onFirst = 0;
  for await (const read of readJsonValues(asUtf8(open()))) {
    // A whole graph may be one line. Each of its items counts as a line, so that batches can end between them.
    const line = read.line === 1 ? ++onFirst : read.line + (onFirst > 1 ? onFirst : 0);
    const position = { line, shownLine: read.line, bytes: read.bytes };
    for (const record of "problem" in read ? [read.problem] : itemsIn(read.value).map(toRecord))
      yield typeof record === "string" ? { problem: record, ...position } : { record, ...position };
  }
}

export const memoryImporter: Importer = { ...streamImporter(isText, readMemory), claims };

/** Any JSON object with a name can be read as an entity, so this asks for the fields that only the server writes. */
async function claims({ head }: ImportInput): Promise<boolean> {
  for await (const read of readJsonValues(Readable.from([head]))) {
    if ("problem" in read) continue;
    const [first] = itemsIn(read.value);
    if (!isRecord(first)) return false;
    const has = (...fields: string[]): boolean => fields.every((field) => field in first);
    return has("from", "to", "relationType") || has("name", "entityType", "observations");
  }
  return false;
}

function itemsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  // What read_graph returns.
  if (isRecord(value) && value.type === undefined && Array.isArray(value.entities))
    return [...value.entities, ...(Array.isArray(value.relations) ? value.relations : [])];
  return [value];
}

const text = (raw: unknown): string => (typeof raw === "string" ? raw : JSON.stringify(raw));
const extra = (rest: Fields): string | null =>
  Object.values(rest).some((field) => field !== undefined) ? JSON.stringify(rest) : null;

/** Where forks of the server, whose observations are objects, put the words. */
const WORDS = ["text", "content", "contents", "observation", "fact", "value", "note", "description"];

function toObservations(item: unknown, times: Map<unknown, string>): ObservationRecord[] {
  const plain = (raw: unknown): ObservationRecord => ({ text: text(raw), validFrom: times.get(text(raw)) });
  if (!isRecord(item)) return [plain(item)];
  const isWords = (raw: unknown): boolean => [raw].flat().every((one) => typeof one === "string" && one.trim());
  const key = WORDS.find((name) => isWords(item[name]));
  if (key === undefined) return [plain(item)];
  const { [key]: words, ...others } = item;
  const { rest, validFrom, validUntil } = takePeriod(others);
  return [words]
    .flat()
    .map(plain)
    .map((one) => ({ ...one, validFrom: validFrom ?? one.validFrom, validUntil, properties: extra(rest) }));
}

/** The record, or the reason that it is none. Reasons never quote content. */
function toRecord(value: unknown): ImportRecord | string {
  if (!isRecord(value)) return "it is not a JSON object";
  const isName = (raw: unknown): boolean => typeof raw === "string" || typeof raw === "number";
  const { type: given = "relationType" in value ? "relation" : "entity", ...fields } = value;
  const type = typeof given === "string" ? foldCase(given).trim() : given;

  if (type === "entity") {
    const { name, entityType, observations, ...others } = fields;
    if (!isName(name)) return "it is not an entity with a name, nor a relation";
    const list = [observations].flat().filter((item) => item !== null && item !== undefined);
    const { rest, times } = takeObservationTimes(withCleanSubdomain(others));
    return {
      kind: type,
      name: text(name),
      type: text(entityType ?? ""),
      observations: list.flatMap((item) => toObservations(item, times)),
      properties: extra(rest),
    };
  }
  if (type === "relation") {
    const { from, to, relationType, ...others } = fields;
    if (![from, to, relationType].every(isName)) return "the relation lacks from, to or relationType";
    const { rest, ...period } = takePeriod(others);
    return {
      kind: type,
      from: text(from),
      to: text(to),
      relation: text(relationType),
      ...period,
      properties: extra(rest),
    };
  }
  return 'its type is neither "entity" nor "relation"';
}

const timeIn = (value: unknown): number | undefined => (typeof value === "string" ? tryParseTime(value) : undefined);

function withCleanSubdomain(fields: Fields): Fields {
  const { subdomain, ...rest } = fields;
  if (subdomain === null) return rest;
  return typeof subdomain === "string" ? { ...fields, subdomain: toStorable(subdomain) } : fields;
}

function takeObservationTimes(fields: Fields): { rest: Fields; times: Map<unknown, string> } {
  const { observationTimes, ...rest } = fields;
  const entries = [observationTimes ?? []].flat();
  const isReadable = (entry: unknown): entry is Fields => isRecord(entry) && timeIn(entry.occurredAt) !== undefined;
  const unread = entries.filter((entry) => !isReadable(entry));
  return {
    rest: unread.length > 0 ? { ...rest, observationTimes: unread } : rest,
    times: new Map(entries.filter(isReadable).map(({ content, occurredAt }) => [content, String(occurredAt)])),
  };
}

function takePeriod(fields: Fields): { rest: Fields; validFrom?: string; validUntil?: string } {
  const { validFrom, validTo, ...rest } = fields;
  const [from, until] = [timeIn(validFrom), timeIn(validTo)];
  if (from !== undefined && until !== undefined && until < from) return { rest: fields };
  return {
    rest: { ...rest, ...(from === undefined && { validFrom }), ...(until === undefined && { validTo }) },
    validFrom: from === undefined ? undefined : String(validFrom),
    validUntil: until === undefined ? undefined : String(validTo),
  };
}
