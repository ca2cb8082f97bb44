import { distinct } from "../../../base/lists.ts";
import { isStorable, nearest, quoted } from "../../../base/text.ts";
import { factsWithPredicate, predicateHead } from "../../../graph/facts.ts";
import { predicateHeads } from "../../../graph/predicate-heads.ts";
import { mayBeShortened } from "../../browse/index.ts";
import { windows } from "../tables/batches.ts";
import { ENTITY, ENTITY_KEYS, FACT, FACT_KEYS, HAS_FACT, upperSnake } from "../tables/mapping.ts";
import type { Snapshot } from "../tables/snapshot.ts";
import { ownKeys } from "../tables/survey.ts";
import type { Mentions } from "./mentions.ts";

const MOST_NOTICES = 5;
const MOST_COMPARED = 1000;

/** What other memory servers call things, which no nearest spelling would find. */
const HABITS: [RegExp, string][] = [
  [
    /^(HAS_)?OBSERVATIONS?$|^FACTS$|^DESCRIPTION$|^CONTENT$/,
    "What is known of n is in (n)-[:HAS_FACT]->(f), as f.text.",
  ],
  [/^(CREATED|UPDATED|MODIFIED)(_AT)?$|^TIMESTAMP$/, "Facts and relations have learnedAt; entities have no time."],
];

function notice(what: string, name: string, known: string[]): string {
  // Case and separators count only between names that are otherwise alike.
  const closest = nearest(upperSnake(name), known.map(upperSnake));
  const alike = known.filter((each) => upperSnake(each) === closest);
  const guess = nearest(name, alike) ?? alike[0];
  const advice = guess === undefined ? "cypher_schema lists those in use." : `The nearest is ${quoted(guess)}.`;
  const habit =
    closest === upperSnake(name) ? undefined : HABITS.find(([pattern]) => pattern.test(upperSnake(name)))?.[1];
  return `This project has no ${what} ${quoted(name)}. ${habit ?? advice}`;
}

async function unknownLabels(snapshot: Snapshot, labels: Set<string>): Promise<string[]> {
  const asked = [...labels].filter((label) => label !== ENTITY && label !== FACT && !mayBeShortened(label));
  if (asked.length === 0) return [];
  const known = distinct([ENTITY, FACT, ...(await snapshot.types()).flatMap(({ name }) => snapshot.labelsOf(name))]);
  const missing = asked.filter((label) => !known.includes(label));
  return missing.slice(0, MOST_NOTICES).map((label) => notice("label", label, known));
}

async function unknownTypes({ view, met }: Snapshot, types: Set<string>): Promise<string[]> {
  const missing: string[] = [];
  for (const type of types) {
    if (type === HAS_FACT || met.types.has(type) || !isStorable(type)) continue;
    const used = await factsWithPredicate(view, predicateHead(type)).limit(1).executeTakeFirst();
    if (!used && missing.push(type) === MOST_NOTICES) break;
  }
  if (missing.length === 0) return [];
  const known = [HAS_FACT, ...(await predicateHeads(view, MOST_COMPARED))];
  return missing.map((type) => notice("relationship type", type, known));
}

/** No index holds the keys, so rows are read until all are found. Nothing is said if time runs out first. */
async function unknownKeys(snapshot: Snapshot, keys: Set<string>): Promise<string[]> {
  const known = new Set([...ENTITY_KEYS, ...FACT_KEYS, ...snapshot.met.keys]);
  const missing = (): string[] => [...keys].filter((key) => !known.has(key));
  for await (const range of windows(snapshot.view)) {
    if (missing().length === 0 || snapshot.late) return [];
    for await (const [, key] of ownKeys(snapshot, range)) known.add(key);
  }
  const named = missing().slice(0, MOST_NOTICES);
  return named.map((key) => notice("property", key, [...known]));
}

/** A notice for each name that matches nothing, since the query then runs but finds nothing. */
export async function unknownNames(snapshot: Snapshot, { labels, types, keys }: Mentions): Promise<string[]> {
  return [
    ...(await unknownLabels(snapshot, labels)),
    ...(await unknownTypes(snapshot, types)),
    ...(await unknownKeys(snapshot, keys)),
  ];
}
