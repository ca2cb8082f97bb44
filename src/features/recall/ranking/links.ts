import { distinct, groupBy, sum } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { ABOUT, namesOf } from "../indexes/labels.ts";
import { frequencyOf, kindOf, offsetOf, readPostings } from "../indexes/postings.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";
import { STOP_WORDS } from "../words/stop-words.ts";
import { withoutPossessive } from "../words/terms.ts";
import { sizeOf } from "./bm25.ts";
import { isExtracted } from "./extracted.ts";
import { bestFirst, meaningScore, meansIt, type ScoredCandidate, type ScoringContext } from "./fusion.ts";
import type { Candidate, Pool } from "./pool.ts";
import type { Question } from "./question.ts";

/** Links are followed from the best result, then from the best of the rest (which a link may have brought), and so on. */
const ROUNDS = 3;
/** A name in more documents than this says little about any of them. */
const COMMON = 2000;
const MOST_FOLLOWED = 15;
/** Beside a link to a document that is about the name. */
const STRENGTH = { mention: 0.84, mentionOfSubject: 0.56, nameInQuery: 0.3, toTurn: 0.5 };
/** A linked document gets a part of its origin's score: some for the link alone, more for what it adds. */
const HOP = { link: 0.55, newWords: 1.4, oldWords: 0.1, meaning: 0.3, own: 0.4, round: 0.9, rank: 0.7, most: 0.99 };

interface Lead {
  id: number;
  kind: Kind;
  name: string;
  strength: number;
  /** It leads on to what the origin mentions, not just to more on the same subject. */
  onward: boolean;
}

/**
 * Adds what the best results lead to: facts and passages that share a rare name with one, ranked by the words of the
 * question that it left unmatched. So "where does Mira's manager live" reaches the manager's home.
 */
export async function followLinks(
  view: View,
  pool: Pool,
  rated: ScoredCandidate[],
  judge: ScoringContext,
): Promise<ScoredCandidate[]> {
  const { question, weights } = judge;
  const own = new Map(rated.map(({ candidate, score }) => [candidate, score]));
  const ranking = new Map(rated.map((item) => [item.candidate, item]));
  /** The words matched along the way to a linked document. */
  const matched = new Map<Candidate, number[]>();
  const origins = new Set<Candidate>();

  // An extracted fact leads nowhere that its passage does not.
  const hasPassages = rated.some(({ candidate }) => candidate.document.kind === "passage");
  const leads = ({ document }: Candidate): boolean =>
    document.kind !== "entity" && !(hasPassages && isExtracted(document));
  // Nor does it, or the entity that it names, set the score that origins are measured against.
  const top = rated.find(({ candidate }) => !hasPassages || leads(candidate))?.score ?? 1;

  for (let round = 0; round < ROUNDS && weights.links > 0; round++) {
    const [origin] = [...ranking.values()]
      .filter(({ candidate }) => leads(candidate) && !origins.has(candidate))
      .sort(bestFirst);
    if (!origin) break;
    origins.add(origin.candidate);
    const had = matched.get(origin.candidate) ?? origin.candidate.words;
    const wanted = question.words.map((word, index) =>
      word.speaker || word.share === 0 ? 0 : had[index] ? HOP.oldWords : 1,
    );
    if (!wanted.includes(1)) continue;
    const left = sum(question.words.map(({ share }, index) => share * (wanted[index] ?? 0)));
    const gain = (words: number[]): number =>
      sum(words.map((score, index) => score * (wanted[index] ?? 0))) / Math.sqrt(left + 0.05);
    const lent = weights.links * origin.score * (origin.score / top) ** HOP.rank * HOP.round ** round;

    const links = mostPromising(await linksFrom(view, origin.candidate, question), question, gain);
    await pool.add(links);
    for (const link of links) {
      const candidate = pool.candidates.get(link.id);
      if (!candidate || origins.has(candidate)) continue;
      const addsWord = candidate.words.some((score, index) => score > 0 && wanted[index] === 1);
      if (!addsWord && !link.onward && !own.has(candidate) && !meansIt(candidate, judge)) continue;
      const worth = HOP.link + HOP.newWords * gain(candidate.words) + HOP.meaning * meaningScore(candidate, judge);
      const strength = link.strength * (candidate.traits.turn ? STRENGTH.toTurn : 1);
      const score = Math.min(HOP.own * (own.get(candidate) ?? 0) + lent * strength * worth, origin.score * HOP.most);
      if (score <= (ranking.get(candidate)?.score ?? 0)) continue;
      ranking.set(candidate, { candidate, score, via: { name: link.name, origin: origin.candidate } });
      matched.set(
        candidate,
        had.map((before, index) => before + (candidate.words[index] ?? 0)),
      );
    }
  }
  return [...ranking.values()].sort(bestFirst);
}

async function linksFrom(view: View, { document }: Candidate, { bm25, words }: Question): Promise<Lead[]> {
  const names = namesOf(document);
  const postings = await readPostings(view, [...names.keys()]);
  const asked = new Set(words.map(({ word }) => withoutPossessive(word)));
  return [...names].flatMap(([term, role]) => {
    const blocks = postings.get(term) ?? [];
    if (sizeOf(blocks) > COMMON) return [];
    const parts = term.slice(1).split("_");
    const inQuery = parts.every((part) => asked.has(part) || STOP_WORDS.has(part));
    // In a small store every name is in a large share of it, so rarity is judged as if there were thousands of documents.
    const documents = Math.max(bm25.documents, 5000);
    const rarity = Math.log(documents / (bm25.having(blocks) + 0.5)) / Math.log(documents / 2.5);
    const strength = rarity ** 2 * (inQuery ? STRENGTH.nameInQuery : 1);
    return blocks.flatMap(({ base, entries }) =>
      Array.from(entries, (entry): Lead => {
        const about = frequencyOf(entry) === ABOUT;
        const kindOfLink = about ? 1 : role === ABOUT ? STRENGTH.mentionOfSubject : STRENGTH.mention;
        const onward = about && role !== ABOUT && !inQuery;
        return {
          id: base + offsetOf(entry),
          kind: KINDS[kindOf(entry)] as Kind,
          name: parts.join(" "),
          strength: strength * kindOfLink,
          onward,
        };
      }).filter(({ id }) => id !== document.id),
    );
  });
}

/** Judged from the index alone, so that only a few have to be read. */
function mostPromising(links: Lead[], { bm25, words }: Question, gain: (words: number[]) => number): Lead[] {
  const scores = bm25.scoresOf(
    distinct(links.map(({ id }) => id)),
    words.map((word) => word.weighed),
  );
  const promise = links.map((link) => ({
    link,
    worth: link.strength * (HOP.link + 2 * HOP.newWords * gain(scores.get(link.id) ?? [])),
  }));
  const best = promise.sort((a, b) => b.worth - a.worth || b.link.id - a.link.id).map(({ link }) => link);
  const kinds = [...groupBy(best, ({ kind }) => kind).values()];
  const kept = new Set(kinds.flatMap((some) => distinct(some.map(({ id }) => id)).slice(0, MOST_FOLLOWED)));
  return best.filter(({ id }) => kept.has(id));
}
