import { type Check, check, note, ok, problem, type Verdict } from "../../base/checks.ts";
import { count, quoted, some } from "../../base/text.ts";
import type { Database } from "../../db/database.ts";
import { isScrubPending } from "../../db/scrub.ts";
import type { Derived } from "../../graph/derived.ts";
import { withFewUsers } from "../../graph/project-lists.ts";
import { listProjects } from "../../graph/projects.ts";
import { auditProject, isNewer, isOutdated, viewOf } from "../../graph/rebuild.ts";
import type { Project } from "../../graph/schema.ts";
import type { Progress } from "../../ops/define.ts";
import { isDraft } from "../transfer/index.ts";
import { breaches, journalRules, referenceRules } from "./consistency.ts";
import { checkJobs } from "./jobs.ts";

const RESTORE =
  "Cairn cannot work these out again. Restore a backup, or save what can be read with `cairn export --format memory` and import that into a new project.";

const RULES = [
  { name: "references", rules: referenceRules, sound: "All that the rows refer to is there." },
  { name: "journal", rules: journalRules, sound: "It accounts for every version of every row." },
];

async function checkRules(
  db: Database,
  projects: Project[],
  { name, rules, sound }: (typeof RULES)[number],
  progress: Report,
): Promise<Verdict> {
  const lines: string[] = [];
  for (const project of projects) {
    const message = `Checking ${name} in ${quoted(project.name)}`;
    const found = await db.readLong(async (session) => {
      const view = await viewOf(session, project);
      return view ? breaches(view, rules(view), (done, total) => progress({ message, done, total })) : [];
    });
    if (found.length > 0) lines.push(`In ${quoted(project.name)}: ${some(found, 5)}.`);
  }
  return lines.length > 0 ? problem(lines.join(" "), RESTORE) : ok(sound);
}

async function checkIndex(db: Database, projects: Project[], index: Derived, progress: Report): Promise<Verdict> {
  if (projects.some((project) => isNewer(project, index)))
    return note("It is from a newer Cairn, and this one cannot write to it.", "Upgrade Cairn.");
  if (projects.some((project) => isOutdated(project, index)))
    return note("It is from an older Cairn. The next start brings it up to date.");
  const lines: string[] = [];
  for (const project of projects) {
    const message = `Checking ${index.name} in ${quoted(project.name)}`;
    progress({ message, done: 0, total: 1 });
    const wrong = await auditProject(db, project, index, {
      onStep: (done, total) => progress({ message, done, total }),
    });
    for (const [table, entries] of wrong) lines.push(`${count(entries, "row")} of ${table} in ${quoted(project.name)}`);
  }
  return lines.length > 0
    ? problem(`Missing or wrong: ${some(lines, 10)}.`, "Run: cairn reindex")
    : ok("Matches the rows.");
}

export type Report = (progress: Progress) => void;

export async function checkContents(
  db: Database,
  derived: readonly Derived[],
  progress: Report,
  visible?: readonly string[],
  allProjects = false,
): Promise<Check[]> {
  const found = await db.read(async (session) =>
    allProjects ? { projects: await listProjects(session), skipped: 0 } : withFewUsers(session, visible),
  );
  const projects = found.projects.filter(({ name }) => visible?.includes(name) ?? true);
  // Half of a history is bound to refer to the other half.
  const [whole, drafts] = [projects.filter((one) => !isDraft(one)), projects.filter(isDraft)];
  const checks: Check[] = [];
  if (visible)
    checks.push({
      name: "projects",
      ...note(`Only ${some(visible.map(quoted))} were checked.`, "For all, the owner adds --as-owner."),
    });
  else if (found.skipped > 0)
    checks.push({
      name: "projects",
      ...note(`The projects of ${count(found.skipped, "user")} were not checked.`, "For all, add --all-projects."),
    });
  for (const set of RULES) checks.push(await check(set.name, () => checkRules(db, whole, set, progress)));
  checks.push(await check("jobs", () => db.read((session) => checkJobs(session, visible))));
  if (await db.read(isScrubPending)) {
    const fix = "The next start of Cairn removes it, or run: cairn erase --finish";
    checks.push({
      name: "erase",
      ...problem("Text that was erased or deleted is still in the database's files.", fix),
    });
  }
  for (const { name } of drafts) {
    const fix = `If it is not running, import the file again to finish it, or run: cairn project delete ${name} --confirm`;
    checks.push({ name: "import", ...note(`An import has not finished. Its rows wait in ${quoted(name)}.`, fix) });
  }
  for (const index of derived)
    checks.push(await check(`index: ${index.name}`, () => checkIndex(db, projects, index, progress)));
  return checks;
}
