// A name that the user gives for themselves is an alias, for as long as a fact says it.
import { distinct, groupBy } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { Names } from "../../graph/entities.ts";
import { endsOf } from "../../graph/facts.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { selvesAmong } from "./me.ts";
import { isSelfWord, nameGivenBy } from "./self-words.ts";

/** Makes the name lead to the entity, if that is somebody's "me" and no other has the name. Says whether it leads there. */
export async function takeName(
  tx: Writer,
  names: Names,
  entity: Entity,
  name: string,
  notice?: (text: string) => void,
): Promise<boolean> {
  if (isSelfWord(name) || !(await selvesAmong(tx, [entity])).has(entity.id)) return false;
  const holders = names.candidates(name);
  const other = holders.find(({ id }) => id !== entity.id);
  if (other)
    notice?.(`${quoted(other.name)} is another entity. If it is ${quoted(entity.name)}, merge them with revise.`);
  if (holders.length === 0) names.addAlias(tx, entity, name);
  return !other;
}

async function namesGivenBy(tx: Writer, facts: readonly Fact[]): Promise<{ subject: number; name: string }[]> {
  const naming = facts.filter(({ text, predicate }) => nameGivenBy({ text, relation: predicate, to: "name" }));
  const ends = await endsOf(tx, naming);
  return naming.flatMap(({ subject_id: subject, text, predicate, object_id }) => {
    const name = nameGivenBy({ text, relation: predicate, to: ends.get(object_id ?? 0)?.name });
    return name === undefined ? [] : { subject, name };
  });
}

/** Takes away the aliases that these facts gave and no other does. They have been removed or reworded. */
export async function dropGivenNames(tx: Writer, facts: readonly Fact[]): Promise<void> {
  const given = groupBy(await namesGivenBy(tx, facts), ({ subject }) => subject);
  const subjects = await tx.find("entities", "id", [...given.keys()]);
  for (const id of await selvesAmong(tx, subjects)) {
    const still = await namesGivenBy(tx, await tx.find("facts", "subject_id", [id]));
    const gone = distinct(given.get(id)?.map(({ name }) => name) ?? []).filter(
      (name) => !isSelfWord(name) && still.every((other) => other.name !== name),
    );
    const aliases = await tx.find("aliases", "entity_id", [id]);
    tx.remove(
      "aliases",
      aliases.filter(({ name }) => gone.includes(name)),
    );
  }
}

export async function correctGivenName(tx: Writer, was: Fact, is: Fact): Promise<void> {
  await dropGivenNames(tx, [was]);
  for (const { subject, name } of await namesGivenBy(tx, [is])) {
    await tx.flush();
    for (const entity of await tx.find("entities", "id", [subject]))
      await takeName(tx, await Names.load(tx, [name]), entity, name);
  }
}
