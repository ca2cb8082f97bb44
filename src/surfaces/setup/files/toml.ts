import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { isRecord } from "../../../ops/arguments.ts";
import { type KeyPath, Malformed, newlineOf, type Syntax, splice } from "./syntax.ts";

/** A key and its value. `depth` is how much of its path the enclosing table gives. */
interface KeyValue {
  node: AST.TOMLKeyValue;
  path: KeyPath;
  depth: number;
}

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "1.1" });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new Malformed("TOML", error.message.toLowerCase(), text, error.index);
  }
}

function pairsIn(body: AST.TOMLKeyValue[], table: KeyPath): KeyValue[] {
  return body.flatMap((node) => {
    const path = [...table, ...getStaticTOMLValue(node.key)];
    const inner = node.value.type === "TOMLInlineTable" ? pairsIn(node.value.body, path) : [];
    return [{ node, path, depth: table.length }, ...inner];
  });
}

function outline(text: string): { pairs: KeyValue[]; tables: AST.TOMLTable[] } {
  const { body } = treeOf(text).body[0];
  return {
    pairs: body.flatMap((node) =>
      node.type === "TOMLTable" ? pairsIn(node.body, node.resolvedKey) : pairsIn([node], []),
    ),
    tables: body.filter((node) => node.type === "TOMLTable"),
  };
}

const under = (path: KeyPath, prefix: KeyPath): boolean => prefix.every((key, index) => key === path[index]);
const same = (a: KeyPath, b: KeyPath): boolean => a.length === b.length && under(a, b);

const spellKey = (path: KeyPath): string =>
  path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : spell(key))).join(".");
const spellPair = (path: KeyPath, value: unknown): string => `${spellKey(path)} = ${spell(value)}`;
const spellPairs = (table: object): string[] => Object.entries(table).map(([key, value]) => spellPair([key], value));

/** On one line. JSON's strings are TOML's too, except that TOML wants DEL escaped. */
function spell(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
  return isRecord(value) ? `{ ${spellPairs(value).join(", ")} }` : JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}

const lineStart = (text: string, offset: number): number => text.slice(0, offset).lastIndexOf("\n") + 1;
const lineEnd = (text: string, offset: number): number => offset + text.slice(offset).search(/\r?\n|$/);

function set(text: string, path: KeyPath, value: unknown, spelling = spell(value)): string {
  const { pairs, tables } = outline(text);
  const newline = newlineOf(text);
  const existing = pairs.find((pair) => same(pair.path, path));
  if (existing) return splice(text, ...existing.node.value.range, spelling);

  // An inline table cannot be added to from outside.
  const inline = pairs.findLast((pair) => under(path, pair.path));
  if (inline?.node.value.type === "TOMLInlineTable") {
    const last = inline.node.value.body.at(-1);
    const pair = spellPair(path.slice(inline.path.length), value);
    const at = last ? last.range[1] : inline.node.value.range[0] + 1;
    return splice(text, at, at, last ? `, ${pair}` : pair);
  }

  const parent = path.slice(0, -1);
  const sibling = pairs.findLast((pair) => pair.depth <= parent.length && under(pair.path, parent));
  const anchor = sibling?.node ?? tables.find((table) => same(table.resolvedKey, parent));
  if (anchor) {
    const at = lineEnd(text, anchor.range[1]);
    const margin = text.slice(lineStart(text, anchor.range[0]), anchor.range[0]);
    return splice(text, at, at, newline + margin + spellPair(path.slice(sibling?.depth ?? parent.length), value));
  }

  const lines = isRecord(value)
    ? [`[${spellKey(path)}]`, ...spellPairs(value)]
    : [`[${spellKey(parent)}]`, spellPair(path.slice(-1), value)];
  if (text === "") return [...lines, ""].join(newline);
  return [text, ...(text.endsWith("\n") ? [...lines, ""] : ["", ...lines])].join(newline);
}

/** Takes out whole lines, with up to `breaks` line breaks before them. */
function cutLines(text: string, [start, end]: AST.Range, breaks: number): string {
  const before = text.slice(0, lineStart(text, start));
  const after = text.slice(lineEnd(text, end));
  return before === ""
    ? after.replace(/^\r?\n/, "")
    : before.replace(new RegExp(`(\\r?\\n){1,${breaks}}$`), "") + after;
}

function cutPair(text: string, { node }: KeyValue): string {
  if (node.parent.type !== "TOMLInlineTable") return cutLines(text, node.range, 1);
  const { body } = node.parent;
  const [previous, next] = [body[body.indexOf(node) - 1], body[body.indexOf(node) + 1]];
  if (previous) return splice(text, previous.range[1], node.range[1]);
  return next ? splice(text, node.range[0], next.range[0]) : splice(text, ...node.parent.range, "{}");
}

/** A value may be spread over several tables and dotted keys. */
function remove(text: string, path: KeyPath): string {
  const { pairs, tables } = outline(text);
  const table = tables.findLast(({ resolvedKey }) => under(resolvedKey, path));
  if (table) return remove(cutLines(text, table.range, 2), path);
  const pair = pairs.find((candidate) => under(candidate.path, path));
  return pair ? remove(cutPair(text, pair), path) : text;
}

export const toml: Syntax = {
  parse: (text) => structuredClone(getStaticTOMLValue(treeOf(text))),
  set,
  remove,
  spellingAt(text, path) {
    const pair = outline(text).pairs.find((candidate) => same(candidate.path, path));
    return pair && text.slice(...pair.node.value.range);
  },
};
