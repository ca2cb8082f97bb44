import { existsSync, statSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../../../base/lists.ts";
import { clip, digest } from "../../../../base/text.ts";
import type { ReadResult, StoreItem } from "../../import-record.ts";
import { readFrontMatter, splitFrontMatter, textOf, Unreadable } from "../markdown/document.ts";
import { attempt, entriesOf, type FolderEntry, isText, readText } from "../markdown/folder.ts";
import { NOTES_FILE, notesSchema, SKILL_FILE, type SkillNotes } from "./layout.ts";
import { outlineOf } from "./outline.ts";
import { linkCounter, type NodeRecord, type SkillRecord } from "./records.ts";

const idFor = (...parts: string[]): string => `skill-${digest(JSON.stringify(parts))}`;
const savedAt = (folder: string, path: string): number => Math.floor(statSync(join(folder, path)).mtimeMs);
const problemIn = (file: string, { message, line }: Unreadable): StoreItem<SkillRecord> => ({
  file,
  shownLine: line,
  problem: message,
});

function notesIn(folder: string): SkillNotes | undefined {
  if (!existsSync(join(folder, NOTES_FILE))) return undefined;
  try {
    return notesSchema.parse(JSON.parse(readText(folder, NOTES_FILE)));
  } catch {
    throw new Unreadable("it is not as Cairn wrote it, so the skill is read from its other files alone");
  }
}

function skillIn(folder: string, notes: SkillNotes | undefined): NodeRecord {
  const { yaml, yamlLine, body } = splitFrontMatter(readText(folder, SKILL_FILE));
  if (yaml === undefined) throw new Unreadable("it does not begin with front matter between two lines of ---");
  const { name: slug, description: summary, ...more } = readFrontMatter(yaml, yamlLine);
  const description = textOf(summary)?.trim();
  if (!description) throw new Unreadable("its front matter has no description", yamlLine);
  // A copy that was given another name is another skill.
  const before = notes && notes.frontMatter.name === slug ? notes : undefined;
  const name = before?.skill.name ?? (textOf(slug)?.trim() || basename(folder));
  const isAsWritten = (key: string, value: unknown): boolean => isDeepStrictEqual(before?.frontMatter[key], value);
  const kept = Object.entries(before?.skill.extras ?? {}).filter(([key]) => key in more || isAsWritten(key, undefined));
  const edited = Object.entries(more).filter(([key, value]) => !isAsWritten(key, value));
  const outsideId = before?.skill.id ?? idFor(name);
  return {
    kind: "skill-node",
    node: {
      kind: "SKILL",
      outsideId,
      name,
      description: before && isAsWritten("description", summary) ? before.skill.description : description,
      body: body.replace(/^\n/, ""),
      extras: Object.fromEntries([...kept, ...edited]),
      createdAt: before?.skill.createdAt,
      updatedAt: savedAt(folder, SKILL_FILE),
    },
    otherName: `${name} (imported)`,
    byContent: true,
  };
}

/** Python becomes a script, and any other text a document. */
function fileIn(
  folder: string,
  path: string,
  skill: string,
  noted: SkillNotes["files"][string] | undefined,
): NodeRecord {
  const body = readText(folder, path);
  if (!isText(path) && body.includes("\uFFFD")) throw new Unreadable("it is not text");
  const outline = path.endsWith(".py") && body.trim() ? outlineOf(body) : undefined;
  const summary = outline ? outline.summary : isText(path) ? /^#+ +(\S.*)/m.exec(body)?.[1] : undefined;
  const { id, ...described } = noted ?? {
    id: idFor(skill, path),
    kind: outline ? ("SCRIPT" as const) : ("KNOWLEDGE" as const),
    name: outline ? posix.parse(path).name : `${skill}/${path}`,
    description: clip(summary ?? `${path} of ${skill}`, 1000),
    signature: outline?.signature,
    extras: { file: path },
  };
  const node = { ...described, outsideId: id, body, updatedAt: savedAt(folder, path) };
  return { kind: "skill-node", node, otherName: `${skill}/${node.name}`, byContent: true };
}

function* oneSkill(root: string, prefix: string, entries: FolderEntry[]): Generator<StoreItem<SkillRecord>> {
  const folder = join(root, prefix);
  const read = attempt(() => notesIn(folder));
  if (read instanceof Unreadable) yield problemIn(prefix + NOTES_FILE, read);
  const written = read instanceof Unreadable ? undefined : read;
  const skill = attempt(() => skillIn(folder, written));
  if (skill instanceof Unreadable) return yield problemIn(prefix + SKILL_FILE, skill);
  yield { file: prefix + SKILL_FILE, record: skill };
  const { outsideId: from, name } = skill.node;
  const notes = written?.skill.id === from ? written : undefined;
  const counted = linkCounter();
  for (const { path: file, problem } of entries) {
    const path = file.slice(prefix.length);
    if (path === SKILL_FILE) continue;
    const noted = notes && Object.hasOwn(notes.files, path) ? notes.files[path] : undefined;
    const record = problem ? new Unreadable(problem) : attempt(() => fileIn(folder, path, name, noted));
    if (record instanceof Unreadable) yield problemIn(file, record);
    else yield { file, record };
    if (!(noted || record instanceof Unreadable))
      yield { file, record: counted({ from, to: record.node.outsideId, type: "CONTAINS" }) };
  }
  for (const link of notes?.links ?? []) yield { file: prefix + NOTES_FILE, record: counted(link) };
}

/** Every file under a folder, and the reading of the skills among them. Links come last, as they may join two skills. */
export function readSkillFolders(
  root: string,
  found: Iterable<FolderEntry> = entriesOf(root, "", () => true),
): { size: number; records: AsyncGenerator<ReadResult> } {
  const entries = [...found].filter(({ path }) => !/(^|\/)__pycache__\//.test(path));
  const prefixes = entries
    .filter(({ path, problem }) => !problem && posix.basename(path) === SKILL_FILE)
    .map(({ path }) => path.slice(0, -SKILL_FILE.length))
    .sort((a, b) => b.length - a.length);
  const folders = groupBy(entries, ({ path }) => prefixes.find((prefix) => path.startsWith(prefix)));

  async function* records(): AsyncGenerator<ReadResult> {
    let [line, bytes] = [0, 0];
    const links: StoreItem<SkillRecord>[] = [];
    const placed = (item: StoreItem<SkillRecord>): ReadResult => ({
      ...item,
      shownLine: item.shownLine ?? 1,
      line: ++line,
      bytes,
    });
    const skills = new Map<string, string>();
    for (const [prefix, files] of folders) {
      bytes += files.length;
      if (prefix === undefined) {
        for (const { path, problem = "it is in no skill's folder" } of files) yield placed({ file: path, problem });
        continue;
      }
      for (const item of oneSkill(root, prefix, files)) {
        const record = "record" in item ? item.record : undefined;
        const id = record?.kind === "skill-node" && record.node.kind === "SKILL" ? record.node.outsideId : undefined;
        if (id && skills.has(id)) {
          yield placed({ file: item.file, problem: `${skills.get(id)} has the same name; rename one of them` });
          break;
        }
        if (id) skills.set(id, item.file);
        if (record?.kind === "skill-link") links.push(item);
        else yield placed(item);
      }
    }
    for (const link of links) yield placed(link);
  }
  return { size: entries.length, records: records() };
}
