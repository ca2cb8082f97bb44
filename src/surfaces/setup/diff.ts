import { diffLines } from "diff";
import { isRecord } from "../../ops/arguments.ts";
import type { Draft } from "./files/draft.ts";
import type { KeyPath } from "./files/syntax.ts";

const HIDDEN = "…";
const HARMLESS_VARIABLE = /^CAIRN_(?!SECRET)|_PATH$/;
const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password|auth|config|header)[\w-]*/i;

function withoutSecrets(text: string): string {
  return text
    .replace(/(:\/\/)(?:\S*|[^/]*)@/g, `$1${HIDDEN}@`)
    .replace(/(^|[\s?&=])([A-Za-z_]\w*)=("[^"]*"|'[^']*'|\S+)/g, (whole, lead, name) =>
      HARMLESS_VARIABLE.test(name) ? whole : `${lead}${name}=${HIDDEN}`,
    )
    .replace(new RegExp(`(^|\\s)(${SECRET_FLAG.source.slice(1)})([= ])\\S+`, "gi"), `$1$2$4${HIDDEN}`);
}

function masked(value: unknown, path: KeyPath): unknown {
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, masked(inner, [...path, key])]));
  if (Array.isArray(value)) {
    const followsSecretFlag = (index: number): boolean =>
      SECRET_FLAG.exec(value[index - 1])?.[0] === (value[index - 1] ?? null);
    return value.map((item, index) => (followsSecretFlag(index) ? HIDDEN : masked(item, [...path, index])));
  }
  if (["env", "headers"].includes(String(path.at(-2))) && !HARMLESS_VARIABLE.test(String(path.at(-1)))) return HIDDEN;
  return typeof value === "string" ? withoutSecrets(value) : value;
}

/** A line for each key of an object, and one for anything else. */
function linesOf(value: unknown, path: KeyPath): string {
  if (value === undefined) return "";
  const shown = masked(value, path);
  const pairs = isRecord(shown) ? Object.entries(shown) : [];
  const lines =
    pairs.length > 0 ? pairs.map(([key, inner]) => `${key}: ${JSON.stringify(inner)}`) : [JSON.stringify(shown)];
  return `${lines.join("\n")}\n`;
}

const spellPath = (path: KeyPath): string =>
  path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join(".");

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;

/** Made from the values that change, not from the file's lines, where a neighbour's secret may stand. */
export function diffOf({ edits }: Draft): string {
  const shown = edits.filter(({ before, after }) => !(after === undefined && isEmpty(before)));
  return shown
    .flatMap(({ path, before, after }) => [
      `@ ${spellPath(path)}`,
      ...diffLines(linesOf(before, path), linesOf(after, path)).flatMap(({ value, added, removed }) =>
        value
          .trimEnd()
          .split("\n")
          .map((line) => `${added ? "+" : removed ? "-" : "~"} ${line}`),
      ),
    ])
    .join("\n");
}
