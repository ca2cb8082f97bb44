import type { Readable, Writable } from "node:stream";
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  PARSE_ERROR,
  parseJSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import { asCairnError } from "../../base/errors.ts";
import { LIMITS, overLimit } from "../../base/limits.ts";
import { OwedReplies } from "./owed-replies.ts";

const NEWLINE = 10;
/** How much of each end of an oversized message is kept, to find its id in. */
const EDGE = 512;
const ID = '"id"\\s*:\\s*(-?\\d+|"[^"\\\\]*")';

/** Sees each message first. It may throw to refuse it, or hold it and those after it until a promise resolves. */
type MessageFilter = (message: JSONRPCMessage) => Promise<void> | undefined;

/**
 * MCP's stdio framing. The SDK's own transport ends the process on an oversized message, and drops the replies still
 * owed when its input closes; this one refuses the message and lives on, and answers all that it has read.
 */
export class LineTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #owed = new OwedReplies();
  /** Resolves when the client has gone and nothing is owed to it. */
  readonly finished: Promise<void> = this.#owed.settled;
  #parts: Buffer[] = [];
  #size = 0;

  readonly #screen?: MessageFilter;
  #held?: Promise<void>;

  constructor(input: Readable, output: Writable, screen?: MessageFilter) {
    this.#screen = screen;
    this.#input = input;
    this.#output = output;
  }

  async start(): Promise<void> {
    this.#input.on("data", (chunk: Buffer) => this.#read(chunk));
    for (const event of ["end", "error"]) {
      this.#input.on(event, () => {
        this.#endLine();
        this.stopReading();
      });
    }
    this.#output.on("error", () => this.#owed.abandon());
  }

  /** `finished` follows once the replies still owed are sent. */
  stopReading(): void {
    this.#input.pause();
    this.#owed.end();
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) => {
      this.#output.write(`${JSON.stringify(message)}\n`, () => {
        this.#owed.sent(message);
        resolve();
      });
    });
  }

  async close(): Promise<void> {
    this.#input.destroy();
    this.#owed.abandon();
    this.onclose?.();
  }

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#hold(chunk.subarray(start, end));
      this.#endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  #hold(part: Buffer): void {
    this.#parts.push(part);
    this.#size += part.length;
    if (this.#size <= LIMITS.request.most) return;
    const held = Buffer.concat(this.#parts);
    this.#parts = [Buffer.concat([held.subarray(0, EDGE), held.subarray(-EDGE)])];
  }

  #endLine(): void {
    const line = Buffer.concat(this.#parts).toString().trim();
    const oversized = this.#size > LIMITS.request.most;
    this.#parts = [];
    this.#size = 0;
    if (oversized) this.#refuse(line, INVALID_REQUEST, overLimit("request", "the message").text);
    else if (line) this.#deliver(line);
  }

  #deliver(line: string): void {
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(JSON.parse(line));
    } catch (error) {
      this.#refuse(
        line,
        error instanceof SyntaxError ? PARSE_ERROR : INVALID_REQUEST,
        "That line is not a JSON-RPC message.",
      );
      return;
    }
    let wait: Promise<void> | undefined;
    try {
      wait = this.#screen?.(message);
    } catch (error) {
      this.#refuse(line, INVALID_REQUEST, asCairnError(error).text);
      return;
    }
    this.#owed.received(message);
    if (wait || this.#held) this.#held = Promise.all([this.#held, wait]).then(() => this.onmessage?.(message));
    else this.onmessage?.(message);
  }

  /** Clients put the id before or after the parameters; without it, the caller would wait for its time-out. */
  #refuse(line: string, code: number, message: string): void {
    const found =
      new RegExp(`^\\{[^{]*?${ID}`).exec(line.slice(0, EDGE)) ?? new RegExp(`${ID}[^{}]*\\}$`).exec(line.slice(-EDGE));
    const id: RequestId | undefined = found?.[1]?.startsWith('"')
      ? found[1].slice(1, -1)
      : found
        ? Number(found[1])
        : undefined;
    void this.send({ jsonrpc: "2.0", id, error: { code, message } });
  }
}
