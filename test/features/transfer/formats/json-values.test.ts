import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readJsonValues } from "../../../../src/features/transfer/formats/json-values.ts";

async function read(content: string | Buffer, size: number, layout?: "document") {
  const bytes = Buffer.from(content);
  const parts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  const all = await Readable.from(readJsonValues(Readable.from(parts), layout)).toArray();
  return all.map(({ line, value, problem }) => (problem ? `line ${line}` : value));
}

const text = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n é🐝') });
const records = fc.array(fc.record({ name: text, more: fc.array(fc.record({ entities: fc.array(text) })) }), {
  minLength: 1,
});

test("gives the same records in any layout, with any line ending, however the bytes are divided", () =>
  fc.assert(
    fc.asyncProperty(records, fc.constantFrom("\n", "\r\n", "\r"), fc.nat(40), async (list, end, size) => {
      const pretty = (value: unknown) => JSON.stringify(value, null, 2);
      const lines = list.map((record) => JSON.stringify(record));
      const layouts = [lines.join("\n"), lines.join(""), list.map(pretty).join("\n"), pretty(list)];
      for (const layout of [...layouts, pretty({ entities: list, relations: [] })])
        expect(await read(`\ufeff${layout}\n`.replaceAll("\n", end), size + 1)).toEqual(list);
      for (const layout of [...layouts, JSON.stringify(list), JSON.stringify(list).replace(":", ":\n")])
        expect(await read(layout.replaceAll("\n", end), size + 1, "document")).toEqual(list);
    }),
    { seed: 1, numRuns: 25 },
  ));

test("a bad line costs that line only, and is counted right where CRLF is divided", async () => {
  const content = Buffer.from(
    '{"a":1}\r\n{"a":"cut\r\n[INFO] x, y\r\n{"a":"\xe9"}\r\n{\r\n "a": 2\r\n{"a":3}',
    "latin1",
  );
  expect(await read(content, 1)).toEqual([{ a: 1 }, "line 2", "line 3", "line 4", "line 5", { a: 3 }]);
});

test("a bad item in a long first line costs that item only, and a later long line stays one value", async () => {
  const long = { text: "x".repeat(100_000) };
  const content = `{"entities":[${JSON.stringify(long)},{"a":oops},7],"version":1,"relations":[{"b":1}]}\n`;
  expect(await read(content + JSON.stringify([long, 1]), 999)).toEqual([
    long,
    "line 1",
    7,
    "line 1",
    { b: 1 },
    [long, 1],
  ]);
});

test("a graph's other field is reported, and the list after it is read", async () => {
  const content = JSON.stringify({ entities: [{ a: 1 }], links: [{ b: 2 }], relations: [{ c: 3 }] }, null, 2);
  expect(await read(content, 7)).toEqual([{ a: 1 }, "line 7", { c: 3 }]);
});

test("a long first line that is cut off anywhere says so, and spares the next line", async () => {
  const long = { text: "x".repeat(70_000) };
  const graph = JSON.stringify({ entities: [long, { a: 1 }], relations: [] });
  for (let end = graph.indexOf("}") + 1; end < graph.length; end++) {
    const values = await read(`${graph.slice(0, end)}\n{"b":2}`, 9999);
    expect([values[0], ...values.slice(-2)]).toEqual([long, "line 1", { b: 2 }]);
  }
});
