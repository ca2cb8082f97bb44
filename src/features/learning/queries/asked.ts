import { byText } from "../../../base/lists.ts";
import { quoted, some } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { plain } from "../spelling.ts";
import { findStudent } from "../students.ts";
import { type StudyTime, studyTimeOf } from "./study-time.ts";

/** Whose standing a read asks about, in which domain, and when. */
export interface Asked {
  student: string;
  domain?: string;
  studyTime: StudyTime;
}

type Notice = (text: string) => void;

export async function asked(
  view: View,
  given: { student?: string; domain?: string; at?: string },
  notice: Notice,
): Promise<Asked> {
  const studyTime = await studyTimeOf(view, given.at);
  const { name: student, isNew, hint } = await findStudent(view, given.student);
  // A misspelt student would look like a beginner but for the notice.
  if (isNew) notice(`Nothing is recorded for ${quoted(student)} yet.${hint}`);
  return { student, studyTime, domain: given.domain && (await storedDomain(view, given.domain, notice)) };
}

/** The stored spelling of a domain. An unknown one would look like a subject with nothing to do, but for the notice. */
async function storedDomain(view: View, given: string, notice: Notice): Promise<string> {
  const rows = view.open("topics").clearSelect().select("domain");
  if (await rows.where("domain", "=", given).limit(1).executeTakeFirst()) return given;
  const domains = (await rows.distinct().execute()).flatMap(({ domain }) => domain || []).sort(byText);
  const meant = domains.find((domain) => plain(domain) === plain(given));
  if (meant) return meant;
  const known = domains.length > 0 ? ` Give one of: ${some(domains.map(quoted))}.` : "";
  notice(`No topic has the domain ${quoted(given)}.${known}`);
  return given;
}
