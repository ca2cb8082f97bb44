// What a question's wording says of the time that it asks about, in the languages that most people write.

import { onClock } from "../../../base/time.ts";
import { anyOf } from "./date-words.ts";
import { type NamedPeriod, periodsIn, type Stretch, startOfUnit } from "./dates.ts";

/** They ask for what no longer holds. */
const FORMER = [
  anyOf(
    "(?<!(?:\\b(?:is|are|am)|(?:at|ho)['’]s) .*|\\b(?:be|been|being|was|were|get|gets|got|getting) )used to|did \\S+(?: \\S+){0,3} use to",
    "previous(?:ly)?|former(?:ly)?|originally|initially|at first|in the past(?! \\S+ (?:days|weeks|months|years)| (?:day|week|month|year))",
    "back then|no longer|(?:my|our|his|her|their|\\S+['’]s) (?:old|ex)(?:-\\p{L}+)?",
    "früher\\p{L}*|vorherig\\p{L}+|ehemal\\p{L}+|damal\\p{L}+|ursprünglich\\p{L}*|(?:mein|unser|sein|ihr)\\p{L}* alte[mnrs]?",
    "anterior(?:es|mente)?|antigu[oa]s?|antig[oa]s?|antigamente|antiguamente|solía[ns]?|costumava[ms]?|originalmente",
    "auparavant|autrefois|ancien(?:ne)?s?|anciennement|précédent(?:e|s|es)?|précédemment",
    "precedent[ei]|precedentemente|in precedenza|in passato",
    "vroeger\\p{L}*|voorheen|voormalig\\p{L}*|oorspronkelijk\\p{L}*",
    "раньше|ранее|прежн\\p{L}+|бывш\\p{L}+|предыдущ\\p{L}+|раніше|колишн\\p{L}+|попередн\\p{L}+",
    "wcześniej|dawniej|poprzedni\\p{L}*|dříve|tidigare|förut|tidligere|aiemmin|eskiden|önceki|dulu|sebelumnya|trước đây",
    "سابقا|سابقاً|السابقة?|בעבר|הקוד(?:ם|מת)",
  ),
  /以前|从前|從前|原来|原來|原先|原本|曾经|曾經|过去(?![\d一两三四五六七八九十几])|前任|かつて|昔|元々|もともと|前は|예전|이전에|이전의|과거에|원래/u,
];

/** These ask for it too, but only in a past tense: not in "what must I run before a release". */
const BEFORE = [
  anyOf(
    "(?<!day )before|prior to|earlier|vor(?:her)?(?! (?:\\S+ )?(?:tag|woche|monat|jahr|stunde|ort))|bevor|zuvor|antes|avant(?!-)|prima d\\p{L}+|voordat|до|przed|innan|önce",
  ),
  /之前|の前|る前|前に|전에/u,
];

const ROMANCE_PAST = [
  "eran?|eram|ero|erano|fue|fueron|foi|foram|estuvo|tuvo|tinham?|vivia|(?:viv|ten|hac)ían?|\\p{L}{4,}(?<!ci|si)ó",
  "\\p{L}{3,}(?:aban?|avam?|avo|evo|eva)|étai(?:s|t|ent)|\\p{L}{2,}(?:ait|aient)|(?:habit|travaill|viv|av|utilis)ais",
].join("|");

const PAST_TENSE = [
  anyOf(
    "(?:was|were|did|had)(?:n['’]t)?|ever|history of|(?:who|what|which \\S+) (?!need|speed|feed)\\p{L}{2,}ed|lived|worked",
    "(?<!the )war|waren|warst|hatte[n]?|wurde[n]?|gewesen|(?:wohn|arbeite|leb|nutz|benutz|mach|koste)ten?|hieß(?:en)?|fuhr(?:en)?|gab",
    "(?:hat|habe|haben|hast|bin|ist|sind|heb|heeft|hebben) .*ge\\p{L}{3,}(?:t|d|en)|woonden?|werkten?",
    // Names end like these too, so they count only after a question word of their language.
    `(?<=(?:^|[ ¿])(?:d[óo]nde|qui[ée]n|qu[ée]|cu[áa]l|c[óo]mo|cu[áa]nto|onde|quem|qual|dove|chi|cosa|che|où|qui|quel(?:le)?) .*)(?:${ROMANCE_PAST})`,
    "был[аио]?|був|бул[аио]|[а-яё]+[аиея]л(?:а|и|ся|ась|ись)?|był[aoy]?|hade",
  ),
  /[住做用去待干幹]过|[住做用去待干幹]過|でした|ました|だった|ていた|でいた|[았었였했]/u,
];

/** Auxiliaries that put a question in the present or the future. */
const PRESENT_TENSE = anyOf("is|are|am|do|does|should|must|can|will|shall|need|needs|to do|what['’]s");
const OBLIGATION = /要|应该|應該|必须|必須/u;

const has = (patterns: RegExp[], text: string): boolean => patterns.some((pattern) => pattern.test(text));

const NOW = anyOf(
  "now|current(?:ly)?|still|these days|nowadays|at the moment|jetzt|aktuell\\p{L}*|derzeit|ahora|actual(?:mente)?|maintenant",
  "actuel\\p{L}*|agora|atual(?:mente)?|adesso|attual\\p{L}+|huidige?|сейчас|теперь|现在|現在|目前|今の|지금|현재",
);

/** The first auxiliary gives the tense: "who is running the shop that was sold". */
const OPENS_IN_PRESENT =
  /^(?:(?!\b(?:was|were|did|had)\b).)*\b(?:is|are|am|do|does|(?:what|who|where)['’]s)\b(?<!\bto do)/i;
const OPENS_WITH_VERB = /^\W*(?:who|what) (?!was\b|\w+ (?:\w+ )?(?:was|were|did|had)\b)\w+s\b/i;
const ASKS_HOW_TO = /^\W*how (?:do|can|should|to)\b/i;
/** With no verb to go by: "her home before Dublin", but not "checks before release". Chinese marks no tense. */
const BEFORE_A_NAME = /\b(?:[Bb]efore|prior to|antes de|avant|prima di) (?:the )?[A-Z\d]|\bbefore\W*$|之前/;
/** German for "what", where English would go on with a subject. */
const GERMAN_WAS = /^\W*was (?!(?:i|he|she|it|the|there|my|our|his|her|that|this)\b)/i;

const FUTURE = anyOf(
  "will|going to|next|plan(?:s|ned|ning)?|wird|werde|nächste\\p{L}?|próxim[oa]|prochaine?|prossim[oa]|будет|буду|将|將|打算|予定|예정",
);

/**
 * `former`: it clearly asks about what no longer holds. `past`: it only has a past tense, as "when did I qualify" does.
 */
export type Tense = "former" | "past" | "present" | "future";

function tenseOf(question: string): Tense {
  const text = question.replace(GERMAN_WAS, "");
  if (ASKS_HOW_TO.test(text)) return "present";
  const past = has(PAST_TENSE, text) && !OPENS_IN_PRESENT.test(text) && !OPENS_WITH_VERB.test(text);
  const timeless = BEFORE_A_NAME.test(text) && !has([PRESENT_TENSE, OBLIGATION, OPENS_WITH_VERB], text);
  const former = has(FORMER, text) || (asksBefore(text) && (past || timeless));
  if (former) return NOW.test(text) ? "past" : "former";
  if (past && !NOW.test(text)) return "past";
  return FUTURE.test(text) ? "future" : "present";
}

const ONWARDS = anyOf("since|after|seit|nach|desde|después|depuis|après|dopo|sinds|после|以来|之后|以降|이후");

/** The time that a question asks about, if it names one that is over. "Before 2020" is all the time up to then. */
function timeAsked(text: string, periods: NamedPeriod[], now: number): Stretch | undefined {
  const named = periods.filter(({ yearly, from }) => !yearly && from < now);
  // In "is the 2023 contract still running", the year is only a name.
  if (named.length === 0 || NOW.test(text) || OPENS_IN_PRESENT.test(text)) return undefined;
  const from = Math.min(...named.map((period) => period.from));
  if (asksBefore(text) && named.length === 1) return { from: Number.NEGATIVE_INFINITY, until: from };
  const until = Math.max(...named.map((period) => period.until));
  return ONWARDS.test(text) || until > now ? undefined : { from, until };
}

const FIRST = anyOf("first|original\\p{L}*|initial\\p{L}*|ursprünglich\\p{L}*|zuerst|oorspronkelijk|сначала|最初|처음");

export const asksFirst = (text: string): boolean => FIRST.test(text);
export const asksBefore = (text: string): boolean => has(BEFORE, text);

/** What a question says of time. */
export interface Timing {
  periods: NamedPeriod[];
  /** It clearly asks about what no longer holds. */
  past: boolean;
  tense?: Tense;
  /** See `timeAsked`. */
  asked?: Stretch;
}

export async function timingOf(question: string, instant: number): Promise<Timing> {
  const [text, now] = [question.slice(0, 1000).normalize(), onClock(instant)];
  const periods = await periodsIn(text, now);
  const [tense, asked] = [tenseOf(text), timeAsked(text, periods, now)];
  // What was said yesterday may well still hold.
  const inPastYear = asked !== undefined && asked.until <= startOfUnit("year", now) && /\d{4}/.test(text);
  return { periods, tense, asked, past: tense === "former" || inPastYear };
}
