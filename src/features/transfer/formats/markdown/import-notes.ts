import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { redactedNotice, redactSecrets } from "../../../../base/secrets.ts";
import type { OpContext } from "../../../../ops/define.ts";
import type { ReadResult } from "../../import-record.ts";
import { importRecords } from "../../import-records.ts";
import type { ImportSummary } from "../../import-summary.ts";
import type { ImportInput, ImportRequest } from "../format.ts";
import { isBasicMemory, readBasicMemory } from "./basic-memory.ts";
import {
  blocksOf,
  entriesExcept,
  type FrontMatter,
  type NoteBlock,
  readFrontMatter,
  splitFrontMatter,
  textOf,
  Unreadable,
} from "./document.ts";
import { linkKey, stemOf } from "./file-names.ts";
import { attempt, entriesOf, type FolderEntry, isMarkdown, readText } from "./folder.ts";
import { idIn } from "./note.ts";
import { hasWords, instalmentsOf, sourceOf } from "./sources.ts";

const READ_KEYS = /^(title|type|tags|aliases|permalink) *:/;

interface ParsedNote {
  text: string;
  yaml: string;
  front: FrontMatter;
  /** Only in a note of Basic Memory. */
  blocks?: NoteBlock[];
  broken?: Unreadable;
}

/** Imports a file or folder that is no vault of Cairn's: Basic Memory's notes as entities, and all other text as sources. */
export function importNotes(
  { path, isFolder }: ImportInput,
  { dryRun, leaveOut }: ImportRequest,
  context: OpContext,
): Promise<ImportSummary> {
  const [root, entries] = isFolder
    ? [path, [...entriesOf(path)].filter((entry) => !leaveOut?.(entry.path))]
    : [dirname(path), [{ path: basename(path) }]];
  const index = indexOf(root, entries);
  const source = { ...index, store: path, name: path, records: recordsOf(root, entries, index, context) };
  return importRecords(context.graph, source, { ...context, dryRun });
}

/** Basic Memory also resolves a link by the permalink that its words would make. */
const slugOf = (link: string): string => linkKey(link).replace(/[\s_]+/g, "-");

interface NoteIndex {
  size: number;
  fingerprint: string;
  /** Entity names by path. */
  names: Map<string, string>;
  nameOf(link: string): string;
}

/** Reads everything once, since a link may name a later note by its permalink or path. */
function indexOf(root: string, entries: FolderEntry[]): NoteIndex {
  const [names, linked, titles] = [new Map<string, string>(), new Map<string, string>(), new Set<string>()];
  const hash = createHash("sha256");
  let size = 0;
  for (const entry of entries) {
    const { path } = entry;
    const read = parseNote(root, entry);
    hash.update(`${path}\0${read instanceof Unreadable ? "" : read.text}\0`);
    if (read instanceof Unreadable) continue;
    size += read.text.length;
    if (!read.blocks) continue;
    // Copied, as a substring would keep the whole text in memory.
    const [title, permalink] = structuredClone([
      textOf(read.front.title) || stemOf(path),
      textOf(read.front.permalink),
    ] as const);
    const name = titles.has(title) ? `${title} (${path.replace(/\.\w+$/, "")})` : title;
    titles.add(name);
    names.set(path, name);
    for (const key of [title, stemOf(path)].map(slugOf)) if (!linked.has(key)) linked.set(key, name);
    for (const key of [path, permalink]) if (key) linked.set(slugOf(key), name);
  }
  const nameOf = (link: string): string =>
    titles.has(link) ? link : (linked.get(slugOf(link.replace(/^memory:\/\//, ""))) ?? link);
  return { size, fingerprint: hash.digest("base64url"), names, nameOf };
}

async function* recordsOf(
  root: string,
  entries: FolderEntry[],
  { names, nameOf }: NoteIndex,
  { notice }: OpContext,
): AsyncGenerator<ReadResult> {
  let [bytes, secrets, position] = [0, 0, 0];
  function redact(given: string): string {
    const { text, found } = redactSecrets(given);
    secrets += found;
    return text;
  }
  for (const entry of entries) {
    const read = parseNote(root, entry);
    const place = { line: ++position, file: entry.path, bytes };
    if (!(read instanceof Unreadable)) bytes += read.text.length;
    const fault = read instanceof Unreadable ? read : read.broken;
    if (fault) yield { ...place, shownLine: fault.line ?? 1, problem: fault.message };
    if (read instanceof Unreadable) continue;

    const { text, yaml, front } = read;
    const name = names.get(entry.path) ?? stemOf(entry.path);
    const blocks = read.blocks?.map((block) =>
      block.kind === "item" ? { ...block, text: redact(block.text) } : block,
    );
    const note = blocks && readBasicMemory(name, front, blocks, nameOf);
    for (const { line, record } of note?.records ?? []) yield { ...place, shownLine: line, record };
    const rest = note ? `${entriesExcept(yaml, READ_KEYS)}\n${note.prose}`.trim() : text;
    if (note && !hasWords(rest)) continue;
    for await (const record of instalmentsOf(sourceOf(root, entry.path, rest, front), redact)) {
      // A batch ends, and an import resumes, only between lines.
      if (record.again) place.line = ++position;
      place.bytes += record.text?.length ?? 0;
      yield { ...place, shownLine: 1, record };
    }
  }
  if (secrets > 0) notice(redactedNotice(secrets));
}

function parseNote(root: string, { path, problem }: FolderEntry): ParsedNote | Unreadable {
  const text = problem ? new Unreadable(problem) : attempt(() => readText(root, path));
  if (text instanceof Unreadable) return text;
  if (text.trim() === "") return new Unreadable("it is empty");
  if (!isMarkdown(path)) return { text, yaml: "", front: {} };
  if (idIn(text)) return new Unreadable("it belongs to a vault that Cairn exported; import that vault's own folder");
  const { yaml = "", yamlLine, body, bodyLine } = splitFrontMatter(text);
  const front = attempt(() => readFrontMatter(yaml, yamlLine));
  if (front instanceof Unreadable) {
    const broken = new Unreadable(`${front.message}, so the file is stored only as text`, front.line);
    return { text, yaml, front: {}, broken };
  }
  const blocks = blocksOf(body, bodyLine);
  return { text, yaml, front, blocks: isBasicMemory(front, blocks) ? blocks : undefined };
}
