import { type RawBuilder, sql } from "kysely";
import { HAND_OFF } from "../../../knowledge/hand-offs.ts";
import { DONE, TASK } from "../../../knowledge/tasks.ts";

// Each is a subquery of one value, which both databases run row by row. An EXISTS could become a join of whole tables.

const isFinished = (entity: string): RawBuilder<boolean> =>
  sql`(lower(${sql.ref(`${entity}.type`)}) = ${TASK} and lower(${sql.ref(`${entity}.tags`)}) like ${`%"${DONE}"%`})`;

/** On `facts`: it is of no finished task, no hand-off, and no part of a skill but its own description. */
export const IS_NEWS = sql<boolean>`(
  (select 1 from entities e where e.project_id = facts.project_id and e.id = facts.subject_id and e.removed_in is null
    and (${isFinished("e")} or e.type = ${HAND_OFF}) limit 1) is null
  and (select 1 from skill_nodes n where n.project_id = facts.project_id and n.entity_id = facts.subject_id
    and n.removed_in is null and (facts.predicate = 'CONTAINS' or (n.kind <> 'SKILL' and facts.id in (n.description_id, n.body_id)
      and (select 1 from facts c where c.project_id = n.project_id and c.object_id = n.entity_id and c.removed_in is null
        and c.predicate = 'CONTAINS' limit 1) is not null)) limit 1) is null)`;

/** On `entities`: it is no finished task, and holds no hand-offs. */
export const IS_NEW_NAME = sql<boolean>`(not ${isFinished("entities")} and entities.type <> ${HAND_OFF})`;
