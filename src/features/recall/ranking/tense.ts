// What a question's wording says of the time that it asks about, in the languages that most people write.

/** Any of these words or phrases, as whole words. */
const anyOf = (...lists: string[]): RegExp =>
  new RegExp(`(?<![\\p{L}\\p{N}-])(?:${lists.join("|")})(?![\\p{L}\\p{N}])`, "iu");

/** They ask for what no longer holds. */
const FORMER = [
  anyOf(
    "(?<!\\b(?:is|are|am|be|been|being|was|were|get|gets|got|getting) )used to|use to be|did \\S+(?: \\S+){0,3} use to",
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

/** These ask for it too, unless the question is in the present: "what must I run before a release". */
const BEFORE = [
  anyOf("before|prior to|earlier|until|vor(?:her)?|bevor|zuvor|antes|avant|prima d\\p{L}+|voordat|до|przed|innan|önce"),
  /之前|の前|る前|前に|전에/u,
];

const PAST_TENSE = [
  anyOf(
    "(?:was|were|did|had)(?:n['’]t)?|ever|history|(?:who|what|which \\S+) (?!need|speed|feed)\\p{L}{2,}ed",
    "war|waren|warst|hatte[n]?|wurde[n]?|gewesen|(?:wohn|arbeite|leb|nutz|benutz|mach|koste)ten?|hieß(?:en)?|fuhr(?:en)?|gab",
    "(?:hat|habe|haben|hast|bin|ist|sind|heb|heeft|hebben) .*ge\\p{L}{3,}(?:t|d|en)|woonden?|werkten?",
    "eran?|eram|fue|fueron|foi|foram|estuvo|tuvo|tinham?|\\p{L}{3,}(?:aban?|avam?|avo|evo|eva)|(?:viv|ten|hac)ían?|vivia|\\p{L}{4,}(?<!ci|si)ó",
    "étai(?:s|t|ent)|\\p{L}{2,}(?:ait|aient)|(?:habit|travaill|viv|av|utilis)ais|ero|erano",
    "был[аио]?|був|бул[аио]|\\p{sc=Cyrillic}+[аиея]л(?:а|и|ся|ась|ись)?|był[aoy]?|var|hade",
  ),
  /[住做用去待干幹]过|[住做用去待干幹]過|でした|ました|だった|ていた|でいた|[았었였했]/u,
];

/** Auxiliaries that put a question in the present or the future. */
const PRESENT_TENSE = anyOf(
  "is|are|am|do|does|should|must|can|will|shall|need|needs|to do|what['’]s",
  "ist|sind|muss|müssen|soll|sollte|sollen|kann|darf|debo|debe|hay|tengo|devo|deve|dois|doit|faut|moet|нужно|надо",
);
const OBLIGATION = /要|应该|應該|必须|必須|べき|必要|해야/u;

const has = (patterns: RegExp[], text: string): boolean => patterns.some((pattern) => pattern.test(text));

/** Whether it clearly asks about what no longer holds. A past tense alone does not: "when did I qualify". */
export function asksFormer(text: string): boolean {
  if (has(FORMER, text)) return true;
  return has(BEFORE, text) && (has(PAST_TENSE, text) || !has([PRESENT_TENSE, OBLIGATION], text));
}
