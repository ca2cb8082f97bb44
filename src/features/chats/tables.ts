import { content, opaque } from "../../db/table.ts";
import { belongsTo, belongsToSource, position, type VersionOf, versionedTable } from "../../graph/table.ts";

const chatItem = {
  source: belongsToSource(),
  /** A digest of the source and the caller's ref. */
  key: opaque(),
  position: position(),
  /** Where what it says begins, if it says anything. */
  passage_id: belongsTo("passages").nullable(),
  item: content().json(),
};
export type ChatItem = VersionOf<typeof chatItem>;

declare module "../../graph/schema.ts" {
  interface Versioned {
    chat_items: ChatItem;
  }
}

export const chatItems = versionedTable({
  name: "chat_items",
  columns: chatItem,
  unique: [["key"]],
  summary: { noun: "chat item", unless: ["passages"] },
});
