import { z } from "zod";
import { moment } from "../../base/time.ts";
import { changes } from "../../graph/journal.ts";
import type { Change } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { headlineOf } from "./headline.ts";
import { summarize } from "./summaries.ts";
import { writerOf } from "./writers.ts";

export const changeEntry = z.object({
  id: z.string(),
  at: z.string(),
  writer: z.string(),
  continuedBy: z.string().optional().describe("Who wrote its later parts, as an extractor does after an ingest"),
  connection: z.string(),
  operation: z.string(),
  summary: z.string(),
  undoneBy: z.string().optional(),
});

export async function showChange(view: View, change: Change): Promise<z.output<typeof changeEntry>> {
  const others = changes(view).where("parent_id", "=", change.id).where("client", "!=", change.client);
  const other = await others.limit(1).executeTakeFirst();
  return {
    id: view.publicId("change", change.id),
    at: moment(change.at).text,
    writer: writerOf(change),
    continuedBy: other?.client,
    connection: change.connection,
    operation: change.operation,
    summary: await summarize(view, change),
    undoneBy: change.undone_by === null ? undefined : view.publicId("change", change.undone_by),
  };
}

export const withHeadline = changeEntry.extend({ headline: z.string().describe("What it did, in a person's words") });

export async function showWithHeadline(view: View, change: Change): Promise<z.output<typeof withHeadline>> {
  return { ...(await showChange(view, change)), headline: await headlineOf(view, change) };
}
