import { CairnError } from "../../base/errors.ts";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { sparingShared } from "../attached/undo.ts";
import { guardUndo } from "../guard.ts";
import { changes, changesById, type Reversal, reversalOf, withAllBatches } from "../journal.ts";
import type { Change, Fact, Mask } from "../schema.ts";
import type { Writer } from "../writer.ts";
import { workAround } from "./around.ts";
import { type Effect, effectsOf, goingIn } from "./effects.ts";
import { releaseLeftovers } from "./leftovers.ts";
import { type Obstacle, obstaclesTo } from "./obstacles.ts";
import { Past } from "./past.ts";
import { blocksHoweverWorded, runEndingIn } from "./runs.ts";

export interface UndoOptions {
  /** Called with later changes that stand in a target's way. It throws to refuse; otherwise they are undone too. */
  onBlocked: (target: Change, blockers: Change[]) => Promise<void>;
  /** Puts world time in order after a change was reversed around later ones, given the facts that came back and went. */
  mend: (target: Change, returned: Fact[], gone: Fact[]) => Promise<void>;
}

/**
 * Reverses changes one at a time, newest first, each only when nothing stands in its way, so that the graph is sound
 * after every step. Other writers' later work is left in place wherever it can be.
 * Targets that are already undone when their turn comes are passed over.
 */
export async function undoChanges(tx: Writer, targets: Change[], { onBlocked, mend }: UndoOptions): Promise<Reversal> {
  const effective = new ChangesInEffect(tx);
  const past = new Past(tx);
  const reversed: number[] = [];
  const oldestFirst = (some: Change[]): Change[] => [...byId(some).values()].sort((a, b) => a.id - b.id);
  let queue = oldestFirst(await withAllBatches(tx, targets));
  let shared = false;
  /** The change whose reversal waits only for the one in hand, and for its own connection's edits before that. */
  let waiting: { target: Change; effects: Effect[]; blocker: Change } | undefined;

  for (let change = queue.pop(); change; change = queue.pop()) {
    if (!effective.has(change)) continue;
    guardUndo(tx, change);
    const { exact, around, blockers } = await planFor(tx, change, effective, past);
    if (blockers.length > 0) {
      for (const blocker of blockers) guardUndo(tx, blocker, change);
      await onBlocked(change, blockers);
      queue = oldestFirst([...queue, change, ...(await withAllBatches(tx, blockers))]);
      const blocker = blockers[0] as Change;
      waiting = blockers.length === 1 && !around ? { target: change, effects: exact, blocker } : undefined;
      continue;
    }
    const isNext = waiting?.blocker.id === change.id && waiting.target.id === queue.at(-1)?.id;
    const target = waiting && isNext && blocksHoweverWorded(tx, exact, waiting.effects) ? waiting.target : undefined;
    waiting = undefined;
    const run = around
      ? undefined
      : await runEndingIn(tx, change, exact, {
          past,
          inEffect: (other) => effective.has(other),
          after: target?.id ?? (queue[0] ?? change).id - 1,
          isDue: (other, index) => (target ? isAlone(other, target.connection) : other.id === queue.at(-1 - index)?.id),
        });
    for (const other of run?.earlier ?? []) guardUndo(tx, other, target);
    await reverse(tx, around ?? run?.effects ?? exact);
    for (const other of [change, ...(run?.earlier ?? [])]) {
      await effective.reverse(other);
      reversed.push(other.id);
      shared ||= around !== undefined || !isAlone(other, tx.connection);
    }
    // Work that others have removed must still count as undone, or it would return when their removal is undone.
    if (around || change.tally === "{}") tx.mustRecord = true;

    const { id } = run?.earlier.at(-1) ?? change;
    const released = await releaseLeftovers(tx, [...exact, ...(around ?? [])], {
      past,
      inEffect: (other) => effective.has(other),
      // Only an undo leaves rows behind, so with none in effect after it, a change is taken back exactly.
      applies: async () => around !== undefined || (await past.undosAfter(id)).some((undo) => effective.has(undo)),
    });
    const facts = around?.find(({ table }) => table === "facts") ?? { table: "facts", added: [], closed: [] };
    if (around || released.length > 0)
      await mend(change, await tx.find("facts", "id", idsOf(facts.closed)), [...goingIn(facts), ...released] as Fact[]);
    await tx.flush();
  }
  return { targets: distinct(reversed), ...effective.flips(), shared: shared || undefined };
}

/** Whether a change is this connection's, and concerns no other's. */
const isAlone = (change: Change, connection: string): boolean =>
  change.connection === connection && change.operation !== "reject" && !reversalOf(change)?.shared;

/** How to reverse a change: exactly, or else `around` other writers' work, unless there are `blockers`. */
async function planFor(
  tx: Writer,
  change: Change,
  effective: ChangesInEffect,
  past: Past,
): Promise<{ exact: Effect[]; around?: Effect[]; blockers: Change[] }> {
  const effects = await effectsOf(tx, change);
  const exact = await sparingShared(tx, effects);
  const inTheWay = await blame(tx, change, await obstaclesTo(tx, exact), effective, past);
  // A connection's own later work was meant to build on its earlier.
  if (inTheWay?.every((other) => isAlone(other, change.connection))) return { exact, blockers: inTheWay };
  const around = await workAround(tx, change, effects);
  const blockers = await blame(tx, change, await obstaclesTo(tx, around, { settling: true }), effective, past);
  if (!blockers) throw beyondUndo(tx, change);
  return { exact, around, blockers };
}

async function reverse(tx: Writer, effects: Effect[]): Promise<void> {
  for (const effect of effects) {
    // The rows are handled whole, so any one table's type stands for all.
    const table = effect.table as "masks";
    const current = byId(await tx.find(table, "id", idsOf(effect.added)));
    tx.remove(table, current.values());
    for (const version of effect.closed) tx.put(table, current.get(version.id), version as Mask);
  }
  await tx.flush();
}

/**
 * The later changes that put the obstacles where they are, or nothing if only the undo under way did. Detours that were
 * undone again are not to blame.
 */
async function blame(
  tx: Writer,
  target: Change,
  obstacles: Obstacle[],
  effective: ChangesInEffect,
  past: Past,
): Promise<Change[] | undefined> {
  const suspects: number[][] = [];
  for (const [table, rows] of groupBy(obstacles, (obstacle) => obstacle.table)) {
    const pasts = await past.of(table, distinct(idsOf(rows)));
    for (const { id, state } of rows) {
      const row = pasts.get(id);
      // A row that is just as it was when the target was made stood beside the returning rows before, and may again.
      if ((row?.stateAfter(target.id) ?? 0) === state) continue;
      suspects.push(row?.changesTo(state).filter((change) => change > target.id) ?? []);
    }
  }
  const known = byId(await changesById(tx, distinct(suspects.flat())));
  const blockers = suspects.map((ids) => {
    const candidates = ids.flatMap((id) => known.get(id) ?? []);
    // An undo that takes back both a row's creation and its removal leaves no version of its own to find it by.
    const last = candidates.at(-1);
    return candidates.find((change) => effective.has(change))?.id ?? (last && effective.undoneBy(last));
  });
  const found = (await changesById(tx, distinct(blockers))).filter((change) => effective.has(change));
  return suspects.length > 0 && found.length === 0 ? undefined : found;
}

function beyondUndo(tx: Writer, target: Change): CairnError {
  return new CairnError("undo_conflict", {
    kind: "conflict",
    message: `Nothing was undone: ${tx.publicId("change", target.id)} needs rows that the other undone changes take away.`,
    fix: "Undo the changes one at a time, or use since to take back everything from that one on.",
  });
}

/** Which changes are in effect, as the undo under way alters that. */
class ChangesInEffect {
  readonly #tx: Writer;
  readonly #flipped = new Map<number, { was: boolean; is: boolean }>();

  constructor(tx: Writer) {
    this.#tx = tx;
  }

  has(change: Change): boolean {
    return this.#flipped.get(change.id)?.is ?? change.undone_by === null;
  }

  undoneBy(change: Change): number | null {
    return this.#flipped.has(change.id) ? null : change.undone_by;
  }

  async reverse(change: Change): Promise<void> {
    const { on = [], off = [] } = reversalOf(change) ?? {};
    const returning = new Set(off);
    // A restored history goes out of effect with the import that brought it.
    const restored = change.restores ? await changes(this.#tx).where("id", "<", change.id).execute() : [];
    for (const other of [change, ...restored, ...(await changesById(this.#tx, [...on, ...off]))]) {
      this.#flipped.set(other.id, { was: other.undone_by === null, is: returning.has(other.id) });
    }
  }

  flips(): Pick<Reversal, "on" | "off"> {
    const net = [...this.#flipped].filter(([, { was, is }]) => was !== is);
    return {
      on: net.filter(([, { is }]) => is).map(([id]) => id),
      off: net.filter(([, { is }]) => !is).map(([id]) => id),
    };
  }
}
