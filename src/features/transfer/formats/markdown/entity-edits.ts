import { distinct } from "../../../../base/lists.ts";
import { quoted } from "../../../../base/text.ts";
import { DEFAULT_TYPE, Names, nameKey, tagsOf } from "../../../../graph/entities.ts";
import { factsTouching } from "../../../../graph/facts.ts";
import { removeEntities } from "../../../../graph/removal.ts";
import { isProtected } from "../../../../graph/rules.ts";
import type { Alias, Entity, Fact } from "../../../../graph/schema.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { renameEntity } from "../../../../knowledge/entities/rename.ts";
import { pinOver } from "../../../skills/index.ts";
import { agreed, type Base, print, storedPrint } from "./base.ts";
import { stemFor, stemOf, suits } from "./file-names.ts";
import type { Note } from "./note.ts";
import type { VaultReport } from "./report.ts";

export const PINNED_REASON = "it would alter a fact that the owner has pinned, or kept as a rule";

export const isLocked = (tx: Writer, fact: Fact): boolean => !tx.byOwner && isProtected(fact);

/** A pin on a skill or a script covers its whole note, and those of a script's environments. */
export async function isLockedNode(tx: Writer, entityId: number): Promise<boolean> {
  if (tx.byOwner || !tx.project.has_pins) return false;
  return (await pinOver(tx, await tx.find("skill_nodes", "entity_id", [entityId]))) !== undefined;
}

/** One note in hand. */
export interface NoteEditing {
  tx: Writer;
  report: VaultReport;
  path: string;
  note: Note;
  /** Its base, which is moved on with each edit that is applied. */
  base: Base;
}

/** A note is renamed by its `name`, or else by its file's name. Returns the entity as it then stands. */
export async function applyName({ tx, report, path, note, base }: NoteEditing, entity: Entity): Promise<Entity> {
  const [stem, declared, stored] = base.name;
  const redeclared = note.name !== undefined && print(note.name) !== declared;
  const refiled = print(stemOf(path)) !== stem && !(note.name !== undefined && suits(path, note.name));
  if (!redeclared && !refiled) return entity;
  const name = redeclared ? (note.name ?? "") : stemOf(path);
  const holder = (await Names.exactly(tx, [name])).named(name);

  if (holder?.id !== entity.id) {
    const clash =
      (print(entity.name) !== stored && `it was renamed ${quoted(entity.name)} in Cairn`) ||
      (holder?.hidden === 0 && `there is already an entity named ${quoted(name)}; merge the two with revise`);
    if (clash) report.clash(path, 1, clash);
    const locked = !clash && (await factsTouching(tx, [entity.id])).some((fact) => isLocked(tx, fact));
    if (locked) report.skip(path, 1, `the new name is not taken, as ${PINNED_REASON}`);
    if (clash || locked) return entity;
  }
  const renamed = await renameEntity(tx, entity, name);
  await tx.flush();
  base.name = agreed(path, note, renamed).name;
  return renamed;
}

/** Applies what changed of a note's type, tags and aliases. Says whether anything did. */
export function applyLabels(editing: NoteEditing, names: Names, entity: Entity, aliases: readonly Alias[]): boolean {
  const { tx, note, base } = editing;
  const tags = listEdit(base.tags, note.tags);
  const edited = names.edit(tx, entity, {
    type: typeAfter(editing, entity),
    tags: JSON.stringify(distinct([...tagsOf(entity).filter((tag) => !tags.drops(tag)), ...tags.added])),
  });

  const { added, drops } = listEdit(base.aliases, note.aliases);
  const dropped = aliases.filter(({ name }) => drops(name));
  const fresh = added.filter((name) => aliases.every((alias) => alias.name !== name));
  tx.remove("aliases", dropped);
  for (const name of fresh) tx.add("aliases", { entity_id: entity.id, name, name_key: nameKey(name) });

  base.tags = note.tags?.map(print) ?? base.tags;
  base.aliases = note.aliases?.map(print) ?? base.aliases;
  return edited !== entity || dropped.length + fresh.length > 0;
}

function typeAfter({ report, path, note: { type }, base }: NoteEditing, entity: Entity): string {
  const [written, stored] = base.type;
  if (type === undefined || print(type) === written) return entity.type;
  if (![type, DEFAULT_TYPE].includes(entity.type) && print(entity.type) !== stored) {
    report.clash(path, 1, `its type is ${quoted(entity.type)} in Cairn`);
    return entity.type;
  }
  base.type = [print(type), print(type)];
  return type;
}

/** What a person added to a list and dropped from it. Items that Cairn added meanwhile are neither. */
function listEdit(before: string[], now: string[] | undefined): { added: string[]; drops(item: string): boolean } {
  return {
    added: now?.filter((item) => !before.includes(print(item))) ?? [],
    drops: (item) => now !== undefined && before.includes(print(item)) && !now.includes(item),
  };
}

const UNWRITTEN = [
  ["variables", "variables"],
  ["progress", "study records"],
] as const;

/**
 * Forgets the entity of a deleted note, unless Cairn has learned something of it that the note's reader never saw.
 * `own` are the changes that came from this vault.
 */
export async function applyDeletion(tx: Writer, report: VaultReport, base: Base, own: Set<number>): Promise<void> {
  const [entity] = await tx.find("entities", "id", [base.entity]);
  if (!entity) return;
  const facts = await factsTouching(tx, [entity.id]);
  const seen = new Map(base.lines.map(([, id, , stored]) => [id, stored]));
  const isNewer = (fact: Fact): boolean =>
    fact.subject_id === entity.id
      ? seen.get(fact.id) !== storedPrint(fact)
      : fact.origin > base.at && !own.has(fact.origin);
  const file = `${stemFor(entity.name)}.md`;
  if (facts.some(isNewer) || print(entity.name) !== base.name[2] || print(entity.type) !== base.type[1]) {
    report.clash(file, 1, `the note was deleted, but ${quoted(entity.name)} has changed in Cairn, and stays`);
    return;
  }
  for (const [table, what] of UNWRITTEN) {
    if ((await tx.find(table, "entity_id", [entity.id])).length === 0) continue;
    report.skip(file, 1, `the note was deleted, but ${quoted(entity.name)} has ${what} that no note shows; use forget`);
    return;
  }
  if (facts.some((fact) => isLocked(tx, fact)) || (await isLockedNode(tx, entity.id))) {
    report.skip(file, 1, `the note was deleted, but ${PINNED_REASON}`);
    return;
  }
  for (const fact of await removeEntities(tx, [entity])) report.count("removed", fact);
  report.removed.entities += 1 - entity.hidden;
}
