import type { Settings } from "../../../settings/settings.ts";
import type { Composed } from "../compose/file.ts";
import type { Launch } from "./process.ts";

/** One run, ready for the host or the sandbox. */
export interface Task {
  file: Composed;
  uv: string;
  settings: Settings;
  /** The server's own variables, less its credentials. */
  inherited: NodeJS.ProcessEnv;
  /** Those of the environments that it loads. */
  variables: Record<string, string>;
  io: Pick<Launch, "stdout" | "stderr" | "signal">;
}

/** Without these a timeout would lose what Python had buffered, and output might not be UTF-8. */
export const PYTHON_DEFAULTS = { PYTHONUNBUFFERED: "1", PYTHONIOENCODING: "utf-8" };
