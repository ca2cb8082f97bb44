import { join } from "node:path";
import { redactSecrets } from "../../../base/secrets.ts";
import { Unreadable } from "../../../base/unreadable.ts";
import { isMarkdown } from "../documents/kinds.ts";
import { readDocument } from "../documents/read.ts";
import { isBasicMemory, readBasicMemory } from "../formats/markdown/basic-memory.ts";
import {
  blocksOf,
  entriesExcept,
  type FrontMatter,
  type NoteBlock,
  readFrontMatter,
  splitFrontMatter,
  textOf,
} from "../formats/markdown/document.ts";
import { stemOf } from "../formats/markdown/file-names.ts";
import { attempt } from "../formats/markdown/folder.ts";
import { idIn } from "../formats/markdown/note.ts";
import { hasWords } from "../formats/markdown/sources.ts";
import type { ImportRecord } from "../import-record.ts";

export const EMPTY = "it is empty";
const READ_KEYS = /^(title|type|tags|aliases|permalink) *:/;

export interface ParsedFile {
  text: string;
  yaml: string;
  front: FrontMatter;
  /** Only in a note of Basic Memory. */
  blocks?: NoteBlock[];
  /** What is wrong with it, though it counts as read. */
  flaw?: Unreadable;
}

export async function parseFile(folder: string, path: string): Promise<ParsedFile | Unreadable> {
  const read = await readDocument(join(folder, path));
  if (read instanceof Unreadable) return read;
  const plain = { text: read.text, yaml: "", front: { title: read.title } };
  const { text } = plain;
  if (text.trim() === "") return { ...plain, flaw: new Unreadable(EMPTY) };
  if (!isMarkdown(path)) return { ...plain, flaw: read.missing ? new Unreadable(read.missing) : undefined };
  if (idIn(text)) return new Unreadable("it belongs to a vault that Cairn exported; import that vault's own folder");
  const { yaml = "", yamlLine, body, bodyLine } = splitFrontMatter(text);
  const front = attempt(() => readFrontMatter(yaml, yamlLine));
  if (front instanceof Unreadable)
    return { ...plain, flaw: new Unreadable(`${front.message}, so the file is stored only as text`, front.line) };
  const blocks = blocksOf(body, bodyLine);
  return { text, yaml, front, blocks: isBasicMemory(front, blocks) ? blocks : undefined };
}

export const titleOf = (path: string, { front }: ParsedFile): string => textOf(front.title) || stemOf(path);

export interface Statements {
  /** The entity first. A relation's `to` is its link as it was typed. */
  records: { line: number; record: ImportRecord }[];
  /** What is left to be a source. */
  text: string;
  secrets: number;
}

export function statementsOf(name: string, { yaml, front, blocks = [] }: ParsedFile): Statements {
  let secrets = 0;
  const redacted = blocks.map((block) => {
    if (block.kind !== "item") return block;
    const { text, found } = redactSecrets(block.text);
    secrets += found;
    return { ...block, text };
  });
  const { records, prose } = readBasicMemory(name, front, redacted, String);
  const rest = `${entriesExcept(yaml, READ_KEYS)}\n${prose}`.trim();
  return { records, text: hasWords(rest) ? rest : "", secrets };
}
