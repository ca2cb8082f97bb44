const REDACTED = "<REDACTED>";

/** A state of an Aho-Corasick automaton: the start of a secret that the text so far ends with. */
interface MatchNode {
  secret: string;
  depth: number;
  next: Map<number, MatchNode>;
  fallback?: MatchNode;
  /** The length of the longest secret that ends here, or 0. */
  match: number;
}

function step(from: MatchNode, unit: number): MatchNode {
  let state = from;
  while (state.fallback && !state.next.has(unit)) state = state.fallback;
  return state.next.get(unit) ?? state;
}

function automatonOf(secrets: Iterable<string>): MatchNode {
  const root: MatchNode = { secret: "", depth: 0, next: new Map(), match: 0 };
  for (const secret of secrets) {
    let state = root;
    for (let at = 0; at < secret.length; at++) {
      const unit = secret.charCodeAt(at);
      const next = state.next.get(unit) ?? { secret, depth: at + 1, next: new Map(), match: 0 };
      state.next.set(unit, next);
      state = next;
    }
    state.match = secret.length;
  }
  const queue = [root];
  for (const state of queue) {
    for (const [unit, next] of state.next) {
      next.fallback = state.fallback ? step(state.fallback, unit) : root;
      next.match ||= next.fallback.match;
      queue.push(next);
    }
  }
  return root;
}

/** Decodes one stream as UTF-8 and replaces its secrets, in linear time. Secrets that overlap become one mark. */
export class Redactor {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #state: MatchNode;
  /** Positions in the decoded stream: how much was read, and how much was given out or replaced. */
  #read = 0;
  #done = 0;
  /** Found, but a longer secret may yet take them in. */
  readonly #spans: { start: number; end: number }[] = [];

  constructor(secrets: Iterable<string>) {
    this.#state = automatonOf(secrets);
  }

  /** The text that is now safe to show. What may be the start of a secret is held back. */
  push(chunk: Uint8Array | string): string {
    return this.#scan(typeof chunk === "string" ? chunk : this.#decoder.decode(chunk, { stream: true }), false);
  }

  /** What was held back. */
  end(): string {
    return this.#scan(this.#decoder.decode(), true);
  }

  #scan(text: string, last: boolean): string {
    const { secret, depth } = this.#state;
    const offset = this.#read;
    // What was held back is the start of `secret`, so it needs no buffer.
    const between = (from: number, to: number): string =>
      secret.slice(Math.min(depth, depth + from - offset), Math.min(depth, depth + to - offset)) +
      text.slice(Math.max(0, from - offset), Math.max(0, to - offset));
    for (let at = 0; at < text.length; at++) {
      this.#state = step(this.#state, text.charCodeAt(at));
      if (this.#state.match > 0) this.#found(offset + at + 1 - this.#state.match, offset + at + 1);
    }
    this.#read += text.length;

    const settled = last ? this.#read : this.#read - this.#state.depth;
    let safe = "";
    let taken = 0;
    for (const { start, end } of this.#spans) {
      if (start >= settled) break;
      if (start >= this.#done) safe += between(this.#done, start) + REDACTED;
      this.#done = end;
      taken++;
    }
    this.#spans.splice(0, taken);
    if (this.#done < settled) safe += between(this.#done, settled);
    this.#done = Math.max(this.#done, settled);
    return safe;
  }

  #found(from: number, end: number): void {
    let start = from;
    for (let top = this.#spans.at(-1); top && top.end > start; top = this.#spans.at(-1)) {
      start = Math.min(start, top.start);
      this.#spans.pop();
    }
    this.#spans.push({ start, end });
  }
}
