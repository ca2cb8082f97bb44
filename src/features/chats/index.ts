import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { chatAdd, chatPop, chatRead } from "./items.ts";
import { chatItems } from "./tables.ts";

export { chatAdd, chatPop, chatRead };

const ddl = `
  CREATE TABLE chat_items (project_id INTEGER NOT NULL, id INTEGER NOT NULL, added_in INTEGER NOT NULL,
    removed_in INTEGER, origin INTEGER NOT NULL, source TEXT NOT NULL, key TEXT NOT NULL, position INTEGER NOT NULL,
    passage_id INTEGER, item TEXT NOT NULL, PRIMARY KEY (project_id, id, added_in));
  CREATE INDEX chat_items_added ON chat_items (project_id, added_in);
  CREATE INDEX chat_items_removed ON chat_items (project_id, removed_in) WHERE removed_in IS NOT NULL;
  CREATE INDEX chat_items_by_passage_id ON chat_items (project_id, passage_id) WHERE removed_in IS NULL AND passage_id IS NOT NULL;
  CREATE INDEX chat_items_by_source ON chat_items (project_id, source) WHERE removed_in IS NULL AND source IS NOT NULL;
  CREATE INDEX chat_items_by_key ON chat_items (project_id, key) WHERE removed_in IS NULL AND key IS NOT NULL;`;

/** A conversation as a framework replays it to its model, which passages cannot give: they are cut, and only text. */
export const chats: Feature = {
  tables: [chatItems],
  migrations: [{ version: 2, ddl }],
  commands: [chatAdd, chatRead, chatPop],
  needs: [searchService],
};
