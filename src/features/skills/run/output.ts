import { StringDecoder } from "node:string_decoder";
import { Redactor } from "../secrets/redactor.ts";

/** The start of one stream of a run. Secrets are replaced before the cut, so the cut cannot leave part of one. */
export class Output {
  readonly #redactor: Redactor;
  readonly #most: number;
  readonly #kept: Buffer[] = [];
  #size = 0;
  #printed = 0;

  constructor(secrets: readonly string[], mostBytes: number) {
    this.#redactor = new Redactor(secrets);
    this.#most = mostBytes;
  }

  push(chunk: Buffer): void {
    this.#printed += chunk.length;
    if (this.#size <= this.#most) this.#keep(this.#redactor.push(chunk));
  }

  end(): string {
    if (this.#size <= this.#most) this.#keep(this.#redactor.end());
    // The decoder holds back a character that the cut divides.
    const text = new StringDecoder().write(Buffer.concat(this.#kept).subarray(0, this.#most));
    if (this.#size <= this.#most) return text;
    return `${text}\n[Output truncated: ${this.#printed} bytes were printed, and the limit is ${this.#most}.]`;
  }

  #keep(text: string): void {
    const bytes = Buffer.from(text);
    this.#kept.push(bytes);
    this.#size += bytes.length;
  }
}
