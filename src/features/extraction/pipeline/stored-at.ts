import { distinct } from "../../../base/lists.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";

/** When the last of these passages was stored. That stands for the date of a text that has none, however late it is read. */
export async function storedAt(view: View, passages: readonly Passage[]): Promise<number> {
  const deliveries = await view.find("sources", "id", distinct(passages.map((passage) => passage.source_id)));
  const changes = await changesById(view, distinct(deliveries.map((delivery) => delivery.added_in)));
  return changes.length > 0 ? Math.max(...changes.map(({ at }) => at)) : view.now;
}
