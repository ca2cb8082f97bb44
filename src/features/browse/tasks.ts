import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import { unendedAt } from "../../graph/facts.ts";
import { factSchema, sentence, showFacts } from "../../knowledge/facts/present.ts";
import {
  allTasks,
  deadlineOf,
  dueOf,
  isOverdue,
  statesOf,
  tagsToToggle,
  unfinishedTasks,
} from "../../knowledge/tasks.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { heading, headingLine, headingOf } from "./nodes.ts";
import { DEFAULT_LIMIT, pageInput } from "./pages.ts";

const task = heading.extend({
  due: z.string().optional(),
  overdue: z.boolean().optional(),
  latest: factSchema.optional().describe("The fact that a briefing gives for it"),
  toggle: z
    .object({ addTags: z.array(z.string()), removeTags: z.array(z.string()) })
    .describe("For a tag edit of revise that finishes an open task, or reopens a finished one"),
});

export const tasks = defineOp({
  name: "tasks",
  summary: "List the open tasks, soonest due first.",
  access: "reader",
  cli: { unlisted: true, examples: ["", "--finished"] },
  input: z.object({
    finished: z.boolean().optional().describe("Instead those that are finished, last changed first"),
    ...pageInput,
  }),
  output: z.object({ tasks: z.array(task), total: z.int().describe("On all pages"), cursor: cursorField }),

  async run({ finished = false, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    const [skip = 0] = page.from;
    return context.graph.read(async (view) => {
      const entities = await (finished ? allTasks(view) : unfinishedTasks(view)).execute();
      entities.sort((a, b) => (finished ? b.added_in - a.added_in : deadlineOf(a) - deadlineOf(b)) || b.id - a.id);
      const states = await statesOf(view, entities, view.open("facts").where(unendedAt(view.now)));
      const wanted = states.filter(({ isOpen }) => isOpen !== finished);
      const listed = wanted.slice(skip, skip + limit);
      const facts = distinct(listed.map(({ latest }) => latest));
      const shown = await showFacts(view, facts);
      return {
        tasks: listed.map((state) => ({
          ...headingOf(view, state.task),
          due: dueOf(state.task),
          overdue: (state.isOpen && isOverdue(state.task, view.now)) || undefined,
          latest: state.latest && shown[facts.indexOf(state.latest)],
          toggle: tagsToToggle(state),
        })),
        total: wanted.length,
        cursor: skip + limit < wanted.length ? page.more("tasks", [skip + limit]) : undefined,
      };
    });
  },

  text: (result) =>
    result.tasks
      .map(({ latest, overdue, ...one }) =>
        indent(
          `${headingLine(one)}${overdue ? ", overdue" : ""}${latest ? `\n${latest.text ?? sentence(latest)}` : ""}`,
        ),
      )
      .join("\n") || "No tasks.",
});
