// What `lives_in` is said of. Only a person's place is a home, and a city and its country are not rivals.
import { foldAccents, squeeze } from "../base/text.ts";
import { DEFAULT_TYPE } from "./entities.ts";
import type { Entity } from "./schema.ts";

export type Named = Pick<Entity, "name" | "type">;

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));
const wordsIn = (text: string): string[] =>
  foldAccents(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")).match(/[\p{L}\p{N}]+/gu) ?? [];

const PEOPLE = setOf(`person people human individual persona personne pessoa persoon mensch user owner self me speaker
  contact friend colleague coworker teammate member employee staff manager boss lead founder customer client partner
  student teacher tutor mentor engineer developer designer researcher scientist doctor patient author writer artist
  neighbour neighbor resident character man woman child adult family household relative parent mother father mom mum dad
  sister brother sibling son daughter wife husband spouse aunt uncle cousin grandmother grandfather`);
const REGIONS = setOf(`country nation state province region county canton prefecture territory continent republic land
  bundesland staat pays pais paese estado provincia regione regiao`);
const LOCALITIES = setOf(`city town village municipality capital suburb district borough neighbourhood neighborhood
  street address building house home apartment flat residence stadt dorf ville ciudad cidade citta`);
const PLACES = setOf("place location locality area island geo gpe loc ort lieu lugar luogo");

/** Where people say that they live, when they mean that they work in it all day. */
const PROGRAMS = setOf(`emacs vim neovim nvim vscode vs jetbrains intellij pycharm xcode ide editor terminal shell tmux
  bash zsh repl linux macos browser chrome firefox inbox email gmail outlook slack discord jira github gitlab notion
  obsidian figma photoshop excel spreadsheet spreadsheets jupyter salesforce`);
/** A path, a file's name, an address on the web or an identifier. */
const CODE = /^\S*(?:[\\`_]|::|\(\)|\.[a-z][a-z\d]{0,4}$)|^[^\p{Lu}\s]\S*\/|^\p{Ll}+\p{Lu}\S*$/u;

const LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs hu ro el tr ru uk ar he hi id vi th ja ko zh".split(" ");
/** Everyday names that the Unicode locale data lacks. */
const INFORMAL =
  "USA,United States of America,America,Britain,Great Britain,England,Scotland,Wales,Northern Ireland,Holland,Czech Republic,Turkey,Korea,UAE";

const regionKey = (name: string): string => wordsIn(name.replace(/^the\s|\./gi, "").replace("&", "and")).join(" ");
let regions: Set<string> | undefined;

/** Countries go by two letters, and continents and their parts by three digits. */
function regionNames(): Set<string> {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const namer = (language: string, style: "long" | "short" = "long"): Intl.DisplayNames =>
    new Intl.DisplayNames(language, { type: "region", style, fallback: "none" });
  const short = namer("en", "short");
  const codes = [
    ...letters.flatMap((first) => letters.map((second) => first + second)),
    ...Array.from({ length: 420 }, (_, code) => String(code).padStart(3, "0")),
  ].filter((code) => short.of(code));
  const namers = [short, ...LANGUAGES.map((language) => namer(language))];
  const names = namers.flatMap((one) => codes.flatMap((code) => one.of(code) ?? []));
  return new Set([...names, ...INFORMAL.split(",")].map(regionKey));
}

/** Types that tools give to whatever they store. */
const VAGUE = new Set(["", DEFAULT_TYPE, "entity", "note", "node", "item", "other", "unknown"]);
const isUntyped = ({ type }: Named): boolean => VAGUE.has(type.toLowerCase());
/** The last word says what something is: a "team member" is a person, and a "user service" is not. */
const endsIn = (text: string, words: Set<string>): boolean => words.has(wordsIn(text).at(-1) ?? "");

function isPerson(subject: Named): boolean {
  if (!isUntyped(subject)) return endsIn(subject.type, PEOPLE);
  const name = squeeze(subject.name);
  // A name of several words ends in a capital, unlike "auth logic".
  return !CODE.test(name) && (!/ \p{Ll}+$/u.test(name) || endsIn(name, PEOPLE));
}

/** What kind of home the object is for the subject, if it is one. A type decides, and without one the name does. */
export function homeKind(subject: Named, object: Named): "region" | "locality" | undefined {
  if (!isPerson(subject)) return undefined;
  if (endsIn(object.type, REGIONS)) return "region";
  if (endsIn(object.type, LOCALITIES)) return "locality";
  if (!isUntyped(object) && !endsIn(object.type, PLACES)) return undefined;
  // An extractor calls whatever is lived in a place, so that type leaves the name to be looked at.
  const name = squeeze(object.name);
  regions ??= regionNames();
  if (regions.has(regionKey(name))) return "region";
  return CODE.test(name) || wordsIn(name.toLowerCase()).some((word) => PROGRAMS.has(word)) ? undefined : "locality";
}
