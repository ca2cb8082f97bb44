import { foldCase } from "../../../base/text.ts";
import { Names, nameKey } from "../../../graph/entities.ts";
import type { View } from "../../../graph/view.ts";
import { entitiesStarting } from "./known.ts";

/** Types that one thing cannot have two of. A company and its product often share a name, and a page. */
const KINDS = [
  "person people human individual man woman child user employee author artist musician actor athlete politician scientist",
  "organization organisation org company corporation business firm startup brand institution agency team band club " +
    "party university school product software tool app application service platform technology library framework language",
  "place location city town village country nation state province region continent island river lake mountain",
  "animal species bird fish mammal insect reptile snake cat dog pet",
  "plant food fruit vegetable drink dish tree flower",
  "film movie book novel song album painting",
  "planet star moon galaxy",
  "element chemical substance metal",
  "concept",
  "task",
].map((types) => new Set(types.split(" ")));
const MOST_NAMESAKES = 20;

function kindOf(type = ""): Set<string> | undefined {
  const words = foldCase(type).split(/[\s_-]+/);
  return KINDS.find((kind) => kind.has(words.at(-1) ?? ""));
}

/** A type that is not listed may be another word for any that is, as an engineer is a person. */
function compatible(a: string | undefined, b: string | undefined): boolean {
  const [first, second] = [kindOf(a), kindOf(b)];
  return !first || !second || first === second;
}

/** What a name means. It has no id until it is stored. */
export interface Referent {
  name: string;
  type?: string;
  id?: number;
  /** Its name has a type in brackets that the text did not give it. */
  qualified?: true;
}

type Resolver = (name: string, type: string | undefined) => Promise<Referent>;

/** Resolves names as the native tools do, except that a namesake of another kind is kept apart, and nothing fails. */
export async function resolverFor(view: View, given: string[]): Promise<Resolver> {
  const names = await Names.load(view, given);
  /** Those that this batch will create, by folded name. */
  const plans = new Map<string, Referent>();

  async function resolve(name: string, type: string | undefined): Promise<Referent> {
    const fits = (other: Referent): boolean => compatible(other.type, type);
    const planned = plans.get(foldCase(name));
    const same: Referent[] = planned ? [planned] : names.candidates(name).sort((a, b) => a.id - b.id);
    if (same.length === 0) return plan(name, type);
    const fitting = same.find(fits);
    if (fitting) return fitting;
    const prefix = `${nameKey(name)} (`;
    const namesakes: Referent[] = [
      ...(await entitiesStarting(view, prefix, MOST_NAMESAKES)).filter(({ hidden }) => !hidden),
      ...[...plans.values()].filter((other) => nameKey(other.name).startsWith(prefix)),
    ];
    const qualified = `${name} (${type})`;
    const namesake =
      namesakes.find((other) => foldCase(other.name) === foldCase(qualified)) ??
      namesakes.find((other) => kindOf(other.type) === kindOf(type)) ??
      plan(qualified, type);
    return { ...namesake, qualified: true };
  }

  function plan(name: string, type: string | undefined): Referent {
    const referent = { name, type };
    plans.set(foldCase(name), referent);
    return referent;
  }

  return resolve;
}
