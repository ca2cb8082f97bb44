import { groupBy } from "../../../../base/lists.ts";
import { count, quoted } from "../../../../base/text.ts";
import { projectOfUser } from "../../../../base/users.ts";
import type { Graph } from "../../../../graph/graph.ts";
import { guardPolicy } from "../../../../graph/guard.ts";
import { withOwnName } from "../../../../knowledge/entities/me.ts";
import { forbidden } from "../../../../ops/access.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { reachProject } from "../../../../ops/project-access.ts";
import { MOST_REPORTED } from "../../import-lines.ts";
import { importRecords } from "../../import-records.ts";
import { type ImportSummary, noAmounts, sumAmounts } from "../../import-summary.ts";
import { type ImportRequest, unsupportedFormat } from "../format.ts";
import { type Entry, Export } from "./read.ts";
import { recordsOf, type Subject } from "./records.ts";

export interface Content {
  name: string;
  /** What it is known by between runs, and what changes when it does. */
  store: string;
  fingerprint: string;
  chunks: AsyncIterable<Buffer>;
}

/** Refuses a project that the caller may not write to, or that others share although it is named for a user. */
async function destinationOf(user: string | undefined, context: OpContext): Promise<{ graph: Graph; self: Subject }> {
  const { runtime, caller } = context;
  const name = user === undefined ? context.graph.scope.project : projectOfUser(user);
  await reachProject(runtime.db, caller, name);
  const graph = user === undefined ? context.graph : context.graph.in(name);
  const [self = { about: "User" }] = await graph.read((view) => {
    guardPolicy(view);
    if (user === undefined || !view.project.old_name) return withOwnName<Subject>(view, [{ about: "User" }]);
    throw forbidden(
      `Nothing was imported: ${quoted(view.project.name)} is an older project that others can read.`,
      "Ask the owner to give that one another name, with `cairn project rename`.",
    );
  });
  return { graph, self };
}

/** Each user's memories go to their own project, as one change there. Every project is checked before any is written to. */
export async function importMem0(
  { chunks, ...source }: Content,
  { dryRun, withoutUser }: ImportRequest,
  context: OpContext,
): Promise<ImportSummary> {
  const { entries, skipped, promised, memories } = await Export.read(chunks);
  if (entries.length === 0 && skipped[0]) {
    throw unsupportedFormat(
      `${source.name} holds no memories of mem0. Line ${skipped[0].line}: ${skipped[0].reason}`,
      "Save what get_all returns, with json.dump or JSON.stringify.",
    );
  }
  if (entries.length === 0) context.notice("The file holds no records.");
  if (promised > memories)
    context.notice(`This export has ${memories} of ${promised} memories. Save and import its other pages too.`);

  const plans: { graph: Graph; self: Subject; own: Entry[] }[] = [];
  for (const [user, own] of groupBy(entries, (entry) => entry.user)) {
    if (user !== undefined || withoutUser) plans.push({ ...(await destinationOf(user, context)), own });
    else {
      for (const { line, what } of own) skipped.push({ line, reason: `${what} names no user` });
      context.notice(
        `What names no user may still be private, so it was left out. To put it in ${quoted(context.graph.scope.project)}, or in another project that you name, add --without-user.`,
      );
    }
  }

  let [added, known] = [noAmounts(), noAmounts()];
  const projects: ImportSummary["projects"] = [];
  for (const { graph, self, own } of plans) {
    const progress = (): void =>
      context.progress({ message: dryRun ? "Checking" : "Importing", done: projects.length, total: plans.length });
    progress();
    // The place that an import resumes from counts one user's records.
    const store = `mem0 ${own[0]?.user === undefined} ${source.store}`;
    const records = { ...source, store, size: own.length, records: recordsOf(own, self) };
    const done = await importRecords(graph, records, { ...context, progress, dryRun, part: {} });
    [added, known] = [sumAmounts(added, done.added), sumAmounts(known, done.known)];
    skipped.push(...done.skipped);
    projects.push({ name: graph.scope.project, change: done.change });
  }
  if (skipped.length > MOST_REPORTED)
    context.notice(`${count(skipped.length, "record")} were skipped; the first ${MOST_REPORTED} are listed.`);
  const listed = skipped.sort((a, b) => a.line - b.line).slice(0, MOST_REPORTED);
  return { ...(dryRun && { dryRun }), projects, added, known, skipped: listed };
}
