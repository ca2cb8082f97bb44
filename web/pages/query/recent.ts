import type { Params } from "../../lib/route.ts";
import { storedJson } from "../../lib/storage.ts";

/** A query as the address holds it. `parameters` is JSON, as it was typed. */
export type Question = { q: string; parameters: string; asOf: string };

type Entry = Question & { project: string };

const MOST = 10;
const saved = storedJson<Entry[]>("queries", []);

export const questionOf = ({ q = "", parameters = "", asOf = "" }: Params): Question => ({ q, parameters, asOf });

/** Newest first. */
export const recent = (project: string): Question[] =>
  saved.value.filter((entry) => entry.project === project).map(questionOf);

export function setRecent(project: string, questions: Question[]): void {
  const others = saved.value.filter((entry) => entry.project !== project);
  saved.value = [...questions.slice(0, MOST).map((one) => ({ ...one, project })), ...others];
}

export function addRecent(project: string, question: Question): void {
  setRecent(project, [question, ...recent(project).filter(({ q }) => q !== question.q)]);
}
