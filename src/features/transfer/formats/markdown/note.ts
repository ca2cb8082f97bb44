import { dump } from "js-yaml";
import { distinct } from "../../../../base/lists.ts";
import {
  blocksOf,
  entriesExcept,
  type FrontMatter,
  listOf,
  type NoteBlock,
  readFrontMatter,
  splitFrontMatter,
  tagsIn,
  textOf,
  Unreadable,
} from "./document.ts";
import { type FactLine, readFactLine, writeFactLine } from "./fact-line.ts";

/** What a person added to a note that is no fact or label. An export carries it over. */
export interface Extras {
  /** Their own lines of front matter. */
  yaml: string;
  above: string;
  below: string;
}

/** An entity's note in a vault. */
export interface Note {
  /** Only where the file's name cannot say it. */
  name?: string;
  type?: string;
  /** Undefined in a note without front matter, which says nothing of them. */
  tags?: string[];
  aliases?: string[];
  /** It stands for the missing end of a relation. */
  placeholder: boolean;
  facts: (FactLine & { line?: number })[];
  extras: Extras;
}

export const NO_EXTRAS: Extras = { yaml: "", above: "", below: "" };

const ID = /^cairn-id: *["']?(e\d+[a-z]{2})\b/m;
const OWN_KEY = /^["']?(name|type|tags|other-tags|aliases|placeholder|cairn-id)["']? *:/;
/** Obsidian takes no spaces or punctuation in a tag, nor digits alone. */
const OBSIDIAN_TAG = /^(?!\d+$)[\p{L}\p{M}\p{N}_/-]+$/u;

/** Found without parsing, so that a note with broken front matter is still known. */
export function idIn(text: string): string | undefined {
  return ID.exec(splitFrontMatter(text).yaml ?? "")?.[1];
}

export function writeNote(
  id: string,
  { name, type, tags = [], aliases = [], placeholder, facts, extras }: Note,
): string {
  const some = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
  const front = {
    name,
    type,
    tags: some(tags.filter((tag) => OBSIDIAN_TAG.test(tag))),
    "other-tags": some(tags.filter((tag) => !OBSIDIAN_TAG.test(tag))),
    aliases: some(aliases),
    placeholder: placeholder || undefined,
    "cairn-id": id,
  };
  const head = `---\n${dump(front, { lineWidth: -1 })}${extras.yaml}---`;
  return `${[head, extras.above, facts.map(writeFactLine).join("\n"), extras.below].filter(Boolean).join("\n\n")}\n`;
}

export function readNote(text: string): Note {
  // As a cloud folder or a failed save leaves it. Read as a note, it would remove every fact.
  if (text.trim() === "") throw new Unreadable("it is empty");
  const { yaml, yamlLine, body, bodyLine } = splitFrontMatter(text);
  if (yaml === undefined && (ID.test(text) || /^\s*---[ \t]*\n[\w-]+:/.test(text)))
    throw new Unreadable("its front matter must come first, between two lines of ---", 1);
  const front = readFrontMatter(yaml ?? "", yamlLine);
  const blocks = blocksOf(body, bodyLine);
  const first = Math.max(
    0,
    blocks.findIndex(({ kind }) => kind === "item"),
  );
  return {
    name: textOf(front.name),
    type: textOf(front.type),
    tags: yaml === undefined ? undefined : distinct([...tagsIn(front.tags), ...listOf(front["other-tags"])]),
    aliases: yaml === undefined ? undefined : listOf(front.aliases),
    placeholder: front.placeholder === "true",
    facts: blocks.flatMap(({ kind, line, text: item }) => {
      const fact = kind === "item" && readFactLine(item);
      return fact ? { ...fact, line } : [];
    }),
    extras: {
      yaml: otherEntries(yaml ?? "", front),
      above: proseOf(blocks.slice(0, first)),
      below: proseOf(blocks.slice(first)),
    },
  };
}

/** As they were typed, comments included, unless the front matter is not one entry a line. */
function otherEntries(yaml: string, front: FrontMatter): string {
  if (!/^(#.*\n|\n)*[{ \t]/.test(yaml)) return entriesExcept(yaml, OWN_KEY);
  return Object.keys(front).length > 0 ? entriesExcept(dump(front), OWN_KEY) : "";
}

function proseOf(blocks: NoteBlock[]): string {
  const lines = blocks.filter(({ kind }) => kind !== "item").map(({ text }) => text);
  return lines.join("\n").replace(/^\n+/, "").trimEnd();
}
