import { distinct } from "../base/lists.ts";
import { findProject } from "../graph/projects.ts";
import type { Place } from "../settings/place.ts";
import { PERSONAL } from "../settings/settings.ts";
import type { Runtime } from "./invoke.ts";

/** What a place comes to in one store. */
export interface Located extends Pick<Runtime, "defaultProject" | "fallbackProject" | "place"> {
  /** The repository's project, if that is the default although no setting asked for it. */
  entered?: string;
}

/** The projects that an agent may use under `auto`, its own first. Undefined if the owner allows it all. */
export function agentProjects(own: string, { agentProjects: more = [] }: Place): string[] | undefined {
  return more.includes("all") ? undefined : distinct([own, PERSONAL, ...more]);
}

/**
 * `usual` is the project of a caller that asks for none. Setup gives agents `auto`, so in a repository that has a project,
 * a command acts on that one unless another is set, and an agent's command is bound by its policy whichever is.
 */
export async function locate({ db, settings }: Runtime, place: Place, usual: string): Promise<Located> {
  const { project } = place;
  const named = place.repository?.path;
  if (project === "auto") {
    const defaultProject = named ?? usual;
    const projects = agentProjects(defaultProject, place);
    return { defaultProject, fallbackProject: PERSONAL, place: { repository: named, projects } };
  }
  const repository = named && (await db.read((session) => findProject(session, named)))?.name;
  if (!repository || project !== undefined || settings.profile)
    return { defaultProject: project ?? usual, fallbackProject: undefined, place: { repository } };
  return { defaultProject: repository, fallbackProject: PERSONAL, place: { repository }, entered: repository };
}
