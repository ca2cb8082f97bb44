import { z } from "zod";
import { invalid } from "../../../base/errors.ts";
import { cleanFiles, requestScrub } from "../../../db/scrub.ts";
import { predicateKey } from "../../../graph/facts.ts";
import type { Graph } from "../../../graph/graph.ts";
import { withFewUsers } from "../../../graph/project-lists.ts";
import { declareSingleValued, listProjects, updateControl } from "../../../graph/projects.ts";
import { isVersioned } from "../../../graph/table.ts";
import type { Writer } from "../../../graph/writer.ts";
import { extractionService } from "../../../knowledge/extraction.ts";
import { reopenEndedBy } from "../../../knowledge/facts/reopen.ts";
import { searchService } from "../../../knowledge/search.ts";
import { Phrases } from "../../../knowledge/sources/phrases.ts";
import { defineOp, type OpContext } from "../../../ops/define.ts";
import { dryRunField } from "../../../ops/fields.ts";
import { eraseReplies } from "../../../ops/idempotency.ts";
import { isReserved, mayUse } from "../../../ops/project-access.ts";
import type { Blanking } from "./blanking.ts";
import { type Asked, type Chosen, choose } from "./chosen.ts";
import { Blanker } from "./columns.ts";
import { filesSetAside } from "./copies.ts";
import { Erasure } from "./erasure.ts";
import { uncover } from "./hidden.ts";
import { cancelJobsHolding } from "./jobs.ts";
import { MOST_LISTED, noteRemains, noteUnsearched } from "./notices.ts";
import { type Report, reportSchema, reportText } from "./report.ts";
import { type Trace, Traces } from "./traces.ts";

const COPIES = "Backups, exports and the files that were imported still have it.";
const UNCLEANED = "Erased text may still be in the database's files. To clean them, run: cairn erase --finish";
const UNSEARCHED =
  "Other projects may still have the text, which this shows: cairn erase --words WORDS --all-projects --dry-run";

export const erase = defineOp({
  name: "erase",
  summary:
    "Destroy facts, proposals, rejections, passages, entities, a source or given words, history included. It cannot be undone.",
  guidance: "Their words are blanked in the passages that have them. Look first with dryRun.",
  access: "owner",
  destructive: true,
  cli: {
    args: ["ids?"],
    examples: [
      "f12ab --dry-run",
      "--names Mira",
      "--source diary",
      "--words tulip-Harbor-91 --all-projects",
      "f12ab --secrets",
      "--finish",
    ],
  },
  input: z.object({
    ids: z.array(z.string()).optional().describe("Ids, even of what was forgotten or rejected"),
    names: z.array(z.string()).optional().describe("Entities, with all their facts and relations"),
    source: z.string().optional().describe("A source, with the facts that rest on it alone"),
    words: z
      .array(
        z
          .string()
          .refine(
            (text) => new Phrases([text], [text]).longest > 0,
            "is too short to look for: give three letters or more",
          ),
      )
      .optional()
      .describe("Exact words, such as a leaked password, with every fact, proposal and rejection that has them"),
    secrets: z
      .boolean()
      .optional()
      .describe("Erase as words what reads show as [redacted]: in the records that go, or where words has that mark"),
    shownIn: z
      .string()
      .optional()
      .describe("With secrets, the id of the record that words were read in, if they could stand for several secrets"),
    allProjects: z.boolean().optional().describe("Erase the words in every project that you may use"),
    dryRun: dryRunField,
    finish: z.boolean().optional().describe("Only clean the files, after an erase that could not"),
  }),
  output: reportSchema,

  async run({ dryRun, finish, allProjects, secrets, shownIn, ...asked }, context) {
    const { notice, runtime } = context;
    const ofOneProject = Boolean(asked.ids?.length || asked.names?.length || asked.source !== undefined);
    if ((ofOneProject || Boolean(asked.words?.length)) === Boolean(finish)) {
      throw invalid(
        "Nothing was erased: erase needs either ids, names, source or words, or else finish.",
        "Say what to erase.",
      );
    }
    if (allProjects && ofOneProject && !secrets && !asked.words?.length) {
      throw invalid(
        "Nothing was erased: ids, names and a source belong to one project, so allProjects needs words or secrets.",
        "Give one of those, or leave allProjects out.",
      );
    }
    if (finish && !dryRun && runtime.db.dialect === "sqlite") context.ifStopped?.(UNCLEANED);
    if (finish) return dryRun ? { dryRun } : scrubFiles(context);

    const hidden = secrets ? await context.graph.readLong((view) => uncover(view, asked, shownIn)) : undefined;
    if (hidden) asked.words = [...hidden.words, ...hidden.secrets];
    const options = { dryRun, allProjects, isMasked: Boolean(hidden?.secrets.length) };
    const { traces, isPartial, ...done } = await eraseEverywhere(asked, context, options);
    if (!dryRun) noteErased(context);
    const copies: string[] = [];
    for (const file of traces ? await filesSetAside(runtime) : []) if (await traces?.inFiles(file)) copies.push(file);
    const report = { ...done, secrets: hidden?.secrets.length, copies: copies.length > 0 ? copies : undefined };
    const verdict = dryRun ? { dryRun } : await scrubFiles(context);
    if (!asked.words?.length)
      notice("A secret may also stand in other sentences. To find them all: cairn erase --words SECRET --dry-run");
    if (report.left.length > 0 || report.copies) return { ...report, ...verdict, clean: dryRun ? undefined : false };
    if (!("clean" in verdict && verdict.clean)) return { ...report, ...verdict };
    if (!traces || isPartial) return report;
    const found = await traces.inFiles(runtime.db.location);
    if (found)
      notice(
        "No stored text has the words, but a search of the database's files finds those letters. Short or common ones occur in Cairn's own tables and indexes.",
      );
    return { ...report, clean: !found };
  },

  text: reportText,
});

/** For a command that is stopped between an erase's commit and the cleaning of the files. */
function noteErased({ runtime: { db }, ifStopped }: OpContext, ...more: string[]): void {
  const files = db.dialect === "sqlite" ? [UNCLEANED] : [];
  ifStopped?.([`The erase was saved${more.length > 0 ? " as far as it got" : ""}.`, ...files, ...more].join("\n"));
}

async function scrubFiles({
  runtime: { db },
  notice,
  ifStopped,
}: OpContext): Promise<Pick<Report, "clean" | "pending">> {
  const clean = await cleanFiles(db, notice);
  if (clean) ifStopped?.("The files were cleaned, but not yet searched for what may be left.");
  notice(COPIES);
  if (db.dialect === "postgres") return {};
  return clean ? { clean } : { clean, pending: true };
}

/** What the erasures of one call add up to. */
interface Tally {
  erased: NonNullable<Report["erased"]>;
  remaining: string[];
  cancelled: string[];
  left: Trace[];
}

/** Erases in the caller's project, or in all that have the words, and searches the others. Each is one transaction. */
async function eraseEverywhere(
  asked: Asked,
  context: OpContext,
  { dryRun, allProjects, isMasked }: { dryRun?: boolean; allProjects?: boolean; isMasked: boolean },
): Promise<Report & Tally & { traces?: Traces; isPartial: boolean }> {
  const { graph, runtime, caller } = context;
  const { words = [] } = asked;
  const blanker = new Blanker();
  const erased = { entities: 0, facts: 0, proposals: 0, rejections: 0, passages: 0, blanked: 0 };
  const tally: Tally = { erased, remaining: [], cancelled: [], left: [] };
  const projects: string[] = [];
  const blanking: Blanking[] = [];
  // The spellings of a masked secret would give it away.
  const spellings = isMasked ? undefined : new Set<string>();
  const { projects: all, skipped } = await runtime.db.read(async (session) =>
    allProjects && graph.seesUsers
      ? { projects: await listProjects(session), skipped: 0 }
      : withFewUsers(session, caller.projects),
  );
  const isPartial = skipped > 0 && graph.seesUsers;
  const usable = all.filter((project) => mayUse(caller, project));
  const wholeStore = caller.projects === undefined && usable.length === all.length;
  // The rows that are no project's are seen to once, and only for a caller who may use the whole store.
  let withStore = wholeStore;
  let traces: Traces | undefined;
  async function eraseIn(place: Graph, what: Asked): Promise<void> {
    const done = await place.write(
      async (tx) => {
        const chosen = await choose(tx, what);
        // Never part of the write's result, which an idempotency key would store.
        traces ??= new Traces(chosen);
        const { blanking: losses, ...result } = await eraseRows(tx, chosen, context, { blanker, dryRun, withStore });
        if (dryRun) blanking.push(...losses);
        const inStore = withStore ? await traces.inStore(tx.session) : [];
        return { ...result, left: [...(await traces.inProject(tx, { spellings })), ...inStore] };
      },
      { dryRun },
    );
    if (!dryRun) noteErased(context, UNSEARCHED);
    withStore = false;
    for (const [key, amount] of Object.entries(done.erased) as [keyof Tally["erased"], number][])
      tally.erased[key] = (tally.erased[key] ?? 0) + amount;
    tally.remaining = tally.remaining.concat(done.remaining);
    tally.cancelled.push(...done.cancelled);
    tally.left.push(...done.left);
  }

  await eraseIn(graph, asked);
  // A retry under an idempotency key is answered from its receipt, and then knows only the words.
  const known = traces ?? new Traces({ names: [], statements: [], passages: [], words });
  const search = (place: Graph): Promise<Trace[]> =>
    place.readLong((view) => known.inProject(view, { quoting: dryRun && (allProjects || place === graph) }));
  const found = dryRun ? await search(graph) : undefined;
  if (Object.values(erased).some(Boolean) || blanker.altered.length > 0) projects.push(graph.scope.project);
  for (const { name } of usable.filter(({ name }) => name !== graph.scope.project)) {
    const there = await search(graph.in(name));
    if (there.length === 0) continue;
    projects.push(name);
    (allProjects ? found : tally.left)?.push(...there);
    if (allProjects) await eraseIn(graph.in(name), { words });
  }

  noteRemains(context, tally, {
    standIns: dryRun ? [] : [...blanker.used],
    spellings: [...(spellings ?? [])],
    mayWiden: words.length > 0 && !allProjects,
    renamedUser: !dryRun && blanker.altered.some(({ table }) => table === "tokens") && all.some(isReserved),
  });
  noteUnsearched(context, { users: isPartial ? skipped : 0, wholeStore });
  return {
    ...tally,
    isPartial,
    found,
    blanking: blanking.length > 0 ? blanking : undefined,
    spellings: spellings?.size ? [...spellings] : undefined,
    partial: isPartial || !wholeStore || undefined,
    projects: allProjects ? projects : undefined,
    altered: blanker.altered,
    remaining: tally.remaining.slice(0, MOST_LISTED),
    // A search of the files would tell a caller what is in projects that they may not use.
    traces: wholeStore ? traces : undefined,
  };
}

async function eraseRows(
  tx: Writer,
  chosen: Chosen,
  { runtime }: OpContext,
  { blanker, dryRun, withStore }: { blanker: Blanker; dryRun?: boolean; withStore: boolean },
): Promise<Omit<Tally, "left"> & { blanking: Blanking[] }> {
  const { session, project } = tx;
  const erasure = new Erasure(tx, chosen, runtime.use(searchService), blanker);
  const delta = await erasure.run();
  for (const follow of dryRun ? [] : runtime.followers) await follow(tx, delta);
  await reopenEndedBy(
    tx,
    delta.facts.flatMap(({ before, after }) => (after ? [] : (before ?? []))),
  );
  // Nothing is journalled, but whoever watches the counter should look again.
  await updateControl(tx, { counter: project.counter });
  await eraseReplies(session, project.name);
  const cancelled = await cancelJobsHolding(tx, new Phrases(erasure.texts, chosen.words));
  await runtime.use(extractionService).erase(tx, chosen.source);

  const words = new Phrases(chosen.words, chosen.words);
  for (const table of session.schema.tables.filter((one) => !isVersioned(one) && one.holds !== "derived")) {
    if (table.key[0] === "project_id") await blanker.rows(session, table, words, project.id);
    else if (withStore) await blanker.rows(session, table, words);
  }
  // The facts of such a predicate have gone.
  const keys = chosen.words.map(predicateKey);
  const single = JSON.parse(project.single_valued) as string[];
  const kept = single.filter((predicate) => !new Phrases(keys, keys).occurIn(predicate));
  if (kept.length < single.length) {
    await declareSingleValued(session, project, kept);
    blanker.count("projects", ["single_valued"]);
  }
  await requestScrub(session);

  const others = tx.tables.flatMap(({ name, erasedAs }) => {
    const gone = delta[name].filter(({ after }) => !after).length;
    return erasedAs && gone > 0 ? [[erasedAs, gone]] : [];
  });
  return {
    erased: { ...erasure.counts, ...Object.fromEntries(others) },
    remaining: [...erasure.remaining],
    blanking: erasure.blanking,
    cancelled,
  };
}
