import { guardPolicy } from "../../../../graph/guard.ts";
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
    const { graph, progress } = context;
    await graph.read(async ({ project }) => guardPolicy({ project, byOwner: context.caller.role === "owner" }));
    const survey = await surveyOf(new ExportFile(path, exportedTables(context.runtime.schema)), progress);
    const summary = (await restore(survey, dryRun, context)) ?? (await merge(survey, dryRun, context));
    if (summary.change && (survey.tally.facts?.added ?? 0) > BATCH_ROWS) await graph.scope.db.optimize();
    const locked = await graph.read(({ session, project }) => lockedNotice(session, context.runtime, project.id));
    if (locked) context.notice(locked);
    return dryRun ? { dryRun, ...summary } : summary;
  },
};
