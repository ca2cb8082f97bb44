import envPaths from "env-paths";
import { absolutePath } from "../base/paths.ts";

/** Cairn's folder. */
export function homeOf(given: unknown, env: NodeJS.ProcessEnv): string {
  return absolutePath(String(given || env.CAIRN_HOME || envPaths("cairn", { suffix: "" }).data));
}
