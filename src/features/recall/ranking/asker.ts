// "I", "my" and "me" in a query mean the caller's own entity, and so does a name that they gave.
import { distinct, idsOf } from "../../../base/lists.ts";
import { DEFAULT_TYPE, nameKey } from "../../../graph/entities.ts";
import { isTypeOfPerson } from "../../../graph/homes.ts";
import type { Alias, Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { isSelfName, othersAmong, ownEntity, selvesAmong } from "../../../knowledge/entities/me.ts";
import { isSelfWord, nameGivenBy } from "../../../knowledge/entities/self-words.ts";
import { withoutPossessive, wordsOf } from "../words/terms.ts";
import type { Filter } from "./filter.ts";
import { bestFirst, type ScoredCandidate } from "./model.ts";
import type { Candidate } from "./pool.ts";
import { parseQuery } from "./query.ts";
import type { ParsedQuestion, Question } from "./question.ts";

/** What is left of a fact's score if it is about another member of the team, and if about any other person. */
const [TEAMMATE, STRANGER] = [0.5, 0.85];
const NAMING = 0.5;
const MOST_OWN = 3000;
const LONGEST_NAME = 4;

const anyOf = (words: string, unspaced: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\p{N}/-])(?:${words.replaceAll(" ", "|")})(?![\\p{L}\\p{N}/-])|${unspaced}`, "iu");
const SUBJECT = anyOf(
  "i me myself ich mich mir je j(?=['’]) moi yo ik mij я меня мне 나는 내가 저는",
  "我(?![们們的])|[私僕][はが]",
);
const POSSESSIVE = anyOf(
  "my mine mein(?:e[mnrs]?)? mon ma mes mis? meu minha mi[oa] mijn мо[йяеёи] 내 제",
  "我的|[私僕]の",
);
/** Ways of asking, which say nothing of whom the question is about. */
const ASKING = /\b(?:tell|remind|show|give|help|let) me\b|\b(?:war|part|phase|type) I\b/gi;

const PLURAL = anyOf(
  "we our us wir uns unser(?:e[mnrs]?)? nous notre nos nuestr[oa]s? noss[oa]s? nostr[oaie] wij onze мы наш[аеи]? 우리",
  "我[们們]|咱们",
);

/** Whether a text speaks of its writer, alone or with others. */
export function speaksOfSelf(text: string): boolean {
  const said = text.replace(ASKING, " ");
  return [SUBJECT, POSSESSIVE, PLURAL].some((words) => words.test(said));
}

/** Who asks a question that is about themselves. */
export interface Asker {
  own?: Entity;
  /** "Where do I work" is about nobody else, but "where does my sister work" is. */
  isSubject: boolean;
}

export async function askerOf(view: View, text: string): Promise<Asker | undefined> {
  const asked = text.replace(ASKING, " ");
  const [subject, possessive] = [SUBJECT.test(asked), POSSESSIVE.test(asked)];
  return subject || possessive ? { own: await ownEntity(view), isSubject: !possessive } : undefined;
}

/** Facts are indexed under "User", so a query that has a name which that user gave gains the words of the stored one. */
export async function withStoredNames(view: View, parsed: ParsedQuestion): Promise<ParsedQuestion> {
  const words =
    parsed.text
      .replace(/['’]s\b/g, "")
      .match(/[\p{L}\p{M}\p{N}'’-]+/gu)
      ?.slice(0, 64) ?? [];
  const phrases = words.flatMap((_, at) =>
    Array.from({ length: LONGEST_NAME }, (_, more) => words.slice(at, at + more + 1).join(" ")),
  );
  const aliases = await view.find(
    "aliases",
    "name_key",
    distinct(phrases.filter((one) => !isSelfWord(one)).map(nameKey)),
  );
  aliases.push(...(await byFirstName(view, parsed)));
  const bearers = await view.find("entities", "id", distinct(aliases.map((alias) => alias.entity_id)));
  const selves = await selvesAmong(view, bearers);
  const stored = bearers.filter(({ id }) => selves.has(id)).flatMap(({ name }) => parseQuery(name));
  const fresh = stored.filter(({ word }, at) =>
    [...parsed.words, ...stored.slice(0, at)].every((other) => other.word !== word),
  );
  return fresh.length > 0 ? { ...parsed, words: [...parsed.words, ...fresh] } : parsed;
}

/** The aliases that begin with a capitalised word of the query, unless that is an entity's whole name. */
async function byFirstName(view: View, { words }: ParsedQuestion): Promise<Alias[]> {
  const names = words.filter(({ namelike }) => namelike).map(({ word }) => withoutPossessive(word));
  const taken = new Set((await view.find("entities", "name_key", names)).map((entity) => entity.name_key));
  const free = names.filter((name) => !taken.has(name) && /^\p{L}+$/u.test(name));
  const aliases: Alias[] = [];
  // "!" is the character after the space.
  for (const name of free)
    aliases.push(
      ...(await view.open("aliases").where("name_key", ">", `${name} `).where("name_key", "<", `${name}!`).execute()),
    );
  return aliases;
}

/** The entity, and the fact that gives its name, have all of that name, but are seldom what a query with it is after. */
export function namingLast(rated: ScoredCandidate[]): ScoredCandidate[] {
  function gives({ document }: Candidate): boolean {
    if (document.kind === "passage" || !isSelfName(document.entity.name)) return false;
    if (document.kind === "entity") return true;
    return Boolean(
      nameGivenBy({ text: document.fact.text, relation: document.fact.predicate, to: document.object?.name }),
    );
  }
  return rated.map((one) => (gives(one.candidate) ? { ...one, score: one.score * NAMING } : one)).sort(bestFirst);
}

/** The filter, narrowed to the asker's own facts, which must be weighed however many teammates have the like. */
export async function ownFacts(view: View, own: Entity, filter: Filter): Promise<Filter> {
  const facts = view.open("facts").clearSelect().select("id").where("subject_id", "=", own.id);
  const ids = idsOf(await facts.orderBy("id", "desc").limit(MOST_OWN).execute());
  return { ...filter, ids: new Set(ids.filter((id) => filter.ids?.has(id) ?? true)) };
}

/** Lowers what is about other people whom the query does not name. The asker's facts gain nothing against anything else. */
export async function askerFirst(
  view: View,
  { own, isSubject }: Asker,
  { words }: Question,
  rated: ScoredCandidate[],
): Promise<ScoredCandidate[]> {
  const isOwn = ({ document }: Candidate): boolean =>
    document.kind === "fact" && own !== undefined && [document.entity.id, document.object?.id].includes(own.id);
  const isNamed = ({ name }: Entity): boolean =>
    wordsOf(name).some((part) => part !== "user" && words.some(({ word }) => withoutPossessive(word) === part));
  const otherIn = (candidate: Candidate): Entity | undefined => {
    const { document } = candidate;
    return document.kind !== "fact" || isOwn(candidate) || isNamed(document.entity) ? undefined : document.entity;
  };
  const selves = await selvesAmong(view, distinct(rated.map(({ candidate }) => otherIn(candidate))));
  const teammates = await othersAmong(
    view,
    distinct(rated.map(({ candidate }) => otherIn(candidate))).filter(({ id }) => selves.has(id)),
  );
  const mine = rated.filter(({ candidate }) => isOwn(candidate));

  function shareLeft(candidate: Candidate): number {
    const other = otherIn(candidate);
    if (!other) return 1;
    if (selves.has(other.id)) return teammates.has(other.id) ? TEAMMATE : 1;
    const isRivalled = mine.some((one) => candidate.words.every((score, word) => !score || one.candidate.words[word]));
    const isSomeone =
      other.type === DEFAULT_TYPE ? /^\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*$/u.test(other.name) : isTypeOfPerson(other.type);
    return isSubject && isSomeone && isRivalled ? STRANGER : 1;
  }
  return rated.map((one) => ({ ...one, score: one.score * shareLeft(one.candidate) })).sort(bestFirst);
}
