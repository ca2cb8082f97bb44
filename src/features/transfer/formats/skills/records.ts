import type { NewNode, SkillLinkType } from "../../../skills/index.ts";

export type Fields = Record<string, unknown>;

/** Times are UTC milliseconds. */
export interface NodeRecord {
  kind: "skill-node";
  node: NewNode & { outsideId: string; description: string; extras: Fields };
  /** Its name if another node has the first. */
  otherName: string;
  /** Its id is not one to keep, so a stored node of the same name and body is this one. */
  byContent?: boolean;
  variables?: [name: string, value: string][];
  /** Names that are secret whatever the patterns say. */
  secret?: string[];
}

export interface LinkRecord {
  kind: "skill-link";
  /** The ends' `outsideId`. */
  from: string;
  to: string;
  type: SkillLinkType;
  properties?: Fields;
  createdAt?: number;
  /** Two nodes may be linked in one way several times. The first is 1. */
  nth: number;
}

export type SkillRecord = NodeRecord | LinkRecord;

/** Gives each link its `nth`. */
export function linkCounter(): (link: Omit<LinkRecord, "kind" | "nth">) => LinkRecord {
  const seen = new Map<string, number>();
  return (link) => {
    const key = JSON.stringify([link.from, link.type, link.to]);
    const nth = (seen.get(key) ?? 0) + 1;
    seen.set(key, nth);
    return { ...link, kind: "skill-link", nth };
  };
}
