import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { QueryError } from "../../../src/features/cypher/errors.ts";
import { runQuery } from "../../../src/features/cypher/run/query.ts";
import { Temporal } from "../../../src/features/cypher/values/value.ts";
import { createGraph, NOW } from "./tck/create.ts";

// It is noon UTC on Sunday 15 March 2026.
const store = await createGraph(`CREATE
  (:Fact {text: 'old', learnedAt: '2026-03-01T09:00:00.000Z'}),
  (:Fact {text: 'new', learnedAt: '2026-03-12T23:30:00.000Z'}),
  (:Fact {text: 'undated'})`);

async function ask(query: string) {
  const { rows } = await runQuery(query, { store, parameters: new Map(), now: NOW });
  return rows.join();
}

describe("what changed in the last week", () => {
  test.each([
    "datetime(f.learnedAt) > datetime() - duration('P7D')",
    "datetime(f.learnedAt) >= datetime() - duration({days: 7})",
    "datetime(f.learnedAt) > date() - duration('P1W')",
    "localdatetime(f.learnedAt) > datetime() - duration('P1W')",
    "date(f.learnedAt) >= date() - duration({weeks: 1})",
    "date(f.learnedAt) = date('2026-03-12')",
    "f.learnedAt > datetime() - duration('P7D')",
    "datetime() - duration('P7D') < f.learnedAt <= datetime()",
    "f.learnedAt >= date.truncate('week')",
    "f.learnedAt >= date.truncate('week', date())",
    "f.learnedAt = date('2026-03-12')",
    "f.learnedAt IN [datetime('2026-03-13T00:30+01:00')]",
    "f.learnedAt > toString(datetime() - duration('P7D'))",
    "f.learnedAt + duration('P7D') > datetime()",
    "datetime(f.learnedAt) > '2026-03-08'",
    "datetime(f.learnedAt).epochMillis > timestamp() - 7 * 86400000",
    "duration.inDays(f.learnedAt, datetime()).days < 7",
    "duration.between(datetime(f.learnedAt), datetime()) < duration('P7D')",
  ])("%s", async (condition) => {
    expect(await ask(`MATCH (f:Fact) WHERE ${condition} RETURN f.text`)).toBe("new");
  });

  test("a day that comes from an earlier clause finds the strings of that day", async () => {
    const days = "UNWIND [date('2026-03-01'), date('2026-03-02'), date('2026-03-12')] AS day";
    const found = "RETURN day, f.text ORDER BY day";
    const expected = "2026-03-01,old,2026-03-12,new";
    expect(await ask(`${days} MATCH (f:Fact) WHERE f.learnedAt = day ${found}`)).toBe(expected);
    expect(await ask(`${days} MATCH (f:Fact {learnedAt: day}) ${found}`)).toBe(expected);
  });

  test.each([
    ["f.learnedAt > timestamp() - 7 * 86400000", "epochMillis"],
    ["datetime(f.learnedAt) > timestamp()", "epochMillis"],
    ["f.learnedAt > duration('P7D')", "datetime() - duration"],
    ["duration.inDays(f.learnedAt, date()) < 7", ".days"],
    ["datetime() - datetime(f.learnedAt) < duration('P7D')", "duration.between"],
    ["f.learnedAt > datetime() - 7", "duration('P7D')"],
    ["f.learnedAt > datetime() - duration('7 days')", "P7D"],
    ["f.learnedAt > datetime() - duration({day: 7})", "days"],
    ["f.learnedAt > datetime('last week')", "2024-03-10"],
    ["f.learnedAt.year = 2026", "datetime("],
  ])("%s gets a hint, not an empty answer", async (condition, hint) => {
    await expect(ask(`MATCH (f:Fact) WHERE ${condition} RETURN f.text`)).rejects.toMatchObject({
      hint: expect.stringContaining(hint),
    });
  });
});

const oslo = (time: string) => `datetime('2025-${time}[Europe/Oslo]')`;

test.each([
  ["datetime()", "2026-03-15T12:00Z"],
  ["date({timezone: 'Pacific/Kiritimati'})", "2026-03-16"],
  ["time.realtime('Asia/Kolkata')", "17:30+05:30"],
  ["datetime({epochMillis: -1})", "1969-12-31T23:59:59.999Z"],
  ["datetime({datetime: '2026-03-12T23:30:00Z', timezone: 'Asia/Tokyo'})", "2026-03-13T08:30+09:00[Asia/Tokyo]"],
  ["datetime('2026-03-12 23:30')", "2026-03-12T23:30Z"],
  ["localtime('2026-03-12T23:30:00Z')", "23:30"],
  ["date('2024-01-31') + duration('P1M')", "2024-02-29"],
  ["date({date: date('2024-01-31'), month: 2, day: 3})", "2024-02-03"],
  ["date('2020-W53-7')", "2021-01-03"],
  ["date('-0044-03-15')", "-0044-03-15"],
  [oslo("03-30T02:30"), "2025-03-30T03:30+02:00[Europe/Oslo]"],
  [`${oslo("03-29T12:00")} + duration('P1D')`, "2025-03-30T12:00+02:00[Europe/Oslo]"],
  [`${oslo("03-29T12:00")} + duration('PT24H')`, "2025-03-30T13:00+02:00[Europe/Oslo]"],
  [`${oslo("10-26T02:30")} + duration('PT1H')`, "2025-10-26T02:30+01:00[Europe/Oslo]"],
  [`${oslo("10-26T02:30+01:00")} + duration('PT1M')`, "2025-10-26T02:31+01:00[Europe/Oslo]"],
  [`duration.inSeconds(${oslo("10-26T00:00")}, localtime('04:00'))`, "PT5H"],
  [`duration.between(${oslo("10-25T12:00")}, ${oslo("10-26T12:00")})`, "P1D"],
  ["duration.between(date('2020-02-10'), datetime('2023-05-12T06:30:00.5Z'))", "P3Y3M2DT6H30M0.5S"],
  ["duration.between(date('2023-05-12'), date('2020-02-10'))", "P-3Y-3M-2D"],
  ["duration.between(localdatetime('2024-01-01T12:00'), localdatetime('2024-01-02T10:00'))", "PT22H"],
  ["duration.between(time('10:00+02:00'), datetime('2024-01-02T10:00Z'))", "PT2H"],
  ["duration.inMonths(date('2020-02-10'), date('2021-04-09'))", "P1Y1M"],
  ["duration.inDays(date('2024-01-01'), date('2025-01-01'))", "P366D"],
  ["duration.inDays(time('23:00-10:00'), time('01:00+10:00'))", "PT0S"],
  ["duration.between(null, date()) IS NULL", "true"],
  ["-duration('P1DT10S')", "P-1DT-10S"],
  ["duration('-P1DT0,5S')", "P-1DT-0.5S"],
  ["duration('P1D') = duration('PT24H')", "false"],
  ["time('10:00+01:00') < time('09:35Z')", "true"],
  ["(date() < 'soon') IS NULL", "true"],
])("%s is %s", async (expression, expected) => {
  expect(await ask(`RETURN ${expression}`)).toBe(expected);
});

test("durations add up and average", async () => {
  expect(await ask("UNWIND ['P1D', 'P2D'] AS d RETURN sum(duration(d)), avg(duration(d))")).toBe("P3D,P1DT12H");
});

test.each([
  "date('2025-02-29')",
  "datetime('2025-02-29T00:00:00.000Z')",
  "date('2025-W53')",
  "date({year: 2025, quarter: 1, dayOfQuarter: 92})",
  "date({year: 2025, day: 3})",
  "date({year: 2025, month: 1, week: 3})",
  "date(localtime())",
  "date().hour",
  "time('24:01')",
  "time('12:00+19:00')",
  "datetime({timezone: 'Middle/Earth'})",
  oslo("07-01T12:00+05:00"),
  "date() + duration({years: 9999999})",
  "duration('P1D') / 0",
  "duration({days: 1e30})",
  "date.truncate('hour', datetime())",
])("%s is refused", async (expression) => {
  await expect(ask(`RETURN ${expression}`)).rejects.toBeInstanceOf(QueryError);
});

test("extreme arguments give a value that reads back the same, or a refusal", async () => {
  const pick = (words: string) => fc.constantFrom(...words.split(" "));
  const number = pick("0 1 -1 12 53 366 2024 999999 -999999 300000 9223372036854775807 0.5 1e300 0.0/0 null");
  const map = (keys: string) =>
    fc.dictionary(pick(keys), number, { maxKeys: 3 }).map((fields) => JSON.stringify(fields).replaceAll('"', ""));
  const kind = pick("date datetime localdatetime time localtime");
  const duration = map("years months days hours nanoseconds").map((fields) => `duration(${fields})`);
  const argument = fc.oneof(
    map("year month week day quarter ordinalDay hour nanosecond epochMillis timezone date"),
    number.map((year) => `{year: ${year}, timezone: 'America/Lima'}`),
    pick("datetime() time() '+999999-12-31T23:59Z' '-999999-01-01' '0000' '12:00[Europe/Oslo]' ''"),
  );
  const instant = fc.tuple(kind, argument).map(([name, from]) => `${name}(${from})`);
  const expression = fc
    .oneof(
      fc.tuple(instant, pick("+ -"), duration),
      fc.tuple(duration, pick("* /"), number),
      fc.tuple(pick("duration.between( duration.inDays("), instant, pick(","), instant, pick(")")),
      fc.tuple(kind, pick(".truncate('week', .truncate('millennium', .truncate('hour',"), instant, pick(")")),
    )
    .map((words) => words.join(""));

  const readsBack = async (text: string) => {
    const result = await runQuery(`RETURN ${text}`, { store, parameters: new Map(), now: NOW }).catch((error) => {
      expect(error).toBeInstanceOf(QueryError);
    });
    const value = result?.rows[0][0];
    if (value instanceof Temporal) expect(await ask(`RETURN ${value.kind}('${value}')`)).toBe(String(value));
  };
  await fc.assert(fc.asyncProperty(expression, readsBack), { seed: 9, numRuns: 400 });
});
