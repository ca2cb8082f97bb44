import { quoted } from "../../../../base/text.ts";
import { guardPolicy } from "../../../../graph/guard.ts";
import { keepForImporter } from "../../../../ops/folders.ts";
import { isPath } from "../../../../settings/repository.ts";
import { lockedNotice } from "../../../skills/index.ts";
import { BATCH_ROWS } from "../../import-lines.ts";
import type { Importer } from "../format.ts";
import { ExportFile } from "./file.ts";
import { merge } from "./merge.ts";
import { restore } from "./restore.ts";
import { surveyOf } from "./survey.ts";
import { exportedTables } from "./tables.ts";

export const cairnImporter: Importer = {
  recognises: ({ head }) => /^[\s[]*\{\s*"format"\s*:\s*"cairn"/.test(head.toString("utf8", 0, 200)),

  async run({ path }, { dryRun }, context) {
    const { graph, progress, caller } = context;
    await graph.read(async ({ project }) => guardPolicy({ project, byOwner: caller.role === "owner" }));
    const survey = await surveyOf(new ExportFile(path, exportedTables(context.runtime.schema)), progress);
    const restored = await restore(survey, dryRun, context);
    const summary = restored ?? (await merge(survey, dryRun, context));
    const { db, project: name, operation } = graph.scope;
    const user = caller.member ?? caller.user;
    if (summary.change && operation === "import" && caller.remote && user !== undefined && isPath(name)) {
      const importer = { user, tag: survey.project.tag, isNew: restored !== undefined };
      if (!(await db.write((session) => keepForImporter(session, name, importer))))
        context.notice(
          `${quoted(name)} is the project of another member's folder, so yours will not use it. Undo this, and import it in your repository with --project auto.`,
        );
    }
    if (summary.change && (survey.tally.facts?.added ?? 0) > BATCH_ROWS) await db.optimize();
    const locked = await graph.read(({ session, project }) => lockedNotice(session, context.runtime, project.id));
    if (locked) context.notice(locked);
    return dryRun ? { dryRun, ...summary } : summary;
  },
};
