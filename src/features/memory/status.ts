import { z } from "zod";
import { count } from "../../base/text.ts";
import { POLICIES } from "../../graph/schema.ts";
import type { Rows } from "../../graph/view.ts";
import { extractionService } from "../../knowledge/extraction.ts";
import { describeJob, notableJobs, oneJob, shownJob } from "../../knowledge/job-status.ts";
import { describeProgress, embeddingProgress, searchService } from "../../knowledge/search.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { folderNews, folderNewsField, folderNewsLines, NEWCOMER } from "../access/index.ts";
import { countedEntities } from "../concepts/index.ts";
import { followedLines, followedSchema, listFollowed } from "../transfer/index.ts";

async function total(rows: Rows<"entities"> | Rows<"facts"> | Rows<"passages"> | Rows<"proposals">): Promise<number> {
  const query = (rows as Rows<"facts">).clearSelect().select((eb) => eb.fn.countAll<number>().as("n"));
  return (await query.executeTakeFirstOrThrow()).n;
}

export const status = defineOp({
  name: "status",
  summary: "Show the projects, how much is stored, what waits for review, and jobs.",
  access: "reader",
  cli: { args: ["job?"], examples: [""] },
  input: z.object({ job: z.string().optional().describe("A job's id, for its progress"), ...pagingInput }),
  output: z.object({
    project: z.string(),
    connection: z.string().describe("This session, as history and undo name it"),
    policy: z.enum(POLICIES).optional(),
    projects: z.array(z.object({ name: z.string() })).optional(),
    users: z.int().optional().describe("How many have a project, users/NAME. Those are not listed"),
    counts: z
      .object({
        entities: z.int(),
        facts: z.int(),
        sources: z.int(),
        passages: z.int(),
        unreviewed: z.int(),
        pending: z.int().describe("Proposals that wait for the owner"),
      })
      .optional(),
    embeddings: embeddingProgress.optional().describe("Absent if they are off"),
    jobs: z.array(shownJob).optional().describe("Those that are unfinished, or failed in the last day"),
    following: z.array(followedSchema).optional(),
    folders: folderNewsField,
    job: shownJob.optional().describe("The job asked for, in place of projects, counts and jobs"),
    cursor: cursorField,
  }),

  async run({ job, ...paging }, context) {
    const { graph, caller, notice, runtime } = context;
    const page = new Page(paging, context);
    return graph.read(async (view) => {
      const here = { project: view.project.name, connection: caller.connection };
      if (job !== undefined)
        return { ...here, job: (await runtime.use(extractionService).job(view, job)) ?? (await oneJob(view, job)) };
      const sources = view
        .open("sources")
        .clearSelect()
        .select((eb) => eb.fn.count<number>("name").distinct().as("n"));
      const following = await listFollowed(view, context);
      const state = {
        ...here,
        policy: view.project.policy,
        users: await graph.users(view.session),
        counts: {
          entities: await total(countedEntities(view)),
          facts: await total(view.open("facts")),
          sources: (await sources.executeTakeFirstOrThrow()).n,
          passages: await total(view.open("passages")),
          unreviewed: await total(view.open("facts").where("standing", "=", 0)),
          pending: await total(view.open("proposals")),
        },
        embeddings: await runtime.use(searchService).progress(view),
        jobs: await notableJobs(view, notice),
        following: following.length > 0 ? following : undefined,
        folders: await folderNews(view.session, caller),
      };
      if (runtime.isNewcomer) notice(NEWCOMER);
      page.spend(state);
      const [from = 0] = page.from;
      const projects: { name: string }[] = [];
      for (const name of (await graph.projectNames(view.session)).slice(from)) {
        if (!page.take({ name }))
          return { ...state, projects, cursor: page.more("projects", [from + projects.length]) };
        projects.push({ name });
      }
      return { ...state, projects };
    });
  },

  text({
    project,
    policy,
    connection,
    projects = [],
    users,
    counts,
    embeddings,
    jobs = [],
    following = [],
    folders,
    job,
  }) {
    if (!counts) return job ? describeJob(job) : "";
    return [
      `Project ${project}: ${count(counts.entities, "entity")}, ${count(counts.facts, "fact")} (${counts.unreviewed} unreviewed), ` +
        `${count(counts.sources, "source")} with ${count(counts.passages, "passage")}.`,
      ...(policy === "open" && counts.pending === 0
        ? []
        : [`Policy: ${policy}. Waiting for the owner: ${count(counts.pending, "proposal")}.`]),
      describeProgress(embeddings),
      `Projects: ${projects.map(({ name }) => name).join(", ")}${users ? `, and those of ${count(users, "user")}` : ""}`,
      `This connection: ${connection}`,
      ...following.flatMap(followedLines),
      ...folderNewsLines(folders),
      ...jobs.map(describeJob),
    ].join("\n");
  },
});
