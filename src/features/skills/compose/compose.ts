import type { Composed, Script } from "./file.ts";

/** Scripts and the code that uses them, as one Python file. The parsers load on first use. */
export const compose = async (scripts: readonly Script[], code: string): Promise<Composed> =>
  (await import("./file.ts")).composeFile(scripts, code);
