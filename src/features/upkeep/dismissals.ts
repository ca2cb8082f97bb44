import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import type { Content, Entity, Fact, Passage } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Finding, Rows } from "./finding.ts";
import type { Dismissal } from "./tables.ts";

type About = Pick<Finding, "kind"> & Partial<Rows>;

export function dismissalOf({ kind, entities = [], facts = [], passages = [] }: About): Content<"dismissals"> {
  const [entity_id = null, other_entity_id = null] = idsOf(entities);
  const [fact_id = null, other_fact_id = null] = idsOf(facts);
  return { kind, entity_id, other_entity_id, fact_id, other_fact_id, passage_id: passages[0]?.id ?? null };
}

const idsIn = (row: Content<"dismissals">): number[] =>
  distinct([row.entity_id, row.other_entity_id, row.fact_id, row.other_fact_id, row.passage_id]);

/** The same whichever way round the fix is. */
const keyOf = (row: Content<"dismissals">): string => `${row.kind} ${idsIn(row).sort()}`;

/** Tells the dismissals that name the same as a finding, for findings about these rows. */
export async function dismissalsAbout(view: View, about: Partial<Rows>[]): Promise<(finding: About) => Dismissal[]> {
  const ids = (table: keyof Rows): number[] => distinct(about.flatMap((rows) => idsOf(rows[table] ?? [])));
  const rows = [
    ...(await view.find("dismissals", "entity_id", ids("entities"))),
    ...(await view.find("dismissals", "fact_id", ids("facts"))),
    ...(await view.find("dismissals", "passage_id", ids("passages"))),
  ];
  const byKey = groupBy(rows, keyOf);
  return (finding) => byKey.get(keyOf(dismissalOf(finding))) ?? [];
}

/** It speaks of the words that the owner saw: a reworded fact, or an entity that may have gained a key, is news. */
function covers({ origin }: Dismissal, { kind, entities = [], facts = [] }: Finding): boolean {
  return (
    facts.every((fact) => fact.learned_in <= origin) &&
    (kind !== "secret" || entities.every((entity) => entity.origin <= origin))
  );
}

export async function withoutDismissed(view: View, findings: Finding[]): Promise<Finding[]> {
  const dismissals = await dismissalsAbout(view, findings);
  return findings.filter((finding) => !dismissals(finding).some((row) => covers(row, finding)));
}

/** What these dismissals were about, where that is all still there. Each is `at` its dismissal. */
export async function dismissedBy(view: View, rows: Dismissal[]): Promise<Finding[]> {
  const ids = distinct(rows.flatMap(idsIn));
  const entities = byId(await view.find("entities", "id", ids));
  const facts = byId(await view.find("facts", "id", ids));
  const passages = byId(await view.find("passages", "id", ids));
  return rows.flatMap((row) => {
    const own = idsIn(row);
    const among = <Row extends Entity | Fact | Passage>(found: Map<number, Row>): Row[] =>
      own.flatMap((id) => found.get(id) ?? []);
    const about = { entities: among(entities), facts: among(facts), passages: among(passages) };
    const finding: Finding = {
      kind: row.kind,
      at: row.id,
      reason: "Dismissed as a false alarm.",
      dismissed: true,
      ...about,
    };
    const isWhole = own.length > 0 && Object.values(about).flat().length === own.length;
    return isWhole && covers(row, finding) ? finding : [];
  });
}
