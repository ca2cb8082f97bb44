import { distinct, groupBy } from "../../base/lists.ts";
import { withProperties } from "../../graph/entities.ts";
import { factKey, overlap, sameClaim, singleValuedIn } from "../../graph/facts.ts";
import { existing, type Importing, type ImportRule } from "../../graph/import-rule.ts";
import { changes } from "../../graph/journal.ts";
import { rejectionsOf, statementsOf } from "../../graph/rejections.ts";
import { recordRepeats } from "../../graph/restatements.ts";
import { isProtected, jointRank } from "../../graph/rules.ts";
import {
  type Content,
  type Fact,
  PINNED,
  type Proposal,
  type Rejection,
  type Statement,
  UNREVIEWED,
} from "../../graph/schema.ts";
import { Slots } from "../../graph/slots.ts";
import type { View } from "../../graph/view.ts";
import { Timelines } from "../facts/timeline.ts";
import { spansOf } from "../review/proposals.ts";
import { forgottenFacts } from "./forgotten.ts";

const samePeriod = (a: Fact, b: Fact): boolean =>
  a.valid_from_ms === b.valid_from_ms && a.valid_until_ms === b.valid_until_ms;

/** The same claim over an overlapping period is the same fact. */
export const importedFacts: ImportRule<Fact> = {
  adapt: (row) => ({ ...row, key: factKey(row) }),
  forgotten: forgottenFacts,

  async prepare(rows, importing) {
    const { tx } = importing;
    const keys = rows.map(({ key }) => key);
    const twins = groupBy(await existing(importing, "facts", "key", keys), (fact) => fact.key);
    const unstored = distinct(rows.flatMap((row) => [row.subject_id, row.object_id])).flatMap(
      (id) => importing.unstored.get(id) ?? [],
    );
    const slots = await Slots.load(tx, contested(rows, importing), { staged: unstored });
    const refusals = tx.project.has_rejections ? await rejectionsOf(tx, await statementsOf(tx, rows, unstored)) : [];

    return (row, index) => {
      const alike = twins.get(row.key) ?? [];
      const same = alike.filter((fact) => sameClaim(fact, row));
      const own =
        same.find((fact) => samePeriod(fact, row)) ??
        same.find((fact) => overlap(fact, row) || fact.valid_from_ms === row.valid_from_ms);
      if (own) {
        const outranked = row.standing > own.standing;
        const rank = jointRank(own, tx.byOwner ? row : { ...row, standing: UNREVIEWED });
        const gained = isProtected(own) ? {} : lacking(own, row);
        alike[alike.indexOf(own)] = tx.edit("facts", own, { ...gained, ...rank });
        return { known: own.id, outranked };
      }
      const rejection = refusals[index]?.find(({ id }) => !importing.isImported(id));
      if (rejection) return { skip: rejected(tx, rejection) };
      const pin = slots.rivalsOf(row).find(({ id, standing }) => standing === PINNED && !importing.isImported(id));
      return pin ? { skip: `a fact that would end ${tx.publicId("fact", pin.id)}, which is pinned` } : { add: row };
    };
  },

  async recordKnown(known, { tx }) {
    if (known.length === 0) return;
    // What came with a restored history is an import's word already.
    const restored = await changes(tx).where("restores", "=", 1).orderBy("id", "desc").limit(1).executeTakeFirst();
    const repeats = known
      .filter(({ own }) => own.learned_in > (restored?.id ?? 0))
      .map(({ own, row }) => ({ fact: own, source: row.source, rule: row.rule }));
    await recordRepeats(tx, repeats, { imported: true });
  },

  /** Two values of a single-valued relation take turns, as if the imported one had been remembered. */
  async finish(added, importing) {
    const rivals = contested(added, importing);
    if (rivals.length === 0) return;
    await importing.tx.flush();
    const keys = new Set(rivals.map(({ key }) => key));
    const timelines = await Timelines.load(importing.tx, rivals, {
      together: (a, b) => keys.has(a.key) && keys.has(b.key),
    });
    for (const fact of rivals.map((rival) => timelines.track(rival))) {
      const clashes = timelines.beside(fact).some((other) => !importing.isImported(other.id) && overlap(other, fact));
      if (clashes) timelines.settle(fact);
    }
  },
};

/** Single-valued relations of entities that the project had before. */
function contested(rows: Fact[], { tx, isImported }: Importing): Fact[] {
  return rows.filter(singleValuedIn(tx.project)).filter((row) => !isImported(row.subject_id));
}

/** What the export knows of a fact, and the project does not. */
function lacking(own: Fact, other: Fact): Partial<Content<"facts">> {
  const start = own.valid_from === null && overlap(own, other) ? other : own;
  const end = own.valid_until === null && overlap(own, other) ? other : own;
  return {
    valid_from: start.valid_from,
    valid_from_ms: start.valid_from_ms,
    valid_until: end.valid_until,
    valid_until_ms: end.valid_until_ms,
    source: own.source ?? other.source,
    properties: withProperties(own.properties, other.properties),
    metadata: withProperties(own.metadata, other.metadata),
  };
}

/** Names the rejection and quotes nothing. */
function rejected(view: View, { id }: Rejection): string {
  return `a fact that the owner rejected (${view.publicId("fact", id)})`;
}

const wordsOf = ({ wording, about, object }: Statement): unknown[] => [wording, about, object];

export const importedProposals: ImportRule<Proposal> = {
  adapt(row, { idOf, isDropped }) {
    const spans = spansOf(row)
      .filter((span) => !isDropped(span.passage_id))
      .map((span) => ({ ...span, passage_id: idOf(span.passage_id) }));
    return { ...row, spans: JSON.stringify(spans) };
  },

  async prepare(rows, importing) {
    const identity = (row: Proposal): string =>
      JSON.stringify([wordsOf(row), row.valid_from, row.valid_until, row.rule, row.metadata]);
    const wordings = rows.map((row) => row.wording);
    const waiting = groupBy(await existing(importing, "proposals", "wording", wordings), identity);
    const refusals = await rejectionsOf(importing.tx, rows);
    return (row, index) => {
      const [own] = waiting.get(identity(row)) ?? [];
      if (own) return { known: own.id };
      const rejection = refusals[index]?.find(({ id }) => !importing.isImported(id));
      return rejection ? { skip: rejected(importing.tx, rejection) } : { add: row };
    };
  },
};

/** A rejection binds later writes. It removes no fact that the project has. */
export const importedRejections: ImportRule<Rejection> = {
  async prepare(rows, importing) {
    const identity = (row: Rejection): string => JSON.stringify(wordsOf(row));
    const wordings = rows.map((row) => row.wording);
    const held = groupBy(await existing(importing, "rejections", "wording", wordings), identity);
    return (row) => {
      const [own] = held.get(identity(row)) ?? [];
      return own ? { known: own.id } : { add: row };
    };
  },
};
