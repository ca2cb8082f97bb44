import { existing, type Importing, type ImportRule } from "../../graph/import-rule.ts";
import { cells } from "../../graph/table.ts";
import { tolerateCycles } from "./cycles.ts";
import { learnerOf, reschedule } from "./reschedule.ts";
import type { ReviewRow, StudySettingsRow, TopicRow } from "./tables.ts";

/** An entity that is a topic here stays as it is. A new topic whose slug is taken gets its own id on the end. */
export const importedTopics: ImportRule<TopicRow> = {
  async prepare(rows, importing) {
    tolerateCycles(importing.tx);
    const own = await existing(importing, "topics", "entity_id", cells(rows, "entity_id"));
    const known = new Map(own.map((row) => [row.entity_id, row.id]));
    const taken = new Set(cells<string>(await existing(importing, "topics", "slug", cells(rows, "slug")), "slug"));
    return (row) => {
      const id = known.get(row.entity_id);
      if (id !== undefined) return { known: id };
      return { add: taken.has(row.slug) ? { ...row, slug: `${row.slug}_${row.id}` } : row };
    };
  },
};

/** A student who had progress here, and now has more reviews, gets the schedule that all of them give. */
export async function replayMerged(added: ReviewRow[], importing: Importing): Promise<void> {
  const learners = new Set(added.map(learnerOf));
  const own = await existing(importing, "progress", "entity_id", cells(added, "entity_id"));
  const merged = own.filter((row) => learners.has(learnerOf(row)));
  await reschedule(importing.tx, merged);
}

export const importedSettings: ImportRule<StudySettingsRow> = {
  async prepare(_, { tx }) {
    const own = await tx.open("study_settings").executeTakeFirst();
    return ({ scheduler, retention, time_zone }) =>
      own?.scheduler === scheduler && own.retention === retention && own.time_zone === time_zone
        ? { known: own.id }
        : { skip: `the file's study settings (${scheduler}). This project keeps its own: see cairn scheduler` };
  },
};
