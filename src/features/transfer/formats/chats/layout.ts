import type { ImportInput } from "../format.ts";

/** One JSON file of conversations, or one that should have been. */
export interface ChatFile {
  /** Within an archive or a folder. */
  name?: string;
  size: number;
  /** Changes when the content does. */
  stamp: string;
  read(): AsyncIterable<Buffer>;
  /** Why it is not read. */
  problem?: string;
  fix?: string;
  damaged?: boolean;
}

/** A large export is split into conversations-000.json and so on. */
export const CONVERSATIONS = /(?:^|\/)conversations(?:[-_]\d+)?\.json$/i;

export const isZip = ({ head }: Pick<ImportInput, "head">): boolean =>
  head.subarray(0, 4).equals(Buffer.from("PK\x03\x04"));

const hasAll = (head: Buffer, ...keys: RegExp[]): boolean => keys.every((key) => key.test(head.toString()));

export const holdsChats = (head: Buffer): boolean =>
  hasAll(head, /"chat_messages"\s*:\s*\[/) ||
  hasAll(head, /"mapping"\s*:\s*\{/, /"create_time"\s*:/, /"(?:author|parent|current_node)"\s*:/);

/** Claude sends a list of the archives that its export is in. */
export const isManifest = (head: Buffer): boolean => hasAll(head, /"data_files"\s*:\s*\[/, /"export_url"\s*:/);

/** Of a file in a folder. Only opening an archive shows what it holds, or why that cannot be read. */
export const isPartOfExport = ({ path, head }: ImportInput): boolean =>
  /\.zip$/i.test(path) || (/\.(?:jsonl?|ndjson)$/i.test(path) && (holdsChats(head) || isManifest(head)));

export function unread(name: string, problem: string, fix: string, damaged = false): ChatFile {
  return { name, size: 0, stamp: problem, async *read() {}, problem, fix, damaged };
}
