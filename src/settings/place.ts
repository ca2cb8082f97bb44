import { isAbsolute } from "node:path";
import type { z } from "zod";
import { machineId } from "./machine.ts";
import type { placeSchema } from "./place-schema.ts";
import { pathProject, repositoryAround, workspace } from "./repository.ts";
import type { Settings } from "./settings.ts";

/** Where a caller stands. It is only ever the caller's claim, and may come from another machine. */
export type Place = z.output<typeof placeSchema>;

/** The request header that carries a place to a server. */
export const PLACE_HEADER = "cairn-place";

/** A shell turns an unquoted `~/code/api` into a whole path. */
const asProject = (name: string): string => (isAbsolute(name) ? pathProject(name) : name);

/** Where this process stands. A `command` heeds the repository around it whatever its project, and others only under `auto`. */
export function placeOf(
  settings: Pick<Settings, "project" | "agentProjects" | "env" | "server" | "home">,
  env = settings.env(),
  { command = false } = {},
): Place {
  const project = settings.project && asProject(settings.project);
  function repositoryHere(): Place["repository"] {
    const found = repositoryAround(workspace(env));
    return found && settings.server ? { ...found, machineId: machineId(settings.home) } : found;
  }
  if (project === "auto") {
    const agentProjects = settings.agentProjects.map(asProject);
    return { project, agentProjects, repository: repositoryHere() };
  }
  try {
    return { project, repository: command ? repositoryHere() : undefined };
  } catch {
    // A working folder that cannot be read is no reason to fail a command that does not use it.
    return { project };
  }
}

export const placeToHeader = (place: Place): string => Buffer.from(JSON.stringify(place)).toString("base64url");
