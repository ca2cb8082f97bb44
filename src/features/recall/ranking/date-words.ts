// How people name times, in the languages that most of them write.

/** Of the scripts that put spaces between words. Unicode's own classes take far longer to compile, at every start. */
const LETTER = "[a-zß-ɏḀ-ỿа-џ\\u05d0-\\u06ff]";
const EDGE = `(?:(?<!${LETTER}|\\d)|(?!${LETTER}|\\d))`;

/** Any of these, as whole words. Scripts without spaces have no edges to look for. */
export function anyOf(...lists: string[]): RegExp {
  return new RegExp(`${EDGE}(?:${lists.join("|").replaceAll("\\p{L}", LETTER)})${EDGE}`, "i");
}

export type Unit = "hour" | "day" | "week" | "month" | "year";

const UNITS: Record<Unit, string> = {
  hour: "hours?|stunden?|horas?|heures?|or[ae]|uur|час(?:а|ов)?|小[时時]|時間|시간",
  day: "days?|tag(?:en?)?|d[ií]as?|jours?|giorn[oi]|dag(?:en)?|день|дня|дней|天|日間?|일",
  week: "weeks?|wochen?|semanas?|semaines?|settiman[ae]|weken|недел[яиюеь]|周|週間?|星期|礼拜|주",
  month: "months?|monat(?:en?|s)?|m[eê]s(?:es|[ei])?|mois|maand(?:en)?|месяц(?:[ае]|ев)?|[ヶか]?月|개월|달",
  year: "years?|jahr(?:e[ns]?)?|a[ñn]os?|ans?|années?|ann[oi]|jaar|год[ау]?|лет|年|년",
};

/** From two to ten. "A few" is taken for five. */
const NUMBERS = [
  "two|couple(?: of)?|zwei|dos|deux|dois|duas|due|twee|дв[ае]|[两兩二]",
  "three|drei|tr[eê]s|trois|tre|drie|три|三",
  "four|vier|cuatro|quatre|quatt?ro|четыре|四",
  "five|few|several|fünf|paar|cinco|cinq|quelques|cinque|vijf|пять|несколько|[五几幾数]|몇",
  "six|sechs|seis|sei|zes|шесть|六",
  "seven|sieben|siete|sept|sett?e|zeven|семь|七",
  "eight|acht|ocho|huit|oito|otto|восемь|八",
  "nine|neun|nueve|neuf|nove|negen|девять|九",
  "ten|zehn|diez|dix|dez|dieci|tien|десять|十",
];

const UNIT = `[个個]?(?<unit>${Object.values(UNITS).join("|")})`;
const COUNT = `(?<count>\\d{1,3}|一|${NUMBERS.join("|")})`;
const LAST =
  "last|letzte[mnrs]?|vergangene[mnrs]?|vorige?[mnrs]?|pasad[oa]|passad[oa]|derni(?:er|ère)|scors[oa]|прошл\\p{L}+|(?<![早晚马])上|先|지난";
const THIS = "this|diese[mnrs]?|est[ae]|n?ess?t?[ae]|cette|ce|quest[oa']|deze|dit|эт\\p{L}+|[这這本今]|이번";
const NEXT =
  "next|nächste[mnrs]?|kommende[mnrs]?|pr[óo]xim[oa]|que viene|que vem|prochaine?|prossim[oa]|volgende?|следующ\\p{L}+|(?<![一以])下|(?<![未以下])来|다음";
const LATEST =
  "last|past|letzten|vergangenen|[úu]ltim(?:[oa]s|[ie])|derni(?:er|ère)s|afgelopen|laatste|последни[ей]|最近|过去|過去|[这這近]|지난|최근";
const COMING =
  "next|coming|nächsten|kommenden|pr[óo]xim[oa]s|prochaine?s|prossim[ie]|komende|ближайшие|следующие|未来|接下来|今後|앞으로";

export interface RelativeWords {
  pattern: RegExp;
  /** `calendar`: the whole unit, so many from the present one. `rolling`: so many units, back or on from now. */
  kind: "calendar" | "rolling";
  /** Times the pattern's count, if it has one. */
  steps: number;
  /** If the pattern has none. */
  unit: Unit;
  /** Too vague to mean a time beside a topic. */
  vague?: boolean;
}

const words =
  (kind: RelativeWords["kind"], steps: number, unit: Unit = "day", vague = false) =>
  (...patterns: string[]): RelativeWords[] =>
    patterns.map((pattern) => ({ pattern: anyOf(pattern), kind, steps, unit, vague }));
/** Romance languages may put the word after the unit. */
const around = (before: string, after: string): string[] => [`(?:${before}) ?${UNIT}(?! of)`, `${UNIT} (?:${after})`];

const HAS_UNIT = new RegExp(UNIT, "i");

/** The patterns that a text could match. Most of the time goes to compiling those with a unit. */
export const relativeWordsFor = (text: string): RelativeWords[] =>
  HAS_UNIT.test(text) ? RELATIVE : RELATIVE.filter(({ pattern }) => !pattern.source.includes("<unit>"));

/** Times that are counted from now. The first pattern to claim some words has them. */
const RELATIVE: RelativeWords[] = [
  ...words(
    "calendar",
    -2,
  )("day before yesterday|vorgestern|anteayer|avant-hier|anteontem|eergisteren|позавчера|前天|一昨日|그저께"),
  ...words(
    "calendar",
    2,
  )("day after tomorrow|übermorgen|pasado mañana|après-demain|dopodomani|overmorgen|послезавтра|[后後]天|明後日|모레"),
  ...words("calendar", -1)(
    "yesterday|last night|gestern|ayer|anoche|ontem|ieri|gisteren|вчера|вчора|wczoraj|igår|昨[天日晚]|きのう|어제",
    // In German and Dutch it means "here".
    "^hier$|(?<=(?:qu['’]|j['’]ai |quoi |passé ).{0,60}|d['’])hier",
  ),
  ...words(
    "calendar",
    0,
  )(
    "today|tonight|this (?:morning|afternoon|evening)|heute|hoy|aujourd['’]hui|hoje|oggi|vandaag|сегодня|сьогодні|dzisiaj|idag|今[天日晚]|오늘",
  ),
  ...words(
    "calendar",
    1,
  )(
    "tomorrow|(?<!(?:heute|gestern|guten|am|jeden) )morgen|(?<!(?:la|esta) )mañana|demain|amanhã|domani|завтра|jutro|imorgon|明[天日]|あした|내일",
  ),
  ...words("calendar", -1, "year")("去年|昨年|작년"),
  ...words("calendar", 0, "year")("올해"),
  ...words("calendar", 1, "year")("明年|내년"),
  ...words("rolling", -1)(
    `(?:the last|past) ${UNIT}(?! of)`,
    `(?:${LATEST}) ?${COUNT} ?${UNIT}(?! of)`,
    `${COUNT} (?:${LATEST}) ${UNIT}`,
  ),
  ...words("rolling", 1)(`(?:${COMING}) ?${COUNT} ?${UNIT}`, `${COUNT} (?:${COMING}) ${UNIT}`),
  ...words("calendar", -1)(
    `(?:${COUNT}|an?|one) ?${UNIT} ?(?:ago|fa|geleden|назад|atrás|前|전)`,
    `(?:vor|hace|il y a|há) ${COUNT} ${UNIT}`,
  ),
  ...words("calendar", -1)(...around(LAST, "pasad[oa]|passad[oa]|derni(?:er|ère)|scors[oa]")),
  ...words("calendar", 0)(`(?:${THIS}) ?${UNIT}`),
  ...words("calendar", 1)(...around(NEXT, "pr[óo]xim[oa]|que viene|que vem|prochaine?|prossim[oa]")),
  ...words(
    "rolling",
    5,
    "year",
  )(
    "coming up|upcoming|lies ahead|demnächst|steht .{0,20}an(?=\\W*$)|bevorstehend\\p{L}*|anstehend\\p{L}*|próximamente|se viene|à venir",
    "em breve|in arrivo|binnenkort|предсто\\p{L}+|即将|即將|接下来|今後|다가오는",
  ),
  ...words(
    "rolling",
    -14,
    "day",
    true,
  )(
    "recent(?:ly)?|lately|kürzlich|neulich|in letzter zeit|recientemente|últimamente|récemment|recentemente|di recente|onlangs|недавно|最近|최근",
  ),
  ...words("rolling", 1, "month", true)("soon|bald|pronto|bientôt|presto|скоро"),
];

export const isAll = (pattern: string, text: string): boolean => anyOf(`^(?:${pattern})$`).test(text);

export const unitOf = (word: string): Unit | undefined =>
  (Object.keys(UNITS) as Unit[]).find((unit) => isAll(UNITS[unit], word));

export const countOf = (word = "1"): number => Number(word) || NUMBERS.findIndex((number) => isAll(number, word)) + 2;

/** By their English names, which the date parser knows. */
export const MONTHS = Object.entries({
  january: "januari?|jänner|enero|janvier|janeiro|gennaio|январ[ьяе]",
  february: "februari?|febrero|février|fevereiro|febbraio|феврал[ьяе]",
  march: "märz|marzo|(?<!in )mars|março|maart|март[ае]?",
  april: "abril|avril|aprile|апрел[ьяе]",
  may: "mai|mayo|maio|maggio|mei|ма[йяе]",
  june: "juni|junio|juin|junho|giugno|июн[ьяе]",
  july: "juli|julio|juillet|julho|luglio|июл[ьяе]",
  august: "agosto|août|augustus|август[ае]?",
  september: "septiembre|septembre|setembro|settembre|сентябр[ьяе]",
  october: "oktober|octubre|octobre|outubro|ottobre|октябр[ьяе]",
  november: "noviembre|novembre|novembro|ноябр[ьяе]",
  december: "dezember|diciembre|décembre|dezembro|dicembre|декабр[ьяе]",
});

/** A date with such a month. Alone, Julio or Mai may be a person, so it needs a number or a preposition. */
export const FOREIGN_DATE = anyOf(
  `(?:(?<day>\\d\\d?)(?:\\.|er)? (?:de )?|(?<=(?:^| )(?:i[mn]|e[mn]|в) )|(?=\\p{L}+ (?:de )?\\d{4}))(?<month>${MONTHS.map(([, names]) => names).join("|")})(?: (?:de )?(?<year>\\d{4}))?`,
  "(?:(?<y>\\d{4})[年년] ?)?(?<m>\\d\\d?)[月월](?: ?(?<d>\\d\\d?)[日号일])?",
);

/** With only these beside a time, a question asks for whatever there is of that time. */
export const ANYTHING = anyOf(
  "sav(?:e|ed)|stor(?:e|ed)|learn(?:ed|t)?|remember(?:ed)?|not(?:e|es|ed)|record(?:ed)?|add(?:ed)?|told|tell|said|say|wr[io]te|happen(?:s|ed|ing)?",
  "talk(?:ed)?|discuss(?:ed)?|new|news|(?:any|every|some)thing|things?|memor(?:y|ies)|facts?|events?|plan(?:s|ned)?|going|done|got|up|show|list|give|over|within|since|far|please|what['’]s",
  "was|ha(?:be|t|st|ben)|ich|wir|du|mir|dir|ist|sind|gibt|es|gab|im|am|den|der|die|in|an|steht|gespeichert|gelernt|gemerkt|notiert|gesagt|gemacht|passiert|neu(?:es)?",
  "qu[eé]|he|hay|has|l[oa]s?|el|en|guard(?:é|ado|ei)|aprend\\p{L}+|pasó|hice|tengo|o|eu|n[oa]s?|salvei|aconteceu|fiz",
  "qu|quoi|est|ce|ces|j|ai|je|s|il|y|les?|enregistré|appris|noté|passé|fait|cosa|che|ho|è|ne(?:gl|ll?)?[ie]|salvato|imparato|successo|fatto",
  "wat|heb|ik|er|de|opgeslagen|geleerd|gebeurd|gedaan|что|я|мы|за|на|в|было|(?:сохранил|узнал|записал|делал)[аи]?|произошло|нового",
  "保存|记[录住下]?|存|学到|发生|做|说|什么|哪些|事情?|安排|[我你们了的有过在些吗呢]|何|予定|しました|した|あった|あります|こと|[私はをにがのか]",
  "저장|무엇|무슨|뭐|뭘|일정|내가|[했있었어나요지한일이을에는]|동안",
);
