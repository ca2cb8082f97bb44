// It imports no operation and no database, so that a small bundle can hold it.

import type { Agent, IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import { isIP } from "node:net";
import { pipeline, type Readable } from "node:stream";
import manifest from "../../../package.json" with { type: "json" };
import { invalid, messageOf } from "../../base/errors.ts";
import { LIMITS, overLimit } from "../../base/limits.ts";
import { zoneToTell } from "../../base/zones.ts";
import { type Answer, type Greeting, HEARTBEAT_MS, LINES, type Line } from "../../http/protocol.ts";
import type { Op } from "../../ops/define.ts";
import type { Call, CallResult } from "../../ops/invoke.ts";
import { callResult } from "../../ops/result.ts";
import { PLACE_HEADER, type Place, placeToHeader } from "../../settings/place.ts";
import { givenUp, inClear, notCairn, refusal, revived, UNSURE, unreachable } from "./failures.ts";
import { isPrivate, privateLookup } from "./private-network.ts";

const CONNECT_MS = 10_000;
/** Shorter than any server or proxy keeps an idle connection, so that no request is sent on one that is closing. */
const IDLE_MS = 4000;
export const SILENCE_MS = 8 * HEARTBEAT_MS;
const MOST_ERROR_CHARACTERS = 1_000_000;

export interface Standing {
  /** Of every call that gives none. */
  place?: Place;
  /** The profile whose tools are called. */
  profile?: string;
}

interface Sending {
  method?: "GET" | "POST";
  body?: string | Readable;
  /** How long the server may say nothing. Default: for ever. */
  silenceMs?: number;
}

/** Calls the operations of a `cairn serve`. It throws only `CairnError`: the server's own, or why there was no answer. */
export class ServerClient {
  readonly url: string;
  readonly #token: string | undefined;
  readonly #standing: Standing;
  readonly #http: Pick<typeof import("node:http"), "request" | "Agent">;
  readonly #agent: Agent;

  constructor(url: string, token: string | undefined, standing: Standing = {}) {
    const { protocol, hostname } = new URL(url);
    const plain = protocol === "http:";
    const host = hostname.replace(/^\[|\]$/g, "");
    if (plain && isIP(host) && !isPrivate(host)) throw inClear(url);
    this.url = url;
    this.#token = token;
    this.#standing = standing;
    // An import would read all that the module exports, and so load the whole of fetch.
    this.#http = createRequire(import.meta.url)(plain ? "node:http" : "node:https");
    const lookup = plain ? privateLookup(() => inClear(url)) : undefined;
    this.#agent = new this.#http.Agent({ keepAlive: true, timeout: IDLE_MS, lookup });
  }

  async call(op: Pick<Op, "name" | "text">, args: unknown, call: Call): Promise<CallResult> {
    const { profile } = this.#standing;
    const { result, entered } = await this.send(`/call/${op.name}${profile ? `?profile=${profile}` : ""}`, args, call);
    return { ...callResult(op, result), entered };
  }

  /** Who the server takes this caller for. */
  async greet(call: Call): Promise<Greeting> {
    return (await this.send("/call", {}, call)).result as Greeting;
  }

  /** Posts JSON to a route that answers in `LINES`. */
  async send(path: string, args: unknown, call: Call): Promise<Answer> {
    const response = await this.request(path, call, { body: asJson(args), silenceMs: SILENCE_MS });
    return this.resultOf(response, call);
  }

  /** Reads a reply in `LINES` to its end. */
  async resultOf(response: IncomingMessage, { progress, signal }: Call): Promise<Answer> {
    if (response.headers["content-type"] !== LINES) {
      response.destroy();
      throw notCairn(this.url, response);
    }
    let last: Line = {};
    for await (last of this.#lines(response, signal)) if (last.progress) progress?.(last.progress);
    if (last.result) return { result: last.result, entered: last.entered };
    throw last.error ? revived(last.error, last.status ?? 500) : unreachable(this.url, "its reply was cut short", true);
  }

  /** One request as this caller, to any route. It gives only a success, whose body is still to be read. */
  async request(path: string, call: Call, sending: Sending = {}): Promise<IncomingMessage> {
    const response = await this.#exchange(path, call, sending);
    if (response.statusCode === 200) return response;
    let body = "";
    try {
      for await (const chunk of response.setEncoding("utf8")) {
        body += chunk;
        if (body.length > MOST_ERROR_CHARACTERS) break;
      }
    } catch {
      // The status says enough.
    }
    throw refusal(this.url, response, body, this.#token !== undefined);
  }

  async close(): Promise<void> {
    this.#agent.destroy();
  }

  async *#lines(response: IncomingMessage, signal?: AbortSignal): AsyncGenerator<Line> {
    let rest = "";
    try {
      for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
        const lines = chunk.split("\n");
        lines[0] = rest + lines[0];
        rest = lines.pop() ?? "";
        for (const line of lines) if (line) yield JSON.parse(line);
      }
    } catch (cause) {
      throw signal?.aborted ? givenUp(this.url, true) : unreachable(this.url, cause, true);
    }
  }

  #exchange(path: string, call: Call, { method = "POST", body, silenceMs = 0 }: Sending): Promise<IncomingMessage> {
    const { url } = this;
    const { signal } = call;
    if (signal?.aborted) return Promise.reject(givenUp(url, false));
    call.ifStopped?.(UNSURE);
    return new Promise((resolve, reject) => {
      const headers = this.#headers(call);
      const request = this.#http.request(url + path, { method, headers, signal, agent: this.#agent }, resolve);
      let sent = false;
      const late = (ms: number) => (): void => void request.destroy(new Error(`no answer in ${ms / 1000} s`));
      const connecting = setTimeout(late(CONNECT_MS), CONNECT_MS).unref();
      function connected(): void {
        sent = true;
        clearTimeout(connecting);
        request.setTimeout(silenceMs, late(silenceMs));
      }
      request.on("socket", (socket) => {
        if (request.reusedSocket) connected();
        else socket.once("encrypted" in socket ? "secureConnect" : "connect", connected);
      });
      request.on("error", (cause) => {
        clearTimeout(connecting);
        reject(signal?.aborted ? givenUp(url, sent) : unreachable(url, cause, sent));
      });
      if (typeof body === "object") pipeline(body, request, () => {});
      else request.end(body);
    });
  }

  #headers({ caller, place = this.#standing.place, idempotencyKey }: Call): Record<string, string> {
    const told = {
      "Cairn-Version": manifest.version,
      "Cairn-Role": caller.role,
      "Cairn-Client": caller.client,
      "Cairn-Connection": caller.connection,
      "Cairn-Time-Zone": zoneToTell(),
      [PLACE_HEADER]: place && placeToHeader(place),
      "Idempotency-Key": idempotencyKey,
    };
    const encoded = Object.entries(told).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, encodeURIComponent(Buffer.from(value).toString())]],
    );
    return { ...Object.fromEntries(encoded), ...(this.#token && { Authorization: `Bearer ${this.#token}` }) };
  }
}

function asJson(args: unknown): string {
  let json: string;
  try {
    json = JSON.stringify(args ?? {}) ?? "null";
  } catch (cause) {
    throw invalid(`Nothing was done: the input is not JSON: ${messageOf(cause)}.`, "Give it plain data.");
  }
  // The server would hang up before it has all been sent, and its reason would be lost.
  if (Buffer.byteLength(json) > LIMITS.request.most) throw overLimit("request", "the input");
  return json;
}
