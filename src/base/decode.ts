// The detector's model is large, so nothing that every start loads may import this file.
import { isAscii, isUtf8 } from "node:buffer";
// Node 20's own decoder reads Windows-1252 as Latin-1, which loses the euro sign and curly quotes.
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { chardet } from "jschardet";
import { Unreadable } from "./unreadable.ts";

const NOT_TEXT = "it is damaged, or is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8";
const LABELS: Record<string, string> = { "utf-16-le": "utf-16le", "utf-16-be": "utf-16be", cp1252: "windows-1252" };
/** Code pages share most of their letters, so on a short text the right one may only come close to the best. */
const CLOSE = 0.025;
/** UTF-8's commonest letters and signs. The detector takes UTF-8 with one bad byte for a code page, which garbles them. */
const UTF8_LETTER = /[\xc2-\xc5\xd0\xd1][\x80-\xbf]|\xe2[\x80-\xbf]{2}|\xf0\x9f/;
/** How much of a stream the detector sees, from its first chunk that is not plain ASCII. */
const SAMPLE_BYTES = 2 ** 18;

/** What is neither UTF-16 nor Windows-1252 must be UTF-8, so a strict decoder refuses other code pages. */
function encodingOf(bytes: Buffer): string {
  // The detector takes longer over a note than all the rest of its import.
  if (isUtf8(bytes) && !bytes.includes(0)) return "utf-8";
  const options = { encodingEra: chardet.EncodingEra.MODERN_WEB, maxBytes: bytes.length + 1, compatNames: false };
  const guesses = chardet.detectAll(bytes, { ...options, ignoreThreshold: true });
  const least = (guesses[0]?.confidence ?? 0) - CLOSE;
  const label = guesses.map(({ encoding, confidence }) => confidence >= least && LABELS[`${encoding}`]).find(Boolean);
  const garbles = label === LABELS.cp1252 && UTF8_LETTER.test(bytes.toString("latin1"));
  return getBOMEncoding(bytes) ?? ((!garbles && label) || "utf-8");
}

function strictly(decode: () => string): string {
  try {
    return decode();
  } catch {
    throw new Unreadable(NOT_TEXT);
  }
}

/** The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte order mark. Anything else is `Unreadable`. */
export function decodeText(bytes: Buffer): string {
  const decoder = new TextDecoder(encodingOf(bytes), { fatal: true });
  return strictly(() => decoder.decode(bytes));
}

/**
 * A stream with UTF-16 and Windows-1252 turned into UTF-8. Other bytes pass unchanged, so the reader must decode them
 * strictly, and can name the line that is damaged. Damaged UTF-16 is `Unreadable`.
 */
export async function* asUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of withSample(chunks)) {
    if (!decoder && !isPlain(chunk)) decoder = new TextDecoder(encodingOf(chunk), { fatal: true });
    yield converted(chunk, true);
  }
  yield converted(Buffer.alloc(0), false);

  function converted(chunk: Buffer, stream: boolean): Buffer {
    const from = decoder;
    return !from || from.encoding === "utf-8" ? chunk : Buffer.from(strictly(() => from.decode(chunk, { stream })));
  }
}

const isPlain = (chunk: Buffer): boolean => isAscii(chunk) && !chunk.includes(0);

/** The same bytes, with the first chunk that is not plain joined to enough of those after it. */
async function* withSample(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] | undefined = [];
  let size = 0;
  for await (const chunk of chunks) {
    if (!held || (held.length === 0 && isPlain(chunk))) yield chunk;
    else {
      // The first is not counted, since its last byte may be the first of a letter.
      if (held.push(chunk) > 1) size += chunk.length;
      if (size < SAMPLE_BYTES) continue;
      yield Buffer.concat(held);
      held = undefined;
    }
  }
  if (held?.length) yield Buffer.concat(held);
}
