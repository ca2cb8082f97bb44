import { parse, stringify } from "smol-toml";
import { type CairnError, invalid, messageOf } from "../../../base/errors.ts";
import { distinct } from "../../../base/lists.ts";
import type { PythonSource, TextEdit } from "./source.ts";

const OPENING = "# /// script";
const CLOSING = "# ///";
const DEFAULT_PYTHON = ">=3.12";

/** A PEP 723 block. */
export interface Metadata {
  dependencies: string[];
  requiresPython?: string;
  /** Such as `tool.uv`. */
  others: Record<string, unknown>;
}

function badMetadata(owner: string, problem: string): CairnError {
  return invalid(
    `Nothing was run: the metadata block of ${owner} ${problem}.`,
    `Write it as comment lines of TOML between "${OPENING}" and "${CLOSING}", such as: # dependencies = ["httpx"]`,
  );
}

function readBlock(lines: string[], owner: string): Metadata {
  let table: Record<string, unknown>;
  try {
    table = parse(lines.map((line) => line.replace(/^\s*# ?/, "")).join("\n"));
  } catch (error) {
    throw badMetadata(owner, `is not TOML (${messageOf(error).split("\n")[0]})`);
  }
  const { dependencies = [], "requires-python": requiresPython, ...others } = table;
  if (!Array.isArray(dependencies) || !dependencies.every((item) => typeof item === "string"))
    throw badMetadata(owner, "has dependencies that are not a list of strings");
  if (requiresPython !== undefined && typeof requiresPython !== "string")
    throw badMetadata(owner, "has a requires-python that is not a string");
  return { dependencies, requiresPython, others };
}

/** uv finds blocks without parsing Python. So a string that holds one is split there into two adjacent literals. */
function disguise(literal: string, at: number): TextEdit[] {
  const [start, quote] = /^[a-z]*("""|'''|"|')/i.exec(literal) ?? [];
  return quote ? [{ from: at, to: at, text: `${quote} ${start}` }] : [];
}

/** The source's blocks, and the edits that leave none in it. */
export function takeMetadata(source: PythonSource, owner: string): { blocks: Metadata[]; edits: TextEdit[] } {
  const blocks: Metadata[] = [];
  const edits: TextEdit[] = [];
  let open: { from: number; lines: string[] } | undefined;
  for (const { from, to, text } of source.lines()) {
    const line = text.trim();
    if (open && line === CLOSING) {
      blocks.push(readBlock(open.lines, owner));
      edits.push({ from: open.from, to, text: "" });
      open = undefined;
    } else if (open) {
      if (line !== "" && !line.startsWith("#")) break;
      open.lines.push(text);
    } else if (line === OPENING) {
      const literal = source.stringAround(from);
      if (literal) edits.push(...disguise(source.of(literal), from));
      else open = { from, lines: [] };
    }
  }
  if (open) throw badMetadata(owner, "is never closed");
  return { blocks, edits };
}

/** Only the code's own block may bring other keys. */
export function mergeMetadata(scripts: Metadata[], code: Metadata[]): Metadata {
  const all = [...scripts, ...code];
  const stated = distinct(all.flatMap(({ requiresPython }) => requiresPython?.trim() || []));
  const assumed = scripts.some(({ dependencies }) => dependencies.length > 0) ? DEFAULT_PYTHON : undefined;
  return {
    dependencies: distinct(all.flatMap(({ dependencies }) => dependencies)).sort(),
    requiresPython: stated.join(",") || assumed,
    others: Object.fromEntries(code.flatMap(({ others }) => Object.entries(others))),
  };
}

/** Empty if there is nothing to put in it. */
export function blockOf({ dependencies, requiresPython, others }: Metadata): string {
  if (dependencies.length === 0 && !requiresPython && Object.keys(others).length === 0) return "";
  const toml = stringify({ ...(requiresPython && { "requires-python": requiresPython }), dependencies, ...others });
  const lines = toml.trimEnd().split("\n");
  return [OPENING, ...lines.map((line) => `# ${line}`.trimEnd()), CLOSING].join("\n");
}
