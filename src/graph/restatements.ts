import { byId, distinct, groupBy, idsOf } from "../base/lists.ts";
import { changesById } from "./journal.ts";
import { type Change, type Fact, KEPT, type Restatement, UNREVIEWED } from "./schema.ts";
import type { Writer } from "./writer.ts";
import { writerKey } from "./writers.ts";

const IMPORT = "import";

export interface Repeat {
  fact: Fact;
  source?: string | null;
  /** 1 if it was said as a rule. */
  rule?: number;
}

/** Records that the writer also says these stored facts, unless it has said so before and names no new source. */
export async function recordRepeats(tx: Writer, given: readonly Repeat[], { imported = false } = {}): Promise<void> {
  const repeats = given.filter(({ fact }) => fact.learned_in !== tx.changeId);
  // Where an agent may not write, its word holds nothing up.
  if (repeats.length === 0 || !(tx.byOwner || tx.project.policy === "open")) return;
  // An import that is run again, by whatever connection, says nothing new.
  const writer = imported ? IMPORT : writerKey(tx.connection);
  const standing = tx.byOwner && !imported ? KEPT : UNREVIEWED;
  const first = byId(await changesById(tx, distinct(repeats.map(({ fact }) => fact.learned_in))));
  const news = repeats.filter(({ fact, source }) => {
    const { connection = "", operation } = first.get(fact.learned_in) ?? {};
    const isSame = writerKey(connection) === writerKey(tx.connection) || (imported && operation === IMPORT);
    return !isSame || (source && fact.source && source !== fact.source);
  });
  const earlier = await restatementsOf(tx, distinct(news.map(({ fact }) => fact)));
  for (const { fact, source = null, rule = 0 } of news) {
    const said = earlier.get(fact.id) ?? [];
    if (said.some((row) => row.writer === writer && row.rule >= rule && (source === null || row.source === source)))
      continue;
    const row = tx.add("restatements", { fact_id: fact.id, writer, source, standing, rule, learned_in: tx.changeId });
    earlier.set(fact.id, [...said, row]);
  }
}

/** By fact, oldest first. */
export async function restatementsOf(tx: Writer, facts: readonly Fact[]): Promise<Map<number, Restatement[]>> {
  const rows = await tx.find("restatements", "fact_id", idsOf(facts));
  return groupBy(
    rows.sort((a, b) => a.id - b.id),
    (row) => row.fact_id,
  );
}

/** The repeat that a fact rests on once its writer's word is gone: the oldest of those with the most standing, rules first. */
export const heirAmong = (repeats: readonly Restatement[] = []): Restatement | undefined =>
  repeats.toSorted((a, b) => b.standing - a.standing || b.rule - a.rule)[0];

/** What makes a fact its heir's. */
export function handedTo(fact: Fact, { learned_in, source, standing, rule }: Restatement): Partial<Fact> {
  const rank = { standing: Math.min(fact.standing, standing), rule: Math.min(fact.rule, rule) };
  return { learned_in, source, ...rank, unverified_quote: 0 };
}

/** Whether the owner kept or pinned a fact apart from the change that it is credited to. `past` has its versions. */
export function isRaised(fact: Fact, change: Change, past: Fact[], repeats: readonly Restatement[] = []): boolean {
  const given = past.find(({ origin }) => origin === change.id) ?? repeats.find((row) => row.learned_in === change.id);
  return fact.standing > (given?.standing ?? (change.by_owner ? KEPT : UNREVIEWED));
}
