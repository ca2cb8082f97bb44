import { FAILSAFE_SCHEMA, load, YAMLException } from "js-yaml";
import { distinct } from "../../../../base/lists.ts";
import { Unreadable } from "../../../../base/unreadable.ts";

export { Unreadable };

export type FrontMatter = Record<string, unknown>;

/** A list item without its bullet, or else one line as it stands. */
export interface NoteBlock {
  kind: "item" | "prose" | "code";
  line: number;
  text: string;
}

const FRONT_MATTER = /^(\s*)---[ \t]*\n((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const BULLET = /^\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)/;
const TASK_OR_RULE = /^\s*(?:(?:[-*+]|\d+[.)]) \[(?:[xX]|[^\p{L}\p{N}[\]])\]( |$)|([-*_])(?:[ \t]*\2){2,}\s*$)/u;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

const linesIn = (text: string): number => text.split("\n").length - 1;

export function splitFrontMatter(text: string): { yaml?: string; yamlLine: number; body: string; bodyLine: number } {
  const [whole = "", lead = "", yaml] = FRONT_MATTER.exec(text) ?? [];
  return { yaml, yamlLine: linesIn(lead) + 2, body: text.slice(whole.length), bodyLine: linesIn(whole) + 1 };
}

/** Every value is read as text, so that `2024` or `no` is what was typed. */
export function readFrontMatter(yaml: string, firstLine: number): FrontMatter {
  try {
    const value = load(yaml, { schema: FAILSAFE_SCHEMA }) ?? {};
    if (typeof value === "object" && !Array.isArray(value)) return value as FrontMatter;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Unreadable(`its front matter is not valid YAML (${error.reason})`, firstLine + (error.mark?.line ?? 0));
  }
  throw new Unreadable("its front matter is not a list of `key: value` lines", firstLine);
}

/** The lines of front matter, as they were typed, but for the entries that match. */
export function entriesExcept(yaml: string, key: RegExp): string {
  return yaml
    .split(/(?<=\n)(?=[^\s-])/)
    .filter((entry) => !key.test(entry))
    .join("");
}

export function textOf(value: unknown): string | undefined {
  const [first] = [value].flat();
  return typeof first === "string" ? first : undefined;
}

/** A YAML list, or one text with commas. */
export function listOf(value: unknown): string[] {
  if (typeof value === "string") return distinct(value.split(",").map((item) => item.trim() || null));
  return Array.isArray(value) ? distinct(value.filter((item) => typeof item === "string")) : [];
}

export function tagsIn(value: unknown): string[] {
  return distinct(listOf(value).map((tag) => tag.replace(/^#/, "") || null));
}

/** An indented line that follows an item continues it. Tasks are prose. */
export function blocksOf(body: string, firstLine: number): NoteBlock[] {
  const blocks: NoteBlock[] = [];
  let fence: string | undefined;
  for (const [index, text] of body.split("\n").entries()) {
    const line = firstLine + index;
    const last = blocks.at(-1);
    const opened = FENCE.exec(text)?.[1];
    if (fence ?? opened) {
      blocks.push({ kind: "code", line, text });
      fence = fence && opened?.startsWith(fence) ? undefined : (fence ?? opened);
    } else if (TASK_OR_RULE.test(text)) blocks.push({ kind: "prose", line, text });
    else if (BULLET.test(text)) blocks.push({ kind: "item", line, text: text.replace(BULLET, "").trimEnd() });
    else if (last?.kind === "item" && /^\s+\S/.test(text)) last.text += `\n${text.trim()}`;
    else blocks.push({ kind: "prose", line, text });
  }
  return blocks;
}
