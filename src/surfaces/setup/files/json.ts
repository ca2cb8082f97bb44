import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { indentAt, type KeyPath, Malformed, newlineOf, type Syntax, splice } from "./syntax.ts";

// The library's own `modify` reformats neighbouring lines, and drops the comments beside what it removes.

const endOf = (node: Node): number => node.offset + node.length;

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return root;
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new Malformed("JSON", cause.toLowerCase(), text, first.offset);
}

/** Of a key that is written twice, clients read the last. */
function nodeAt(root: Node | undefined, path: KeyPath): Node | undefined {
  return path.reduce<Node | undefined>((node, key) => {
    if (node?.type !== "object") return node && findNodeAtLocation(node, [key]);
    return node.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  }, root);
}

/** Where the comma after an item is, if it has one. */
function commaAfter(text: string, item: Node): number | undefined {
  const gap = /(?:\s|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/)*/y;
  gap.lastIndex = endOf(item);
  gap.exec(text);
  return text[gap.lastIndex] === "," ? gap.lastIndex : undefined;
}

const unitOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

/** The indentation of the line that an offset is on. */
function marginAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

/** On one line if there is no margin. */
function spell(text: string, value: unknown, margin: string | undefined): string {
  if (margin === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, unitOf(text)).replaceAll("\n", newlineOf(text) + margin);
}

function append(text: string, parent: Node, label: string, value: unknown): string {
  const newline = newlineOf(text);
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = parent.children?.at(-1);
  const outer = marginAt(text, parent.offset);
  const closesOwnLine = indentAt(text, close) !== undefined;
  const margin = (last && indentAt(text, last.offset)) ?? (last && !closesOwnLine ? undefined : outer + unitOf(text));
  const item = (margin === undefined ? " " : newline + margin) + label + spell(text, value, margin);
  if (!last) return splice(text, at, at, closesOwnLine ? item : item + newline + outer);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${item},`);
  return splice(splice(text, at, at, item), endOf(last), endOf(last), ",");
}

function set(text: string, path: KeyPath, value: unknown, spelling?: string): string {
  const root = treeOf(text);
  if (!root) {
    const newline = newlineOf(text);
    return set(`${text}${/(^|[\r\n])$/.test(text) ? "" : newline}{}${newline}`, path, value);
  }
  const node = nodeAt(root, path);
  if (node) {
    const margin = indentAt(text, (node.parent?.type === "property" ? node.parent : node).offset);
    return splice(text, node.offset, endOf(node), spelling ?? spell(text, value, margin));
  }
  const key = path.at(-1) ?? "";
  const parent = nodeAt(root, path.slice(0, -1));
  if (!parent?.children) return set(text, path.slice(0, -1), typeof key === "number" ? [value] : { [key]: value });
  return append(text, parent, typeof key === "number" ? "" : `${JSON.stringify(key)}: `, value);
}

function remove(text: string, path: KeyPath): string {
  const node = nodeAt(treeOf(text), path);
  const item = node?.parent?.type === "property" ? node.parent : node;
  const parent = item?.parent;
  if (!item || !parent?.children) return text;
  const previous = parent.children[parent.children.indexOf(item) - 1];
  const comma = commaAfter(text, item);
  let rest = comma === undefined ? text : splice(text, comma, comma + 1);

  // The line break before it may be what ends a comment, and so goes only if another follows.
  const endsLine = /^[ \t]*[\r\n]/.test(rest.slice(endOf(item)));
  const before = rest.slice(0, item.offset);
  const lead = indentAt(text, item.offset) === undefined ? / ?$/ : endsLine ? /(\r\n?|\n)[ \t]*$/ : /$/;
  const start = before.length - (lead.exec(before.slice(-200))?.[0].length ?? 0);
  rest = splice(rest, start, endOf(item));

  const dangling = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  if (dangling !== undefined) rest = splice(rest, dangling, dangling + 1);
  const close = endOf(parent) - 1 - (text.length - rest.length);
  return rest.slice(parent.offset + 1, close).trim() === "" ? splice(rest, parent.offset + 1, close) : rest;
}

/** JSON, with any comments and trailing commas. */
export const json: Syntax = {
  parse(text) {
    const root = treeOf(text);
    // Plain objects, where the library's have no prototype.
    return root ? structuredClone(getNodeValue(root)) : {};
  },
  set,
  remove,
  spellingAt(text, path) {
    const node = nodeAt(treeOf(text), path);
    return node && text.slice(node.offset, endOf(node));
  },
};
