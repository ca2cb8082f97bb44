// What mem0's `get_all` returns, saved as JSON: a list of memories, or pages of them under `results`.
import { z } from "zod";
import { asUtf8 } from "../../../../base/decode.ts";
import { LIMITS } from "../../../../base/limits.ts";
import { distinct } from "../../../../base/lists.ts";
import { tryParseTime } from "../../../../base/time.ts";
import { isRecord } from "../../../../ops/arguments.ts";
import type { Skipped } from "../../import-summary.ts";
import { readJsonValues } from "../json-values.ts";

const filled = z.string().regex(/\S/);
/** A number that is too large has lost digits, and so could name another user. */
const id = z.union([z.string(), z.int().transform(String)]).nullish();
const time = z
  .string()
  .refine((text) => text === "" || tryParseTime(text) !== undefined)
  .nullish();

const memorySchema = z.object({
  id,
  memory: filled.refine((text) => Buffer.byteLength(text) <= LIMITS.fact.most),
  metadata: z.record(z.string(), z.unknown()).nullish(),
  categories: z.array(z.string()).nullish(),
  created_at: time,
  updated_at: time,
  expiration_date: time,
  user_id: id,
  agent_id: id,
  app_id: id,
  run_id: id,
  actor_id: id,
  role: id,
  attributed_to: id,
});

const name = filled.refine((text) => Buffer.byteLength(text) <= LIMITS.name.most);
const relationSchema = z.object({ source: name, relationship: name, target: name });

const EXPECTED: Record<string, string> = {
  memory: `text that is not blank, within the limit of ${LIMITS.fact.label}`,
  metadata: "an object",
  categories: "a list of texts",
  created_at: "a time in ISO 8601",
  updated_at: "a time in ISO 8601",
  expiration_date: "a date in ISO 8601",
};

/** `what` names it in a report, since a whole export is often one line. */
export type Entry = { line: number; what: string; user?: string } & (
  | { memory: z.output<typeof memorySchema> }
  | { relation: z.output<typeof relationSchema> }
);

/** The JavaScript packages write `userId` and `createdAt`. */
const inSnakeCase = (fields: object): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [
      key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      value,
    ]),
  );

export class Export {
  readonly entries: Entry[] = [];
  readonly skipped: Skipped[] = [];
  /** The most memories that a page says there are, if it says that another follows. */
  promised = 0;
  memories = 0;
  #relations = 0;

  static async read(chunks: AsyncIterable<Buffer>): Promise<Export> {
    const found = new Export();
    for await (const read of readJsonValues(asUtf8(chunks), "document")) {
      if ("value" in read) found.#take(read.value, read.line);
      else found.skipped.push({ line: read.line, reason: read.problem });
    }
    return found;
  }

  #take(value: unknown, line: number): void {
    if (!isRecord(value) || !Array.isArray(value.results)) return void this.#memory(value, line);
    if (value.next && typeof value.count === "number") this.promised = Math.max(this.promised, value.count);
    const users = distinct(value.results.map((one) => this.#memory(one, line)));
    for (const one of Array.isArray(value.relations) ? value.relations : []) this.#relation(one, users, line);
  }

  /** Returns whose it is, or "" if it names no user. */
  #memory(value: unknown, line: number): string | undefined {
    const what = `memory ${++this.memories}`;
    const { data: memory, error } = memorySchema.safeParse(isRecord(value) ? inSnakeCase(value) : {});
    if (memory) {
      this.entries.push({ line, what, user: memory.user_id || undefined, memory });
      return memory.user_id ?? "";
    }
    const field = String(error.issues[0]?.path[0]);
    this.skipped.push({ line, reason: `in ${what}, "${field}" must be ${EXPECTED[field] ?? "text"}` });
    return isRecord(value) ? String(inSnakeCase(value).user_id ?? "") : undefined;
  }

  /** A relation names no user, so it is that of the memories that it came with. */
  #relation(value: unknown, users: string[], line: number): void {
    const what = `relation ${++this.#relations}`;
    const fields = isRecord(value) ? { target: value.destination, ...value } : {};
    const { data: relation } = relationSchema.safeParse(fields);
    if (relation && users.length < 2)
      return void this.entries.push({ line, what, user: users[0] || undefined, relation });
    const reason = relation
      ? `${what} came with the memories of several users, so it is not known whose it is; export each user by themselves`
      : `${what} needs a source, a relationship and a target, within the limit of ${LIMITS.name.label}`;
    this.skipped.push({ line, reason });
  }
}
