// Bytes are handled as Latin-1, which keeps them as they are, so that each value is decoded, or refused, by itself.
import { visit } from "jsonc-parser";
import { utf8 } from "../../../base/utf8.ts";

/** A value, or why there is none, with the line where it starts and the bytes read so far. */
export type JsonValue = { line: number; bytes: number } & ({ value: unknown } | { problem: string; cutOff?: boolean });

/** A first line that is longer is not held whole. */
const LONG_LINE = 2 ** 16;
/** A value is held whole, so one that goes on for more megabytes is given up on. */
const MOST_MB = { lines: 64, document: 500 };
const NOT_JSON = "it is not valid JSON, or is cut off";
const OTHER_FIELD = "it has a field other than the entities and relations of a graph";
/** Spaces, commas, byte order marks and no-break spaces. */
const BETWEEN = /(?:[ \t\v\f,]|\xef\xbb\xbf|\xc2\xa0)+/y;
/** What stands before a list in what `read_graph` returns. */
const GRAPH_KEY = /^\{?\s*"(?:entities|relations)"\s*:\s*$/;

/**
 * Reads JSON Lines as they are found in the wild: a bad line costs that line only. A list or a graph that is
 * pretty-printed, or is a long first line, gives its items one by one. In a `document`, line breaks mean nothing.
 */
export async function* readJsonValues(
  chunks: AsyncIterable<Buffer>,
  layout: keyof typeof MOST_MB = "lines",
): AsyncGenerator<JsonValue> {
  const splitter = new Splitter(layout);
  let [held, afterReturn] = ["", false];
  for await (const chunk of chunks) {
    const text = chunk.toString("latin1");
    let from = afterReturn && text[0] === "\n" ? 1 : 0;
    for (const { index, 0: end } of text.matchAll(/\r\n?|\n/g)) {
      if (index < from) continue;
      yield* splitter.endLine(held + text.slice(from, index));
      [held, from] = ["", index + end.length];
    }
    held += text.slice(from);
    if (text) afterReturn = text.endsWith("\r");
    if (held.length >= LONG_LINE && splitter.takesParts) {
      yield* splitter.take(held);
      held = "";
    }
  }
  yield* splitter.end(held);
}

/** The line on which a text stops being JSON. */
export function faultLine(text: string): number {
  let fault = 0;
  const onError = (_code: number, _offset: number, _length: number, line: number): void => {
    fault ||= line + 1;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // It is nested too deeply to follow.
  }
  return fault || 1;
}

/** A value whose end has not come yet. */
interface Open {
  line: number;
  text: string;
  depth: number;
  inString: boolean;
  escaped: boolean;
  /** A field of a graph that is none of its lists. */
  isField: boolean;
  isObject: boolean;
  /** It began at the margin, where nothing inside it would. */
  outermost: boolean;
}

/** Finds where values begin and end, and leaves the rest to `JSON.parse`. */
class Splitter {
  readonly #isDocument: boolean;
  readonly #mostMb: number;
  #line = 1;
  #bytes = 0;
  /** The line has come in parts, and so cannot be tried as one value. */
  #inParts = false;
  #open?: Open;
  #lists = 0;
  #inGraph = false;

  constructor(layout: keyof typeof MOST_MB) {
    this.#isDocument = layout === "document";
    this.#mostMb = MOST_MB[layout];
  }

  get takesParts(): boolean {
    return this.#isDocument || this.#line === 1;
  }

  /** Part of a line. */
  *take(text: string): Generator<JsonValue> {
    this.#inParts = true;
    this.#bytes += text.length;
    yield* this.#split(text);
    yield* this.#limit(MOST_MB.document);
  }

  *endLine(text: string): Generator<JsonValue> {
    this.#inParts ||= this.#isDocument || (this.takesParts && text.length >= LONG_LINE);
    this.#bytes += text.length + 1;
    if (this.#open?.outermost && text.startsWith("{")) yield this.#cutOff();
    const whole = this.#open || this.#inParts || !text ? undefined : this.#parse(text, this.#line);
    if (whole && "value" in whole) yield whole;
    else yield* this.#finishLine(text);
    this.#line++;
    this.#inParts = false;
  }

  *end(text: string): Generator<JsonValue> {
    const line = this.#line;
    yield* this.endLine(text);
    if (this.#open) yield this.#cutOff();
    else if (this.#isDocument && (this.#lists > 0 || this.#bytes === line)) yield this.#cutOff(line);
  }

  *#finishLine(text: string): Generator<JsonValue> {
    yield* this.#split(text);
    const open = this.#open;
    const isFirst = open?.line === this.#line && !this.#isDocument;
    // Only a brace by itself begins a pretty-printed value. Any other that is open is a line that was cut off.
    const goesOn = !isFirst || (!this.#inParts && (open.isField || open.text.trim() === "{"));
    if (open && (open.depth <= 0 || !goesOn)) yield this.#close(open);
    else if (open) {
      open.outermost ||= isFirst && text.trimEnd().replace("\xef\xbb\xbf", "") === "{";
      Object.assign(open, { text: `${open.text}\n`, inString: false, escaped: false });
      yield* this.#limit(this.#mostMb);
    } else if (this.#inParts && !this.#isDocument && (this.#lists > 0 || this.#inGraph)) yield this.#cutOff();
    if (this.#inParts && !this.#isDocument) [this.#lists, this.#inGraph] = [0, false];
  }

  *#split(text: string): Generator<JsonValue> {
    for (let at = 0; at < text.length; ) {
      BETWEEN.lastIndex = at;
      const letter = text[at];
      if (this.#open) {
        const open = this.#open;
        const [end, found] = this.#scan(open, text, at);
        open.text += text.slice(at, end);
        at = end;
        if (found === "end") yield this.#close(open);
        else if (found === "graph") [this.#open, this.#inGraph] = [undefined, true];
      } else if (BETWEEN.test(text)) at = BETWEEN.lastIndex;
      else if (letter === "[" || letter === "]" || (letter === "}" && this.#inGraph)) {
        this.#lists = Math.max(0, this.#lists + (letter === "[" ? 1 : -1));
        this.#inGraph &&= letter !== "}";
        at++;
      } else {
        const kind = { isObject: letter === "{", isField: letter === '"' && this.#inGraph && this.#lists === 0 };
        const state = { text: "", depth: 0, inString: false, escaped: false, outermost: false };
        this.#open = { line: this.#line, ...kind, ...state };
      }
    }
  }

  /** Follows a value along some text, as far as its end, the start of a graph's list, or the end of the text. */
  #scan(open: Open, text: string, from: number): [end: number, found?: "end" | "graph"] {
    const isItem = open.isField || (!open.isObject && this.#inParts && this.#lists > 0);
    for (let at = from; at < text.length; at++) {
      const letter = text[at];
      if (open.escaped) open.escaped = false;
      else if (letter === '"') open.inString = !open.inString;
      else if (open.inString) open.escaped = letter === "\\";
      else if (letter === "[" && this.#startsGraph(open, text, from, at)) return [at, "graph"];
      else if (isItem && open.depth === 0 && (letter === "," || letter === (open.isField ? "}" : "]")))
        return [at, "end"];
      // A record counts only braces, so that a missing bracket does not cost the records after it.
      else if (letter === "{" || (isItem && letter === "[")) open.depth++;
      else if ((letter === "}" || (isItem && letter === "]")) && --open.depth === 0 && !isItem) return [at + 1, "end"];
    }
    return [text.length];
  }

  #startsGraph(open: Open, text: string, from: number, at: number): boolean {
    if (this.#isDocument || this.#lists > 0 || open.text.length + at - from > 200) return false;
    return (open.outermost || open.isField || this.#inParts) && GRAPH_KEY.test(open.text + text.slice(from, at));
  }

  #close({ text, line, isField }: Open): JsonValue {
    this.#open = undefined;
    return isField ? { line, bytes: this.#bytes, problem: OTHER_FIELD } : this.#parse(text, line);
  }

  *#limit(megabytes: number): Generator<JsonValue> {
    if (this.#open && this.#open.text.length > megabytes * 2 ** 20)
      yield { ...this.#cutOff(), problem: `it begins a JSON value that is cut off or over ${megabytes} MB` };
  }

  #cutOff(line = this.#open?.line ?? this.#line): JsonValue {
    this.#open = undefined;
    return { line, bytes: this.#bytes, problem: NOT_JSON, cutOff: true };
  }

  #parse(raw: string, line: number): JsonValue {
    const bytes = this.#bytes;
    let text: string | undefined;
    try {
      text = utf8.decode(Buffer.from(raw, "latin1"));
      return { line, bytes, value: JSON.parse(text.trim()) };
    } catch {
      if (text === undefined) return { line, bytes, problem: "it is not UTF-8 text; save the file as UTF-8" };
      return { line: this.#isDocument ? line + faultLine(text) - 1 : line, bytes, problem: NOT_JSON };
    }
  }
}
