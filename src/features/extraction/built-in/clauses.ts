import type { Validity } from "./claims.ts";
import { type ClauseContext, type Mention, mention, mentions, wholeName } from "./mentions.ts";
import { asides, COMMA, predicates } from "./predicates.ts";
import { dates, skipPlainWords } from "./verbs.ts";

const FILLER =
  /^(?:and|but|so|well|yes|yeah|yep|oh|ok|okay|hi|hey|fyi|btw|anyway|actually|also|now|then|recently|currently|meanwhile|however|later|finally|[,!])$/;

/** What stands between a subject and its verb: "Acme in Oslo", "Acme, which makes anvils,". */
function beforeVerb(reading: ClauseContext, subject: Mention): void {
  const { cursor } = reading;
  cursor.attempt(() => {
    const link = subject.entity && cursor.take(/^(?:in|from)$/)?.lower;
    return link ? mention(reading, link)?.entity : undefined;
  });
  const start = cursor.at;
  asides({ ...reading, inSubject: true }, subject, true);
  // A stray comma, but not the one in "Bob, lead the way".
  if (cursor.sees("verb", 1) && cursor.sees(/(?:s|ed)$/, 1)) cursor.take(COMMA);
  if (cursor.sees("verb")) return;
  const reached = cursor.at;
  // An aside that could not be read to its end still closes with a comma.
  cursor.at = start;
  const opens = cursor.take(COMMA) && (cursor.sees(/^(?:who|which|whose|with)$/) || cursor.peek()?.determiner);
  cursor.at = Math.max(cursor.at, reached);
  while (opens && cursor.peek() && !cursor.sees(COMMA)) cursor.at++;
  if (!opens || !cursor.take(COMMA) || !cursor.sees("verb")) cursor.at = reached;
}

function clause(reading: ClauseContext): boolean {
  const { cursor, mentioned } = reading;
  const span: Validity = {};
  for (let at = -1; at !== cursor.at; ) {
    at = cursor.at;
    cursor.take(FILLER);
    dates(cursor, span);
  }
  const firstPerson = cursor.sees(/^i$/);
  const whole = wholeName(reading);
  const subjects = whole ? [whole] : mentions(reading);
  const [first] = subjects ?? [];
  if (!subjects || !first) return false;
  if (first.noun?.determiner === "the" && !first.owners) first.entity = mentioned.described(first.noun.lower);
  if (subjects.length === 1) beforeVerb(reading, first);
  mentioned.setSubject(subjects.length === 1 ? first.entity : undefined);
  return predicates(reading, subjects, span, true, firstPerson);
}

/**
 * Reads clauses from the start of the sentence, and stops at the first thing that it cannot account for. So what
 * follows "not", "will" or "said that" is never reached.
 */
export function readClauses(reading: ClauseContext): void {
  const { cursor } = reading;
  while (clause(reading)) {
    skipPlainWords(cursor);
    const comma = cursor.take(COMMA);
    if (!cursor.take(/^(?:and|but|;)$/) && !(comma && cursor.take(/^(?:while|whereas)$/))) return;
  }
}
