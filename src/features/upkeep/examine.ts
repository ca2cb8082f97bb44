import { distinct } from "../../base/lists.ts";
import type { IdKind, View } from "../../graph/view.ts";
import { withoutDismissed } from "./dismissals.ts";
import { examineEntities } from "./entities.ts";
import { examineFacts } from "./facts.ts";
import { type Finding, findingId, type Rows } from "./finding.ts";
import { withoutHarmful } from "./harmful-fixes.ts";
import { examineSecrets } from "./secrets.ts";

/** What is to be reported of these rows, newest first. */
export async function examine(view: View, rows: Rows): Promise<Finding[]> {
  const findings = [
    ...(await examineEntities(view, rows.entities)),
    ...(await examineFacts(view, rows.facts)),
    ...examineSecrets(view, rows),
  ];
  return (await withoutDismissed(view, await withoutHarmful(view, findings))).sort((a, b) => b.at - a.at);
}

/** The rows that a finding's id names. */
export async function rowsNamedBy(view: View, id: string): Promise<Rows> {
  const ids = (kind: IdKind): number[] => distinct(id.split("-", 3).map((part) => view.parseId(kind, part)));
  return {
    entities: await view.find("entities", "id", ids("entity")),
    facts: await view.find("facts", "id", ids("fact")),
    passages: await view.find("passages", "id", ids("passage")),
  };
}

/** The finding of this id, if it still holds. */
export async function recheck(view: View, id: string): Promise<Finding | undefined> {
  return (await examine(view, await rowsNamedBy(view, id))).find((finding) => findingId(view, finding) === id);
}
