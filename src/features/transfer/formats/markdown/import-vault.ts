import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { CairnError } from "../../../../base/errors.ts";
import { chunks } from "../../../../base/lists.ts";
import { count, shellWord } from "../../../../base/text.ts";
import { letOthersWrite } from "../../../../db/pacing.ts";
import { guardPolicy } from "../../../../graph/guard.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { searchService } from "../../../../knowledge/search.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { storeRecords } from "../../import-batch.ts";
import { importPlaceOf, importUndone, isUndone, saveImportPlace } from "../../import-place.ts";
import type { SourceRecord } from "../../import-record.ts";
import { type ImportSummary, sumAmounts } from "../../import-summary.ts";
import type { ImportRequest } from "../format.ts";
import { type Base, hashOf } from "./base.ts";
import { Bases, type Head } from "./bases.ts";
import { Unreadable } from "./document.ts";
import { applyDeletion } from "./entity-edits.ts";
import { attempt, type FolderEntry, readText } from "./folder.ts";
import { linksAmong } from "./links.ts";
import { MANIFEST, readHeader, UNFINISHED } from "./manifest.ts";
import { type Note, readNote } from "./note.ts";
import { applyNotes, type ImportState, type ReadNote } from "./note-batch.ts";
import { VaultReport } from "./report.ts";
import { hasWords, sourceOf } from "./sources.ts";
import { isHandMade, type NoteFile, survey, UNREAD } from "./survey.ts";

const BATCH_ROWS = 2000;
const BATCH_CHARACTERS = 2 ** 20;

/** Applies what was edited in a vault. Where a note has no base, as in another project, all of it is an addition. */
export async function importVault(root: string, request: ImportRequest, context: OpContext): Promise<ImportSummary> {
  const { graph, notice } = context;
  if (existsSync(join(root, UNFINISHED))) {
    throw new CairnError("unfinished_export", {
      kind: "conflict",
      message: `Nothing was imported: the last export to ${root} did not finish.`,
      fix: `Finish it, which keeps your edits: cairn export --format markdown ${shellWord(root)}`,
    });
  }
  const header = await readHeader(root);
  if (!header) notice(`The vault has no ${MANIFEST}, so edits made before its first import can only add.`);
  const bases = await graph.read((view) => Bases.load(view, root, header));
  const { notes, others, missing, partial, strangers } = survey(root, bases, header);
  if (strangers.length > 0)
    notice(`Not read: ${count(strangers.length, "file")} that the folder held before the first export.`);

  const { dryRun } = request;
  const [report, links] = [new VaultReport(), linksAmong(root, notes)];
  const run: VaultImport = { root, bases, dryRun, context, report, links, invented: new Set(), batches: 0 };
  const edited = notes.filter((file) => file.edited !== undefined && file.edited !== UNREAD);
  // A rename may free the name that a new note takes.
  await applyEdited(run, [...edited.filter(({ head }) => head), ...edited.filter(({ head }) => !head)]);
  await storeOthers(run, others);
  if (partial && !request.allowDeletions) {
    notice(
      `${count(missing.length, "note")} of ${bases.heads.size} ${missing.length === 1 ? "is" : "are"} missing. That looks like ` +
        "an incomplete copy, so nothing was forgotten for it. If you deleted them, import again with --allow-deletions.",
    );
  } else await applyDeletions(run, missing);
  return finish(run);
}

/** Short batches that are one change to undo. Each saves its notes' bases, so a run that follows a kill passes them over. */
interface VaultImport extends ImportState {
  root: string;
  bases: Bases;
  dryRun: boolean;
  context: OpContext;
  change?: string;
  batches: number;
}

async function applyEdited(run: VaultImport, files: readonly NoteFile[]): Promise<void> {
  let batch: ReadNote[] = [];
  let [rows, characters] = [0, 0];
  for (const [index, file] of files.entries()) {
    const read = readFile(run, file.path, (text) => ({
      note: noteIn(file, text),
      hash: hashOf(text),
      size: text.length,
    }));
    if (read) batch.push({ file, ...read });
    rows += 1 + (read?.note.facts.length ?? 0);
    characters += read?.size ?? 0;
    if (rows < BATCH_ROWS && characters < BATCH_CHARACTERS && index < files.length - 1) continue;
    await commit(run, (tx) => applyBatch(run, tx, batch));
    [batch, rows, characters] = [[], 0, 0];
    run.context.progress({ message: run.dryRun ? "Checking" : "Importing", done: index + 1, total: files.length });
  }
}

/** An exported note with neither front matter nor facts was overwritten. Taken as an edit, it would forget them all. */
function noteIn({ head }: NoteFile, text: string): Note {
  const note = readNote(text);
  if (head && !isHandMade(head.key) && note.tags === undefined && note.facts.length === 0)
    throw new Unreadable("it has lost its front matter and all its facts; restore it, or delete it to forget them");
  return note;
}

async function applyBatch(run: VaultImport, tx: Writer, notes: readonly ReadNote[]): Promise<Base[]> {
  const heads = notes.flatMap(({ file }) => file.head ?? []);
  const after = await applyNotes(tx, run, notes, await run.bases.whole(tx, heads));
  const prose = notes.flatMap(({ file, note: { extras } }) => {
    const text = `${extras.above}\n\n${extras.below}`.trim();
    return hasWords(text) ? sourceOf(basename(run.root), file.path, text) : [];
  });
  await storeSources(run, tx, prose);
  return after;
}

async function storeOthers(run: VaultImport, entries: readonly FolderEntry[]): Promise<void> {
  for (const { path, problem } of entries) {
    if (problem) run.report.skip(path, 1, problem);
    const source = problem ? undefined : readFile(run, path, (text) => sourceOf(basename(run.root), path, text));
    if (source) await commit(run, (tx) => storeSources(run, tx, [source]).then(() => []));
  }
}

/** These come last, so that a link that was turned away from a deleted note is still there to be edited. */
async function applyDeletions(run: VaultImport, missing: readonly Head[]): Promise<void> {
  for (const heads of chunks(missing, 200)) {
    await commit(run, async (tx) => {
      const bases = [...(await run.bases.whole(tx, heads)).values()];
      for (const base of bases) await applyDeletion(tx, run.report, base, run.bases.changes);
      return bases.map((base) => ({ ...base, entity: 0, lines: [] }));
    });
  }
}

async function finish(run: VaultImport): Promise<ImportSummary> {
  const { graph, notice } = run.context;
  const unfinished = await graph.read((view) => importPlaceOf(view, run.bases.vault));
  if (unfinished?.finished === 0) await commit(run, async () => [], { finished: true });
  if (run.batches > 3 && !run.dryRun) await graph.scope.db.optimize();
  const summary = run.report.summary(notice);
  return run.dryRun ? { dryRun: true, ...summary } : { change: run.change, ...summary };
}

function readFile<T>(run: VaultImport, path: string, parse: (text: string) => T): T | undefined {
  const read = attempt(() => parse(readText(run.root, path)));
  if (!(read instanceof Unreadable)) return read;
  run.report.skip(path, read.line ?? 1, read.message);
  return undefined;
}

async function storeSources(run: VaultImport, tx: Writer, sources: SourceRecord[]): Promise<void> {
  if (sources.length === 0) return;
  const { report } = run;
  const batch = sources.map((record) => ({ line: 1, record }));
  const { added, known, secrets } = await storeRecords(tx, batch, run.context.runtime.use(searchService));
  Object.assign(report.added, sumAmounts(report.added, added));
  Object.assign(report.known, sumAmounts(report.known, known));
  report.secrets += secrets;
}

async function commit(
  run: VaultImport,
  work: (tx: Writer) => Promise<Base[]>,
  { finished = false } = {},
): Promise<void> {
  const { vault } = run.bases;
  const { root } = await run.context.graph.write(
    async (tx, entry) => {
      guardPolicy(tx);
      const place = await importPlaceOf(tx, vault);
      const first = place?.finished === 0 ? (place.change_id ?? undefined) : undefined;
      const undone = await isUndone(tx, first);
      if (undone && run.change !== undefined) throw importUndone();
      entry.parent = undone ? undefined : first;

      const bases = await work(tx);
      const changed = (await tx.finish()) !== undefined;
      await run.bases.save(tx, bases, changed);
      const change_id = entry.parent ?? (changed ? tx.changeId : null);
      await saveImportPlace(tx, vault, { fingerprint: "vault", change_id, finished: Number(finished) });
      return { root: change_id === null ? undefined : tx.publicId("change", change_id) };
    },
    { dryRun: run.dryRun },
  );
  if (!run.dryRun) run.change = root;
  run.batches++;
  await letOthersWrite();
}
