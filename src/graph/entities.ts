import { CairnError } from "../base/errors.ts";
import { append, byId, byText, distinct, groupBy } from "../base/lists.ts";
import { evenSpaces, foldAccents, foldCase, head, quoted, some, squeeze } from "../base/text.ts";
import type { Alias, Entity } from "./schema.ts";
import type { View } from "./view.ts";
import type { Writer } from "./writer.ts";

export const DEFAULT_TYPE = "thing";

/** Shared by every spelling that might mean the same name, and short enough for any index. */
export function nameKey(name: string): string {
  return head(squeeze(foldAccents(name)), 200);
}

/** The keys under which a name may be stored: as it is, and without its zero-width spaces. */
const keysFor = (name: string): string[] => distinct([name, evenSpaces(name)]).map(nameKey);

export function byName(a: Entity, b: Entity): number {
  return byText(a.name, b.name);
}

export function tagsOf(entity: Pick<Entity, "tags">): string[] {
  return JSON.parse(entity.tags) as string[];
}

/** An entity's stored tags, left exactly as they are, with those of `more` that it lacks. */
export function withTags(entity: Pick<Entity, "tags">, more: readonly string[]): string {
  const held = tagsOf(entity);
  return JSON.stringify([...held, ...distinct(more).filter((tag) => !held.includes(tag))]);
}

type Properties = Entity["properties"];

const parsed = (properties: Properties): Record<string, unknown> => JSON.parse(properties ?? "{}");
const stored = (fields: object): Properties => (Object.keys(fields).length > 0 ? JSON.stringify(fields) : null);

export function subdomainOf({ properties }: Pick<Entity, "properties">): string | undefined {
  const subdomain = properties === null ? undefined : parsed(properties).subdomain;
  return typeof subdomain === "string" ? subdomain : undefined;
}

export function withSubdomain(properties: Properties, subdomain: string | null): Properties {
  const { subdomain: _, ...others } = parsed(properties);
  return stored(subdomain === null ? others : { ...parsed(properties), subdomain });
}

/** An entity's properties, with those of `more` that it lacks. */
export function withProperties(own: Properties, more: Properties = null): Properties {
  return own === null || more === null ? (own ?? more) : stored({ ...parsed(own), ...parsed(more), ...parsed(own) });
}

/** What an entity or a placeholder gains from another of its name. It keeps its type, if it has one. */
export function absorbing(own: Entity, other: Entity): Partial<Entity> {
  return {
    hidden: 0,
    position: own.hidden ? other.position : own.position,
    type: own.hidden || own.type === DEFAULT_TYPE ? other.type : own.type,
    tags: withTags(own, tagsOf(other)),
    properties: withProperties(own.properties, other.properties),
  };
}

export interface NewEntity {
  type: string;
  tags?: string[];
  /** Keep a tag that is given twice. */
  repeats?: boolean;
  properties?: string | null;
}

/** The entities that some names may mean, loaded together and kept current as the caller adds to them. */
export class Names {
  readonly #entities: Map<number, Entity>;
  readonly #byKey: Map<string, { id: number }[]>;
  readonly #aliases: Map<string, Alias[]>;
  readonly #led = new Map<string, number | undefined>();

  private constructor(entities: Entity[], aliases: Alias[]) {
    this.#entities = byId(entities);
    this.#byKey = groupBy(this.#entities.values(), (entity) => entity.name_key);
    this.#aliases = groupBy(aliases, (alias) => alias.name_key);
  }

  /** For `exact` and `named` only, as profiles need. */
  static async exactly(view: View, names: readonly string[]): Promise<Names> {
    return new Names(await view.find("entities", "name_key", distinct(names.map(nameKey))), []);
  }

  static async load(view: View, names: readonly string[]): Promise<Names> {
    const keys = distinct(names.flatMap(keysFor));
    const aliases = await view.find("aliases", "name_key", keys);
    const aliased = await view.find("entities", "id", distinct(aliases.map((alias) => alias.entity_id)));
    return new Names([...(await view.find("entities", "name_key", keys)), ...aliased], aliases);
  }

  /** The entity or placeholder with exactly this name. */
  named(name: string): Entity | undefined {
    return this.#sharingKey(nameKey(name)).find((entity) => entity.name === name);
  }

  exact(name: string): Entity | undefined {
    const entity = this.named(name);
    return entity?.hidden ? undefined : entity;
  }

  /** `named`, or else the one whose name differs only in its kinds of space. */
  spacedLike(name: string): Entity | undefined {
    const even = evenSpaces(name);
    return this.named(name) ?? this.#sharingKey(nameKey(even)).find((entity) => evenSpaces(entity.name) === even);
  }

  /** The entity that has this alias, in whatever kinds of space, if only one has. */
  aliased(name: string): Entity | undefined {
    const even = evenSpaces(name);
    const aliases = (this.#aliases.get(nameKey(even)) ?? []).filter((alias) => evenSpaces(alias.name) === even);
    const [id, rival] = distinct(aliases.map((alias) => alias.entity_id));
    return rival === undefined ? this.#entities.get(id ?? 0) : undefined;
  }

  /** Every entity whose name or alias is this one in any case and with any accents, oldest first. */
  alike(name: string): Entity[] {
    const key = nameKey(name);
    const aliased = (this.#aliases.get(key) ?? []).map((alias) => this.#entities.get(alias.entity_id));
    return distinct([...this.#sharingKey(key), ...aliased])
      .filter((entity) => !entity.hidden)
      .sort((a, b) => a.id - b.id);
  }

  /** Makes a name mean one of the loaded entities, or none, whatever else has it. Nothing is stored. */
  lead(name: string, entity: Entity | undefined): void {
    this.#led.set(name, entity?.id);
  }

  addAlias(tx: Writer, entity: Entity, name: string): void {
    const alias = tx.add("aliases", { entity_id: entity.id, name, name_key: nameKey(name) });
    append(this.#aliases, alias.name_key, alias);
  }

  /** By exact name, then alias, then ignoring case and Unicode form; with `accents`, at last ignoring those too. */
  candidates(name: string, { accents = false } = {}): Entity[] {
    if (this.#led.has(name)) return distinct([this.#entities.get(this.#led.get(name) ?? 0)]);
    const keys = distinct(keysFor(name));
    const entities = keys.flatMap((key) => this.#sharingKey(key)).filter((entity) => !entity.hidden);
    const aliases = keys.flatMap((key) => this.#aliases.get(key) ?? []);
    const folds = [String, (text: string): string => squeeze(foldCase(evenSpaces(text)))];
    if (accents) folds.push((text) => squeeze(foldAccents(evenSpaces(text))));
    for (const fold of folds) {
      const fits = (other: { name: string }): boolean => fold(other.name) === fold(name);
      const named = entities.filter(fits);
      if (named.length > 0) return named;
      const aliased = distinct(aliases.filter(fits).map((alias) => this.#entities.get(alias.entity_id)));
      if (aliased.length > 0) return aliased;
    }
    return [];
  }

  resolve(name: string, options?: { accents?: boolean }): Entity | undefined {
    const candidates = this.candidates(name, options);
    if (candidates.length > 1) throw ambiguousName(name, candidates);
    return candidates[0];
  }

  require(name: string, options?: { accents?: boolean }): Entity {
    const entity = this.resolve(name, options);
    if (!entity) throw unknownEntity(name);
    return entity;
  }

  /** Creates an entity that `exact` does not find. A placeholder becomes it, so that its relations stay. */
  create(tx: Writer, name: string, { type, tags = [], repeats, properties = null }: NewEntity): Entity {
    const placeholder = this.named(name);
    const content = { type, tags: JSON.stringify(repeats ? tags : distinct(tags)), properties, hidden: 0 };
    if (placeholder) return this.edit(tx, placeholder, { ...content, position: tx.nextId() });
    return this.#add(tx, name, content);
  }

  /** The entity with exactly this name, or a placeholder for it. */
  endpoint(tx: Writer, name: string): Entity {
    return this.named(name) ?? this.#add(tx, name, { type: "", tags: "[]", properties: null, hidden: 1 });
  }

  edit(tx: Writer, entity: Entity, patch: Partial<Omit<Entity, "name" | "name_key">>): Entity {
    const edited = tx.edit("entities", entity, patch);
    this.#entities.set(edited.id, edited);
    return edited;
  }

  #add(tx: Writer, name: string, content: Pick<Entity, "type" | "tags" | "properties" | "hidden">): Entity {
    const id = tx.nextId();
    const entity = tx.add("entities", { name, name_key: nameKey(name), position: id, ...content }, id);
    this.#entities.set(id, entity);
    this.#byKey.set(entity.name_key, [...(this.#byKey.get(entity.name_key) ?? []), entity]);
    return entity;
  }

  #sharingKey(key: string): Entity[] {
    return (this.#byKey.get(key) ?? [])
      .map(({ id }) => this.#entities.get(id))
      .filter((entity) => entity !== undefined);
  }
}

export function unknownEntity(name: string): CairnError {
  return new CairnError("unknown_entity", {
    kind: "not_found",
    message: `There is no entity named ${quoted(name)}. Nothing was changed.`,
    fix: "Search for its exact name, or create it first.",
    details: { name },
  });
}

function ambiguousName(name: string, entities: Entity[]): CairnError {
  const candidates = entities.map((entity) => entity.name);
  return new CairnError("ambiguous_name", {
    kind: "conflict",
    message: `${quoted(name)} could mean ${some(candidates.map(quoted))}. Nothing was changed.`,
    fix: "Give one of those names exactly, or merge them if they are one thing.",
    details: { name, candidates },
  });
}
