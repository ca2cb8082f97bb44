import { CairnError } from "../../base/errors.ts";
import { distinct, idsOf } from "../../base/lists.ts";
import { quoted, some } from "../../base/text.ts";
import { Names } from "../../graph/entities.ts";
import type { View } from "../../graph/view.ts";
import { namesHolding } from "./name-words.ts";
import { findTopic } from "./slugs.ts";
import { meantBy } from "./spelling.ts";
import { byEntity, LEARNER, loadTopics, type Topic } from "./topic.ts";

const MOST_GUESSES = 5;

/** The topic for each of `texts`: by name or alias, as every native tool does, or else by its id in the profile. */
export async function resolveTopics(
  view: View,
  texts: readonly string[],
  student = LEARNER,
): Promise<Map<string, Topic | undefined>> {
  const names = await Names.load(view, texts);
  const entities = new Map(texts.map((text) => [text, names.resolve(text)]));
  const named = byEntity(await loadTopics(view, idsOf(distinct(entities.values())), student));
  const topics = new Map<string, Topic | undefined>();
  for (const [text, entity] of entities)
    topics.set(text, named.get(entity?.id ?? 0) ?? (await findTopic(view, text, student)));
  return topics;
}

/** As `resolveTopics`, but refuses a name that is no topic's. */
export async function requireTopics(
  view: View,
  texts: readonly string[],
  student = LEARNER,
  { reading = false } = {},
): Promise<(text: string) => Topic> {
  const topics = await resolveTopics(view, texts, student);
  const missing = [...topics].flatMap(([text, topic]) => (topic ? [] : text));
  if (missing.length === 0) return (text) => topics.get(text) as Topic;
  const otherwise = reading
    ? "Look for its name with recall, or list the topics with progress (kind all). For a whole subject, give domain. " +
      "For an exam, add it with curriculum as a topic that requires what it covers."
    : "Look for its exact name with recall, or add it with curriculum first.";
  throw new CairnError("unknown_topic", {
    kind: "not_found",
    message: `There is no topic named ${some(missing.map(quoted))}.${reading ? "" : " Nothing was changed."}`,
    fix: (await suggestTopics(view, missing)) ?? otherwise,
    details: { names: missing.slice(0, 100) },
  });
}

/** Every topic's name, oldest first. */
export async function topicNames(view: View): Promise<string[]> {
  const topics = view.open("topics").clearSelect().select("entity_id");
  const entities = view.open("entities").clearSelect().select("name").where("id", "in", topics);
  return (await entities.orderBy("id").execute()).map(({ name }) => name);
}

/** Asks whether names that hold these words, or else like names, were meant. It reads every topic's name. */
export async function suggestTopics(view: View, missing: readonly string[]): Promise<string | undefined> {
  if (missing.length === 0) return undefined;
  const names = await topicNames(view);
  function guess(text: string): string | undefined {
    const holding = namesHolding(text, names).map(({ name }) => name);
    const meant = holding.length > 0 ? holding : distinct([meantBy(text, names)]);
    if (meant.length > MOST_GUESSES) return `one of ${some(meant.map(quoted), MOST_GUESSES)}`;
    return meant.map(quoted).join(" or ") || undefined;
  }
  const guesses = distinct(missing.slice(0, MOST_GUESSES).map(guess));
  return guesses.length > 0 ? `Did you mean ${guesses.join(" and ")}?` : undefined;
}

/** The topic that a read asks about. */
export async function requireTopic(view: View, name: string, student: string): Promise<Topic> {
  return (await requireTopics(view, [name], student, { reading: true }))(name);
}

/** As `requireTopic`, but whole words that only one topic's name holds stand for that topic. */
export async function requireGoal(
  view: View,
  text: string,
  student: string,
  notice: (text: string) => void,
): Promise<Topic> {
  const named = (await resolveTopics(view, [text], student)).get(text);
  if (named) return named;
  const [only, other] = namesHolding(text, await topicNames(view));
  if (!only?.isWhole || other) return requireTopic(view, text, student);
  notice(`The goal is ${quoted(only.name)}, the only topic with ${quoted(text)} in its name.`);
  return requireTopic(view, only.name, student);
}
