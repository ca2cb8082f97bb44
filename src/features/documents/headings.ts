import { z } from "zod";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { iso } from "../../base/time.ts";
import { changesById } from "../../graph/journal.ts";
import type { Source } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";

export const documentHeading = z.object({
  name: z.string(),
  title: z.string().optional(),
  createdAt: z.string(),
  updatedAt: z.string(),
  order: z.int().describe("Higher for a document that was created later in its project"),
});
export type DocumentHeading = z.output<typeof documentHeading>;

/** By name, for the sources that these deliveries make up. */
export async function headingsOf(view: View, deliveries: readonly Source[]): Promise<Map<string, DocumentHeading>> {
  if (deliveries.length === 0) return new Map();
  const rows = await view
    .versions("sources")
    .clearSelect()
    .select((eb) => ["id", eb.fn.min("added_in").as("added_in")])
    .where("id", "in", idsOf(deliveries))
    .groupBy("id")
    .execute();
  const created = byId(rows);
  const changes = byId(await changesById(view, distinct([...rows, ...deliveries].map((row) => row.added_in))));
  const when = (change = 0): string => iso(changes.get(change)?.at ?? 0);
  return new Map(
    [...groupBy(deliveries, (row) => row.name)].map(([name, own]) => {
      const order = own.reduce((least, { id }) => Math.min(least, id), Number.POSITIVE_INFINITY);
      const title = own.findLast((row) => row.title !== null)?.title ?? undefined;
      const updatedAt = when(own.reduce((latest, row) => Math.max(latest, row.added_in), 0));
      return [name, { name, title, createdAt: when(created.get(order)?.added_in), updatedAt, order }];
    }),
  );
}
