import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { nameKey } from "../../../graph/entities.ts";
import { predicateKey, singleValued } from "../../../graph/facts.ts";
import type { Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Chunk, KnownNames } from "../extractor.ts";

const MOST_ENTITIES = 60;
const MOST_PREDICATES = 40;
const MOST_WORDS = 4;
const MOST_COMPLETED = 30;
const FACTS_READ = 300;
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}+#&-]*/gu;

/** Entities whose key starts with `prefix`, such as "jaguar (" or "mira ". */
export function entitiesStarting(view: View, prefix: string, most: number): Promise<Entity[]> {
  const from = view.open("entities").where("name_key", ">=", prefix);
  return from.where("name_key", "<", `${prefix}\u{10ffff}`).orderBy("name_key").limit(most).execute();
}

/** What a chunk is likely to speak of. Every read is a bounded look-up, whatever the size of the graph. */
export async function knownFor(view: View, { title = "", passages }: Chunk): Promise<KnownNames> {
  const text = [
    title,
    ...passages.flatMap(({ speaker = "", text, headings = [] }) => [speaker, ...headings, text]),
  ].join("\n");
  const words = text.match(WORD) ?? [];
  const folded = words.map(nameKey);
  const isName = (word = ""): boolean => /^\p{Lu}/u.test(word);
  const keys = distinct(
    folded.flatMap((_, at) =>
      Array.from({ length: isName(words[at]) ? MOST_WORDS : 2 }, (_, n) => folded.slice(at, at + n + 1).join(" ")),
    ),
  );
  const aliases = await view.find("aliases", "name_key", keys);
  const found = [
    ...(await view.find("entities", "name_key", keys)).sort((a, b) => b.name.length - a.name.length),
    ...(await view.find("entities", "id", distinct(aliases.map((alias) => alias.entity_id)))),
  ];
  // A name that stands alone may be short for a longer one. A word that also occurs in lower case is no name.
  const plain = new Set(words);
  const alone = folded.filter(
    (key, at) => isName(words[at]) && !isName(words[at + 1]) && key.length > 2 && !plain.has(key),
  );
  for (const key of distinct(alone).slice(0, MOST_COMPLETED))
    found.push(...(await entitiesStarting(view, `${key} `, 2)));
  const entities = [...byId(found).values()]
    .filter(({ hidden, type }) => !hidden && type !== "concept")
    .slice(0, MOST_ENTITIES);

  const facts = view.open("facts").limit(FACTS_READ);
  const used = [
    ...(await facts.where("subject_id", "in", idsOf(entities)).execute()),
    ...(await facts.orderBy("id", "desc").execute()),
  ];
  const ends = byId(await view.find("entities", "id", distinct(used.map((fact) => fact.object_id))));
  const relations = used.filter(({ object_id }) => object_id !== null && ends.get(object_id)?.type !== "concept");
  const common = [...groupBy(relations, ({ predicate }) => predicateKey(predicate ?? ""))]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([predicate]) => predicate);
  return {
    entities: entities.map(({ name, type }) => ({ name, type })),
    predicates: distinct([...singleValued(view.project), ...common]).slice(0, MOST_PREDICATES),
  };
}
