import { byId, distinct } from "../../../base/lists.ts";
import { withProperties } from "../../../graph/entities.ts";
import { endingAt, endOf, overlap } from "../../../graph/facts.ts";
import { rejectionsOf, statementsOf } from "../../../graph/rejections.ts";
import { type Content, type Fact, PINNED, type Span, UNREVIEWED } from "../../../graph/schema.ts";
import type { Writer } from "../../../graph/writer.ts";
import { propose } from "../../../knowledge/review/proposals.ts";
import type { Conflicts, FactPair } from "./findings.ts";
import { propertiesOf } from "./properties.ts";
import { learnedOf, type Succession, succession } from "./succession.ts";

/** Ends what is contradicted, then merges repeats. A fact that was reworded or removed meanwhile is passed over. */
export async function settle(
  tx: Writer,
  { repeats, contradictions }: Conflicts,
): Promise<{ merged: number; ended: number }> {
  const current = byId(
    await tx.find("facts", "id", distinct([...repeats, ...contradictions].flat().map(({ id }) => id))),
  );
  const present = (pair: FactPair): Fact[] =>
    pair.flatMap(({ id, key }) => (current.get(id)?.key === key ? (current.get(id) ?? []) : []));
  const learned = await learnedOf(tx, contradictions.flat());
  const ended = new Set<number>();
  let merged = 0;

  for (const pair of contradictions) {
    const [a, b] = present(pair);
    const found = a && b && succession(learned(a), learned(b));
    if (!found) continue;
    const { earlier, at } = found;
    if (earlier.standing === UNREVIEWED) {
      current.set(earlier.id, tx.edit("facts", earlier, endingAt(at)));
      ended.add(earlier.id);
    } else await refer(tx, found);
  }
  // Oldest first, so that a fact that repeats several goes to the first of them.
  for (const pair of repeats.toSorted((a, b) => a[1].id - b[1].id)) {
    const [repeat, first] = present(pair);
    if (!repeat || !first || repeat.standing !== UNREVIEWED || repeat.rule) continue;
    // Merging must not lose an end that only one of them has.
    if (!overlap(repeat, first) || endOf(repeat) !== endOf(first)) continue;
    current.set(first.id, await absorbRepeat(tx, repeat, first));
    current.delete(repeat.id);
    merged++;
  }
  return { merged, ended: ended.size };
}

async function absorbRepeat(tx: Writer, repeat: Fact, first: Fact): Promise<Fact> {
  const place = ({ passage_id, span_start, span_end }: Span): string => `${passage_id} ${span_start} ${span_end}`;
  const quotes = await tx.find("evidence", "fact_id", [repeat.id]);
  const nearby = await tx.find("evidence", "passage_id", distinct(quotes.map((row) => row.passage_id)));
  const held = new Set(nearby.filter((row) => row.fact_id === first.id).map(place));
  for (const row of quotes) {
    if (held.has(place(row))) tx.remove("evidence", [row]);
    else tx.edit("evidence", row, { fact_id: first.id });
  }
  tx.remove("facts", [repeat]);
  const kept = first.standing === PINNED ? first : tx.edit("facts", first, gains(first, repeat, quotes.length > 0));
  await tx.flush();
  return kept;
}

function gains(first: Fact, repeat: Fact, quoted: boolean): Partial<Content<"facts">> {
  const [own, { confidence }] = [propertiesOf(first), propertiesOf(repeat)];
  const { valid_from, valid_from_ms } = first.valid_from === null && first.standing === UNREVIEWED ? repeat : first;
  return {
    valid_from,
    valid_from_ms,
    unverified_quote: quoted ? 0 : first.unverified_quote,
    metadata: withProperties(first.metadata, repeat.metadata),
    properties:
      Number(confidence) > Number(own.confidence ?? 0) ? JSON.stringify({ ...own, confidence }) : first.properties,
  };
}

/** What the owner has kept or pinned is theirs to end. Keeping the proposal does that. */
async function refer(tx: Writer, { earlier, later, at }: Succession): Promise<void> {
  const [said] = await statementsOf(tx, [later]);
  if (!said || (await rejectionsOf(tx, [said])).flat().length > 0) return;
  const item = { from: at, replaces: tx.publicId("fact", earlier.id), details: { source: later.source } };
  await propose(tx, [{ said, item, cause: earlier.standing === PINNED ? "pinned" : "kept", cause_id: earlier.id }]);
  await tx.flush();
}
