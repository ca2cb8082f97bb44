import { stringify } from "csv-stringify/sync";
import { chunks, distinct } from "../../../base/lists.ts";
import { count, digest, quoted } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import {
  dayOf,
  findStudent,
  LEARNER,
  loadTopics,
  localDate,
  startOfDay,
  studySettings,
  studyTime,
  type Topic,
} from "../../learning/index.ts";
import type { Exporter } from "./format.ts";

const PAGE = 1000;
const HEADER = [
  "separator:Tab",
  "html:true",
  "notetype:Basic",
  "columns:Front\tBack\tTags\tGUID",
  "tags column:3",
  "guid column:4",
];

/** Besides HTML, Anki acts on `[sound:…]`, `[latex]`, `{{c1::…}}` and the like, but not when they are written as entities. */
function asHtml(text: string): string {
  return text
    .replace(/[&<>\u2028\u2029]/g, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/\[(?=\/?(?:sound:|anki:|latex\]|\$|type:|\[))|\{(?=\{)/gi, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/\r\n?|\n/g, "<br>");
}

function noteOf({ name, entity, row, description, tags, student }: Topic, project: string): string[] {
  // Spaces divide tags.
  const words = distinct(["cairn", row.domain, ...tags]).map((tag) => tag.trim().replace(/[\s\p{Cc}]+/gu, "_"));
  // The id outlasts a rename, and the time tells it from the same id in another store.
  const guid = digest(JSON.stringify([project, entity.id, row.created_at, student]));
  return [asHtml(name), asHtml(description ?? ""), words.join(" "), guid];
}

async function dueBy(view: View, student: string, ms: number): Promise<number[]> {
  const due = view
    .open("progress")
    .where("student", "=", student)
    .where("due_at", "is not", null)
    .where("due_at", "<=", ms);
  const rows = await due.clearSelect().select("entity_id").orderBy("due_at").orderBy("entity_id").execute();
  return rows.map((row) => row.entity_id);
}

/** A note for each topic that is due, longest due first, in the text format of Anki 2.1.54 and later. */
export const ankiExporter: Exporter = {
  mediaType: "text/plain",
  extension: "txt",
  toStream: ({ graph, output, notice }, { student: given, date }) =>
    graph.read(async (view) => {
      const { timeZone } = await studySettings(view);
      const { name: student, hint } = await findStudent(view, given);
      const at = studyTime(date, timeZone, view.now, "date");
      const due = await dueBy(
        view,
        student,
        date?.includes(":") ? at : startOfDay(dayOf(at, timeZone) + 1, timeZone) - 1,
      );
      let blank = 0;
      await output(HEADER.map((line) => `#${line}\n`).join(""));
      for (const page of chunks(due, PAGE)) {
        const topics = await loadTopics(view, page, student);
        blank += topics.filter(({ description }) => !description).length;
        // Unquoted, a line that starts with # is a comment.
        await output(
          stringify(
            topics.map((topic) => noteOf(topic, view.project.name)),
            { delimiter: "\t", quoted: true },
          ),
        );
      }
      if (blank > 0) notice(`${count(blank, "card")} will have an empty back. Give each topic a description.`);
      const exported = { entities: due.length, relations: 0, notes: due.length };
      if (due.length > 0) return exported;
      const who = student === LEARNER ? "the project's own learner" : quoted(student);
      const hasStudied = await view.open("progress").where("student", "=", student).limit(1).executeTakeFirst();
      notice(
        hasStudied
          ? `Nothing is due for ${who} by ${localDate(at, timeZone)}. Give a later --date.`
          : `Nothing has been recorded for ${who}.${hint || " Name a student with --student."}`,
      );
      return exported;
    }),
};
