import { distinct } from "../../../../base/lists.ts";
import type { ImportRecord, RelationRecord } from "../../import-record.ts";
import { type FrontMatter, listOf, type NoteBlock, tagsIn, textOf } from "./document.ts";
import { BARE_LINK_PREDICATE, targetOf } from "./fact-line.ts";

const CATEGORY = /^\[([^[\]()]+)\]\s+(.+)/s;
const TAG = /(?:^|\s)#[\p{L}\p{N}]/u;
const RELATION = /^([^[\]]*)\[\[([^[\]]+)\]\]\s*(?:\((.*)\))?$/s;
/** An embedded file is no link. */
const LINK = /(?<!!)\[\[([^[\]]+)\]\]/g;
const SECTION = /^#+ (Observations|Relations)\s*$/i;

/** Basic Memory gives every note a type and a permalink. One typed by hand is known by its headings and lists. */
export function isBasicMemory(front: FrontMatter, blocks: readonly NoteBlock[]): boolean {
  if (front.permalink && front.type) return true;
  const announced =
    (front.title && front.type) || blocks.some(({ kind, text }) => kind === "prose" && SECTION.test(text));
  return (
    Boolean(announced) &&
    blocks.some(({ kind, text }) => kind === "item" && (CATEGORY.test(text) || RELATION.test(text)))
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

  for (const { kind, line, text } of blocks) {
    const [, predicate = "", inside = "", context] = (kind === "item" && RELATION.exec(text)) || [];
    if (targetOf(inside) && !predicate.endsWith("!")) {
      const relation = predicate.trim().replace(/^(["'])(.+)\1$/, "$2") || BARE_LINK_PREDICATE;
      const properties = context ? JSON.stringify({ context }) : null;
      records.push({ line, record: { ...link(relation, targetOf(inside)), properties } });
      continue;
    }
    if (kind === "item" && (CATEGORY.test(text) || TAG.test(text))) {
      const observations = [text.replace(CATEGORY, "$1: $2")];
      records.push({ line, record: { kind: "entity", name, observations, again: true } });
    } else if (!SECTION.test(text)) prose.push(kind === "item" ? `- ${text}` : text);
    const mentions = kind === "code" ? [] : [...text.replace(/`[^`]*`/g, "").matchAll(LINK)];
    for (const target of distinct(mentions.map(([, mention = ""]) => targetOf(mention) || null)))
      records.push({ line, record: link("links_to", target) });
  }
  return { records, prose: prose.join("\n").trim() };
}
