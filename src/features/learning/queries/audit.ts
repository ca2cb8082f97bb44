import { chunks, distinct } from "../../../base/lists.ts";
import { type Audit, byIds, type Derived, type IdRange, within } from "../../../graph/derived.ts";
import { blankRows, setEnrolled, studentRows, studentsOf } from "./follow.ts";
import { BLANK, keyOf, type StudyRank, standingsOf } from "./standings.ts";

const IDS_A_STEP = 16_384;
const TOPICS_AT_ONCE = 500;

/** Everyone who has progress or standings is enrolled. */
async function auditStudents(audit: Audit): Promise<void> {
  const { view } = audit;
  const { session, project } = view;
  const learners = await view.open("progress").clearSelect().select("student").distinct().execute();
  const rows = session.sql.selectFrom("standings").where("project_id", "=", project.id);
  const ranked = await rows.select("student").distinct().execute();
  const enrolled = await studentsOf(view);
  const missing = distinct([
    ...learners.map(({ student }) => keyOf(student)),
    ...ranked.map(({ student }) => student),
  ]).filter((student) => student !== BLANK && !enrolled.has(student));
  await audit.found("standing_students", missing.length, () => setEnrolled(view, missing, 0));
}

const saysMore = (own: StudyRank, blank: StudyRank | undefined): boolean =>
  (["mastery", "started", "gap", "ready"] as const).some((column) => own[column] !== blank?.[column]);

async function auditTopics(audit: Audit, [start, end]: IdRange): Promise<void> {
  const { view } = audit;
  const inRange = view.open("topics").where(within("entity_id", [start, end]));
  const all = await inRange.orderBy("entity_id").execute();
  const groups = all.length > 0 ? [...chunks(all, TOPICS_AT_ONCE)] : [[]];
  const students = await studentsOf(view);
  for (const [at, topics] of groups.entries()) {
    const range: IdRange = [at === 0 ? start : (topics[0]?.entity_id ?? start), groups[at + 1]?.[0]?.entity_id ?? end];
    const storedFor = (student: string): Promise<StudyRank[]> =>
      standingsOf(view, student).where(within("entity_id", range)).execute();
    const blanks = await blankRows(view, topics);
    await audit.compare("standings", ["student", "entity_id"], blanks, await storedFor(BLANK));

    const rowsFor = await studentRows(view, blanks);
    for (const [student, complete] of students) {
      const stored = await storedFor(student);
      const held = new Set(stored.map((row) => row.entity_id));
      // Until a student is complete, a blank row stands in for any that would say the same.
      const expected = rowsFor(student).filter(
        (row, index) => complete || held.has(row.entity_id) || saysMore(row, blanks[index]),
      );
      await audit.compare("standings", ["student", "entity_id"], expected, stored);
    }
  }
}

export const standingsIndex: Derived = {
  name: "standings",
  version: 1,
  steps: (view) => [auditStudents, ...byIds(view, IDS_A_STEP, auditTopics)],
};
