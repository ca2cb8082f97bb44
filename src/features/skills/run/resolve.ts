import { CairnError } from "../../../base/errors.ts";
import { distinct } from "../../../base/lists.ts";
import { nearest, quoted, some } from "../../../base/text.ts";
import { isGated, policyInWords } from "../../../graph/guard.ts";
import type { View } from "../../../graph/view.ts";
import { listNodes, nodesNamed } from "../find-nodes.ts";
import { listLinks } from "../links.ts";
import type { SkillNode } from "../node.ts";

const NOUNS = { SCRIPT: "script", ENV: "environment" };

async function requireNamed(view: View, kind: keyof typeof NOUNS, names: readonly string[]): Promise<SkillNode[]> {
  const found = await nodesNamed(view, kind, names);
  const missing = names.find((name) => !found.has(name));
  if (missing === undefined) return names.flatMap((name) => found.get(name) ?? []);
  const known = (await listNodes(view, kind)).map(({ name }) => name);
  const guess = nearest(missing, known);
  throw new CairnError("unknown_node", {
    kind: "not_found",
    message: `Nothing was run: there is no ${NOUNS[kind]} named ${quoted(missing)}.`,
    fix: guess
      ? `Did you mean ${quoted(guess)}?`
      : `Give its exact name, not its id. The newest: ${some(known.map(quoted)) || "none"}.`,
  });
}

/** An agent writes the code, so even with a pinned script it could do as it liked with a secret. */
function refuseSecrets(view: View, environments: SkillNode[]): void {
  const secret = environments.find(({ variables }) => variables.some(({ sealed }) => sealed !== null));
  if (!secret) return;
  throw new CairnError("policy_gated", {
    kind: "forbidden",
    message: `Nothing was run: ${policyInWords(view.project)}, so an agent's run gets no secrets, and the environment ${quoted(secret.name)} has some.`,
    fix: "Leave out that environment and the scripts that contain it, or ask the owner to run it: cairn skill run --as-owner",
  });
}

interface Resolved {
  scripts: SkillNode[];
  environments: SkillNode[];
  /** The run is an agent's in a gated project. */
  gated: boolean;
}

/** The scripts, and the environments from weakest to strongest: those that the scripts contain, then those named. */
export async function resolveRun(
  view: View,
  { imports = [], envs = [] }: { imports?: readonly string[]; envs?: readonly string[] },
  byOwner: boolean,
): Promise<Resolved> {
  if (view.project.policy === "readonly") {
    throw new CairnError("policy_readonly", {
      kind: "forbidden",
      message: `Nothing was run: ${policyInWords(view.project)}.`,
      fix: "Ask the owner to run: cairn policy open --as-owner",
    });
  }
  const scripts = await requireNamed(view, "SCRIPT", imports);
  const met: SkillNode[] = [];
  for (const from of distinct(scripts)) {
    const oldestFirst = (await listLinks(view, { from, type: "CONTAINS" })).reverse();
    met.push(...oldestFirst.map(({ to }) => to).filter(({ row }) => row.kind === "ENV"));
  }
  met.push(...(await requireNamed(view, "ENV", envs)));
  const gated = isGated({ project: view.project, byOwner });
  if (gated) refuseSecrets(view, met);
  // A map keeps a key in the place where it was first set.
  return { scripts, gated, environments: [...new Map(met.map((node) => [node.entity.id, node])).values()] };
}
