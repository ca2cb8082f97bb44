import type { SourceInput } from "../../../knowledge/sources/store.ts";
import type { ImportBatch } from "../import-batch.ts";
import type { Fault, Gifts } from "./ledger.ts";
import type { Handles, Link } from "./links.ts";
import type { ReadFile } from "./tables.ts";

/** What was found at one spot. */
export interface Reading {
  spot: string;
  /** Absent if the file has gone. */
  file?: Pick<ReadFile, "stamp" | "hash" | "device">;
  /** The spot that it was renamed from. */
  from?: string;
  fault?: Fault;
  /** Absent if it is unchanged or unreadable. Its `source` is the name that it would get as a new file. */
  content?: SourceInput & { place: string };
  /** Whether that is the last instalment of a text whose others are stored. */
  isRest?: boolean;
  note?: { name: string; records: ImportBatch; handles: Handles; links: Link[]; binding: string };
}

/** A reading beside its row, which becomes the next as the batch is stored. */
export interface FileUpdate extends Reading {
  row: ReadFile;
  gifts: Gifts;
  /** The name that its source is to be given, if the file has been renamed. */
  wanted?: string;
  /** Whether to bring back what someone has removed. */
  afresh: boolean;
}

/** Who wants the files read, which decides what comes back: nothing, what was undone, or forgotten sources too. */
export type Restores = "nothing" | "undone" | "sources";
