// Which entity is the caller. It is known by its name or an alias, so it stays theirs through a rename or a merge.
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { DEFAULT_TYPE, Names, nameKey } from "../../graph/entities.ts";
import { changesById } from "../../graph/journal.ts";
import type { Change, Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { isSelfWord, mayBePerson, nounFor, SELF_WORDS } from "./self-words.ts";

/** The journal's users who are nobody in particular: the console's session, and a token that was made without a user. */
const UNNAMED = /^(?:owner|t[\da-f]{10})$/;
const MEMBER = /^(?:User|The user) \(.+\)$/s;

export const memberOf = ({ user }: Pick<View, "user">): string | undefined =>
  user === undefined || UNNAMED.test(user) ? undefined : user;
export const memberBehind = (change?: Change): string | undefined => memberOf({ user: change?.user_name ?? undefined });
export const isMemberName = (name: string): boolean => MEMBER.test(name);
export const isSelfName = (name: string): boolean => isSelfWord(name) || isMemberName(name);
const isPerson = (entity: Entity): boolean => mayBePerson(entity.type);

/** The names that the caller's entity can be made under. The second is for when a class has the first. */
export function ownNames(view: View, word = ""): string[] {
  const member = memberOf(view);
  return member === undefined ? [nounFor(word), "The user"] : [`User (${member})`, `The user (${member})`];
}

/** The ids of those that are somebody's "me". */
export async function selvesAmong(view: View, entities: readonly Entity[]): Promise<Set<number>> {
  const people = entities.filter(isPerson);
  const aliases = groupBy(await view.find("aliases", "entity_id", distinct(idsOf(people))), (row) => row.entity_id);
  return new Set(
    idsOf(people.filter((entity) => [entity, ...(aliases.get(entity.id) ?? [])].some(({ name }) => isSelfName(name)))),
  );
}

/** The caller's own entity, if the project has one. A named user has a plain "User" only if it was they who made it. */
export async function ownEntity(view: View): Promise<Entity | undefined> {
  const member = memberOf(view);
  const own = member === undefined ? [] : ownNames(view);
  const names = await Names.load(view, [...own, ...SELF_WORDS]);
  const peopleCalled = (some: string[]): Entity[] => some.flatMap((name) => names.alike(name)).filter(isPerson);
  const [named] = peopleCalled(own);
  if (named) return named;
  const called = [...byId(peopleCalled(SELF_WORDS)).values()];
  const selves = await selvesAmong(view, called);
  for (const entity of called.filter(({ id }) => selves.has(id)))
    if (member === undefined || (await makerOf(view, entity)) === member) return entity;
  return undefined;
}

async function makerOf(view: View, { id }: Entity): Promise<string | null | undefined> {
  const first = await view.versions("entities").where("id", "=", id).orderBy("added_in").executeTakeFirst();
  return (await changesById(view, distinct([first?.added_in])))[0]?.user_name;
}

/** What a word for oneself finds as a name. "me" does not find the state ME. */
const holdersOf = (names: Names, word: string): Entity[] =>
  names.candidates(word).filter(({ name }) => isSelfWord(name) || nameKey(name) !== nameKey(word));

/** Whether a word for oneself stays with the entity that has it as a name: a class, or one of two that were never merged. */
const keepsItsName = (view: View, holder: Entity): boolean => !isPerson(holder) || memberOf(view) === undefined;

/** Names as the native tools read them: "me" and its like lead to the caller's own entity. */
export async function callersNames(view: View, given: readonly string[]): Promise<Names> {
  const words = given.filter(isSelfWord);
  const own = words.length > 0 ? await ownEntity(view) : undefined;
  const names = await Names.load(view, distinct([...given, own?.name]));
  for (const word of words)
    if (own && !holdersOf(names, word).some((holder) => keepsItsName(view, holder))) names.lead(word, own);
  return names;
}

interface Ends {
  about: string;
  type?: string;
  to?: string;
  toType?: string;
}

/** The items with the stored name, and for a new entity the type, in the place of each word for oneself. */
export async function withOwnName<Item extends Ends>(view: View, items: Item[]): Promise<Item[]> {
  const words = distinct(items.flatMap(({ about, to }) => [about, to])).filter(isSelfWord);
  if (words.length === 0) return items;
  const own = await ownEntity(view);
  const names = await Names.load(view, [...words, ...ownNames(view)]);
  const ends = items.flatMap(({ about, type, to = "", toType }) => [
    { name: about, type },
    { name: to, type: toType },
  ]);
  const things = ends.filter(({ name, type }) => words.includes(name) && !mayBePerson(type)).map(({ name }) => name);
  const isFree = (name: string): boolean => !things.includes(name) && names.candidates(name).length === 0;
  const ownName = own?.name ?? ownNames(view, words[0]).find(isFree);

  function meant(name: string, type: string | undefined): [string, string | undefined] {
    if (!words.includes(name)) return [name, type];
    const [holder] = holdersOf(names, name);
    // An entity with no type yet takes the one that it is given.
    if (!mayBePerson(type))
      return [holder && isPerson(holder) && holder.type !== DEFAULT_TYPE ? `${name} (${type})` : name, type];
    if (holder ? keepsItsName(view, holder) && (isPerson(holder) || !type) : !type && things.includes(name))
      return [name, type];
    return [ownName ?? name, own ? type : (type ?? "person")];
  }
  return items.map((item) => {
    const [about, type] = meant(item.about, item.type);
    const [to, toType] = item.to === undefined ? [] : meant(item.to, item.toType);
    return { ...item, about, type, to, toType };
  });
}
