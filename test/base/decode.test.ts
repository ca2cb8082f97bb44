import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js";
import { expect, test } from "vitest";
import { asUtf8, decodeText } from "../../src/base/decode.ts";

const inPage = (page: string, text: string): Buffer => Buffer.from(createSinglebyteEncoder(page)(text));
const WESTERN = [
  "Hélène paid €40 for the “château” tour",
  "name;town\r\nJürgen;Köln\r\nInês;Setúbal\r\n",
  "The rent is £950 – it’s due on Friday.",
  "El niño llegó a Cádiz mañana.",
  "Märta köpte två äpplen.",
  "<p>Zoë rows",
  "about,text\r\nIñaki,naïve\r\n",
  "about;text\r\nMüller;Zahlt 5 €\r\n",
  "about,text\r\nJosé,Café owner\r\n",
];

function streamed(bytes: Buffer, size: number): Promise<Buffer> {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  return buffer(asUtf8(Readable.from(chunks)));
}

test.each(WESTERN)("%j reads the same however it was saved, whole or in parts", async (text) => {
  const wide = (start: string): Buffer => Buffer.from(start + text, "utf16le");
  for (const bytes of [
    Buffer.from(text),
    wide("\ufeff"),
    wide("\ufeff").swap16(),
    wide(""),
    inPage("windows-1252", text),
  ]) {
    expect(decodeText(bytes)).toBe(text);
    for (const size of [2, 7, 4096]) expect(String(await streamed(bytes, size))).toBe(text);
  }
});

test.each(["", "BM café", "~{ab~}", "+AGE-", "é \x1b[31mred", "\ufffd 東京"])(
  "UTF-8 %j is never taken for anything else",
  (text) => {
    expect(decodeText(Buffer.from(text))).toBe(text);
  },
);

test("the first accent may come late in a long file", async () => {
  const text = `${"Tom,Works at the harbour\n".repeat(40_000)}${WESTERN[0]}\n`;
  for (const bytes of [Buffer.from(text), inPage("windows-1252", text)]) {
    expect(decodeText(bytes) === text).toBe(true);
    expect(String(await streamed(bytes, 2 ** 16)) === text).toBe(true);
  }
});

test.each([
  ...WESTERN.map((text) => Buffer.concat([Buffer.from(text), Buffer.from(" \xe9 and more", "latin1")])),
  inPage("windows-1251", "Встреча перенесена на пятницу"),
  inPage("windows-1250", "Spotkanie zostało przełożone na piątek"),
  inPage("windows-1250", "Schůzka se přesouvá na příští čtvrtek"),
  inPage("windows-1254", "Toplantı gelecek perşembeye alındı"),
  inPage("windows-1253", "Η συνάντηση αναβλήθηκε"),
])("damaged UTF-8 and other code pages are refused, and a stream leaves them to its reader (%#)", async (bytes) => {
  expect(() => decodeText(bytes)).toThrow("save it as UTF-8");
  expect(await streamed(bytes, 5)).toEqual(bytes);
});
