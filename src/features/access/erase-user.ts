import { z } from "zod";
import { draftsOf } from "../../base/users.ts";
import { cleanFiles } from "../../db/scrub.ts";
import { userProjects } from "../../graph/project-lists.ts";
import { findProject, lockProjectList } from "../../graph/projects.ts";
import { defineOp } from "../../ops/define.ts";
import { requireUsersProject } from "../../ops/project-access.ts";
import { removeProject } from "./projects.ts";
import { scrubsService } from "./scrubs.ts";

export const eraseUser = defineOp({
  name: "erase_user",
  summary: "Destroy all that is stored for one of an app's users, history included. This cannot be undone.",
  access: "agent",
  destructive: true,
  idempotent: true,
  erasesProject: true,
  cli: { examples: ["--project users/42"] },
  input: z.object({}),
  output: z.object({ erased: z.boolean().describe("False if nothing was stored for them") }),

  async run(_, { runtime, graph, notice }) {
    const name = graph.scope.project;
    const { erased, leavesText } = await runtime.db.write(async (session) => {
      await lockProjectList(session);
      const project = await findProject(session, name, { lock: true });
      requireUsersProject(
        project ?? { name },
        "erase_user",
        "The owner deletes any other with `cairn project delete`.",
      );
      const drafts = await userProjects(session, draftsOf(name)).execute();
      let leavesText = await removeProject(session, name, project, notice);
      for (const draft of drafts) leavesText = (await removeProject(session, draft.name, draft, notice)) || leavesText;
      return { erased: project !== undefined || drafts.length > 0, leavesText };
    });
    if (leavesText && !(await runtime.use(scrubsService).putOff(notice))) await cleanFiles(runtime.db, notice);
    return { erased };
  },

  text: ({ erased }) => (erased ? "Erased the user." : "Nothing was stored for that user."),
});
