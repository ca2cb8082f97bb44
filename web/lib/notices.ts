// The server writes for agents and terminals. This is what a page says in its place.
import { worldDate } from "./format.ts";

/** Whole notices. An empty text leaves one out, as the page has a control for what it says. */
const REWORDED: [notice: RegExp, text: string][] = [
  [/^More .* remain\. To get them.*/s, ""],
  [
    /^Change --project wherever.*/s,
    "Set up again any client that has the old name, or it will begin an empty project.",
  ],
  [
    /^(The new version lacks the quote of).*/s,
    "Some facts quote words that the new version lacks. Check them in the inbox.",
  ],
  [/^This was appended to the source.*/s, "It was added to the end of the source."],
  [/^The same text is already stored as source (".*")\. .*/s, "The same text is already stored as $1."],
  [/^(.* is new, but looks like .*)\. If they are one.*/s, "$1. If they are one, choose Merge on its page."],
  [/^(.* keeps its type .*)\. To change it.*/s, "$1. To change it, choose Rename on its page."],
  [/^(Left alone: .*)\. To include others' work.*/s, "$1."],
  [
    /^The lists and texts of one row were cut.*/s,
    "The lists and texts of one row were cut to fit. UNWIND them to see all.",
  ],
  [/^This process leaves the job to.*/s, "This server does not run jobs itself, so it waits for a worker."],
  [/^This project is shared: other members.*/s, "This project is shared: other members can read this."],
  [
    /^The project is unused, so it would.*/s,
    "The project is empty, so it gets the file’s history, pins and policy too.",
  ],
  [
    /^This project is in use, so the file's present state.*/s,
    "This project is in use, so what the file holds now is merged in without its history. Import into a new project to keep the history.",
  ],
  [/^(Not merged: .*)\. Import into a new project.*/s, "$1. Import into a new project to keep them."],
  [/^(Left out .*)\. The csv format keeps them\.$/s, "$1. CSV keeps them."],
  [/^(Left out .*)\. The .*cairn format.*/s, "$1. Cairn’s own format keeps everything."],
  [/^There are more, which `cairn follow`.*/s, "There are more problems than are listed here."],
  [/^No longer as the owner kept them.*/s, "It is no longer as you kept it, so it is back in the inbox."],
];

const TOOLS = "remember|recall|revise|forget|ingest|open|explore|history|status|undo|extract|tidy|cypher";
const FIELDS = "cascade|confirm|everyone|replaces?|cursor|limit|since|relations|direction|project|timeout";

/** Marks of a sentence that only an agent or a terminal can act on. */
const NOT_FOR_A_PAGE = [
  /(^|[\s`(])--[a-z]/,
  /(^|[\s`])cairn [a-z]/,
  /\bCAIRN_[A-Z]/,
  /\b(maxTokens|allProjects|dryRun|asOf|valid(From|Until)|newName|dateOrder|ifVersion)\b/,
  /\b(cypher|skill|extract|document|source|project|token)_[a-z]+\b/,
  /\b(the|each|a|this) call\b|\bcall (\w+ )?again\b|\btell the user\b/i,
  new RegExp(`\\b([Uu]se|[Cc]all|with|as|See) (${TOOLS})(?=[.,]| (with|or|and|gives|again|to|for)\\b)`),
  new RegExp(`\\b([Ss]et|[Rr]aise|[Gg]ive|[Pp]ass|[Ll]eave|with) (${FIELDS})(?=[.,]| (out|to|or|and)\\b)`),
];

/** Quotes hold what people wrote, which may say anything. */
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
const SENTENCE = new RegExp(`(?:${QUOTED.source}|[^])+?(?:[.?!]\\s+|\\n|$)`, "g");

/** The server's text without the sentences that are not for a page. */
export function plain(text: string): string {
  return (text.match(SENTENCE) ?? [])
    .filter((sentence) => !NOT_FOR_A_PAGE.some((mark) => mark.test(sentence.replace(QUOTED, '""'))))
    .join("")
    .trim();
}

/** The end, as it is stored, of a fact that the next value cuts short. */
const CUT_SHORT = /(?<=^It ends )at (\d[\w:.+-]*)/;

export function wordedNotices(notices: string[]): string[] {
  return notices.flatMap((notice) => {
    const own = REWORDED.find(([pattern]) => pattern.test(notice));
    const text = own ? notice.replace(...own) : plain(notice);
    return text.replace(CUT_SHORT, (_, time) => `${time.length > 7 ? "on" : "in"} ${worldDate(time)}`) || [];
  });
}

/** What is wrong with a file or a line, given as "place: reason". The place stays even if the reason is not for a page. */
export function wordedProblem(problem: string): string {
  const [place = ""] = /^.*?: /.exec(problem) ?? [];
  return place + (wordedNotices([problem.slice(place.length)])[0] ?? "Cairn could not read it.");
}

const FIELD_WORDS: Record<string, string> = {
  about: "name",
  to: "name",
  newName: "name",
  addTags: "tag",
  validFrom: "start",
  validUntil: "end",
  asOf: "date",
};
const FIELD_PATH = new RegExp(`${QUOTED.source}|\\b(?:\\w+\\[\\d+\\]\\.|(?=newName|asOf))(\\w+)(?:\\[\\d+\\])?:?`, "g");

/** Says "the name" where the server says `edits[0].newName`. */
export function withoutPaths(message: string): string {
  return message.replace(FIELD_PATH, (quoted, field?: string) =>
    field ? `the ${FIELD_WORDS[field] ?? field}` : quoted,
  );
}

/** A result with its notices as a page says them. */
export function withWordedNotices<T>(result: T): T {
  const { notices } = result as { notices?: string[] };
  return notices ? { ...result, notices: wordedNotices(notices) } : result;
}
