import type { Readable } from "node:stream";
import { headingOf, noticeUnread, readCsvRows, type TableKind } from "../csv/rows.ts";
import {
  areLinks,
  type CurriculumColumn,
  type CurriculumEntry,
  HEADINGS,
  isCitation,
  type ParsedCurriculum,
  tagsIn,
} from "./entry.ts";

export const CURRICULUM: TableKind<CurriculumColumn> = {
  headings: HEADINGS,
  suffices: (has) => has.has("topic") && has.size > 1,
  needs: "Begin it with a row that names topic, and any of description, domain, difficulty, tags and prerequisites.",
};

export async function readCsv(stream: Readable, notice: (text: string) => void): Promise<ParsedCurriculum> {
  const draft: ParsedCurriculum = { entries: [], problems: [], linksOnly: false };
  let has = new Map<CurriculumColumn, number>();
  const rows = readCsvRows(stream, CURRICULUM, (header) => {
    has = header.columns;
    if (isCitation(headingOf(header, "prerequisites"), headingOf(header, "topic"))) has.delete("prerequisites");
    draft.singular = headingOf(header, "prerequisites").match(/^(?:prerequisite$|prereq$|source|from)/) !== null;
    noticeUnread(header, notice);
  });
  for await (const { line, ...row } of rows) {
    if ("problem" in row) draft.problems.push({ line, problem: row.problem });
    else if (!row.cells.topic) draft.problems.push({ line, problem: "it names no topic" });
    else {
      const { topic, tags, prerequisites = has.has("prerequisites") ? "" : undefined, ...cells } = row.cells;
      draft.entries.push({ ...cells, line, topic, prerequisites, tags: tags === undefined ? tags : tagsIn(tags) });
    }
  }
  const last = draft.entries.at(-1);
  if (last && isTotal(last)) {
    draft.entries.pop();
    draft.problems.push({ line: last.line, problem: "it looks like a row of totals; if it is a topic, describe it" });
  }
  draft.linksOnly = !has.has("description") && areLinks(draft.entries);
  return draft;
}

function isTotal({ topic, description, prerequisites }: CurriculumEntry): boolean {
  return /^(?:grand )?totals?:?$/i.test(topic) && !description && !prerequisites;
}
