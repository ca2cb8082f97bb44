import { byId, distinct, groupBy } from "../../base/lists.ts";
import { optionalTime } from "../../base/time.ts";
import { tagsOf } from "../../graph/entities.ts";
import { isGated } from "../../graph/guard.ts";
import { foldName } from "../../graph/lineage.ts";
import { rejectedError, rejectionsOf, type Said, statementsOf } from "../../graph/rejections.ts";
import type { Content, Fact, Proposal, Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import type { Item } from "../facts/place.ts";

export interface NewProposal extends Pick<Proposal, "cause" | "cause_id"> {
  said: Said;
  item: Partial<Item>;
}

const identity = (row: Content<"proposals">): string =>
  JSON.stringify([
    row.wording,
    foldName(row.about),
    foldName(row.object ?? ""),
    row.valid_from,
    row.valid_until,
    row.replaces,
    row.rule,
    row.metadata,
  ]);

/** One proposal for each, in order. What waits already is not proposed twice. */
export async function propose(tx: Writer, held: readonly NewProposal[]): Promise<Proposal[]> {
  const waiting = groupBy(
    await tx.find("proposals", "wording", distinct(held.map(({ said }) => said.wording))),
    identity,
  );
  return held.map(({ said, item, cause, cause_id }) => {
    const content: Content<"proposals"> = {
      ...said,
      source: item.details?.source ?? null,
      type: item.type ?? null,
      tags: JSON.stringify(item.tags ?? []),
      properties: item.properties ?? null,
      fact_properties: item.details?.properties ?? null,
      object_type: item.toType ?? null,
      valid_from: item.from?.text ?? null,
      valid_until: item.until?.text ?? null,
      replaces: tx.parseId("fact", item.replaces ?? "") ?? null,
      spans: JSON.stringify(item.spans ?? []),
      unverified_quote: Number(Boolean(item.unverified)),
      cause,
      cause_id,
      learned_in: tx.changeId,
      rule: Number(Boolean(item.rule)),
      metadata: item.metadata ?? null,
    };
    const proposal = waiting.get(identity(content))?.[0] ?? tx.add("proposals", content);
    waiting.set(identity(content), [proposal]);
    return proposal;
  });
}

/**
 * In a gated project, turns the facts that an agent's write has staged into proposals, and returns their ids. It is for
 * writers that know nothing of proposals, such as a profile's tools.
 */
export async function proposeStaged(tx: Writer): Promise<string[]> {
  const facts = isGated(tx) ? tx.withdraw("facts") : [];
  if (facts.length === 0) return [];
  const entities = byId(tx.withdraw("entities"));
  const stored = (id: number | null): number | null => (id !== null && id < tx.changeId ? id : null);
  const typeOf = (id: number | null): string | undefined => entities.get(id ?? 0)?.type || undefined;
  const itemOf = ({ subject_id, object_id, valid_from, valid_until }: Fact): NewProposal["item"] => {
    const subject = entities.get(subject_id);
    return {
      type: typeOf(subject_id),
      tags: subject && tagsOf(subject),
      properties: subject?.properties,
      toType: typeOf(object_id),
      from: optionalTime(valid_from ?? undefined, "validFrom"),
      until: optionalTime(valid_until ?? undefined, "validUntil"),
    };
  };
  const held = (await statementsOf(tx, facts, entities.values())).map(
    (said, index): NewProposal => ({
      said: { ...said, subject_id: stored(said.subject_id), object_id: stored(said.object_id) },
      item: itemOf(facts[index] as Fact),
      cause: "gated",
      cause_id: null,
    }),
  );
  const [rejection] = (
    await rejectionsOf(
      tx,
      held.map(({ said }) => said),
    )
  ).flat();
  if (rejection) throw rejectedError(tx, rejection);
  return (await propose(tx, held)).map(({ id }) => tx.publicId("fact", id));
}

export function spansOf(proposal: Proposal): Span[] {
  return JSON.parse(proposal.spans) as Span[];
}

export function whyWaiting(view: View, { cause, cause_id }: Proposal): string {
  const other = cause_id === null ? "a fact" : view.publicId("fact", cause_id);
  return {
    gated: "This project is gated, so it waits for the owner to keep it.",
    pinned: `It would end ${other}, which is pinned, so it waits for the owner.`,
    kept: `It would end ${other}, which the owner has kept or which is a rule, so it waits for the owner.`,
    paraphrase: `It is close to ${other}, which the owner rejected, so it waits for the owner.`,
    rule: `It is known as ${other}. Making that a rule waits for the owner.`,
  }[cause];
}

/** Proposals as items to place now: under their entities' present names, and without what has gone since. */
export async function itemsOf(view: View, proposals: readonly Proposal[]): Promise<Item[]> {
  const ends = byId(
    await view.find("entities", "id", distinct(proposals.flatMap((row) => [row.subject_id, row.object_id]))),
  );
  const replaced = byId(await view.find("facts", "id", distinct(proposals.map((row) => row.replaces))));
  const passages = byId(
    await view.find("passages", "id", distinct(proposals.flatMap(spansOf).map((span) => span.passage_id))),
  );
  return proposals.map((row) => ({
    path: view.publicId("fact", row.id),
    about: ends.get(row.subject_id ?? 0)?.name ?? row.about,
    type: row.type ?? undefined,
    tags: JSON.parse(row.tags) as string[],
    properties: row.properties,
    text: row.text ?? undefined,
    relation: row.predicate ?? undefined,
    to: ends.get(row.object_id ?? 0)?.name ?? row.object ?? undefined,
    toType: row.object_type ?? undefined,
    from: optionalTime(row.valid_from ?? undefined, "validFrom"),
    until: optionalTime(row.valid_until ?? undefined, "validUntil"),
    replaces: row.replaces && replaced.has(row.replaces) ? view.publicId("fact", row.replaces) : undefined,
    rule: row.rule === 1 || undefined,
    metadata: row.metadata,
    spans: spansOf(row).filter((span) => passages.has(span.passage_id)),
    details: {
      id: row.id,
      source: row.source,
      properties: row.fact_properties,
      unverified_quote: row.unverified_quote,
      learned_in: row.learned_in,
    },
  }));
}
