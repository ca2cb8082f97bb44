// What a dry run shows of each passage that would lose words.
import { z } from "zod";
import { hiddenIn, masked, REDACTED } from "../../../base/secrets.ts";

export const MOST_PASSAGES = 20;
/** Characters shown on each side of what goes. */
const CONTEXT = 60;

export const blankingSchema = z.object({
  id: z.string(),
  pieces: z.array(z.object({ text: z.string(), goes: z.boolean() })).describe("Its text, shortened where it stays"),
});
export type Blanking = z.output<typeof blankingSchema>;
type Piece = Blanking["pieces"][number];

/** A text as reads show it, cut where blanking it begins and ends. `is` has the length of `was`. */
export function piecesOf(was: string, is: string): Piece[] {
  const secrets = hiddenIn(was);
  const pieces: Piece[] = [];
  let at = 0;
  function take(text: string, storedLength: number): void {
    const goes = was.slice(at, at + storedLength) !== is.slice(at, at + storedLength);
    const last = pieces.at(-1);
    if (last?.goes === goes) last.text += text;
    else pieces.push({ text, goes });
    at += storedLength;
  }
  for (const [index, part] of masked(was).split(REDACTED).entries()) {
    for (const character of part) take(character, character.length);
    const secret = secrets[index];
    if (secret) take(REDACTED, secret.value.length);
  }
  return pieces.map(({ text, goes }, index) => {
    const [lead, tail] = [index > 0 ? CONTEXT : 0, index < pieces.length - 1 ? CONTEXT : 0];
    if (goes || text.length <= lead + tail + 1) return { text, goes };
    return { text: `${text.slice(0, lead)}…${text.slice(text.length - tail)}`.toWellFormed(), goes };
  });
}
