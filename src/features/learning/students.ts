import { CairnError } from "../../base/errors.ts";
import { quoted, some } from "../../base/text.ts";
import type { View } from "../../graph/view.ts";
import { meantBy, plain } from "./spelling.ts";
import { LEARNER } from "./topic.ts";

interface Student {
  /** As it is stored, or as given for a newcomer. */
  name: string;
  isNew: boolean;
  /** A question that names a like student, with a space before it, or nothing. */
  hint: string;
}

/** By exact name, then ignoring case, spacing and Unicode form, as entities are found. */
export async function findStudent(view: View, given = LEARNER): Promise<Student> {
  const known = (name: string): Student => ({ name, isNew: false, hint: "" });
  if (plain(given) === LEARNER) return known(LEARNER);
  const rows = view.open("progress").clearSelect().select("student");
  // The index of due dates answers the usual case without reading everyone's progress.
  const scheduled = rows.where("student", "=", given).where("due_at", "is not", null);
  if (await scheduled.orderBy("due_at").limit(1).executeTakeFirst()) return known(given);
  const others = rows.where("student", "!=", LEARNER).distinct().orderBy("student");
  const names = (await others.execute()).map(({ student }) => student);
  const candidates = names.includes(given) ? [given] : names.filter((name) => plain(name) === plain(given));
  if (candidates.length > 1) {
    throw new CairnError("ambiguous_name", {
      kind: "conflict",
      message: `The student ${quoted(given)} could be ${some(candidates.map(quoted))}.`,
      fix: "Give one of those names exactly.",
      details: { name: given, candidates },
    });
  }
  if (candidates[0] !== undefined) return known(candidates[0]);
  const meant = meantBy(given, names);
  return { name: given, isNew: true, hint: meant ? ` Did you mean ${quoted(meant)}?` : "" };
}
