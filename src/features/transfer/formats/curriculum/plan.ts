import { distance } from "fastest-levenshtein";
import { checkSize } from "../../../../base/limits.ts";
import { distinct } from "../../../../base/lists.ts";
import { quoted, some } from "../../../../base/text.ts";
import { LINKS, type TopicLinkType } from "../../../learning/index.ts";
import { headingKey } from "../csv/rows.ts";
import { scaleOf, unitOf } from "./amounts.ts";
import { refuseCycles } from "./cycles.ts";
import { type CurriculumEntry, HEADINGS, NOTHING, type ParsedCurriculum, type Problem } from "./entry.ts";
import type { KnownTopic, TopicLookup } from "./topic-lookup.ts";

export interface PlannedLink {
  from: KnownTopic;
  to: KnownTopic;
  relation: TopicLinkType;
  /** Absent if only the store has it. */
  line?: number;
  strength?: number;
  reasoning?: string;
}

export interface StoredLink extends PlannedLink {
  /** A curriculum file made it, so a later one may take it away. */
  imported: boolean;
}

/** A file's topics and links, checked against each other and against the store. */
export class CurriculumPlan {
  readonly topics = new Map<KnownTopic, CurriculumEntry & { level?: number }>();
  readonly links: PlannedLink[] = [];
  readonly problems: Problem[];
  /** Imported prerequisites that the file no longer gives, though it has both topics. */
  readonly dropped: StoredLink[];
  readonly #lookup: TopicLookup;
  readonly #notice: (text: string) => void;
  readonly #discreet: boolean;
  readonly #given = new Map<KnownTopic, Map<KnownTopic, Set<TopicLinkType>>>();
  /** Topics whose prerequisites were not all understood. */
  readonly #doubtful = new Set<KnownTopic>();

  /** With `discreet`, messages give lines and no names. */
  constructor(
    draft: ParsedCurriculum,
    stored: { lookup: TopicLookup; links: StoredLink[] },
    { notice, discreet = false }: { notice(text: string): void; discreet?: boolean },
  ) {
    [this.#lookup, this.#notice, this.#discreet] = [stored.lookup, notice, discreet];
    this.problems = [...draft.problems];
    const defined = draft.entries.map((entry) => (entry.refers && !draft.linksOnly ? undefined : this.#define(entry)));
    this.#readDifficulties();
    const implied: KnownTopic[] = [];
    for (const [index, entry] of draft.entries.entries()) {
      const topic = defined[index] ?? this.#require(entry.topic, entry.line, "topic");
      if (topic) this.#link(topic, entry, draft, implied);
    }
    if (implied.length > 0 && !discreet)
      notice(
        `Named only as prerequisites, and added as topics: ${some(implied.map((member) => this.#withLikeness(member)))}.`,
      );

    const isDropped = ({ from, to, imported }: StoredLink): boolean =>
      imported &&
      this.topics.has(from) &&
      !this.#doubtful.has(to) &&
      this.#given.has(to) &&
      !this.#given.get(to)?.get(from)?.has("prerequisite");
    this.dropped = stored.links.filter(isDropped);
    const prerequisites = this.links.filter(({ relation }) => relation === "prerequisite");
    refuseCycles(
      prerequisites,
      stored.links.filter((link) => !isDropped(link)),
      discreet,
    );
  }

  #define(entry: CurriculumEntry): KnownTopic {
    const { id, line } = entry;
    let name = entry.topic;
    const holder = this.#lookup.named(name)?.entry?.id;
    if (id && holder && holder !== id) name = `${name} (${id})`;
    for (const text of [name, id, entry.domain, ...(entry.tags ?? [])])
      checkSize("name", text ?? "", `the name, id, domain or tag on line ${line}`);
    const found = this.#lookup.named(name) ?? (entry.refers ? this.#lookup.find(name) : undefined);
    const member = found ?? this.#lookup.add({ name, isStored: false });
    const merged = member.entry ?? { ...entry };
    for (const field of ["id", "description", "domain", "difficulty"] as const) {
      merged[field] ??= entry[field];
      if (entry[field] !== undefined && entry[field] !== merged[field])
        this.problems.push({ line, problem: `its ${field}, as line ${merged.line} gives this topic another` });
    }
    merged.tags = distinct([...(merged.tags ?? []), ...(entry.tags ?? [])]);
    member.entry = merged;
    this.topics.set(member, merged);
    const rival = id === undefined ? undefined : this.#lookup.withId(id);
    if (rival && rival !== member) {
      merged.id = undefined;
      this.problems.push({ line, problem: `its id, which the topic on line ${rival.entry?.line} has` });
    } else if (id) this.#lookup.setId(id, member);
    return member;
  }

  #readDifficulties(): void {
    const scale = scaleOf([...this.topics.values()].map(({ difficulty }) => difficulty));
    if (scale > 1) this.#notice(`Difficulty was read as out of ${scale}. For another scale, write it like 3/4.`);
    for (const entry of this.topics.values()) entry.level = this.#unit(entry, "difficulty", scale);
  }

  #unit(entry: CurriculumEntry, field: "difficulty" | "strength", scale = 1): number | undefined {
    const cell = entry[field];
    if (cell === undefined || NOTHING.test(cell)) return undefined;
    const value = unitOf(cell, scale);
    const problem = `its ${field}${this.#shown(cell)}, which is not like 0.3, 30%, 3/10, easy, medium or hard`;
    if (value === undefined) this.problems.push({ line: entry.line, problem });
    return value;
  }

  /** In a file of links an unknown prerequisite becomes a topic, and joins `implied`. */
  #link(
    to: KnownTopic,
    entry: CurriculumEntry,
    { linksOnly, singular }: ParsedCurriculum,
    implied: KnownTopic[],
  ): void {
    const { line, prerequisites, reasoning } = entry;
    if (prerequisites === undefined) return;
    const said = headingKey(entry.relation ?? "prerequisite");
    const relation = HEADINGS.prerequisites.includes(said)
      ? "prerequisite"
      : LINKS.find((type) => headingKey(type) === said);
    if (!relation) {
      this.#doubtful.add(to);
      this.problems.push({
        line,
        problem: `its relation${this.#shown(entry.relation)}, which is none of ${LINKS.join(", ")}`,
      });
      return;
    }
    const given = this.#given.get(to) ?? new Map<KnownTopic, Set<TopicLinkType>>();
    this.#given.set(to, given);
    const strength = this.#unit(entry, "strength");
    for (const name of typeof prerequisites === "string"
      ? this.#lookup.divide(prerequisites, singular)
      : prerequisites) {
      const isImplied = linksOnly && !this.#lookup.find(name)?.entry;
      const from = isImplied
        ? this.#define({ line, topic: name, refers: true })
        : this.#require(name, line, "prerequisite", to);
      if (isImplied && from && !from.isStored) implied.push(from);
      if (!from) this.#doubtful.add(to);
      if (!from || given.get(from)?.has(relation)) continue;
      given.set(from, (given.get(from) ?? new Set<TopicLinkType>()).add(relation));
      this.links.push({ from, to, relation, line, strength, reasoning });
    }
  }

  #require(name: string, line: number, role: string, but?: KnownTopic): KnownTopic | undefined {
    const found = this.#lookup.find(name);
    if (found) return found;
    const near = this.#lookup.nearest(name, but);
    const place = near?.entry ? ` on line ${near.entry.line}` : " in the project";
    const hint = near ? `; the nearest is${this.#shown(near.name)}${place}` : "";
    this.problems.push({ line, problem: `a link, as its ${role}${this.#shown(name)} is unknown${hint}` });
    return undefined;
  }

  /** It may be a slip of the pen. */
  #withLikeness(member: KnownTopic): string {
    const near = this.#lookup.nearest(member.name, member)?.name;
    const isClose = near !== undefined && distance(near, member.name) <= member.name.length / 3;
    return `${quoted(member.name)}${isClose ? ` (like ${quoted(near)})` : ""}`;
  }

  #shown(text = ""): string {
    return this.#discreet ? "" : ` ${quoted(text)}`;
  }
}
