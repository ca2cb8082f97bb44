import { distinct, groupBy, sum } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { isExtracted } from "../indexes/documents.ts";
import { ABOUT, namesOf } from "../indexes/labels.ts";
import { frequencyOf, kindOf, offsetOf, readPostings } from "../indexes/postings.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";
import { STOP_WORDS } from "../words/stop-words.ts";
import { withoutPossessive } from "../words/terms.ts";
import { sizeOf } from "./bm25.ts";
import { isProse } from "./features.ts";
import type { Model, ScoredCandidate } from "./model.ts";
import type { Candidate, Link, Pool } from "./pool.ts";
import type { Question } from "./question.ts";

/** Links are followed from the best result, then from the best of the rest (which a link may have brought), and so on. */
const ROUNDS = 3;
/** A name in more documents than this says little about any of them. */
const COMMON = 2000;
const MOST_FOLLOWED = 15;

interface Lead extends Pick<Link, "name" | "strength" | "inQuery" | "toSubject" | "fromSubject"> {
  id: number;
  kind: Kind;
}

/** Which of several links to keep. The model then says what that one is worth. */
const promise = ({ strength, inQuery, toSubject }: Lead | Link, newWords: number): number =>
  strength * (inQuery ? 0.3 : 1) * (toSubject ? 1 : 0.7) * (0.2 + newWords);

/**
 * Adds what the best results lead to, and ranks the pool: facts and passages that share a rare name with one gain by the
 * words of the question that it left unmatched. So "where does Mira's manager live" reaches the manager's home.
 */
export async function followLinks(view: View, pool: Pool, model: Model): Promise<ScoredCandidate[]> {
  const { question, weights } = model;
  let ranked = model.rank(pool);
  let isRankedWithFirst = false;
  const origins = new Set<Candidate>();
  // An extracted fact leads nowhere that its passage does not.
  const hasPassages = ranked.some(({ candidate }) => candidate.document.kind === "passage");
  const leads = ({ candidate: { document } }: ScoredCandidate): boolean =>
    document.kind !== "entity" && !(hasPassages && isExtracted(document));
  const top = ranked.find(leads)?.score ?? 1;

  for (let round = 0; round < ROUNDS && weights.links > 0; round++) {
    const { candidate: origin, score = 0 } = ranked.find((one) => leads(one) && !origins.has(one.candidate)) ?? {};
    if (!origin) break;
    origins.add(origin);
    pool.first ??= origin;
    const path = [origin];
    for (let step = origin.link?.origin; step && !path.includes(step); step = step.link?.origin) path.push(step);
    const wanted = question.words.map(({ speaker, share }, word) =>
      Number(!speaker && share > 0 && !path.some(({ words }) => words[word])),
    );
    if (!wanted.includes(1)) continue;
    const left = Math.sqrt(sum(question.words.map(({ share }, word) => share * (wanted[word] ?? 0))) + 0.05);
    const gain = (scores: number[]): number =>
      scores.reduce((all, score, word) => all + score * (wanted[word] ?? 0), 0) / left;

    const found = mostPromising(await linksFrom(view, origin, question), question, gain);
    await pool.add(found);
    const matching = new Set(found.length > 0 ? ranked.map(({ candidate }) => candidate) : []);
    for (const lead of found) {
      const candidate = pool.candidates.get(lead.id);
      if (!candidate || origins.has(candidate)) continue;
      const { name, inQuery, toSubject, fromSubject } = lead;
      const link = {
        name,
        inQuery,
        toSubject,
        fromSubject,
        origin,
        strength: lead.strength * Math.min(1, score / top) ** 2,
        newWords: gain(candidate.words),
        newByWord: gain(candidate.closeWords),
      };
      if (lead.fromSubject && lead.toSubject && areSiblings(origin, candidate)) continue;
      const onward = lead.toSubject && !lead.fromSubject && !lead.inQuery;
      if (link.newWords === 0 && !onward && !matching.has(candidate) && !model.means(candidate)) continue;
      if (!candidate.link || promise(link, link.newWords) > promise(candidate.link, candidate.link.newWords))
        candidate.link = link;
    }
    // Only the first origin, a newcomer or a new link can change a score.
    if (found.length > 0 || !isRankedWithFirst) ranked = model.rank(pool);
    isRankedWithFirst = true;
  }
  return ranked;
}

/** Two facts about one subject are no chain, nor are two passages under one document's title. */
function areSiblings(one: Candidate, other: Candidate): boolean {
  const [a, b] = [one.document, other.document];
  if (a.kind === "passage" && b.kind === "passage") return isProse(one) && a.source === b.source;
  return a.kind === "fact" && b.kind === "fact";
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
    const name = parts.join(" ");
    return blocks.flatMap(({ base, entries }) =>
      Array.from(
        entries,
        (entry): Lead => ({
          id: base + offsetOf(entry),
          kind: KINDS[kindOf(entry)] as Kind,
          name,
          strength: rarity ** 2,
          inQuery,
          toSubject: frequencyOf(entry) === ABOUT,
          fromSubject: role === ABOUT,
        }),
      ).filter(({ id }) => id !== document.id),
    );
  });
}

/** Judged from the index alone, so that only a few have to be read. */
function mostPromising(links: Lead[], { bm25, words }: Question, gain: (words: number[]) => number): Lead[] {
  const scores = bm25.scoresOf(
    distinct(links.map(({ id }) => id)),
    words.map((word) => word.weighed),
  );
  const rated = links.map((link) => ({
    link,
    worth: promise(link, gain(scores.get(link.id) ?? [])),
  }));
  const best = rated.sort((a, b) => b.worth - a.worth || b.link.id - a.link.id).map(({ link }) => link);
  const kinds = [...groupBy(best, ({ kind }) => kind).values()];
  const kept = new Set(kinds.flatMap((some) => distinct(some.map(({ id }) => id)).slice(0, MOST_FOLLOWED)));
  return best.filter(({ id }) => kept.has(id));
}
