/** An integer is a `bigint` and a float a `number`. */
export type Value =
  null | boolean | bigint | number | string | Value[] | ValueMap | Node | Relationship | Path | Temporal;
export type ValueMap = Map<string, Value>;

/** `id` is unique among nodes. Properties come with the node, so reading one never waits. */
export class Node {
  readonly id: number;
  readonly labels: readonly string[];
  readonly properties: ValueMap;

  constructor(id: number, labels: readonly string[], properties: ValueMap) {
    this.id = id;
    this.labels = labels;
    this.properties = properties;
  }
}

/** For the ends of a relationship where nothing reads them. */
export const NO_NODE = new Node(0, [], new Map());

export class Relationship {
  readonly id: number;
  readonly type: string;
  readonly from: Node;
  readonly to: Node;
  readonly properties: ValueMap;

  constructor(id: number, type: string, from: Node, to: Node, properties: ValueMap) {
    this.id = id;
    this.type = type;
    this.from = from;
    this.to = to;
    this.properties = properties;
  }
}

export class Path {
  readonly nodes: Node[];
  readonly relationships: Relationship[];

  constructor(nodes: Node[], relationships: Relationship[]) {
    this.nodes = nodes;
    this.relationships = relationships;
  }
}

export abstract class Temporal {
  abstract readonly kind: "date" | "time" | "localtime" | "datetime" | "localdatetime" | "duration";
  /** As openCypher spells it. */
  abstract toString(): string;
}
