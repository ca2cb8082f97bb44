import { en, type ParsedComponents } from "chrono-node";
import { LRUCache } from "lru-cache";
import { invalid } from "../../../../base/errors.ts";
import { quoted } from "../../../../base/text.ts";
import { tryParseTime } from "../../../../base/time.ts";
import type { DateOrder } from "../format.ts";

const PARSERS = { mdy: en.casual, dmy: en.GB };
/** Two numbers before the year, either of which may be the day. */
const NUMERIC = /^(\d\d?)([-/. ]) ?(\d\d?)[-/. ]+\d\d/;
const SHORT_YEAR = /^((?:\d\d?[-/. ]+(?:\d\d?|\p{L}{3,})|\p{L}{3,}[-/. ]+\d\d?)[-/., ]+)(\d\d)(?=$|[ ,])/u;
/** Days since Excel's day 0, and a part of one. Four digits are a year. */
const SERIAL = /^[1-9]\d{4}(?:[.,]\d+)?$/;
const SERIAL_ZERO = Date.UTC(1899, 11, 30);
const SAY_ORDER = "Add --date-order dmy if the day comes first, or --date-order mdy if the month does.";

type Order = NonNullable<DateOrder>;
type DateCell = { text: string; line: number; column: string };
/** Of the dates of one column that have the same separator: the first line that proves each order, and the first date that needs one. */
type Evidence = Partial<Record<Order, number>> & { separator: string; open?: DateCell };

const stop = ({ text, line }: DateCell, why: string, fix: string): Error =>
  invalid(`Nothing was imported: the date ${quoted(text)} on line ${line} ${why}.`, fix);

/** Turns a table's dates into ISO 8601. It is shown all of them first, since any one may settle the order of the rest. */
export class DateReader {
  readonly #given: DateOrder;
  readonly #evidence = new Map<string, Evidence>();
  readonly #readings = new LRUCache<string, string>({
    max: 10_000,
    memoMethod: (key) => readingOf(key.slice(3), key.slice(0, 3) as Order) ?? "",
  });

  constructor(order: DateOrder) {
    this.#given = order;
  }

  survey(cell: DateCell): void {
    const text = this.#withCentury(cell);
    const [, first, separator = "", second] = NUMERIC.exec(text) ?? [];
    if (!first || Number(first) === Number(second) || !this.#readings.memo(`dmy${text}`)) return;
    const evidence = this.#evidence.get(cell.column + separator) ?? { separator };
    this.#evidence.set(cell.column + separator, evidence);
    if (Number(first) > 12) evidence.dmy ??= cell.line;
    else if (Number(second) > 12) evidence.mdy ??= cell.line;
    else evidence.open ??= cell;
  }

  /** Throws rather than guess. */
  settle(): void {
    for (const evidence of this.#evidence.values()) {
      const { open, dmy, mdy } = evidence;
      if (!open || this.#orderOf(evidence)) continue;
      const [first, second] = ["dmy", "mdy"].map((order) => this.#readings.memo(order + this.#withCentury(open)));
      const cause = dmy
        ? `line ${dmy} has the day first and line ${mdy} the month`
        : "no other date in its column shows which";
      throw stop(open, `could be ${first} or ${second}, and ${cause}`, SAY_ORDER);
    }
  }

  /** Nothing for what is no date. */
  read(cell: DateCell): string | undefined {
    const text = this.#withCentury(cell);
    if (tryParseTime(text) !== undefined) return text;
    if (SERIAL.test(text)) return fromSerial(Number(text.replace(",", ".")));
    const evidence = this.#evidence.get(cell.column + NUMERIC.exec(text)?.[2]);
    return this.#readings.memo(((evidence && this.#orderOf(evidence)) ?? "dmy") + text) || undefined;
  }

  /** A column that proves nothing follows the others. Failing that, dates with dots have the day first. */
  #orderOf(own: Evidence): DateOrder {
    if (this.#given) return this.#given;
    const alike = [...this.#evidence.values()].filter(({ separator }) => separator === own.separator);
    const witnesses = (own.dmy ?? own.mdy) ? [own] : alike;
    const proven = (["dmy", "mdy"] as const).filter((order) => witnesses.some((evidence) => evidence[order]));
    if (proven.length === 0 && own.separator === ".") return "dmy";
    return proven.length === 1 ? proven[0] : undefined;
  }

  /** Spreadsheets begin their hundred years in 1930 or in 1950, and so agree on all but twenty. */
  #withCentury(cell: DateCell): string {
    const text = cell.text.trim();
    return text.replace(SHORT_YEAR, (_, before: string, year: string) => {
      if (!this.#given && /^\d\d-\d\d-$/.test(before))
        throw stop(
          cell,
          "has a two-digit year, which could be its first number or its last",
          `Write the year in full, as in 2024-03-10. Or, if it comes last: ${SAY_ORDER}`,
        );
      if (Number(year) >= 30 && Number(year) < 50)
        throw stop(
          cell,
          `has a two-digit year, which could be 19${year} or 20${year}`,
          "Write the year in full, as in 2024-03-10.",
        );
      return `${before}${Number(year) < 30 ? 20 : 19}${year}`;
    });
  }
}

function fromSerial(days: number): string {
  const iso = new Date(SERIAL_ZERO + Math.round(days * 86_400) * 1000).toISOString();
  return Number.isInteger(days) ? iso.slice(0, 10) : iso.replace(".000", "");
}

/** Where only one order gives a date, that one is taken. */
function readingOf(given: string, order: Order): string | undefined {
  const text = given.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3").replace(/\s+/g, " ");
  // The parser would make up a missing year, and swap the parts of 2024-13-01.
  if (!/\d{4}/.test(text) || /^\d{4}[-/.](?:1[3-9]|[23]\d)/.test(text)) return undefined;
  for (const parser of NUMERIC.test(text) ? [PARSERS[order]] : Object.values(PARSERS)) {
    const [found] = parser.parse(text, { timezone: 0 });
    if (found?.text === text && !found.end && found.start.isCertain("year")) return isoOf(found.start);
  }
  return undefined;
}

/** As exact as it was written. */
function isoOf(parts: ParsedComponents): string {
  const iso = parts.date().toISOString();
  if (parts.isCertain("hour")) return iso.replace(".000", "");
  return iso.slice(0, parts.isCertain("day") ? 10 : 7);
}
