// How the graph's own tables take part in undo, history and imports. Their columns are in `graph/schema.ts`.

import { distinct, groupBy } from "../base/lists.ts";
import { nameKey, tagsOf } from "../graph/entities.ts";
import { earliest, overlap, sameClaim, startOf } from "../graph/facts.ts";
import {
  aliasColumns,
  type Entity,
  entityColumns,
  evidenceColumns,
  type Fact,
  factColumns,
  formerPassageColumns,
  lostQuoteColumns,
  type Proposal,
  passageColumns,
  proposalColumns,
  rejectionColumns,
  restatementColumns,
  STANDINGS,
  type Statement,
  sourceColumns,
  spanColumns,
} from "../graph/schema.ts";
import { givenTogether, Slots } from "../graph/slots.ts";
import { type Surroundings, versionedTable } from "../graph/table.ts";
import type { View } from "../graph/view.ts";
import { masked, nothing, unlessRejected } from "./changes/disclosure.ts";
import { dropGivenNames } from "./entities/given-names.ts";
import { sentence } from "./facts/present.ts";
import { reopenEndedBy } from "./facts/reopen.ts";
import { importedFacts, importedProposals, importedRejections } from "./imported/claims.ts";
import { importedEntities, importedPassages, importedSources } from "./imported/graph.ts";
import { hideLostQuotes } from "./sources/lost-quotes.ts";

function stated({
  about,
  text,
  predicate,
  object,
}: Pick<Statement, "about" | "text" | "predicate" | "object">): string {
  return sentence({ about, text: text ?? undefined, relation: predicate ?? "", to: object ?? "" });
}

export function statedThen(fact: Fact, then: Surroundings): string {
  return stated({ ...fact, about: then.name(fact.subject_id), object: then.name(fact.object_id) });
}

const particulars = (row: Fact | Proposal): (string | null)[] => [
  row.rule ? "rule" : null,
  row.valid_from && `from ${row.valid_from}`,
  row.valid_until && `until ${row.valid_until}`,
  row.source && `source ${row.source}`,
  row.metadata && `metadata ${row.metadata}`,
];

/** The same claim, or another value of a single-valued predicate, over an overlapping period. */
async function rivalFacts(view: View, returning: Fact[]): Promise<Fact[]> {
  const slots = await Slots.load(view, returning, { since: earliest(returning.map(startOf)) });
  const twins = groupBy(await view.find("facts", "key", distinct(returning.map(({ key }) => key))), ({ key }) => key);
  return returning.flatMap((fact) => [
    ...(twins.get(fact.key) ?? []).filter((twin) => overlap(fact, twin) && (slots.of(fact) || sameClaim(fact, twin))),
    ...slots.rivalsOf(fact).filter((other) => !givenTogether(fact, other)),
  ]);
}

/** A name's key follows it. */
const rekeyed = <Row extends Pick<Entity, "name" | "name_key">>(row: Row, blanked: Row): Row => ({
  ...blanked,
  name_key: blanked.name === row.name ? row.name_key : nameKey(blanked.name),
});

const restatements = versionedTable({
  name: "restatements",
  columns: restatementColumns,
  indexed: ["source", "learned_in"],
  identity: ["fact_id", "writer", "source", "rule"],
  history: {
    kind: "restatement",
    describe: (row) => ["Said a known fact again", row.source && `source ${row.source}`],
  },
  summary: { noun: "restatement" },
});

export const graphTables = [
  versionedTable({
    name: "entities",
    columns: entityColumns,
    indexed: ["name_key", "position"],
    // Only a query that repeats such a condition can use the index, so it draws no other query's plan.
    indexes: {
      entities_by_type: "(project_id, substr(type, 1, 100), id) WHERE removed_in IS NULL AND type > ''",
      entities_open_tasks: `(project_id, hidden, id) WHERE removed_in IS NULL AND lower(type) = 'task' AND lower(tags) NOT LIKE '%"done"%'`,
    },
    unique: [["name_key", "name"]],
    history: {
      kind: "entity",
      id: "entity",
      about: (row) => row.name,
      describe: (row) => (row.hidden ? undefined : [row.name, row.type, ...tagsOf(row).map((tag) => `#${tag}`)]),
    },
    summary: { noun: "entity" },
    onErase: rekeyed,
    onImport: importedEntities,
  }),
  versionedTable({
    name: "aliases",
    columns: aliasColumns,
    onForget: dropGivenNames,
    onErase: rekeyed,
    indexed: ["name_key"],
    history: {
      kind: "alias",
      describe: (row, then) => [`${row.name} is another name for ${then.name(row.entity_id)}`],
    },
  }),
  versionedTable({
    name: "facts",
    columns: factColumns,
    indexed: ["subject_id", "object_id", "key", "source"],
    indexes: {
      facts_by_subject_id: "(project_id, subject_id, position) WHERE removed_in IS NULL AND subject_id IS NOT NULL",
      // Relations, by when they end.
      facts_by_end:
        "(project_id, subject_id, coalesce(valid_until_ms, 9007199254740991)) WHERE removed_in IS NULL AND length(predicate) > 0",
      // What is reviewed or a relation, in the order in which a briefing tells of its subject.
      facts_foremost:
        "(project_id, subject_id, standing, (predicate IS NOT NULL), id) WHERE removed_in IS NULL AND standing + coalesce(object_id, 0) > 0",
      facts_reviewed: "(project_id, standing, id) WHERE removed_in IS NULL AND standing > 0",
      facts_by_predicate:
        "(project_id, substr(predicate, 1, 100), subject_id, id) WHERE removed_in IS NULL AND predicate > ''",
      facts_with_metadata: "(project_id, id) WHERE removed_in IS NULL AND metadata IS NOT NULL",
      facts_rules: "(project_id, rule, id) WHERE removed_in IS NULL AND rule > 0",
      facts_unreviewed: "(project_id, learned_in, id) WHERE removed_in IS NULL AND standing = 0",
    },
    rivals: rivalFacts,
    onForget: reopenEndedBy,
    history: {
      kind: "fact",
      id: "fact",
      describe: (row, then) => [
        statedThen(row, then),
        ...particulars(row),
        row.unverified_quote === 1 && "quote not found in source",
        STANDINGS[row.standing] ?? null,
      ],
      disclose: unlessRejected((row) => row.id),
    },
    summary: { noun: "fact" },
    onImport: importedFacts,
  }),
  versionedTable({
    name: "sources",
    columns: sourceColumns,
    indexed: ["name", "digest", "place"],
    indexes: {
      sources_by_former_name: "(project_id, name) WHERE removed_in IS NOT NULL",
      sources_with_metadata: "(project_id, id) WHERE removed_in IS NULL AND metadata IS NOT NULL",
    },
    identity: ["digest", "name", "title"],
    onImport: importedSources,
    history: { kind: "source", describe: (row) => [row.name, row.title, row.metadata && `metadata ${row.metadata}`] },
  }),
  versionedTable({
    name: "passages",
    columns: passageColumns,
    indexed: ["source_id", "key", "thread"],
    unique: [["key"]],
    layout: ["source_id", "thread", "key", "headings", "first_line", "last_line", "ordinal"],
    history: { kind: "passage", id: "passage", describe: (row) => [row.text, row.speaker, row.date], disclose: masked },
    summary: { noun: "passage" },
    onImport: importedPassages,
  }),
  versionedTable({
    name: "proposals",
    columns: proposalColumns,
    indexed: ["wording", "source"],
    history: { kind: "proposal", id: "fact", describe: (row) => [stated(row), ...particulars(row)], disclose: nothing },
    summary: { noun: "proposal" },
    onImport: importedProposals,
  }),
  versionedTable({
    name: "rejections",
    columns: rejectionColumns,
    indexed: ["wording", "about_key", "source", "ending"],
    history: { kind: "rejection", id: "fact", describe: (row) => [stated(row), row.reason], disclose: nothing },
    summary: { noun: "rejection" },
    onErase: (row, blanked) => ({ ...blanked, about_key: row.about_key }),
    onImport: importedRejections,
  }),
  versionedTable({
    name: "evidence",
    columns: evidenceColumns,
    history: {
      kind: "quote",
      describe: (row, then) => [then.words(row)],
      disclose: unlessRejected((row) => row.fact_id),
    },
  }),
  versionedTable({
    name: "masks",
    columns: spanColumns,
    history: { kind: "mask", describe: (row, then) => [then.words(row), "hidden from recall"], disclose: nothing },
  }),
  restatements,
  versionedTable({
    name: "former_passages",
    columns: formerPassageColumns,
    indexed: ["source_id", "passage_id"],
    // A project in use takes no history, and so not their text.
    onImport: { prepare: async () => (row) => ({ known: row.id }) },
  }),
  versionedTable({
    name: "lost_quotes",
    columns: lostQuoteColumns,
    indexed: ["source_id"],
    identity: ["fact_id", "span_start", "span_end"],
    onForget: hideLostQuotes,
    onImport: { adapt: (row) => ({ ...row, source_id: row.source_id ?? 0, passage_id: row.passage_id ?? 0 }) },
  }),
].map((table) => ({ ...table, keepsMentions: true }));
