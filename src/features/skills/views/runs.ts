import { z } from "zod";
import { distinct } from "../../../base/lists.ts";
import { indent } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { defineOp, filled } from "../../../ops/define.ts";
import { nodeById, requireNode } from "../find-nodes.ts";
import { loadNodes } from "../node.ts";
import { type LoggedRun, listRuns, loggedRun } from "../run/log.ts";
import { type NodeVersion, versionRun, versionsOf } from "../versions.ts";

const used = z.object({
  id: z.string().optional().describe("Absent, like the rest, if the script is gone"),
  name: z.string().optional(),
  version: z.int().optional().describe("The version that ran"),
});
type Used = z.output<typeof used>;

export const skillRuns = defineOp({
  name: "skill_runs",
  summary: "List the latest runs, with the script versions used, exit status and time.",
  access: "reader",
  cli: { unlisted: true, args: ["script?"], examples: ["", "fetch_orders --limit 5"] },
  input: z.object({
    script: filled().optional().describe("Only runs that used this script: its id or its name"),
    limit: z.int().min(1).max(500).default(50).describe("Most runs to list"),
  }),
  output: z.object({ runs: z.array(loggedRun.extend({ scripts: z.array(used) })) }),
  run: ({ script, limit }, { graph }) =>
    graph.read(async (view) => {
      const node = script && ((await nodeById(view, script)) ?? (await requireNode(view, script, "SCRIPT")));
      const runs = await listRuns(view, { limit, entityIds: node ? [node.entity.id] : undefined });
      const identify = await identifier(view, runs);
      return { runs: runs.map((run) => ({ ...run, scripts: run.scripts.map((one) => identify(one, run.at)) })) };
    }),

  text: ({ runs }) =>
    runs
      .map(({ at, status, exitCode, seconds, mode, scripts }) => {
        const ending = status === "exited" ? `exit ${exitCode}` : status;
        const names = scripts.map(({ name, version }) => `${name ?? "(deleted)"}${version ? ` v${version}` : ""}`);
        return indent([`${at} ${ending}, ${seconds} s, ${mode}`, ...names].join(", "));
      })
      .join("\n") || "No runs.",
});

/** The log names a version by the change that wrote it, and the console by its number. */
async function identifier(
  view: View,
  runs: LoggedRun[],
): Promise<(script: LoggedRun["scripts"][number], at: string) => Used> {
  const ids = distinct(runs.flatMap(({ scripts }) => scripts.map(({ id }) => view.parseId("entity", id))));
  const known = new Map<string, { id: string; name: string; versions: NodeVersion[] }>();
  for (const node of await loadNodes(view, ids)) {
    const versions = await versionsOf(view, node);
    known.set(view.publicId("entity", node.entity.id), { id: node.row.outside_id, name: node.name, versions });
  }
  return ({ id, version }, at) => {
    const script = known.get(id);
    return script ? { id: script.id, name: script.name, version: versionRun(view, script.versions, version, at) } : {};
  };
}
