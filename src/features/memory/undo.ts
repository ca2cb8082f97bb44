import { z } from "zod";
import { CairnError, invalid } from "../../base/errors.ts";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { count, quoted, some } from "../../base/text.ts";
import { parseSince } from "../../base/time.ts";
import type { Entry } from "../../graph/graph.ts";
import { guardPolicy } from "../../graph/guard.ts";
import { changesById, changesSince, rootOf } from "../../graph/journal.ts";
import { type Change, KEPT, type Version } from "../../graph/schema.ts";
import { versionsOf } from "../../graph/undo/effects.ts";
import { undoChanges } from "../../graph/undo/undo.ts";
import type { View } from "../../graph/view.ts";
import type { Tally, Writer } from "../../graph/writer.ts";
import { COMMAND, writerKey } from "../../graph/writers.ts";
import { cancelJobs } from "../../jobs/store.ts";
import type { Job } from "../../jobs/tables.ts";
import { type Difference, difference, differenceLines, differencesOf } from "../../knowledge/changes/differences.ts";
import { COUNTED } from "../../knowledge/changes/summaries.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import { settleReturned } from "../../knowledge/facts/mend.ts";
import { reopenEndedBy } from "../../knowledge/facts/reopen.ts";
import { hideRejected } from "../../knowledge/review/rejected-passages.ts";
import type { Search } from "../../knowledge/search.ts";
import { searchService } from "../../knowledge/search.ts";
import { changeField, changeLine, defineOp, type OpContext } from "../../ops/define.ts";
import { dryRunField, sinceField } from "../../ops/fields.ts";
import { hint } from "../../ops/hints.ts";
import { type Reverse, unlessBlocked } from "./undo-blocked.ts";

const MOST_LISTED = 1000;
const MOST_PREVIEWED = 25;
const PREVIEWED_LENGTH = 300;

const amounts = z.object({ entities: z.int(), facts: z.int(), passages: z.int() });
type Amounts = z.output<typeof amounts>;

const input = z.object({
  changes: z.array(z.string()).optional().describe("Change ids, as writes and history give them"),
  connection: z.string().optional().describe("Everything that one client session wrote"),
  since: sinceField,
  everyone: z.boolean().optional().describe("With since: other writers' changes too"),
  cascade: z.boolean().optional().describe("Also undo later changes that build on these"),
  dryRun: dryRunField,
});

export const undo = defineOp({
  name: "undo",
  summary: "Take back changes exactly. An undo can be undone too.",
  guidance: "Give changes, or connection, since or both. If later work is in the way, nothing happens and it is named.",
  access: "agent",
  destructive: true,
  cli: { args: ["changes?"], examples: ["c12ab", "--since 30m --dry-run", "c12ab --cascade"] },
  input,
  output: z.object({
    change: changeField,
    dryRun: z.boolean().optional(),
    undone: z.array(z.string()),
    writers: z.array(z.string()).optional().describe("In a dry run, whose changes those are"),
    restored: amounts.describe("Brought back, or put back as they were"),
    removed: amounts,
    stayed: z.array(z.string()).optional().describe("Facts that stay because another writer or source stated them too"),
    preview: z.array(difference).optional().describe("In a dry run, the first things that would change"),
  }),

  async run(given, context) {
    const { graph, notice } = context;
    const { dryRun } = given;
    const result = await graph.write(
      async (tx, entry) => {
        const targets = await targetsOf(tx, given, notice);
        if (targets.length === 0 && !given.changes)
          notice(`No change in project ${quoted(tx.project.name)} matches. See history for its times and connections.`);
        const outcome = await takeBack(tx, entry, targets, given, context);
        const { undone, stayed } = outcome;
        if (undone.length > MOST_LISTED)
          notice(`Of ${count(undone.length, "change")}, the newest ${MOST_LISTED} are listed.`);
        return {
          ...outcome,
          undone: undone.slice(0, MOST_LISTED),
          stayed: stayed?.slice(0, MOST_LISTED),
          preview: dryRun ? await previewOf(tx, notice) : undefined,
        };
      },
      { dryRun },
    );
    return { ...result, dryRun: dryRun || undefined };
  },

  text({ change, dryRun, undone, writers = [], restored, removed, stayed = [], preview = [] }) {
    if (undone.length === 0) return changeLine(change);
    const effect = `${dryRun ? "restoring" : "restored"} ${listed(restored)}; ${dryRun ? "removing" : "removed"} ${listed(removed)}`;
    // A review or a setting is none of the things counted, and "restored nothing" would read as a failure.
    const counted = [restored, removed].flatMap(Object.values).some(Boolean);
    const summary = `${dryRun ? "Would undo" : "Undid"} ${some(undone)}${counted ? `: ${effect}` : ""}. ${changeLine(change)}`;
    const whose = writers.length > 0 ? [`Written by ${some(writers, 30)}.`] : [];
    const staying =
      stayed.length > 0 ? [hint(`Staying, as another writer or source said so too: ${some(stayed)}.`)] : [];
    return [summary, ...staying, ...whose, ...preview.flatMap(differenceLines)].join("\n");
  },
});

interface Outcome {
  undone: string[];
  writers?: string[];
  restored: Amounts;
  removed: Amounts;
  stayed?: string[];
}

/** Reverses the targets, cancels their unfinished work, and says what that came to. */
export async function takeBack(
  tx: Writer,
  entry: Entry,
  targets: Change[],
  given: z.output<typeof input>,
  { notice, runtime }: OpContext,
): Promise<Outcome> {
  const { cascade, dryRun } = given;
  const reverse: Reverse = (onBlocked) =>
    undoChanges(tx, targets, {
      onBlocked,
      async mend(target, returned, gone) {
        await settleReturned(tx, target, returned);
        await reopenEndedBy(tx, gone);
      },
    });
  entry.reversal = await (cascade ? reverse(async () => {}) : unlessBlocked(tx, targets, reverse));
  await hideRestored(tx, runtime.use(searchService));
  const chosen = jobsUndone(tx, given, entry.reversal.off);
  const cancelled = await cancelJobs(tx.session, tx.project.id, (job) => chosen(job) && (tx.byOwner || !job.by_owner));
  if (cancelled.length > 0) guardPolicy(tx);
  if (cancelled.length > 0) notice(`${dryRun ? "Would cancel" : "Cancelled"} unfinished work: job ${some(cancelled)}.`);
  const tally = await tx.finish();
  const reversed = await changesById(tx, entry.reversal.targets);
  if (!tally && reversed.length > 0)
    notice("Those changes cancel each other out, or what they wrote was erased, so there is nothing to take back.");
  if (tally?.facts && !tx.byOwner) await noteKept(tx, notice);
  const undone = tally ? distinct(reversed.map(rootOf)).sort((a, b) => b - a) : [];
  const { stayed, handed } = await restatedSince(tx, tally ? entry.reversal.targets : []);
  const restored = amountsOf(tally, ["added", "edited"]);
  return {
    undone: undone.map((id) => tx.publicId("change", id)),
    writers: dryRun ? writersOf(tally ? reversed : []) : undefined,
    restored: { ...restored, facts: restored.facts - handed },
    stayed: stayed.length > 0 ? stayed.map((id) => tx.publicId("fact", id)) : undefined,
    removed: amountsOf(tally, ["removed"]),
  };
}

/** The facts that these changes added and that a repeat holds up, and how many of them this undo handed over. */
async function restatedSince(tx: Writer, undone: number[]): Promise<{ stayed: number[]; handed: number }> {
  if (undone.length === 0) return { stayed: [], handed: 0 };
  const added = await tx.versions("facts").clearSelect().select("id").where("added_in", "in", undone).execute();
  const repeats = await tx.find("restatements", "fact_id", distinct(idsOf(added)));
  const versions = await versionsOf(tx, "facts", distinct(repeats.map((row) => row.fact_id)));
  const targets = new Set(undone);
  const own = [...groupBy(versions, (row) => row.id)].filter(
    ([, past]) => targets.has(past[0]?.added_in ?? 0) && past.at(-1)?.removed_in === null,
  );
  const isHanded = (past: Version[]): boolean => past.some(({ removed_in }) => removed_in === tx.changeId);
  return { stayed: own.map(([id]) => id), handed: own.filter(([, past]) => isHanded(past)).length };
}

const writersOf = (reversed: Change[]): string[] =>
  distinct(
    reversed.map((change) =>
      change.connection.startsWith(COMMAND)
        ? writerOf(change)
        : `${writerOf(change)} (connection ${change.connection})`,
    ),
  ).sort();

async function previewOf(tx: Writer, notice: (text: string) => void): Promise<Difference[]> {
  const { differences, next } = await differencesOf(tx, [tx.changeId], {
    limit: MOST_PREVIEWED,
    length: PREVIEWED_LENGTH,
  });
  if (next) notice(`The preview shows the first ${count(differences.length, "difference")}.`);
  return differences;
}

/** A passage may have been away, or masked for another reason, when a fact that it says was rejected. */
async function hideRestored(tx: Writer, search: Search): Promise<void> {
  if (!tx.project.has_rejections) return;
  const lifted = await tx.versions("masks").where("removed_in", "=", tx.changeId).execute();
  const bared = [
    ...(await tx.versions("passages").clearSelect().select("source_id").where("added_in", "=", tx.changeId).execute()),
    ...(await tx.find("passages", "id", distinct(lifted.map((mask) => mask.passage_id)))),
  ];
  const sources = await tx.find("sources", "id", distinct(bared.map((row) => row.source_id)));
  await hideRejected(tx, distinct(sources.map(({ name }) => name)), search);
}

/** Standing is part of a version, so it only ever comes back with the words that the owner gave it to. */
async function noteKept(tx: Writer, notice: OpContext["notice"]): Promise<void> {
  const back = await tx
    .versions("facts")
    .clearSelect()
    .select(["id", "standing"])
    .where("added_in", "=", tx.changeId)
    .execute();
  const kept = back.filter(({ standing }) => standing === KEPT).map(({ id }) => tx.publicId("fact", id));
  if (kept.length > 0) notice(`Back as the owner kept them, and so kept again: ${some(kept)}.`);
}

function amountsOf(tally: Tally | undefined, verbs: ("added" | "edited" | "removed")[]): Amounts {
  const total = (table: keyof Amounts): number => verbs.reduce((sum, verb) => sum + (tally?.[table]?.[verb] ?? 0), 0);
  return { entities: total("entities"), facts: total("facts"), passages: total("passages") };
}

function listed(totals: Amounts): string {
  const tables = (Object.keys(COUNTED) as (keyof Amounts)[]).filter((table) => totals[table] > 0);
  return tables.map((table) => count(totals[table], COUNTED[table])).join(", ") || "nothing";
}

/** Whose work a call means, if it names no changes. By default the owner means everyone's, and an agent its own. */
function meantBy(
  tx: Writer,
  given: z.output<typeof input>,
): (work: Pick<Change, "connection" | "by_owner">) => boolean {
  if (given.connection !== undefined) return ({ connection }) => connection === given.connection;
  if (given.everyone ?? tx.byOwner) return () => true;
  return ({ connection, by_owner }) => writerKey(connection) === writerKey(tx.connection) && (tx.byOwner || !by_owner);
}

async function targetsOf(view: Writer, given: z.output<typeof input>, notice: OpContext["notice"]): Promise<Change[]> {
  const { changes: ids, connection, since } = given;
  if ((ids === undefined) === (connection === undefined && since === undefined)) {
    throw invalid(
      "Nothing was undone: undo needs either changes, or connection or since.",
      "Call history to see what can be undone.",
    );
  }
  if (ids) return namedChanges(view, ids);
  let query = changesSince(view, since).where("parent_id", "is", null);
  if (connection !== undefined) query = query.where("connection", "=", connection);
  const [found, isMeant] = [await query.execute(), meantBy(view, given)];
  const left = found.filter((change) => !isMeant(change) && change.undone_by === null);
  if (left.length > 0)
    notice(
      `Left alone: ${count(left.length, "change")} by ${some(writersOf(left))}. To include others' work, set everyone.`,
    );
  return found.filter(isMeant);
}

/** The jobs whose change was undone, and those that the connection or the period asked for and have none yet. */
function jobsUndone(view: Writer, given: z.output<typeof input>, undone: number[]): (job: Job) => boolean {
  const { changes: ids, since } = given;
  const isMeant = meantBy(view, given);
  const from = since === undefined ? 0 : parseSince(since, view.now);
  return (job) =>
    job.change_id === null ? !ids && job.created_at >= from && isMeant(job) : undone.includes(job.change_id);
}

export async function namedChanges(view: View, ids: string[]): Promise<Change[]> {
  const found = byId(await changesById(view, distinct(ids.map((id) => view.parseId("change", id)))));
  return ids.map((id) => {
    const change = found.get(view.parseId("change", id) ?? 0);
    if (!change) {
      throw new CairnError("unknown_change", {
        kind: "not_found",
        message: `Nothing was undone: there is no change ${quoted(id)} in project ${quoted(view.project.name)}.`,
        fix: "Use an id as history gives it.",
        details: { id },
      });
    }
    if (change.undone_by === null || found.has(change.undone_by)) return change;
    const by = view.publicId("change", change.undone_by);
    throw new CairnError("already_undone", {
      kind: "conflict",
      message: `Nothing was undone: ${id} was already undone by ${by}.`,
      fix: `To bring it back, undo ${by}.`,
    });
  });
}
