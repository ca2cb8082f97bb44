import { call, Failure } from "./api.ts";

/** The server takes a name that exists for success, which a person who asked for a new project must hear of. */
export async function createProject(name: string): Promise<void> {
  if ((await call("projectCreate", { name })).created) return;
  throw new Failure("project_exists", `There is already a project named “${name}”.`, "Choose another name.", { name });
}
