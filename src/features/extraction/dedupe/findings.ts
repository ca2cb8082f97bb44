import { distinct } from "../../../base/lists.ts";
import { clip } from "../../../base/text.ts";
import { predicateKey, sameClaim } from "../../../graph/facts.ts";
import type { Entity, Fact } from "../../../graph/schema.ts";
import type { PlainTriple } from "../extractor.ts";
import type { StageContext } from "../run.ts";
import { mayClash, opposed, sameEnds } from "./predicates.ts";
import { propertiesOf } from "./properties.ts";
import type { Rivalry } from "./rivals.ts";

const LONGEST_PART = 400;

export type FactPair = [fresh: Fact, stored: Fact];

export interface Conflicts {
  repeats: FactPair[];
  contradictions: FactPair[];
}

/** Asks the extractor and the embedding model, and keeps those of their answers that the rules allow. */
export async function judge(
  context: StageContext<unknown>,
  cases: Rivalry[],
  ends: Map<number, Entity>,
): Promise<Conflicts> {
  const { extractor, calls, runtime } = context;
  const { mergeThreshold, profile } = runtime.settings;
  const stated = ({ subject_id, predicate, object_id }: Fact): PlainTriple => ({
    subject: clip(ends.get(subject_id)?.name ?? "", LONGEST_PART),
    predicate: clip(predicate ?? "", LONGEST_PART),
    object: clip(ends.get(object_id ?? 0)?.name ?? "", LONGEST_PART),
  });
  const comparisons = cases.map(({ fact, rivals }) => ({ fresh: stated(fact), stored: rivals.map(stated) }));
  const verdicts = cases.length > 0 ? await extractor.compare(comparisons, calls) : [];
  // Another server's users expect each wording to stay unless they have asked otherwise.
  const heedsRepeats = profile === undefined || mergeThreshold !== undefined;

  const findings: Conflicts = { repeats: [], contradictions: [] };
  const undecided: FactPair[] = [];
  for (const [index, { fact, rivals }] of cases.entries()) {
    const { repeats = [], contradicts = [] } = verdicts[index] ?? {};
    for (const [at, other] of rivals.entries()) {
      const pair: FactPair = [fact, other];
      if (sameClaim(fact, other)) {
        if (mayRepeat(pair)) findings.repeats.push(pair);
      } else if (contradicts.includes(at)) {
        if (mayClash(fact, other)) findings.contradictions.push(pair);
      } else if (mayRepeat(pair)) (heedsRepeats && repeats.includes(at) ? findings.repeats : undecided).push(pair);
    }
  }
  findings.repeats.push(...(await nearInMeaning(context, undecided, stated)));
  return findings;
}

function mayRepeat([fresh, stored]: FactPair): boolean {
  const types = distinct([fresh, stored].map((fact) => propertiesOf(fact).tripleType));
  return stored.id < fresh.id && sameEnds(fresh, stored) && types.length < 2 && !opposed(fresh, stored);
}

async function nearInMeaning(
  { runtime, signal }: StageContext<unknown>,
  pairs: FactPair[],
  stated: (fact: Fact) => PlainTriple,
): Promise<FactPair[]> {
  const [{ mergeThreshold }, { embedder }] = [runtime.settings, runtime.models];
  if (mergeThreshold === undefined || !embedder || pairs.length === 0) return [];
  const sentence = (fact: Fact): string => {
    const { subject, predicate, object } = stated(fact);
    return `${subject} ${predicateKey(predicate).replaceAll("_", " ")} ${object}`;
  };
  const texts = distinct(pairs.flat().map(sentence));
  const vectors = await embedder.embed(texts, "document", signal);
  return pairs.filter((pair) => {
    const [a, b] = pair.map((fact) => vectors[texts.indexOf(sentence(fact))]);
    return a && b && a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0) >= mergeThreshold;
  });
}
