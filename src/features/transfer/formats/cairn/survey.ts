import { isProtected } from "../../../../graph/rules.ts";
import type { Fact, Table } from "../../../../graph/schema.ts";
import { isCounted, isVersioned } from "../../../../graph/table.ts";
import type { Tally } from "../../../../graph/writer.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { describeFile } from "../../import-file.ts";
import { type Amounts, noAmounts } from "../../import-summary.ts";
import type { Batch, ExportFile } from "./file.ts";
import type { Header } from "./lines.ts";
import { kindOf } from "./tables.ts";

/** What a whole, undamaged export holds. */
export interface Survey {
  project: Header["project"];
  sha256: string;
  amounts: Amounts;
  /** Its open rows, as the journal counts them. */
  tally: Tally;
  /** Whether it has a pin, a kept rule, a rejection or a policy: something that binds agents. */
  binding: boolean;
  /** Reads it again, reporting progress. */
  batches(message: string): AsyncGenerator<Batch>;
}

/** Reads the file to its end, so that a bad one is refused before anything is written. */
export async function surveyOf(file: ExportFile, progress: OpContext["progress"]): Promise<Survey> {
  const { size } = await describeFile(file.path);
  async function* batches(message: string): AsyncGenerator<Batch> {
    let reported = 0;
    for await (const batch of file.batches()) {
      yield batch;
      if (batch.bytes - reported < 2 ** 18) continue;
      reported = batch.bytes;
      progress({ message, done: Math.min(batch.bytes, size), total: size });
    }
  }
  const amounts = noAmounts();
  const tally: Tally = {};
  const versioned = file.known.filter(isVersioned);
  let binding = false;
  for await (const { table: definition, rows } of batches("Checking")) {
    if (!isVersioned(definition)) continue;
    const table = definition.name as Table;
    for (const { row } of rows) {
      if (row.removed_in !== null) continue;
      const kind = kindOf(versioned, table, row);
      if (kind) amounts[kind]++;
      tally[table] ??= { added: 0, edited: 0, removed: 0 };
      if (isCounted(versioned, table, row)) tally[table].added++;
      binding ||= table === "rejections" || (table === "facts" && isProtected(row as unknown as Fact));
    }
  }
  const { header, sha256 } = file.whole;
  const { project } = header;
  return { project, sha256, amounts, tally, binding: binding || project.policy !== "open", batches };
}
