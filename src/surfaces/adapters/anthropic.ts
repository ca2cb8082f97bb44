import { CairnError } from "../../base/errors.ts";
import type * as Api from "./anthropic-api.d.ts";
import { type Command, runCommand } from "./anthropic-files.ts";
import { ChatMemory, isMistake } from "./chat-memory.ts";
import { Documents } from "./documents.ts";

/** How often a command is tried, when another writer comes between its read and its write. */
const TRIES = 5;

export const cairnMemoryTool: typeof Api.cairnMemoryTool = (cairn, options) => {
  const memory = new ChatMemory(cairn, options);
  let last: Promise<unknown> = Promise.resolve();

  async function run(command: Command, tries = TRIES): Promise<string> {
    const documents = new Documents(memory);
    try {
      return [await runCommand(documents, command), ...documents.notices].join("\n");
    } catch (error) {
      if (!(error instanceof CairnError)) throw error;
      if (error.code === "document_changed" && tries > 1) return run(command, tries - 1);
      if (isMistake(error)) throw new Error(error.text, { cause: error });
      memory.report(error);
      throw new Error("Memory cannot be used just now. Go on without it, and say so if it matters.", { cause: error });
    }
  }

  return {
    type: "memory_20250818",
    name: "memory",
    parse: (content) => content as Command,
    /** The runner starts a reply's commands all at once, and a later one may build on an earlier. */
    run(command) {
      const result = last.then(() => run(command));
      last = result.catch(() => {});
      return result;
    },
  };
};
