import type { App } from "../../app.ts";
import { quoted } from "../../base/text.ts";
import { findProject } from "../../graph/projects.ts";
import { repositoryProject, workspace } from "../../settings/repository.ts";
import { PERSONAL } from "../../settings/settings.ts";

function enclosingProject(env: NodeJS.ProcessEnv): string | undefined {
  try {
    return repositoryProject(workspace(env));
  } catch {
    // A working folder that cannot be read is no reason to fail a command that does not use it.
    return undefined;
  }
}

/**
 * Setup gives agents `--project auto`. So in a repository that has a project, a command acts on that one unless another
 * is set, and an agent's command is bound by its policy whichever is. Returns what to tell of such a choice.
 */
export async function enterRepository({ settings, runtime }: App): Promise<string | undefined> {
  const repository = enclosingProject(runtime.env);
  if (repository === undefined || !(await runtime.db.read((session) => findProject(session, repository))))
    return undefined;
  runtime.place.repository = repository;
  if (settings.project !== undefined || settings.profile) return undefined;
  runtime.defaultProject = repository;
  runtime.fallbackProject = PERSONAL;
  return `This is the repository's project, ${quoted(repository)}. For the shared one, add --project ${PERSONAL}.`;
}
