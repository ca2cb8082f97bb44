import { checkSize } from "../../base/limits.ts";
import { distinct, groupBy } from "../../base/lists.ts";
import { Names, nameKey } from "../../graph/entities.ts";
import { factKey, holdsAt, singleValuedIn } from "../../graph/facts.ts";
import { isGated } from "../../graph/guard.ts";
import { Lineage } from "../../graph/lineage.ts";
import { phraseOf } from "../../graph/readings.ts";
import { matchRejections, type Repeated, type Said, whyRejected, wordingOf } from "../../graph/rejections.ts";
import { isKeptRule } from "../../graph/rules.ts";
import { KEPT, PINNED } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import type { OpContext } from "../../ops/define.ts";
import { requireFact } from "../facts/lookup.ts";
import type { Item, ItemOutcome } from "../facts/place.ts";
import { METADATA_HELD, overlaid } from "../metadata.ts";
import { searchService } from "../search.ts";
import { approvedValuesEndedBy } from "./approved-values.ts";
import { type NewProposal, propose, whyWaiting } from "./proposals.ts";

/** Of a subject's rejections, the newest this many are compared by meaning. */
const MOST_COMPARED = 50;

/** An item whose subject has rejections, with their ids and words. */
export interface PossibleParaphrase {
  index: number;
  text: string;
  ids: number[];
  others: string[];
}

/** By item, the rejection that it paraphrases. */
export type Paraphrases = Map<number, number>;

export async function findParaphrases(
  project: string,
  suspects: PossibleParaphrase[],
  { runtime, notice, signal }: Pick<OpContext, "runtime" | "notice" | "signal">,
): Promise<Paraphrases> {
  const found = (await runtime.use(searchService).paraphrases?.(project, suspects, signal)) ?? [];
  if (typeof found === "string") notice(`Rejected facts were compared by words only, not meaning. ${found}`);
  const closest = typeof found === "string" ? [] : found;
  return new Map(suspects.flatMap(({ index, ids }, n) => distinct([ids[closest[n] ?? -1]]).map((id) => [index, id])));
}

const keyOf = ({ subject_id, ...said }: Said): string => factKey({ ...said, subject_id: subject_id ?? 0 });

/**
 * Sets aside, before anything is created, those of an agent's items that the guard would refuse, so that the rest of the
 * call goes through: they are reported as rejected, or become proposals.
 */
export class Screen {
  readonly #tx: Writer;
  readonly #said: Said[];
  readonly #rejections: Repeated[];

  private constructor(tx: Writer, said: Said[], rejections: Repeated[]) {
    this.#tx = tx;
    this.#said = said;
    this.#rejections = rejections;
  }

  /** There is none, and no query, where nothing could be held back. */
  static async load(tx: Writer, items: readonly Item[]): Promise<Screen | undefined> {
    const isSingle = singleValuedIn(tx.project);
    const hasValues = items.some(({ relation: predicate = null }) => isSingle({ predicate }));
    const mayMeetRule = items.some(({ rule, replaces, until }) => rule || replaces !== undefined || until);
    const { has_pins, has_rejections } = tx.project;
    if (tx.byOwner || !(isGated(tx) || has_pins || has_rejections || hasValues || mayMeetRule)) return undefined;
    const names = await Names.load(tx, distinct(items.flatMap(({ about, to }) => [about, to])));
    const said = items.map(({ path, about, text = null, relation: predicate = null, to }): Said => {
      const [subject, object] = [names.resolve(about), to === undefined ? undefined : names.resolve(to)];
      if (!subject) checkSize("name", about, `${path}.about`);
      if (!object) checkSize("name", to ?? "", `${path}.to`);
      return {
        about: subject?.name ?? about,
        subject_id: subject?.id ?? null,
        text,
        predicate,
        object: object?.name ?? to ?? null,
        object_id: object?.id ?? null,
        wording: wordingOf({ text, predicate }),
      };
    });
    return new Screen(tx, said, await matchRejections(tx, said));
  }

  async suspects(): Promise<PossibleParaphrase[]> {
    const tx = this.#tx;
    if (!tx.project.has_rejections || tx.project.policy !== "open") return [];
    const lineage = new Lineage(tx);
    await lineage.load(this.#said);
    const keys = new Map(
      this.#said.map(({ about, subject_id }) => [about, lineage.namesOf(about, subject_id).map(nameKey)]),
    );
    const named = await tx.find("rejections", "about_key", distinct([...keys.values()].flat()));
    const byKey = groupBy(named, (row) => row.about_key);
    return this.#said.flatMap((said, index) => {
      const own = distinct((keys.get(said.about) ?? []).flatMap((key) => byKey.get(key) ?? []))
        // Another object of the same predicate is another fact, however alike the two read.
        .filter((row) => row.text !== null || row.wording !== said.wording)
        .sort((a, b) => b.added_in - a.added_in)
        .slice(0, MOST_COMPARED);
      if (own.length === 0 || this.#rejections[index]?.same.length) return [];
      return { index, text: phraseOf(said), ids: own.map(({ id }) => id), others: own.map(phraseOf) };
    });
  }

  /** The items to place, and by index the outcomes of the others. */
  async sift(
    items: readonly Item[],
    paraphrases?: Paraphrases,
  ): Promise<{ passed: Item[]; held: (ItemOutcome | undefined)[] }> {
    const tx = this.#tx;
    const twins = groupBy(await tx.find("facts", "key", distinct(this.#said.map(keyOf))), (fact) => fact.key);
    const values = await approvedValuesEndedBy(tx, items);
    const passed: Item[] = [];
    const held: (ItemOutcome | undefined)[] = [];
    const waiting = new Map<number, NewProposal>();

    for (const [index, item] of items.entries()) {
      const said = this.#said[index] as Said;
      const [rejection] = this.#rejections[index]?.same ?? [];
      if (rejection) {
        held[index] = { id: tx.publicId("fact", rejection.id), status: "rejected", reason: whyRejected(rejection) };
        continue;
      }
      const key = keyOf(said);
      const at = item.from?.ms ?? Math.min(tx.now, (item.until?.ms ?? Number.POSITIVE_INFINITY) - 1);
      const twin = twins.get(key)?.find((fact) => holdsAt(fact, at));
      const replaced = item.replaces === undefined ? undefined : await requireFact(tx, item.replaces);
      const ending = [
        ...(twin && item.until && twin.valid_until === null ? [twin] : []),
        ...(replaced && replaced.key !== key ? [replaced] : []),
        ...(values[index] ?? []),
      ];
      const pin = ending.find((fact) => fact.standing === PINNED);
      const kept = values[index]?.[0] ?? ending.find(isKeptRule);
      const paraphrased = twin ? undefined : (this.#rejections[index]?.likely[0]?.id ?? paraphrases?.get(index));
      const promoted = item.rule && twin && !twin.rule ? twin : undefined;

      if (twin && ending.length === 0 && (isGated(tx) || twin.standing === PINNED)) {
        if (promoted) waiting.set(index, { said, item, cause: "rule", cause_id: twin.id });
        else
          held[index] = {
            id: tx.publicId("fact", twin.id),
            status: "known",
            reason: overlaid(twin.metadata, item.metadata) === twin.metadata ? undefined : METADATA_HELD,
          };
      } else if (pin) waiting.set(index, { said, item, cause: "pinned", cause_id: pin.id });
      else if (isGated(tx)) waiting.set(index, { said, item, cause: "gated", cause_id: null });
      else if (kept) waiting.set(index, { said, item, cause: "kept", cause_id: kept.id });
      else if (promoted && promoted.standing === KEPT)
        waiting.set(index, { said, item, cause: "rule", cause_id: promoted.id });
      else if (paraphrased) waiting.set(index, { said, item, cause: "paraphrase", cause_id: paraphrased });
      else passed.push(item);
    }

    const proposals = await propose(tx, [...waiting.values()]);
    for (const index of waiting.keys()) {
      const proposal = proposals.shift();
      if (!proposal) break;
      const reason = distinct([whyWaiting(tx, proposal), items[index]?.unverified]).join(" ");
      held[index] = { id: tx.publicId("fact", proposal.id), status: "pending", reason };
    }
    return { passed, held };
  }
}
