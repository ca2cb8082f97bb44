import type { z } from "zod";
import type { documentList, documentRead, documentWrite } from "../../features/documents/index.ts";
import type { Op } from "../../ops/define.ts";
import type { ChatMemory } from "./chat-memory.ts";

type Result<O extends Pick<Op, "output">> = z.output<O["output"]> & { notices?: string[] };

export type Listed = Result<typeof documentList>["documents"][number];
export type Read = Result<typeof documentRead>["documents"][number];
export type Edit = z.input<typeof documentWrite.input>["edits"][number];

/** As many as `document_read` takes. */
const AT_ONCE = 100;

/** One project's documents, for one piece of work. */
export class Documents {
  /** What Cairn said beside its results. */
  readonly notices = new Set<string>();
  readonly #memory: ChatMemory;

  constructor(memory: ChatMemory) {
    this.#memory = memory;
  }

  async list(prefix: string, query?: string): Promise<Listed[]> {
    const all: Listed[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.#memory.call<Result<typeof documentList>>("documentList", { prefix, query, cursor });
      all.push(...page.documents);
      cursor = page.cursor;
      // The others only tell of the next page.
      if (!cursor) this.#note(page);
    } while (cursor);
    return all;
  }

  async read(name: string): Promise<Read | undefined> {
    for await (const [found] of this.batches([name])) return found;
    return undefined;
  }

  async *batches(names: readonly string[]): AsyncGenerator<Read[]> {
    for (let at = 0; at < names.length; at += AT_ONCE) {
      const input = { names: names.slice(at, at + AT_ONCE) };
      yield this.#note(await this.#memory.call<Result<typeof documentRead>>("documentRead", input)).documents;
    }
  }

  async write(edits: Edit[]): Promise<void> {
    this.#note(await this.#memory.call<Result<typeof documentWrite>>("documentWrite", { edits }));
  }

  #note<T extends { notices?: string[] }>(result: T): T {
    for (const notice of result.notices ?? []) this.notices.add(notice);
    return result;
  }
}
