// What keeping proposals would do, found by placing them as `keep` does.
import { CairnError } from "../../base/errors.ts";
import { Draft } from "../../graph/draft.ts";
import { endOf, singleValuedIn, startOf } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { type Item, placeItems } from "../facts/place.ts";
import { sentence } from "../facts/present.ts";
import { inLine } from "../facts/reopen.ts";
import { type Affected, type Effect, endsProposal, showEffects } from "./effects.ts";

/** The facts that would be edited, and by their item's index those that would be added. Nothing, if keeping would fail. */
async function drafted(view: View, items: Item[]): Promise<{ edits: Draft["edits"]; added: Map<number, Fact> }> {
  const draft = new Draft(view);
  try {
    return { edits: draft.edits, added: (await placeItems(draft, items, () => {})).added };
  } catch (error) {
    if (error instanceof CairnError && ["invalid", "not_found", "conflict"].includes(error.kind))
      return { edits: new Map(), added: new Map() };
    throw error;
  }
}

const isValue = (view: View, { relation }: Item): boolean =>
  singleValuedIn(view.project)({ predicate: relation ?? null });

/** What keeping one proposal would do to stored facts. */
export async function effectsOfKeeping(view: View, item: Item): Promise<Effect[]> {
  if (!item.replaces && !item.until && !item.from && !isValue(view, item)) return [];
  const { edits } = await drafted(view, [item]);
  const affected = [...edits.values()].flatMap(({ was, is }): Affected[] => {
    if (was.id === item.details?.id) return [];
    if (endOf(is) < endOf(was))
      return [{ kind: "ends", fact: was, at: endOf(is) === view.now ? null : is.valid_until }];
    return startOf(is) === startOf(was) ? [] : [{ kind: "dates", fact: was, at: is.valid_from }];
  });
  return showEffects(view, affected);
}

/** By a proposal's id, the others among these, given oldest first, that it would end if all were kept. */
export async function effectsOnEachOther(view: View, proposals: Item[]): Promise<Map<string, Effect[]>> {
  const items = proposals.filter((item) => isValue(view, item));
  if (items.length < 2) return new Map();
  const { edits, added } = await drafted(view, items);
  const placed = [...added].map(([index, fact]) => ({
    item: items[index] as Item,
    fact: edits.get(fact.id)?.is ?? fact,
  }));
  const endedBy = (heir: Fact): Effect[] =>
    placed
      .filter(({ fact }) => fact.given_until !== null && endOf(fact) === startOf(heir) && fact !== heir)
      .filter(({ fact }) => fact.subject_id === heir.subject_id && inLine(fact, heir))
      .filter(({ fact }) => startOf(fact) < startOf(heir) || fact.id < heir.id)
      .map(({ item }) => endsProposal(item.path, sentence(item)));
  return new Map(placed.map(({ item, fact }) => [item.path, endedBy(fact)]));
}
