import { randomUUID } from "node:crypto";
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { distinct, sum } from "../../../base/lists.ts";
import { absolutePath } from "../../../base/paths.ts";
import { redactSecrets } from "../../../base/secrets.ts";
import { toStorable } from "../../../base/text.ts";
import { Unreadable } from "../../../base/unreadable.ts";
import type { Graph } from "../../../graph/graph.ts";
import { prepareSource, type SourceInput, storeSource } from "../../../knowledge/sources/store.ts";
import { type Disk, diskOf } from "../disk.ts";
import { isDocument } from "../documents/kinds.ts";
import { instalmentsOf, sourceOf } from "../formats/markdown/sources.ts";
import type { StoreBatch } from "../import-batch.ts";
import { BATCH_BYTES, MOST_REPORTED } from "../import-lines.ts";
import { importPlaceOf } from "../import-place.ts";
import { type CustomRecord, type ReadResult, storable } from "../import-record.ts";
import { type ImportOptions, importRecords } from "../import-records.ts";
import { type Amounts, type ImportSummary, noAmounts, sumAmounts } from "../import-summary.ts";
import { type Fault, type KnownFile, knownFiles, newRow, placeAt, saveRows, spotOf, stampOf } from "./ledger.ts";
import { linkOf, type NoteIndex } from "./links.ts";
import { labelFor } from "./names.ts";
import { parseFile, statementsOf } from "./parse.ts";
import type { Reading, Restores } from "./reading.ts";
import { storeFiles } from "./store-files.ts";
import { noteStateOf } from "./store-notes.ts";
import { examine, type FoundFile, findRenames, identityOf, indexOf, lostAmong, markTakenBack } from "./survey.ts";
import { type LeaveOut, OTHER_KIND, Walk } from "./walk.ts";

export interface StepOptions extends ImportOptions {
  restores: Restores;
  allowDeletions?: boolean;
  leaveOut?: LeaveOut;
  /** Files of other kinds, such as pictures, are not listed as skipped. */
  quiet?: boolean;
  /** Told of each folder before it is listed. */
  entering?(folder: string): void;
}

/** Behind a function, so that an import does not search a whole file's text as it does a record's. */
interface FileRecord extends CustomRecord {
  open(): { reading?: Reading; instalment?: SourceInput; secrets?: number };
}

interface Plan {
  files: FoundFile[];
  lost: KnownFile[];
  /** By path. */
  problems: Map<string, string>;
  index: NoteIndex;
  label: string;
  adopts: boolean;
  /** Whether the folder's own row is to be written. */
  isNew: boolean;
}

/** A file, or a folder of them, that is kept in step with its sources: once by `import`, and for good by `follow`. */
export class Files {
  /** With no link in it. */
  readonly path: string;
  readonly isFolder: boolean;
  /** How many there were at the last look at all of them. */
  count = 0;
  readonly #given: string;
  readonly #folder: string;
  readonly #disk: Disk;
  #last?: Pick<Plan, "index" | "label"> & { walk: Walk };

  constructor(given: string, isFolder: boolean) {
    this.#given = absolutePath(given);
    this.#disk = diskOf(this.#given);
    this.isFolder = isFolder;
    this.path = realpathSync(this.#given);
    this.#folder = isFolder ? this.path : dirname(this.path);
  }

  /** Looks at every file, and reads those that have changed. */
  async readAll(graph: Graph, options: StepOptions): Promise<ImportSummary> {
    const [folder, { restores, allowDeletions }] = [this.#folder, options];
    const walk = this.isFolder ? await Walk.of(folder, options.leaveOut, options.entering) : undefined;
    const paths = walk?.files ?? [basename(this.path)];
    const rows = await graph.read((view) =>
      knownFiles(view, this.#disk, walk ? spotOf(folder) : [folder, this.path].map((path) => spotOf(path))),
    );
    const files = await examine(folder, paths, rows);
    if (restores !== "nothing") await graph.read((view) => markTakenBack(view, files, restores === "sources"));
    const { lost = [], held = [] } = walk ? lostAmong(rows, files, { folder, walk, allowDeletions }) : {};
    const seen = new Set(files.map(({ spot }) => spot));
    const earlier = [...rows.values()].filter(({ state, spot }) => state === "gone" && !seen.has(spot));
    await findRenames(graph, folder, files, [...lost, ...earlier]);
    const moved = new Set(files.map(({ from }) => from));
    const overwritten = files.flatMap(({ from, row }) => (from && row?.state === "file" ? row : []));

    const index = await indexOf(folder, files);
    for (const file of walk ? files : []) {
      const state = file.row && !file.due && !file.problem && noteStateOf(file.row);
      if (state && state.binding !== index.binding(file.path, state.links)) file.due = true;
    }
    const own = rows.get(spotOf(folder));
    const adopts =
      files.some(({ row }) => !row) && Boolean(await graph.read((view) => importPlaceOf(view, this.#given)));
    const given = walk ? this.#given : dirname(this.#given);
    const label =
      own?.state === "folder"
        ? own.source
        : await labelFor(graph, { folder, given, files: paths, wasImported: adopts });
    const others = [...(walk?.others ?? [])].filter(([, reason]) => !options.quiet || reason !== OTHER_KIND);
    this.count = files.length;
    this.#last = walk && { walk, index, label };
    return this.#store(graph, options, {
      ...{ files, index, label, adopts },
      lost: [...lost.filter((row) => !moved.has(row)), ...overwritten],
      problems: new Map([...held, ...(walk?.closed ?? []), ...others]),
      isNew: files.length > 0 && own?.stamp !== identityOf(folder),
    });
  }

  /** Reads only these paths, if no more has happened to them than an edit or the making of a file. Otherwise nothing. */
  async readSome(graph: Graph, touched: string[], options: StepOptions): Promise<ImportSummary | undefined> {
    if (!this.#last) return undefined;
    const [folder, { walk, index, label }] = [this.#folder, this.#last];
    const kinds = touched.map((path) => ({ path, stats: lstatSync(join(folder, path), { throwIfNoEntry: false }) }));
    const wanted = kinds.filter(({ path, stats }) => !walk.passesOver(path, stats?.isDirectory()));
    for (const { path, stats } of wanted) {
      const spot = spotOf(join(folder, path));
      if (stats ? !stats.isFile() : (await graph.read((view) => knownFiles(view, this.#disk, spot))).size > 0)
        return undefined;
    }
    const paths = wanted.flatMap(({ path }) => (isDocument(path) ? path : []));
    const spots = paths.map((path) => spotOf(join(folder, path)));
    const files = await examine(folder, paths, await graph.read((view) => knownFiles(view, this.#disk, spots)));
    const { handles } = await indexOf(folder, files);
    // A new file may be one that went earlier, and a note's title concerns all that link to it.
    const isEdit = ({ path, row }: FoundFile): boolean =>
      row?.state === "file" && String(handles.get(path)) === String(index.handles.get(path));
    if (!files.every(isEdit)) return undefined;
    return this.#store(graph, options, {
      files,
      index,
      label,
      lost: [],
      problems: new Map(),
      adopts: false,
      isNew: false,
    });
  }

  async #store(graph: Graph, options: StepOptions, plan: Plan): Promise<ImportSummary> {
    const { files, lost, label, adopts, isNew } = plan;
    const faults = [...plan.problems].map(([file, reason]) => ({ file: file || ".", line: 1, reason }));
    let known = noAmounts();
    for (const { path: file, row, due, problem } of files) {
      if (problem) faults.push({ file, line: 1, reason: problem });
      if (!row || due) continue;
      if (row.fault && !problem) faults.push({ file, ...(JSON.parse(row.fault) as Fault) });
      known = sumAmounts(known, amountsIn(row));
    }
    const work = files.filter(
      ({ row, due, stamp, device, problem }) => due || (!problem && (row?.stamp !== stamp || row.device !== device)),
    );
    const { dryRun, restores } = options;
    if (work.length + lost.length === 0 && !isNew) {
      const skipped = faults.sort((a, b) => a.file.localeCompare(b.file)).slice(0, MOST_REPORTED);
      return { ...(dryRun && { dryRun }), added: noAmounts(), known, skipped };
    }

    const [root, folder] = [spotOf(this.path), this.#folder];
    const storeBatch: StoreBatch = async (tx, batch, search, isNewInStore) => {
      const opened = batch.map(({ record }) => (record as FileRecord).open());
      for (const { instalment } of opened) {
        if (!instalment) continue;
        await storeSource(tx, await prepareSource(instalment), { search, notice: () => {} });
        await tx.flush();
      }
      const readings = distinct(opened.map(({ reading }) => reading));
      const totals = await storeFiles(tx, readings, {
        root,
        disk: this.#disk,
        restores,
        adopts,
        search,
        isNew: isNewInStore,
      });
      const own = { spot: spotOf(folder), root, source: label, state: "folder" } as const;
      if (isNew) await saveRows(tx, [newRow(tx, this.#disk, { ...own, stamp: identityOf(folder) })]);
      return { ...totals, secrets: totals.secrets + sum(opened.map(({ secrets = 0 }) => secrets)) };
    };
    const source = {
      // The ledger is what a later run goes on from, so no line is passed over for its number.
      fingerprint: randomUUID(),
      store: `${restores === "nothing" ? "followed" : "notes"} ${this.path}`,
      name: this.#given,
      size: sum(work.map(({ size, due }) => (due ? size : 0))),
      records: this.#records(graph, { ...plan, files: work }, faults),
      storeBatch,
    };
    const { edited, removed, ...summary } = await importRecords(graph, source, options);
    const alters = [edited, removed].some((amounts) => Object.values(amounts ?? {}).some(Boolean));
    return { ...summary, known: sumAmounts(known, summary.known), ...(alters && { edited, removed }) };
  }

  async *#records(graph: Graph, plan: Plan, faults: (Fault & { file: string })[]): AsyncGenerator<ReadResult> {
    let [line, bytes] = [0, 0];
    const next = (rows: number, held: ReturnType<FileRecord["open"]>): ReadResult => {
      const record: FileRecord = { kind: "custom", rows, open: () => held };
      return { line: ++line, bytes, record };
    };
    const skip = ({ file, line: shownLine, reason }: (typeof faults)[number]): ReadResult => ({
      ...{ line, bytes, file, shownLine },
      problem: reason,
    });
    yield* faults.map(skip);
    // A file that is renamed over another takes its spot, so the two are never in one batch.
    for (const { spot, passages } of plan.lost) {
      const isTaken = plan.files.some((file) => file.from && file.spot === spot);
      yield next(isTaken ? Number.MAX_SAFE_INTEGER : 1 + passages, { reading: { spot } });
    }
    for (const file of plan.files) {
      const { path, spot, stamp, hash, device, row } = file;
      if (!file.due) {
        yield next(1, { reading: { spot, file: { stamp, hash, device } } });
        continue;
      }
      let { reading, secrets = 0 } = await this.#read(file, plan);
      const { fault, content, note } = reading;
      if (fault) yield skip({ file: path, ...fault });
      // A file that was asked for by name and gives nothing is an error, which an import raises if it has no record.
      if (fault && !this.isFolder && !row && !content?.text?.trim() && !note) continue;
      const isNew = content && file.size > BATCH_BYTES && !row && !file.from;
      if (isNew && (await graph.read((view) => view.find("sources", "name", [content.source]))).length === 0) {
        const redact = (text: string): string => {
          const redacted = redactSecrets(text);
          secrets += redacted.found;
          return redacted.text;
        };
        for await (const part of instalmentsOf({ ...content, kind: "source" }, redact)) {
          if (part.again) {
            [bytes, reading.isRest] = [bytes + BATCH_BYTES, true];
            yield next(1, { instalment: reading.content });
          }
          reading.content = { ...part, place: content.place };
        }
      }
      bytes += file.size;
      yield next(1 + Math.ceil((content?.text?.length ?? 0) / 500) + (note?.records.length ?? 0), { reading, secrets });
    }
    if (plan.files.length + plan.lost.length === 0) yield next(0, {});
  }

  async #read(found: FoundFile, { index, label }: Plan): Promise<{ reading: Reading; secrets?: number }> {
    const { path, spot, stamp, hash, device } = found;
    const whole = join(this.#folder, path);
    const parsed = await parseFile(this.#folder, path);
    const stats = lstatSync(whole, { throwIfNoEntry: false });
    // If it changed while it was read, the hash may not be that of the text.
    const isSteady = stats?.isFile() && stats.size === found.size && (stamp === "" || stamp === stampOf(stats));
    const file = isSteady ? { stamp, hash, device } : { stamp: "", hash: "", device };
    const flaw = parsed instanceof Unreadable ? parsed : parsed.flaw;
    const fault = flaw && { line: flaw.line ?? 1, reason: toStorable(flaw.message) };
    const reading: Reading = { spot, file, fault, from: found.from?.spot };
    if (parsed instanceof Unreadable || !stats?.isFile()) return { reading };

    const contentOf = (text: string): Reading["content"] => ({
      ...(storable(sourceOf(label, path, text, parsed.front)) as ReturnType<typeof sourceOf>),
      place: placeAt(whole),
      replace: true,
    });
    const handles = parsed.blocks && index.handles.get(path);
    if (!handles) return { reading: { ...reading, content: contentOf(parsed.text) } };
    const name = toStorable(await index.nameAt(path));
    const { records: typed, text, secrets } = statementsOf(name, parsed);
    const links = distinct(typed.map(({ record }) => (record.kind === "relation" ? record.to : null))).map(linkOf);
    const records = [];
    for (const { line, record } of typed) {
      const resolved = record.kind === "relation" ? { ...record, to: await index.nameFor(record.to) } : record;
      records.push({ line, file: path, record: storable(resolved) });
    }
    const note = { name, records, handles, links, binding: index.binding(path, links) };
    return { reading: { ...reading, content: contentOf(text), note }, secrets };
  }
}

function amountsIn(row: KnownFile): Amounts {
  const { observations = 0, relations = 0 } = noteStateOf(row) ?? {};
  const { passages } = row;
  return { entities: Number(row.note !== null), observations, relations, sources: Math.min(passages, 1), passages };
}
