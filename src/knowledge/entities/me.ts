// Which entity is the caller. It is known by its name or an alias, so it stays theirs through a rename or a merge.

import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { DEFAULT_TYPE, Names, nameKey } from "../../graph/entities.ts";
import { privateTo } from "../../graph/projects.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { madeByOthers, memberOf, namedUser, storedByOthers } from "./members.ts";
import { isSelfWord, mayBePerson, nounFor, SELF_WORDS } from "./self-words.ts";

const MEMBER = /^(?:User|The user) \(.+\)$/s;
const NOUNS = ["User", "The user"];

/** The member in a name such as `User (mira)`. */
export const memberIn = (name: string): string | undefined => /^[^(]+ \((.+)\)$/s.exec(name)?.[1];
export const isMemberName = (name: string): boolean => MEMBER.test(name);
export const isSelfName = (name: string): boolean => isSelfWord(name) || isMemberName(name);
const isPerson = (entity: Entity): boolean => mayBePerson(entity.type);

/** The names in the order in which the caller's own would take them. A private project needs no member's name. */
export async function namedForCaller(view: View, plain: readonly string[]): Promise<string[]> {
  const member = await memberOf(view);
  const named = member === undefined ? [] : plain.map((name) => `${name} (${member})`);
  return member === undefined || privateTo(view.project) ? [...plain, ...named] : named;
}

/** The names that the caller's entity can be made under. The second is for when a class has the first. */
export async function ownNames(view: View, word = ""): Promise<string[]> {
  return (await namedForCaller(view, NOUNS)).map((name) => (name === "User" ? nounFor(word) : name));
}

/** The ids of those that are somebody's "me". */
export async function selvesAmong(view: View, entities: readonly Entity[]): Promise<Set<number>> {
  const people = entities.filter(isPerson);
  const aliases = groupBy(await view.find("aliases", "entity_id", distinct(idsOf(people))), (row) => row.entity_id);
  return new Set(
    idsOf(people.filter((entity) => [entity, ...(aliases.get(entity.id) ?? [])].some(({ name }) => isSelfName(name)))),
  );
}

/** Of the people, those that are another member's "me", and whose: by a name that says so, or else by who made them. */
export async function othersAmong(view: View, entities: readonly Entity[]): Promise<Map<number, string>> {
  const people = [...byId(entities.filter(isPerson)).values()];
  const aliases = groupBy(await view.find("aliases", "entity_id", idsOf(people)), (row) => row.entity_id);
  const selves = people
    .map((entity) => [entity, ...(aliases.get(entity.id) ?? [])].map(({ name }) => name).filter(isSelfName))
    .map((names, at) => ({ id: (people[at] as Entity).id, names, members: distinct(names.map(memberIn)) }))
    .filter(({ names }) => names.length > 0);
  if (selves.length === 0 || privateTo(view.project)) return new Map();
  const caller = await memberOf(view);
  const others = await madeByOthers(view, idsOf(selves.filter(({ members }) => members.length === 0)));
  const named = selves.filter(({ members }) => members.length > 0 && !members.some((one) => one === caller));
  // To someone who works alone, a "User (admin)" of their own making is no teammate.
  const foreign = caller === undefined ? await storedByOthers(view, "entities", idsOf(named)) : undefined;
  for (const { id, members } of named) if (foreign?.has(id) ?? true) others.set(id, members[0] as string);
  return others;
}

/** The ids of every other member's "me". */
export async function otherSelves(view: View): Promise<number[]> {
  const names = [...SELF_WORDS];
  for (const table of ["entities", "aliases"] as const)
    for (const noun of NOUNS.map(nameKey)) {
      const rows = view.open(table as "entities").where("name_key", ">", `${noun} (`);
      names.push(...(await rows.where("name_key", "<", `${noun} )`).execute()).map(({ name }) => name));
    }
  const loaded = await Names.load(view, names);
  return [
    ...(
      await othersAmong(
        view,
        names.flatMap((name) => loaded.alike(name)),
      )
    ).keys(),
  ];
}

/** The caller's own entity, if the project has one. A member has a plain "User" only if they made it, or brought it. */
export async function ownEntity(view: View): Promise<Entity | undefined> {
  const own = (await ownNames(view)).filter(isMemberName);
  const names = await Names.load(view, [...own, ...SELF_WORDS]);
  const peopleCalled = (some: string[]): Entity[] => some.flatMap((name) => names.alike(name)).filter(isPerson);
  const [named] = peopleCalled(own);
  if (named && !privateTo(view.project)) return named;
  const called = [...byId(peopleCalled(SELF_WORDS)).values()];
  const [selves, others] = [await selvesAmong(view, called), await othersAmong(view, called)];
  return called.find(({ id }) => selves.has(id) && !others.has(id)) ?? named;
}

/** What a word for oneself finds as a name. "me" does not find the state ME. */
const holdersOf = (names: Names, word: string): Entity[] =>
  names.candidates(word).filter(({ name }) => isSelfWord(name) || nameKey(name) !== nameKey(word));

/**
 * Whether a word for oneself stays with the entity that has it as a name: a class, or one of two that were never merged.
 * `others` are not the caller's, though the store's owner still reaches them by name.
 */
const keepsItsName = (view: View, holder: Entity, others: Map<number, string>): boolean =>
  !isPerson(holder) || (!namedUser(view.user) && (view.byOwner || !others.has(holder.id)));

const othersCalled = (view: View, names: Names, words: string[]): Promise<Map<number, string>> =>
  othersAmong(
    view,
    words.flatMap((word) => holdersOf(names, word)),
  );

/** Names as the native tools read them: "me" and its like lead to the caller's own entity, and never to a teammate's. */
export async function callersNames(view: View, given: readonly string[]): Promise<Names> {
  const words = given.filter(isSelfWord);
  const own = words.length > 0 ? await ownEntity(view) : undefined;
  const names = await Names.load(view, distinct([...given, own?.name]));
  const others = await othersCalled(view, names, words);
  for (const word of words) {
    const holders = holdersOf(names, word);
    if (holders.some((holder) => keepsItsName(view, holder, others))) continue;
    if (own || (!view.byOwner && holders.some(({ id }) => others.has(id)))) names.lead(word, own);
  }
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
  const fresh = await ownNames(view, words[0]);
  const names = await Names.load(view, [...words, ...fresh]);
  const others = await othersCalled(view, names, words);
  const ends = items.flatMap(({ about, type, to = "", toType }) => [
    { name: about, type },
    { name: to, type: toType },
  ]);
  const things = ends.filter(({ name, type }) => words.includes(name) && !mayBePerson(type)).map(({ name }) => name);
  const isFree = (name: string): boolean => !things.includes(name) && names.candidates(name).length === 0;
  const ownName = own?.name ?? fresh.find(isFree);

  function meant(name: string, type: string | undefined): [string, string | undefined] {
    if (!words.includes(name)) return [name, type];
    const [holder] = holdersOf(names, name);
    // An entity with no type yet takes the one that it is given.
    if (!mayBePerson(type))
      return [holder && isPerson(holder) && holder.type !== DEFAULT_TYPE ? `${name} (${type})` : name, type];
    if (holder ? keepsItsName(view, holder, others) && (isPerson(holder) || !type) : !type && things.includes(name))
      return [name, type];
    return [ownName ?? name, own ? type : (type ?? "person")];
  }
  return items.map((item) => {
    const [about, type] = meant(item.about, item.type);
    const [to, toType] = item.to === undefined ? [] : meant(item.to, item.toType);
    return { ...item, about, type, to, toType };
  });
}
