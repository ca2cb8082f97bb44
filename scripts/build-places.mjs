// Reduces three data packages to the names that tell a region from a city. See src/graph/place-names.d.ts.
import { readFileSync, writeFileSync } from "node:fs";
import { iso31662 } from "iso-3166";

const ENGLISH = "node_modules/cldr-subdivisions-full/subdivisions/en/en.json";
const CITIES = "node_modules/city-timezones/data/cityMap.json";
/** Words that say what kind of region it is, and that people leave out. */
const RANK =
  /(?:^| )(?:province|prefecture|region|state|county|governorate|department|district|oblast'?|kra[ijy]|sheng|län|voivodeship|community|comunidad|canton)(?: of| de)?(?= |$)/giu;
const CITY = /\b(?:city|ciudad|stadt|shi)\b/i;
const LARGE = 100_000;

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const fold = (name) => name.normalize("NFD").toLowerCase().replace(/\P{L}/gu, "");
const bare = (name) => name.replace(RANK, "").trim();

/** ISO writes "Madrid, Comunidad de", and also two languages' names with a comma between them. */
function spellings(name) {
  const [head, tail] = name.replace(/ ?[([].*|[^\p{L}.']+$/gu, "").split(", ");
  if (!tail) return [head];
  return tail.includes(head.slice(0, 3)) ? [head, tail] : [head, `${tail} ${head}`];
}

/** Gives the paths of the files that went in. */
export function buildPlaces() {
  const english = read(ENGLISH).subdivisions.localeDisplayNames.subdivisions;
  const cities = read(CITIES);
  const namesakes = new Map();
  const inhabitants = new Map();
  for (const city of cities) {
    const [name, province] = [fold(city.city), city.iso2 + fold(bare(city.province ?? ""))];
    namesakes.set(name, [...(namesakes.get(name) ?? []), city]);
    inhabitants.set(province, (inhabitants.get(province) ?? 0) + city.pop);
  }

  const regions = iso31662.flatMap(({ code, parent, name }) => {
    if (parent.includes("-")) return [];
    const full = [name, english[code.replace("-", "").toLowerCase()] ?? name].flatMap(spellings);
    const keys = full.map((one) => fold(bare(one)));
    const size = Math.max(...keys.map((key) => inhabitants.get(parent + key) ?? 0));
    const called = (one) => namesakes.get(fold(bare(one))) ?? [];
    // Wien is a city. Virginia is not, though a town in Minnesota has its name.
    const isOwn = (city) => city.iso2 === parent && (city.pop > size || keys.includes(fold(bare(city.province ?? ""))));
    if (full.some((one) => CITY.test(one) || called(one).some(isOwn))) return full.filter((one) => bare(one) !== one);
    // Portland is a parish of Jamaica, but far more people mean the city.
    return [...full, ...full.map(bare)].filter(
      (one) => bare(one) !== one || !called(one).some(({ pop }) => pop > Math.max(size, LARGE)),
    );
  });

  const list = (names) => JSON.stringify([...new Set(names)].filter(Boolean).join("|"));
  const large = cities.filter(({ pop }) => pop >= LARGE).map(({ city }) => city);
  writeFileSync(
    "src/graph/place-names.js",
    `export const REGION_NAMES = ${list(regions)};\nexport const CITY_NAMES = ${list(large)};\n`,
  );
  return [ENGLISH, CITIES, "node_modules/iso-3166/2.js"];
}
