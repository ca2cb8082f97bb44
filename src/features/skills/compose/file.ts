import { distinct } from "../../../base/lists.ts";
import { quoted } from "../../../base/text.ts";
import { blockOf, type Metadata, mergeMetadata, takeMetadata } from "./metadata.ts";
import { readSource } from "./source.ts";
import { futureImports, withoutEncoding, withoutGuards } from "./statements.ts";

export interface Script {
  name: string;
  body: string;
}

export interface Composed {
  /** The whole Python file. */
  text: string;
  /** The PEP 723 block that the file starts with, or "" if it has none. */
  block: string;
  dependencies: string[];
  requiresPython?: string;
}

type Part = { body: string; blocks: Metadata[]; futures: string[] };

function partOf(text: string, owner: string, imported: boolean): Part {
  const source = readSource(text);
  const metadata = takeMetadata(source, owner);
  const futures = futureImports(source);
  const guards = imported ? withoutGuards(source) : [];
  const body = source.edited([...metadata.edits, ...futures.edits, ...guards, ...withoutEncoding(source)]);
  return { body: body.trim(), blocks: metadata.blocks, futures: futures.statements };
}

export function composeFile(scripts: readonly Script[], code: string): Composed {
  const imported = scripts.map(({ name, body }) => partOf(body, `the script ${quoted(name)}`, true));
  const main = partOf(code, "the code", false);
  const parts = [...imported, main];
  const importedBlocks = imported.flatMap(({ blocks }) => blocks);
  const metadata = mergeMetadata(importedBlocks, main.blocks);
  const block = blockOf(metadata);
  const futures = distinct(parts.flatMap((part) => part.futures)).join("\n");
  const text = [block, futures, ...parts.map(({ body }) => body)].filter(Boolean).join("\n\n");
  return { text: `${text}\n`, block, dependencies: metadata.dependencies, requiresPython: metadata.requiresPython };
}
