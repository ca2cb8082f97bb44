// What the checks hand to the store.
import type { Moment } from "../../../base/time.ts";
import type { Ending, Statement } from "../extractor.ts";
import type { CheckedTriple } from "./check.ts";

/** Where a finding's quote is, who said it and when, and the dates that the text bears out. */
type Grounds = Pick<CheckedTriple, "spans" | "from" | "until" | "written" | "relayed" | "confidence">;

export interface CheckedStatement extends Pick<Statement, "type" | "subject" | "subjectType" | "text">, Grounds {
  due?: Moment;
}

/** Its fact was among those shown. The store decides whether the speaker and the date may end it. */
export interface CheckedEnding extends Pick<Ending, "type" | "id">, Grounds {}

export type CheckedFact = CheckedTriple | CheckedStatement;
export type CheckedFinding = CheckedFact | CheckedEnding;
