import { distinct } from "../../../../base/lists.ts";
import type { ImportRecord, RelationRecord } from "../../import-record.ts";
import { type FrontMatter, listOf, type NoteBlock, tagsIn, textOf } from "./document.ts";
import { BARE_LINK_PREDICATE, targetOf } from "./fact-line.ts";

const CATEGORY = /^\[([^[\]()]+)\]\s+(.+)/s;
/** What else stands in brackets before a line: a transcript's time or span of time, or the box of a task. */
const NO_CATEGORY = /^(?:\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?:\s*[-–>]+\s*|$)){1,2}$|^(?:[xX]|[^\p{L}\p{N}])?$/u;
const TAG = /(?:^|\s)#[\p{L}\p{N}]/u;
const RELATION = /^([^[\]]*)\[\[([^[\]]+)\]\]\s*(?:\(((?:[^()]|\([^()]*\))*)\))?$/s;
/** One word that starts no sentence, such as `requires`, `Part_of` or `OWNS`. */
const LABEL = /^(?!\p{Lu}\p{Ll}*$)[\p{L}\p{N}][\p{L}\p{M}\p{N}_:.-]*(?<![:.])$/u;
/** Ends a line whose links are only mentions. */
const ONLY_LINKS = /\s+#bm:links_to$/;
/** An embedded file is no link. */
const LINK = /(?<![!\\])\[\[([^[\]]+)\]\]/g;
const SECTION = /^#+ (Observations|Relations)\s*$/i;
const RELATIONS = /^#+ Relations\s*$/i;

const withoutCode = (text: string): string => text.replace(/`[^`]*`/g, "");

function categorised(text: string): string | undefined {
  const [, category = "", said] = CATEGORY.exec(text) ?? [];
  return NO_CATEGORY.test(category.trim()) ? undefined : `${category}: ${said}`;
}

/** The relation that a list item states. Only one that is `listed` under Relations may be worded like a sentence. */
function relationIn(text: string, listed: boolean): { relation: string; target: string; context?: string } | undefined {
  const [, before = "", inside = "", context] = RELATION.exec(text) ?? [];
  const [label, target] = [before.trim(), targetOf(inside)];
  if (!target || /[!\\`]$/.test(before)) return undefined;
  const inQuotes = /^(["'])(.+)\1$/.exec(label)?.[2];
  const isLabel = !label || LABEL.test(label) || (listed && label.split(/\s+/).length <= 4);
  return inQuotes || isLabel ? { relation: inQuotes ?? (label || BARE_LINK_PREDICATE), target, context } : undefined;
}

/** Basic Memory gives every note a type and a permalink. One typed by hand is known by its headings and lists. */
export function isBasicMemory(front: FrontMatter, blocks: readonly NoteBlock[]): boolean {
  if (front.permalink && front.type) return true;
  const announced =
    (front.title && front.type) || blocks.some(({ kind, text }) => kind === "prose" && SECTION.test(text));
  const listed = blocks.some(({ text }) => RELATIONS.test(text));
  return (
    Boolean(announced) &&
    blocks.some(({ kind, text }) => kind === "item" && (categorised(text) ?? relationIn(text, listed)))
  );
}

/** A note's entity, facts and links, each with its line, and the prose that is left. `nameOf` resolves a link. */
export function readBasicMemory(
  name: string,
  front: FrontMatter,
  blocks: readonly NoteBlock[],
  nameOf: (link: string) => string,
): { records: { line: number; record: ImportRecord }[]; prose: string } {
  const type = textOf(front.type) ?? "note";
  const entity: ImportRecord = { kind: "entity", name, type, tags: tagsIn(front.tags), aliases: listOf(front.aliases) };
  const records: { line: number; record: ImportRecord }[] = [{ line: 1, record: entity }];
  const prose: string[] = [];
  const link = (relation: string, target: string): RelationRecord => ({
    kind: "relation",
    from: name,
    relation,
    to: nameOf(target),
  });

  let listed = false;
  for (const { kind, line, text: written } of blocks) {
    if (kind === "prose" && /^#+ /.test(written)) listed = RELATIONS.test(written);
    const stated = kind === "item" && relationIn(written, listed);
    if (stated) {
      const properties = stated.context ? JSON.stringify({ context: stated.context }) : null;
      records.push({ line, record: { ...link(stated.relation, stated.target), properties } });
      continue;
    }
    const text = kind === "code" ? written : written.replace(ONLY_LINKS, "");
    const observed = kind === "item" && (categorised(text) ?? (TAG.test(withoutCode(text)) && text));
    if (observed) records.push({ line, record: { kind: "entity", name, observations: [observed], again: true } });
    else if (!SECTION.test(text)) prose.push(kind === "item" ? `- ${text}` : text);
    const mentions = kind === "code" ? [] : [...withoutCode(text).matchAll(LINK)];
    for (const target of distinct(mentions.map(([, mention = ""]) => targetOf(mention) || null)))
      records.push({ line, record: link("links_to", target) });
  }
  return { records, prose: prose.join("\n").trim() };
}
