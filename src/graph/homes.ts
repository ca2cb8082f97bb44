// What `lives_in` is said of. Only a named place of someone who can move is a home, and a city, its region and its country
// are not rivals.
import { distinct } from "../base/lists.ts";
import { foldAccents, squeeze } from "../base/text.ts";
import { DEFAULT_TYPE } from "./entities.ts";
import { CITY_NAMES, REGION_NAMES } from "./place-names.js";
import type { Entity } from "./schema.ts";

export type Named = Pick<Entity, "name" | "type">;

type Kind = "continent" | "country" | "region" | "locality";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));
const wordsIn = (text: string): string[] =>
  foldAccents(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")).match(/[\p{L}\p{N}]+/gu) ?? [];

const PEOPLE = setOf(`person people human individual persona personne pessoa persoon mensch user owner self me speaker
  contact friend colleague coworker teammate member employee staff manager boss lead founder customer client partner
  student teacher tutor mentor engineer developer designer researcher scientist doctor patient author writer artist
  neighbour neighbor resident character man woman child adult family household relative parent mother father mom mum dad
  sister brother sibling son daughter wife husband spouse aunt uncle cousin grandmother grandfather`);
/** What is said to live somewhere without having one home there. */
const THINGS = setOf(`code logic function method class interface type module package library crate component widget hook
  service microservice server api endpoint route handler middleware controller model schema table database db data dataset
  cache queue bucket cluster container config configuration setting settings variable constant secret key credential file
  folder directory repo repository codebase script test tests job pipeline workflow feature system subsystem app application
  software program tool plugin framework technology infrastructure resource asset artifact document doc docs documentation
  page spec template policy rule process task ticket bug project product concept idea topic skill object device equipment
  company organization organisation org business team group department community population species breed plant
  datei funktion klasse modul dienst komponente projekt firma unternehmen fichier fonction projet entreprise archivo
  funcion modulo servicio proyecto empresa`);
const COUNTRIES = setOf("country nation republic pays pais paese");
const REGIONS =
  setOf(`state province region county canton prefecture territory oblast bundesland estado provincia regione
  regiao`);
const TOWNS =
  setOf(`city town village municipality capital suburb district borough neighbourhood neighborhood stadt dorf
  ville ciudad cidade citta`);
const DWELLINGS = setOf("street address building house home apartment flat residence");
/** Types that mean a country as often as a part of one. */
const LANDS = setOf("land staat");
const PLACES = setOf("continent place location locality area island geo gpe loc ort lieu lugar luogo");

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

/** Countries and territories that are one city, or that go by their capital's name. */
const CITY_STATES = setOf("SG HK MO MC VA GI SM LU DJ");

const placeKey = (name: string): string => wordsIn(name.replace(/^the\s|\./gi, "").replace("&", "and")).join(" ");
let places: Map<string, Kind> | undefined;

/** Countries go by two letters, and continents and their parts by three digits. Of two kinds for a name, the later wins. */
function knownPlaces(): Map<string, Kind> {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const namer = (language: string, style: "long" | "short"): Intl.DisplayNames =>
    new Intl.DisplayNames(language, { type: "region", style, fallback: "none" });
  const english = namer("en", "short");
  const namers = LANGUAGES.flatMap((language) => [namer(language, "long"), namer(language, "short")]);
  const namesOf = (codes: string[]): string[] =>
    codes.filter((code) => english.of(code)).flatMap((code) => namers.flatMap((one) => one.of(code) ?? []));
  const kinds: [Kind, string[]][] = [
    ["locality", CITY_NAMES.split("|")],
    ["region", REGION_NAMES.split("|")],
    ["continent", namesOf(Array.from({ length: 420 }, (_, code) => String(code).padStart(3, "0")))],
    ["country", namesOf(letters.flatMap((first) => letters.map((second) => first + second)))],
    ["country", INFORMAL.split(",")],
    ["locality", [...namesOf([...CITY_STATES]), "Macau"]],
  ];
  return new Map(kinds.flatMap(([kind, names]) => distinct(names).map((name) => [placeKey(name), kind] as const)));
}

/** Types that tools give to whatever they store. */
const VAGUE = new Set(["", DEFAULT_TYPE, "entity", "note", "node", "item", "other", "unknown"]);
const isUntyped = ({ type }: Named): boolean => VAGUE.has(type.toLowerCase());
export const isTypeOfPerson = (type: string): boolean => endsIn(type, PEOPLE);

/** The last word says what something is: a "team member" is a person, and a "user service" is not. */
const endsIn = (text: string, words: Set<string>): boolean => words.has(wordsIn(text).at(-1) ?? "");

function canMove(subject: Named): boolean {
  if (endsIn(subject.type, PEOPLE)) return true;
  if (!isUntyped(subject) && endsIn(subject.type, THINGS)) return false;
  const name = squeeze(subject.name);
  // A name of several words ends in a capital, unlike "auth logic".
  return !CODE.test(name) && (!/ \p{Ll}+$/u.test(name) || endsIn(name, PEOPLE) || endsIn(name, setOf(subject.type)));
}

/** "a small flat", "Shared house" and "eine Wohnung" describe a place, while "A Coruña" and "the Bronx" name one. */
function isDescription(name: string): boolean {
  if (/^(?:(?:[Mm]y|[Hh]is|[Hh]er|[Oo]ur|[Tt]heir|an?|[Ee]ine[mr]?|ein|un[ae]?) )|^An? \p{Ll}/u.test(name)) return true;
  return /^(?:\p{Ll}|\p{Lu}\S* \p{Ll})[^\p{Lu}\d]*$/u.test(name);
}

/** What kind of home the object is for the subject, if it is one. A type decides, and without one the name does. */
export function homeKind(subject: Named, object: Named): Kind | undefined {
  if (!canMove(subject)) return undefined;
  const name = squeeze(object.name);
  const is = (types: Set<string>): boolean => endsIn(object.type, types);
  if (is(COUNTRIES)) return "country";
  // "vienna" is a city's name, however it was typed.
  if (is(TOWNS)) return name.includes(" ") && isDescription(name) && !kindByName(name) ? undefined : "locality";
  if (is(REGIONS)) return "region";
  if (is(DWELLINGS)) return isDescription(name) ? undefined : "locality";
  if (is(LANDS)) return kindByName(name) === "country" ? "country" : "region";
  if (!isUntyped(object) && !is(PLACES)) return undefined;
  // An extractor calls whatever is lived in a place, so that type leaves the name to be looked at.
  const known = kindByName(name);
  if (known) return known;
  if (CODE.test(name) || isDescription(name) || wordsIn(name.toLowerCase()).some((word) => PROGRAMS.has(word)))
    return undefined;
  return endsIn(name, REGIONS) ? "region" : "locality";
}

function kindByName(name: string): Kind | undefined {
  places ??= knownPlaces();
  const [kind, ...others] = [name, ...name.split(",")].map((part) => places?.get(placeKey(part)));
  // In "Texas, USA" the first part is the place. In "Washington, DC" the rest may make it a city.
  return kind ?? (others.length > 1 && others.at(-1) === "country" ? others[0] : undefined);
}
