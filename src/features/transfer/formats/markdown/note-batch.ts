import { byId, distinct, groupBy } from "../../../../base/lists.ts";
import { DEFAULT_TYPE, Names } from "../../../../graph/entities.ts";
import { removeFacts } from "../../../../graph/removal.ts";
import type { Entity, Fact } from "../../../../graph/schema.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { agreed, type Base, filePrint, print } from "./base.ts";
import { applyLabels, applyName, isLockedNode, type NoteEditing, PINNED_REASON } from "./entity-edits.ts";
import { compareLines, FactEdits, type LineChanges } from "./fact-edits.ts";
import type { FactLine } from "./fact-line.ts";
import { type Links, type NamedTarget, newName, type Target } from "./links.ts";
import type { Note } from "./note.ts";
import type { VaultReport } from "./report.ts";
import type { NoteFile } from "./survey.ts";

export interface ReadNote {
  file: NoteFile;
  note: Note;
  hash: string;
}

/** What all the batches of one import share. */
export interface ImportState {
  report: VaultReport;
  links: Links;
  /** Entities made for links without notes. A dry run would otherwise count them in every batch. */
  invented: Set<string>;
}

interface Pending extends ReadNote {
  base: Base | undefined;
  name: string;
  lines: LineChanges;
  renamed: boolean;
  /** Some edit in it is not applied. */
  unsettled: boolean;
}

/** Applies the edits in some notes as one write, with a handful of queries. Returns their new bases. */
export async function applyNotes(
  tx: Writer,
  shared: ImportState,
  notes: readonly ReadNote[],
  bases: Map<string, Base>,
): Promise<Base[]> {
  const { report, links } = shared;
  const pending = await rename(tx, report, notes, bases);
  const targetOf = new Map<FactLine, Target>();
  for (const { file, lines } of pending)
    for (const { line } of lines.changed) if (line.link) targetOf.set(line, links(line.link, file.path));
  const targets = [...targetOf.values()];
  const linked = byId(
    await tx.find("entities", "id", distinct(targets.map((to) => ("entity" in to ? to.entity : null)))),
  );
  const names = await Names.load(
    tx,
    distinct([...pending, ...targets].map((one) => ("name" in one ? one.name : null))),
  );
  const stored = distinct(pending.map(({ name }) => names.spacedLike(name)?.id));
  const facts = groupBy(await tx.find("facts", "subject_id", stored), (fact) => fact.subject_id);
  const aliases = groupBy(await tx.find("aliases", "entity_id", stored), (alias) => alias.entity_id);
  const unwanted: Fact[] = [];
  const moved: Base[] = [];

  for (const one of pending) {
    const { file, note, hash } = one;
    const left = report.left;
    const { entity, created } = entityOf(tx, one, names);
    const base = one.base ?? firstBase(tx, one, entity);
    const editing: NoteEditing = { tx, report, path: file.path, note, base };
    const relabelled = applyLabels(editing, names, entity, aliases.get(entity.id) ?? []);
    if (!entity.hidden) report[created ? "added" : relabelled || one.renamed ? "edited" : "known"].entities++;
    const edits = new FactEdits(editing, entity, facts.get(entity.id) ?? []);
    const result = await edits.apply(one.lines, (line) => {
      const to = targetOf.get(line);
      return to && ("entity" in to ? linked.get(to.entity) : entityCalled(tx, shared, names, to));
    });
    facts.set(entity.id, result.facts);
    unwanted.push(...result.unwanted);
    moved.push({ ...base, file: filePrint(file.path), hash: one.unsettled || report.left > left ? "" : hash });
  }
  await tx.flush();
  await removeFacts(tx, unwanted);
  return moved;
}

/** Renames come first, as they decide what the other notes' names and links mean. */
async function rename(
  tx: Writer,
  report: VaultReport,
  notes: readonly ReadNote[],
  bases: Map<string, Base>,
): Promise<Pending[]> {
  const entities = byId(await tx.find("entities", "id", distinct([...bases.values()].map(({ entity }) => entity))));
  const pending: Pending[] = [];
  for (const read of notes) {
    const { file, note } = read;
    const base = bases.get(file.key);
    const before = base && entities.get(base.entity);
    if (base && !before) {
      report.clash(file.path, 1, "its entity was forgotten or merged in Cairn; to add it anew, copy the note");
      continue;
    }
    if (before && (await isLockedNode(tx, before.id))) {
      report.skip(file.path, 1, PINNED_REASON);
      continue;
    }
    const left = report.left;
    const entity = base && before && (await applyName({ tx, report, path: file.path, note, base }, before));
    if (entity) entities.set(entity.id, entity);
    const lines = compareLines(note.facts, base?.lines ?? []);
    const name = entity?.name ?? newName(file, note);
    pending.push({ ...read, base, name, lines, renamed: entity !== before, unsettled: report.left > left });
  }
  return pending;
}

function entityOf(tx: Writer, { name: given, note }: Pending, names: Names): { entity: Entity; created: boolean } {
  const name = names.spacedLike(given)?.name ?? given;
  const entity = names.exact(name);
  if (entity) return { entity, created: false };
  const isBare = note.placeholder && note.type === undefined && note.facts.every(({ text }) => text === null);
  if (isBare) return { entity: names.endpoint(tx, name), created: false };
  return { entity: names.create(tx, name, { type: note.type ?? DEFAULT_TYPE }), created: true };
}

/** Of a new note everything is an addition, except that an entity that exists keeps a type of its own. */
function firstBase(tx: Writer, { file, note }: Pending, entity: Entity): Base {
  const base = { ...agreed(file.path, note, entity), key: file.key, hash: "", at: tx.changeId };
  const type: Base["type"] = entity.type === DEFAULT_TYPE ? [print(null), print(DEFAULT_TYPE)] : base.type;
  return { ...base, type, tags: [], aliases: [], lines: [] };
}

function entityCalled(tx: Writer, shared: ImportState, names: Names, target: NamedTarget): Entity {
  // Its own note makes it an entity, in this batch or a later one.
  if (target.hasNote) return names.spacedLike(target.name) ?? names.endpoint(tx, target.name);
  const [known, rival] = names.candidates(target.name);
  if (known && !rival) return known;
  const { invented, report } = shared;
  if (!invented.has(target.name)) report.added.entities++;
  invented.add(target.name);
  return names.create(tx, target.name, { type: DEFAULT_TYPE });
}
