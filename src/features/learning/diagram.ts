import { roundWhole } from "./schedule/round.ts";
import type { TopicLinkType } from "./topic.ts";

export interface DrawnTopic {
  /** Any text that no other topic in the diagram has, such as its slug. */
  id: string;
  name: string;
  /** From 0 to 1. */
  mastery: number;
  due?: boolean;
  hasMisconception?: boolean;
}

/** Its ends are ids of topics in the diagram. */
export interface DrawnLink {
  from: string;
  to: string;
}

const LEVELS = [
  "classDef struggling fill:#ff6b6b,stroke:#333,stroke-width:2px,color:#fff",
  "classDef learning fill:#ffe066,stroke:#333,stroke-width:2px",
  "classDef proficient fill:#8ce99a,stroke:#333,stroke-width:2px",
  "classDef mastered fill:#2ecc71,stroke:#333,stroke-width:2px,color:#fff",
];

const ARROWS: Record<TopicLinkType, string> = {
  prerequisite: '-->|"prereq"|',
  builds_on: '==>|"builds on"|',
  related_to: '-.-|"related"|',
  contradicts: '-.->|"contradicts"|',
  applies_to: '-->|"applies to"|',
  parent_of: '-->|"parent of"|',
};

const KEYWORD =
  /^(?:end|graph|flowchart|subgraph|style|linkStyle|class|classDef|default|interpolate|click|call|href|_self|_blank|_parent|_top)$/;

/** Mermaid looks for directives, directions, formulas, icons and styles even between quotes. */
const SYNTAX = /[<>#`]|%(?=%)|\$(?=\$)|\\(?=n)|:(?=fa-|\S*[<>#`%$\\:])|(?<=direction)\s(?=\s*(?:TB|BT|RL|LR|TD))/g;

function label(name: string): string {
  return name
    .replaceAll('"', "'")
    .replaceAll("[", "(")
    .replaceAll("]", ")")
    .replace(/\r\n|[\n\r\u2028\u2029]/g, " ")
    .replace(SYNTAX, (sign) => `#${sign.codePointAt(0)};`);
}

/** Gives each topic an id of its own that Mermaid takes. One that needs no change keeps it. */
function namer(topics: readonly DrawnTopic[]): (id: string) => string {
  // `direction` at the end of one line and `LR` at the start of the next would be read as one statement.
  const turns = topics.some(({ id }) => id.endsWith("direction"));
  const plain = (id: string): string => {
    const word = id.replace(/\W/gu, "_");
    const isUnfit = /^(?:\d|$)/.test(word) || KEYWORD.test(word) || word in Object.prototype;
    return isUnfit || (turns && /^(?:TB|BT|RL|LR|TD)/.test(word)) ? `n_${word}` : word;
  };
  const names = new Map(topics.flatMap(({ id }) => (plain(id) === id ? [[id, id] as const] : [])));
  const taken = new Set(names.values());
  const tried = new Map<string, number>();
  for (const { id } of topics) {
    if (names.has(id)) continue;
    const stem = plain(id);
    let [name, number] = [stem, tried.get(stem) ?? 1];
    while (taken.has(name)) name = `${stem}_${++number}`;
    tried.set(stem, number);
    taken.add(name);
    names.set(id, name);
  }
  return (id) => names.get(id) ?? plain(id);
}

function levelOf(mastery: number): string {
  if (mastery < 0.3) return "struggling";
  if (mastery < 0.6) return "learning";
  return mastery < 0.85 ? "proficient" : "mastered";
}

function box(id: string, { name, mastery }: DrawnTopic, style = levelOf(mastery)): string {
  return `${id}["${label(name)} (${roundWhole(mastery * 100)}%)"]:::${style}`;
}

/** A goal and its prerequisites in Mermaid, coloured by mastery. `target` is the goal's id. */
export function pathDiagram(topics: readonly DrawnTopic[], links: readonly DrawnLink[], target: string): string {
  const nameOf = namer(topics);
  return [
    "graph TB",
    ...LEVELS,
    "classDef target fill:#3498db,stroke:#333,stroke-width:3px,color:#fff",
    ...topics.map((topic) => box(nameOf(topic.id), topic, topic.id === target ? "target" : undefined)),
    ...links.map(({ from, to }) => `${nameOf(from)} --> ${nameOf(to)}`),
  ].join("\n    ");
}

/** Topics and links of any type in Mermaid, marking what is due or misunderstood. */
export function subgraphDiagram(
  topics: readonly DrawnTopic[],
  links: readonly (DrawnLink & { type: TopicLinkType })[],
): string {
  const nameOf = namer(topics);
  return [
    "graph TD",
    ...LEVELS,
    "classDef needsReview stroke:#e74c3c,stroke-width:4px,stroke-dasharray:5",
    "classDef hasMisconception stroke:#9b59b6,stroke-width:3px",
    ...topics.map((topic) => box(nameOf(topic.id), topic)),
    ...links.map(({ from, type, to }) => `${nameOf(from)} ${ARROWS[type]} ${nameOf(to)}`),
    ...topics.filter(({ due }) => due).map(({ id }) => `class ${nameOf(id)} needsReview`),
    ...topics.filter((topic) => topic.hasMisconception).map(({ id }) => `class ${nameOf(id)} hasMisconception`),
  ].join("\n    ");
}
