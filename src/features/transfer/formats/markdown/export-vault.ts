import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, posix } from "node:path";
import { CairnError, unwritable } from "../../../../base/errors.ts";
import { byPosition, chunks, distinct, groupBy, idsOf } from "../../../../base/lists.ts";
import { count, quoted, some } from "../../../../base/text.ts";
import { tagsOf } from "../../../../graph/entities.ts";
import { factsTouching } from "../../../../graph/facts.ts";
import type { Entity, Fact } from "../../../../graph/schema.ts";
import type { View } from "../../../../graph/view.ts";
import type { OpContext } from "../../../../ops/define.ts";
import type { Exported } from "../format.ts";
import { entityPages } from "../graph-pages.ts";
import { agreed, type Base, filePrint, hashOf, storedPrint, writtenPrint } from "./base.ts";
import { Bases, type Head } from "./bases.ts";
import type { FactLine } from "./fact-line.ts";
import { linkKey, Stems, stemFor, stemOf, suits } from "./file-names.ts";
import { readText, STATE } from "./folder.ts";
import { headerFor, isOwn, MANIFEST, type ManifestHeader, readHeader, UNFINISHED } from "./manifest.ts";
import { NO_EXTRAS, type Note, readNote, writeNote } from "./note.ts";
import { isHandMade, type NoteFile, survey } from "./survey.ts";

const BATCH = 250;
const NEXT_MANIFEST = `${STATE}/manifest.next`;
const DRAFT = `${STATE}/draft`;

export async function exportVault(root: string, context: OpContext): Promise<Exported> {
  try {
    return await context.graph.read((view) => new VaultExport(view, root, context).run());
  } catch (cause) {
    throw unwritable(`the vault ${root}`, cause);
  }
}

/** One export. It writes only to new files, and to those that it found to hold nothing that the store lacks. */
class VaultExport {
  readonly #view: View;
  readonly #root: string;
  readonly #context: OpContext;
  /** By entity: its file in the folder, and the one that it is to have. */
  readonly #found = new Map<number, string>();
  readonly #paths = new Map<number, string>();
  /** Entities whose notes were edited or deleted by hand, and are left so. */
  readonly #held = new Set<number>();
  readonly #written: Exported = { entities: 0, relations: 0 };

  constructor(view: View, root: string, context: OpContext) {
    this.#view = view;
    this.#root = root;
    this.#context = context;
  }

  async run(): Promise<Exported> {
    await this.#place(await this.#takeStock());
    for await (const entities of this.#entities()) await this.#write(entities);
    writeFileSync(this.#at(NEXT_MANIFEST), "", { flag: "a", flush: true });
    renameSync(this.#at(NEXT_MANIFEST), this.#at(MANIFEST));
    rmSync(this.#at(UNFINISHED), { force: true });
    return this.#written;
  }

  #at(path: string): string {
    return join(this.#root, path);
  }

  async #prepare(): Promise<ManifestHeader | undefined> {
    const link = [STATE, UNFINISHED].find((path) =>
      lstatSync(this.#at(path), { throwIfNoEntry: false })?.isSymbolicLink(),
    );
    if (link) throw refusal(`${this.#at(link)} is a symbolic link`, "Remove the link, or name another folder.");
    const header = await readHeader(this.#root);
    if (header && !(await isOwn(this.#view, header))) {
      const why = `${this.#root} was exported from another store or project (${quoted(header.project)})`;
      throw refusal(why, "Name another folder, or choose that store and project with --db and --project.");
    }
    mkdirSync(this.#at(STATE), { recursive: true, mode: 0o700 });
    for (const path of [NEXT_MANIFEST, DRAFT]) rmSync(this.#at(path), { force: true });
    return header;
  }

  /** Sorts the folder's notes into those to rewrite, remove and leave. Returns the stems that are in use. */
  async #takeStock(): Promise<Stems> {
    const header = await this.#prepare();
    const bases = await Bases.load(this.#view, this.#root, header);
    const interrupted = existsSync(this.#at(UNFINISHED));
    const leftovers = new Set(interrupted ? readFileSync(this.#at(UNFINISHED), "utf8").split("\n") : []);
    appendFileSync(this.#at(UNFINISHED), "\n");
    const { notes, others, strangers, missing, partial } = survey(this.#root, bases, header);
    const foreign = header
      ? strangers
      : [...others, ...notes.filter(({ key }) => isHandMade(key))].map(({ path }) => path);
    const next = await headerFor(this.#view, foreign.map(filePrint));
    writeFileSync(this.#at(NEXT_MANIFEST), `${JSON.stringify(next)}\n`, { flag: "wx" });
    const stems = new Stems();
    for (const { path } of others) stems.reserve(path);
    for (const path of strangers) stems.reserve(path);
    const edited: string[] = [];

    for (const batch of chunks(notes, BATCH)) {
      const living = await this.#living(distinct(batch.map(({ head }) => head?.entity)));
      const left: Head[] = [];
      for (const file of batch) {
        const { path, head } = file;
        const clean = file.edited === undefined || leftovers.has(file.edited);
        if (head && living.has(head.entity) && !this.#found.has(head.entity)) {
          this.#found.set(head.entity, path);
          if (!clean) this.#held.add(head.entity);
          if (!clean) left.push(head);
        } else if (clean && this.#remove(file)) continue;
        else if (head) left.push(head);
        if (head && !clean) edited.push(path);
        stems.reserve(path);
      }
      this.#list((await bases.whole(this.#view, left)).values());
    }

    const living = await this.#living(partial || interrupted ? [] : missing.map(({ entity }) => entity));
    const deleted = missing.filter(({ entity }) => living.has(entity) && !this.#found.has(entity));
    for (const { entity } of deleted) this.#held.add(entity);
    this.#list((await bases.whole(this.#view, deleted)).values());

    const fix = "Import the folder and export again, or export to an empty folder.";
    const { notice } = this.#context;
    if (edited.length > 0)
      notice(`Left as they are, since their edits are not imported: ${some(edited.map(quoted))}. ${fix}`);
    if (deleted.length > 0) notice(`Not written again: ${count(deleted.length, "note")} deleted by hand. ${fix}`);
    if (partial)
      notice(`${count(missing.length, "note")} had gone from the folder, too many to be taken as deleted by hand.`);
    return stems;
  }

  async #living(ids: number[]): Promise<Set<number>> {
    return new Set(idsOf(await this.#noteworthy(await this.#view.find("entities", "id", ids))));
  }

  /** A placeholder has a note while a relation needs it. */
  async #noteworthy(entities: Entity[]): Promise<Entity[]> {
    const links = await factsTouching(this.#view, idsOf(entities.filter(({ hidden }) => hidden)));
    const linked = new Set(links.flatMap(({ subject_id, object_id }) => [subject_id, object_id]));
    return entities.filter(({ id, hidden }) => !hidden || linked.has(id));
  }

  /** Removes a note that is no longer needed, unless a person's own words are in it. */
  #remove({ path }: NoteFile): boolean {
    if (Object.values(readNote(readText(this.#root, path)).extras).some(Boolean)) return false;
    rmSync(this.#at(path));
    return true;
  }

  #list(bases: Iterable<Base>): void {
    appendFileSync(this.#at(NEXT_MANIFEST), Array.from(bases, (base) => `${JSON.stringify(base)}\n`).join(""));
  }

  async *#entities(): AsyncGenerator<Entity[]> {
    for await (const entities of entityPages(this.#view, BATCH)) yield await this.#noteworthy(entities);
  }

  /** Names every file first, as a link may point at any. A note stays where it is while that suits its name. */
  async #place(stems: Stems): Promise<void> {
    for await (const entities of this.#entities()) {
      for (const { id, name } of entities) {
        const found = this.#found.get(id);
        const stays =
          found && (this.#held.has(id) || suits(found, name) || linkKey(stemOf(found)) === linkKey(stemFor(name)));
        this.#paths.set(id, stays ? found : posix.join(posix.dirname(found ?? "."), `${stems.take(name)}.md`));
      }
    }
  }

  async #write(batch: Entity[]): Promise<void> {
    const view = this.#view;
    const entities = batch.filter(({ id }) => !this.#held.has(id));
    const ids = idsOf(entities);
    const facts = groupBy((await view.find("facts", "subject_id", ids)).sort(byPosition), (fact) => fact.subject_id);
    const aliases = groupBy(
      (await view.find("aliases", "entity_id", ids)).sort((a, b) => a.id - b.id),
      (alias) => alias.entity_id,
    );

    const files = entities.map((entity) => {
      const [path = "", found] = [this.#paths.get(entity.id), this.#found.get(entity.id)];
      const old = found === undefined ? undefined : readText(this.#root, found);
      const lines = (facts.get(entity.id) ?? []).map((fact) => ({ fact, line: this.#lineOf(fact) }));
      const note: Note = {
        name: stemOf(path) === entity.name ? undefined : entity.name,
        type: entity.hidden ? undefined : entity.type,
        tags: tagsOf(entity),
        aliases: distinct(aliases.get(entity.id)?.map(({ name }) => name) ?? []),
        placeholder: entity.hidden === 1,
        facts: lines.map(({ line }) => line),
        extras: old === undefined ? NO_EXTRAS : readNote(old).extras,
      };
      const key = view.publicId("entity", entity.id);
      const text = writeNote(key, note);
      const base: Base = {
        key,
        ...agreed(path, note, entity),
        hash: hashOf(text),
        at: view.project.counter,
        lines: lines.map(({ fact, line }) => [line.mark, fact.id, writtenPrint(line), storedPrint(fact)]),
      };
      this.#written.entities += 1 - entity.hidden;
      this.#written.relations += lines.filter(({ fact }) => fact.text === null).length;
      return { path, found, text, same: text === old, base };
    });

    appendFileSync(this.#at(UNFINISHED), files.map(({ base }) => `${base.hash}\n`).join(""));
    for (const { path, found, text, same } of files) {
      if (path !== found) {
        writeFileSync(this.#at(path), text, { flag: "wx" });
        if (found) rmSync(this.#at(found));
      } else if (!same) {
        writeFileSync(this.#at(DRAFT), text, { flag: "wx" });
        renameSync(this.#at(DRAFT), this.#at(path));
      }
    }
    this.#list(files.map(({ base }) => base));
    this.#context.progress({ message: "Exporting", done: this.#written.entities, total: this.#paths.size });
  }

  #lineOf({ id, text, predicate, object_id, valid_from, valid_until }: Fact): FactLine {
    return {
      text,
      predicate,
      link: this.#paths.get(object_id ?? 0)?.replace(/\.md$/i, "") ?? null,
      from: valid_from?.trim() ?? null,
      until: valid_until?.trim() ?? null,
      mark: this.#view.publicId("fact", id),
    };
  }
}

function refusal(why: string, fix: string): CairnError {
  return new CairnError("folder_in_use", { kind: "conflict", message: `Nothing was exported: ${why}.`, fix });
}
