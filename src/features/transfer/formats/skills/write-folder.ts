import { lstatSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, posix, sep } from "node:path";
import { dump } from "js-yaml";
import { withDraft } from "../../../../base/drafts.ts";
import { CairnError, unwritable } from "../../../../base/errors.ts";
import { groupBy } from "../../../../base/lists.ts";
import { count, foldCase, quoted, some } from "../../../../base/text.ts";
import { extrasOf, listLinks, listNodes, type SkillLink, type SkillNode } from "../../../skills/index.ts";
import type { Exporter } from "../format.ts";
import { stemFor } from "../markdown/file-names.ts";
import { frontMatterOf, takeSlug } from "./front-matter.ts";
import { NOTES_FILE, SKILL_FILE, type SkillNotes } from "./layout.ts";

type Outgoing = Map<number, SkillLink[]>;
/** Contents by path. */
type Files = Map<string, string>;

const idOf = ({ row }: SkillNode): string => row.outside_id;

/** The scripts and documents that a skill contains, or that those do. */
function partsOf(skill: SkillNode, outgoing: Outgoing): SkillNode[] {
  const reached = new Map([[idOf(skill), skill]]);
  for (const { entity } of reached.values()) {
    for (const { type, to } of outgoing.get(entity.id) ?? [])
      if (type === "CONTAINS" && ["SCRIPT", "KNOWLEDGE"].includes(to.row.kind)) reached.set(idOf(to), to);
  }
  return [...reached.values()].slice(1);
}

/** Where it was imported from, if that is a safe and free place in the folder, and otherwise one made from its name. */
function pathFor(node: SkillNode, files: Files): string {
  const taken = [...files.keys()].map((path) => `${foldCase(path)}/`);
  const isFree = (path: string): boolean => {
    const key = `${foldCase(path)}/`;
    return !taken.some((other) => other.startsWith(key) || key.startsWith(other));
  };
  const isSafe = (part: string): boolean => {
    const stem = part.replace(/\.md$/i, "");
    return stemFor(stem) === stem && foldCase(part) !== foldCase(SKILL_FILE);
  };
  const { file } = extrasOf(node);
  const fits = typeof file === "string" && !/^(scripts|references)$/i.test(file) && file.split("/").every(isSafe);
  if (fits && isFree(file)) return file;
  const [folder, ending] = node.row.kind === "SCRIPT" ? ["scripts", ".py"] : ["references", ".md"];
  const stem = stemFor(node.name.endsWith(ending) ? node.name.slice(0, -ending.length) : node.name);
  for (let n = 1; ; n++) {
    const name = `${stem}${n === 1 ? "" : `_${n}`}${ending}`;
    if (isSafe(name) && isFree(posix.join(folder, name))) return posix.join(folder, name);
    // A name that no number makes safe.
    if (n > files.size + 1) return posix.join(folder, `${node.entity.id}${ending}`);
  }
}

function noteOf(node: SkillNode): SkillNotes["skill"] {
  const { name, description, row } = node;
  const signature = row.signature ?? undefined;
  return { id: idOf(node), name, description, signature, extras: extrasOf(node), createdAt: row.created_at };
}

function filesOf(skill: SkillNode, slug: string, parts: SkillNode[], links: SkillLink[]): Files {
  const frontMatter = frontMatterOf(skill, slug);
  const files: Files = new Map([[SKILL_FILE, `---\n${dump(frontMatter, { lineWidth: -1 })}---\n\n${skill.body}`]]);
  const noted = parts.map((node) => {
    const path = pathFor(node, files);
    files.set(path, node.body);
    return [path, { kind: node.row.kind, ...noteOf(node) }];
  });
  const notes: SkillNotes = {
    frontMatter,
    skill: noteOf(skill),
    files: Object.fromEntries(noted),
    links: links.map(({ from, to, type, properties }) => ({ from: idOf(from), to: idOf(to), type, properties })),
  };
  return files.set(NOTES_FILE, `${JSON.stringify(notes, null, 2)}\n`);
}

/** No folder takes its name until all are whole. */
async function write(root: string, folders: Map<string, Files>): Promise<void> {
  try {
    const taken = [...folders.keys()].filter((slug) => lstatSync(join(root, slug), { throwIfNoEntry: false }));
    if (taken.length > 0) {
      throw new CairnError("file_exists", {
        kind: "conflict",
        message: `Nothing was written: ${root} already has ${some(taken)}, and Cairn never overwrites a skill.`,
        fix: "Choose a new folder, or move those away first.",
      });
    }
    mkdirSync(root, { recursive: true, mode: 0o700 });
    await withDraft(root + sep, async (draft) => {
      for (const [slug, files] of folders) {
        for (const [path, content] of files) {
          mkdirSync(dirname(join(draft, slug, path)), { recursive: true });
          writeFileSync(join(draft, slug, path), content, {
            flag: "wx",
            mode: content.startsWith("#!") ? 0o777 : 0o666,
          });
        }
      }
      for (const slug of folders.keys()) renameSync(join(draft, slug), join(root, slug));
    });
  } catch (cause) {
    throw unwritable(root, cause);
  }
}

export const skillsExporter: Exporter = {
  async toFolder(root, { graph, notice }) {
    const { nodes, links } = await graph.read(async (view) => ({
      nodes: (await listNodes(view, undefined, { limit: 2 ** 31 - 1 })).reverse(),
      links: (await listLinks(view)).reverse(),
    }));
    const outgoing: Outgoing = groupBy(links, ({ from }) => from.entity.id);
    const skills = nodes
      .filter(({ row }) => row.kind === "SKILL")
      .map((skill) => ({ skill, parts: partsOf(skill, outgoing) }));
    const written = new Set(skills.flatMap(({ skill, parts }) => [skill, ...parts].map(idOf)));
    const isWritten = ({ from, to }: SkillLink): boolean => written.has(idOf(from)) && written.has(idOf(to));
    const slugs = new Set<string>();
    const folders = skills.map(({ skill, parts }): [string, Files] => {
      const slug = takeSlug(skill.name, slugs);
      const own = [skill, ...parts].flatMap(({ entity }) => outgoing.get(entity.id) ?? []).filter(isWritten);
      return [slug, filesOf(skill, slug, parts, own)];
    });
    await write(root, new Map(folders));

    const left = groupBy(
      nodes.filter((node) => !written.has(idOf(node))),
      ({ row }) => row.kind === "ENV",
    );
    const [environments, strays] = [true, false].map((isEnv) => left.get(isEnv)?.map(({ name }) => quoted(name)));
    if (environments) notice(`Left out ${count(environments.length, "environment")}: ${some(environments)}.`);
    if (strays) notice(`Left out, as no skill contains them: ${some(strays)}.`);
    return { entities: written.size, relations: links.filter(isWritten).length };
  },
};
