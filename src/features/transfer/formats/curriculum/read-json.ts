import { invalid } from "../../../../base/errors.ts";
import { append } from "../../../../base/lists.ts";
import { quoted, some } from "../../../../base/text.ts";
import { utf8 } from "../../../../base/utf8.ts";
import { columnsIn, headingKey } from "../csv/rows.ts";
import { faultLine } from "../json-values.ts";
import {
  areLinks,
  type CurriculumColumn,
  type CurriculumEntry,
  HEADINGS,
  isCitation,
  type ParsedCurriculum,
  tagsIn,
} from "./entry.ts";

const TOPIC_LISTS = ["topics", "concepts", "nodes", "curriculum", "lessons"];
const LINK_LISTS = ["edges", "links", "prerequisites", "dependencies"];
const LINK_HEADINGS = { ...HEADINGS, relation: [...HEADINGS.relation, "type"] };

type Fields = Partial<Record<CurriculumColumn, unknown>>;

/** A list of topics, or an object with such a list, a list of links, or both. */
export function readJson(content: Buffer, notice: (text: string) => void): ParsedCurriculum {
  const { text, value } = parse(content);
  const lists = Array.isArray(value) ? { topics: value } : (value as Record<string, unknown>);
  const listIn = (keys: string[]): string | undefined =>
    Object.keys(lists).find((key) => keys.includes(headingKey(key)) && Array.isArray(lists[key]));
  const [topics, links] = [listIn(TOPIC_LISTS), listIn(LINK_LISTS)];
  if (!topics && !links)
    throw invalid(
      "Nothing was imported: the JSON has no list of topics.",
      'Write it like {"topics": [{"topic": "Ratios", "prerequisites": ["Fractions"]}]}.',
    );

  const draft: ParsedCurriculum = { entries: [], problems: [], linksOnly: !topics };
  const lines = itemLines(text);
  const unread = new Set<string>();
  for (const list of [topics, links]) {
    if (!list) continue;
    for (const [index, item] of (lists[list] as unknown[]).entries()) {
      const line = lines.get(list)?.[index] ?? 1;
      const entry = entryOf(fieldsOf(item, list === links, unread), list === links);
      if (typeof entry === "string") draft.problems.push({ line, problem: entry });
      // Beside a list of links, a topic that none leads to needs nothing.
      else draft.entries.push({ ...entry, line, prerequisites: entry.prerequisites ?? (links ? [] : undefined) });
    }
  }
  draft.linksOnly ||= areLinks(draft.entries);
  if (unread.size > 0) notice(`These fields are not imported: ${some([...unread].map(quoted))}.`);
  return draft;
}

function parse(content: Buffer): { text: string; value: object } {
  let text: string;
  try {
    text = utf8.decode(content);
  } catch {
    throw invalid("Nothing was imported: the JSON file is not UTF-8 text.", "Save it as UTF-8.");
  }
  try {
    return { text, value: JSON.parse(text) };
  } catch {
    throw invalid(
      `Nothing was imported: the file is not valid JSON, or is cut off, at line ${faultLine(text)}.`,
      "It must be one list or object, with double quotes, and without comments or a comma after the last item.",
    );
  }
}

/** The line on which each item starts, by its list's key. The text is valid JSON. */
function itemLines(text: string): Map<string, number[]> {
  const lines = new Map<string, number[]>();
  const itemDepth = text.trimStart().startsWith("[") ? 1 : 2;
  let [key, line, depth] = ["topics", 1, 0];
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\r\n?|[\n[\]{}]|[\w.+-]+/g)) {
    if (/^[\r\n]/.test(token)) line++;
    else if (token === "]" || token === "}") depth--;
    else {
      if (depth === itemDepth) append(lines, key, line);
      if (token === "[" || token === "{") depth++;
      else if (depth < itemDepth) key = token.slice(1, -1);
    }
  }
  return lines;
}

function fieldsOf(item: unknown, isLink: boolean, unread = new Set<string>()): Fields {
  if (typeof item !== "object" || item === null) return { topic: item };
  const [keys, values] = [Object.keys(item), Object.values(item)];
  const columns = columnsIn<CurriculumColumn>(keys, { headings: isLink ? LINK_HEADINGS : HEADINGS });
  const heading = (column: CurriculumColumn): string => headingKey(keys[columns.get(column) ?? -1] ?? "");
  if (isCitation(heading("prerequisites"), heading("topic"))) columns.delete("prerequisites");
  const read = new Set(columns.values());
  for (const [at, key] of keys.entries()) if (!read.has(at)) unread.add(key);
  return Object.fromEntries([...columns].map(([column, at]) => [column, values[at] ?? undefined]));
}

const textOf = (value: unknown): string | undefined =>
  (typeof value === "string" || typeof value === "number" ? String(value).trim() : "") || undefined;

/** An item's entry, or why it has none. */
function entryOf({ prerequisites, tags, ...plain }: Fields, refers: boolean): Omit<CurriculumEntry, "line"> | string {
  const [nested] = Object.entries(plain).find(([, value]) => typeof value === "object") ?? [];
  if (nested) return `its ${nested} is a list or an object, not text`;
  const texts: Partial<Record<keyof typeof plain, string>> = Object.fromEntries(
    Object.entries(plain).map(([column, value]) => [column, textOf(value)]),
  );
  const topic = texts.topic ?? texts.id;
  if (!topic) return "it names no topic";
  const needed = [prerequisites || prerequisites === 0 ? prerequisites : []].flat().map((item) => {
    const { id, topic: name } = fieldsOf(item, false);
    return textOf(id) ?? textOf(name);
  });
  const names = needed.filter((name) => name !== undefined);
  if (names.length < needed.length || (refers && names.length === 0)) return "it has a prerequisite with no name";
  return {
    ...texts,
    topic,
    refers,
    tags: Array.isArray(tags) ? tags.flatMap((tag) => textOf(tag) ?? []) : tagsIn(textOf(tags) ?? ""),
    prerequisites:
      prerequisites === undefined || (typeof prerequisites === "string" && !refers) ? prerequisites : names,
  };
}
