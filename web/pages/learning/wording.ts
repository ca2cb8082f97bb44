// A plan is written for the tutor. This is what the page says in its place.
import { worldDate } from "../../lib/format.ts";

const ADVICE: [forTheTutor: RegExp, text: string][] = [
  [/Add more with curriculum, or import a file\./, "Ask your agent for more topics, or import some in Settings."],
  [/Give a goal to plan further ahead\./, "Choose a goal below to plan further ahead."],
  [/Unlink one with curriculum\.$/, "Ask your agent to remove one of these links."],
];

export const wordedNote = (note = ""): string => ADVICE.reduce((text, advice) => text.replace(...advice), note);

export const wordedReason = (reason: string): string => reason.replace(/\d{4}-\d\d-\d\d/g, worldDate);
