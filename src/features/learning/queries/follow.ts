import { sql } from "kysely";
import { distinct, groupBy } from "../../../base/lists.ts";
import type { Versioned } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Delta, RowChange } from "../../../graph/writer.ts";
import { MASTERED } from "../topic.ts";
import { isPrerequisite, linkTypeOf, prerequisiteLinks } from "./links.ts";
import { BLANK, keyOf, notOverridden, type StudyRank, standingsOf, WEAK } from "./standings.ts";

/** The most rows that a student has before getting one for every topic, and so the most that a search passes over. */
const FEW = 250;
const KEY = ["project_id", "student", "entity_id"] as const;

/** Both sides of each change that alters what `matters`. */
function altered<Row>(changes: RowChange<Row>[], matters: (row: Row) => unknown[]): Row[] {
  return changes.flatMap(({ before, after }) => {
    const same = before && after && JSON.stringify(matters(before)) === JSON.stringify(matters(after));
    return same ? [] : distinct([before, after]);
  });
}

/** Rows are worked out afresh from the tables, never adjusted, so the order in which changes arrive does not matter. */
export async function followStandings(view: View, delta: Delta): Promise<void> {
  const topics = distinct(altered(delta.topics, (row) => [row.entity_id, row.domain]).map((row) => row.entity_id));
  const links = altered(delta.facts, (row) => [row.subject_id, row.object_id, linkTypeOf(row)]).filter(isPrerequisite);
  const around = [...(await prerequisiteLinks(view, "to", topics)), ...(await prerequisiteLinks(view, "from", topics))];
  const reshaped = distinct([
    ...topics,
    ...links.flatMap((fact) => [fact.subject_id, fact.object_id]),
    ...around.flatMap(({ from, to }) => [from, to]),
  ]);
  const moved = altered(delta.progress, (row) => [row.entity_id, row.student, row.mastery]);
  if (reshaped.length + moved.length === 0) return;

  const students = await enrol(view, distinct(moved.map((row) => row.student)).map(keyOf));
  if (reshaped.length > 0) {
    await reshape(view, reshaped, [...students.keys()]);
    await restate(view, reshaped, students);
  }
  const crossed = altered(delta.progress, (row) => [row.entity_id, row.student, row.mastery >= MASTERED]);
  for (const [student, rows] of groupBy(moved, (row) => row.student)) {
    const keys = crossed.filter((row) => row.student === student && row.mastery >= MASTERED);
    const unlocked = await prerequisiteLinks(view, "from", distinct(keys.map((row) => row.entity_id)));
    const ids = distinct([...rows.map((row) => row.entity_id), ...unlocked.map(({ to }) => to)]);
    await restate(view, ids, new Map([...students].filter(([key]) => key === keyOf(student))));
  }
}

/** All students, and whether each is complete. */
export async function studentsOf({ session, project }: View): Promise<Map<string, number>> {
  const rows = session.sql.selectFrom("standing_students").selectAll().where("project_id", "=", project.id);
  return new Map((await rows.execute()).map((row) => [row.student, row.complete]));
}

export function setEnrolled({ session, project }: View, students: string[], complete: number): Promise<void> {
  const rows = students.map((student) => ({ project_id: project.id, student, complete }));
  return session.insert("standing_students", rows, ["project_id", "student"]);
}

/** All students, these among them. */
async function enrol(view: View, keys: string[]): Promise<Map<string, number>> {
  const students = await studentsOf(view);
  const added = keys.filter((key) => !students.has(key));
  await setEnrolled(view, added, 0);
  for (const key of added) students.set(key, 0);
  return students;
}

/** Renews the blank rows of these entities, and drops everyone's for those that are not topics. */
async function reshape(view: View, ids: number[], students: string[]): Promise<void> {
  const { session, project } = view;
  const topics = await view.find("topics", "entity_id", ids);
  const kept = new Set(topics.map((row) => row.entity_id));
  const gone = ids.filter((id) => !kept.has(id));
  if (gone.length > 0) {
    const rows = session.sql.deleteFrom("standings").where("project_id", "=", project.id);
    for (const key of [BLANK, ...students])
      await rows.where("entity_id", "in", gone).where("student", "=", key).execute();
  }
  await session.insert("standings", await blankRows(view, topics), KEY);
}

export async function blankRows(view: View, topics: Versioned["topics"][]): Promise<StudyRank[]> {
  const ids = distinct(topics.map((row) => row.entity_id));
  const needy = new Set((await prerequisiteLinks(view, "to", ids)).map(({ to }) => to));
  const leaving = groupBy(await prerequisiteLinks(view, "from", ids), ({ from }) => from);
  // In the middle of a merge, an entity may have two rows.
  return [...new Map(topics.map((row) => [row.entity_id, row.domain]))].map(([entity_id, domain]): StudyRank => {
    const blocks = leaving.get(entity_id)?.length ?? 0;
    const blank = { project_id: view.project.id, student: BLANK, entity_id, mastery: 0, started: 0 };
    const flags = { gap: Number(blocks > 0), ready: Number(!needy.has(entity_id)) };
    return { ...blank, domain: domain && keyOf(domain), blocks, ...flags };
  });
}

/** Renews these students' rows, from the blank ones and their progress. */
async function restate(view: View, ids: number[], students: Map<string, number>): Promise<void> {
  if (students.size === 0) return;
  const blanks = await standingsOf(view, BLANK).where("entity_id", "in", ids).execute();
  const rowsFor = await studentRows(view, blanks);
  for (const [student, complete] of students) {
    await view.session.insert("standings", rowsFor(student), KEY);
    if (!complete) await completeIfMany(view, student);
  }
}

/** Gives any student's row for each of these blank ones. */
export async function studentRows(view: View, blanks: StudyRank[]): Promise<(student: string) => StudyRank[]> {
  const ids = blanks.map((row) => row.entity_id);
  const links = await prerequisiteLinks(view, "to", ids);
  const needs = groupBy(links, ({ to }) => to);
  const progress = await view.find("progress", "entity_id", distinct([...ids, ...links.map(({ from }) => from)]));
  const byStudent = new Map([...groupBy(progress, (row) => row.student)].map(([name, rows]) => [keyOf(name), rows]));
  return (student) => {
    const masteries = new Map(byStudent.get(student)?.map((row) => [row.entity_id, row.mastery]));
    const mastered = (id: number): boolean => (masteries.get(id) ?? 0) >= MASTERED;
    return blanks.map((blank): StudyRank => {
      const id = blank.entity_id;
      const mastery = masteries.get(id) ?? 0;
      const ready = Number(!mastered(id) && (needs.get(id) ?? []).every(({ from }) => mastered(from)));
      const gap = Number(blank.blocks > 0 && mastery < WEAK);
      return { ...blank, student, mastery, started: Number(masteries.has(id)), gap, ready };
    });
  };
}

async function completeIfMany(view: View, student: string): Promise<void> {
  if (!(await standingsOf(view, student).limit(1).offset(FEW).executeTakeFirst())) return;
  const copied = ["project_id", "entity_id", "domain", "blocks", "mastery", "started", "gap", "ready"] as const;
  const rest = standingsOf(view, BLANK).where(notOverridden(student)).clearSelect();
  await view.session.sql
    .insertInto("standings")
    .columns([...copied, "student"])
    .expression(rest.select(copied).select(sql<string>`cast(${student} as text)`.as("student")))
    .execute();
  await setEnrolled(view, [student], 1);
}
