import { CairnError } from "../base/errors.ts";
import { quoted, some } from "../base/text.ts";
import type { Graph } from "../graph/graph.ts";
import { ordinaryProjects } from "../graph/project-lists.ts";
import type { Project } from "../graph/schema.ts";

const UNKNOWN_ID = new Set(["unknown_fact", "unknown_id", "unknown_change"]);

/** An id ends in its project's tag. */
export const tagOf = (id: string): string | undefined => /^[a-z]\d+([a-z]{2})$/.exec(id)?.[1];

/** The saved projects that this caller is told of by name, apart from the one that it asked about. */
export async function otherProjects({ scope: { db, project, visible, granted } }: Graph): Promise<Project[]> {
  return (await db.read((session) => ordinaryProjects(session, granted))).filter(
    (other) => other.name !== project && (visible?.(other) ?? true),
  );
}

/** Says which other project gave out one of these ids, if any did. */
export async function whereIdsBelong(graph: Graph, ids: readonly string[]): Promise<string | undefined> {
  const tags = new Set(ids.map(tagOf));
  const home = (await otherProjects(graph)).find(({ tag }) => tags.has(tag));
  if (!home) return undefined;
  const own = ids.filter((id) => tagOf(id) === home.tag);
  return `Project ${quoted(home.name)} gave out ${some(own)}: try again with that as the project.`;
}

/** A person copies ids from any project, so an unknown id is often just misdirected. */
export async function redirected(error: unknown, graph: Graph): Promise<unknown> {
  if (!(error instanceof CairnError && UNKNOWN_ID.has(error.code))) return error;
  const { code, kind, message, details } = error;
  const ids = [details?.id, details?.ids].flat().filter((id) => typeof id === "string");
  const fix = await whereIdsBelong(graph, ids);
  return fix ? new CairnError(code, { kind, message, fix, details }) : error;
}
