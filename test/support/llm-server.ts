import { json } from "node:stream/consumers";
import type {
  Comparison,
  ComparisonVerdict,
  Concept,
  Element,
  Finding,
} from "../../src/features/extraction/extractor.ts";
import { TRIPLE_TYPES } from "../../src/features/extraction/extractor.ts";
import { loopback } from "./embeddings-server.ts";
import { WIRES } from "./llm-wire.ts";

export interface LlmRequest {
  kind: "triples" | "concepts" | "verdicts";
  /** The passages, or the numbered elements or cases. */
  text: string;
  /** All that the model was shown. */
  prompt: string;
  /** The types of triple that were asked for. */
  types?: string[];
  body: Record<string, unknown>;
  headers: Record<string, string>;
  at: number;
  /** Whether a reply with status 200 has been sent. */
  answered: boolean;
}

type Fault =
  | "hang"
  | "no credit"
  | number
  | { status: number; headers?: Record<string, string>; message?: string; body?: string }
  /** A reply with status 200, whose text is given or is made from the scripted JSON. */
  | { reply?: string | ((json: string) => string); finish?: "stop" | "length" | "filtered" };

interface Behaviour {
  provider?: "openai" | "anthropic";
  /** By default one with a list price. */
  model?: string;
  /** The key that is required, or null for a local server that wants none. */
  key?: string | null;
  /** `type` defaults to ENTITY_ENTITY and `quote` to the first passage. A pass gets only the types that it asks for. */
  triples?: (text: string, request: LlmRequest) => Partial<Finding>[];
  concepts?: (elements: Pick<Element, "name" | "type">[]) => Concept[];
  verdicts?: (comparisons: Comparison[]) => Partial<ComparisonVerdict>[];
  /** Answers every request this way, until unset. A function chooses by request. */
  fault?: Fault | ((request: LlmRequest) => Fault | undefined);
  /** Answers the next requests this way, one each. */
  faults?: Fault[];
  /** Replies to the requests that this picks wait for `release()`. */
  hold?: (request: LlmRequest) => boolean;
  /** Tokens for each call. By default one for every four characters. */
  usage?: { input: number; output: number; cached?: number };
  /**
   * A context, in tokens. A server `refuses` a prompt and reply limit that pass it, `shortens` a prompt to half of it
   * without a word, or does that as `ollama`, which also tells its context when asked.
   */
  context?: { tokens: number; server: "refuses" | "shortens" | "ollama" };
}

const fences = (prompt: string) =>
  [...prompt.matchAll(/^<((?:passage|elements|cases)-[\w-]{8})[^\n]*>\n(.*?)\n<\/\1>$/gms)].map((found) => found[2]);
const rows = (text: string) => text.split("\n").map((line) => JSON.parse(line));

function rowOf({ type = "ENTITY_ENTITY", subject, subjectType = "", validFrom = "", validUntil = "", ...rest }) {
  if (type === "ENDED") return [type, rest.id, validUntil];
  if (type === "STATEMENT" && subjectType === "task") return ["TASK", subject, rest.text, rest.due ?? ""];
  const said = type === "STATEMENT" ? [rest.text] : [rest.predicate, `${rest.object}|${rest.objectType ?? ""}`];
  return [type, `${subject}|${subjectType}`, ...said, validFrom, validUntil];
}

/** The elements of a question about concepts, in the order of their numbers. */
export function elementsIn(text: string): Pick<Element, "name" | "type">[] {
  const elements = [];
  for (const [, heading, cells] of text.matchAll(/^(.+?): (.+)$/gm))
    for (const [, number, name] of cells.matchAll(/(\d+) (.+?)(?: \(as in: [^|]+\))?(?: \| |$)/g))
      elements[Number(number) - 1] = { name, type: /^(?:entity|predicate)$/.test(heading) ? undefined : heading };
  return elements;
}

const ANSWERS = {
  triples: ({ triples }: Behaviour, request: LlmRequest) =>
    (triples?.(request.text, request) ?? [])
      .map(({ quote = fences(request.prompt)[0], confidence = 0.9, ...rest }) => ({
        quote,
        confidence,
        facts: [rowOf(rest)],
      }))
      .filter(({ facts: [[kind]] }) => request.prompt.includes(`\n[${kind}, `)),
  concepts: ({ concepts }: Behaviour, { text }: LlmRequest) =>
    (concepts?.(elementsIn(text)) ?? []).map(({ element, level, concept }) => ({
      path: ["HIGH", "MEDIUM", "LOW"].map((own) => (own === level ? concept : "")).join(" > "),
      of: [element + 1],
    })),
  verdicts: ({ verdicts }: Behaviour, { text }: LlmRequest) =>
    (verdicts?.(rows(text).map((row) => ({ fresh: row.new, stored: row.stored }))) ?? []).map((verdict, index) => ({
      case: index + 1,
      repeats: (verdict.repeats ?? []).map((at) => at + 1),
      contradicts: (verdict.contradicts ?? []).map((at) => at + 1),
    })),
};

/**
 * A stand-in for OpenAI's and Anthropic's language models. Pass `env` to Cairn. The returned object's behaviour can be
 * changed at any time, and `requests` holds what was received.
 */
export async function llmServer(behaviour: Behaviour = {}) {
  const { provider = "openai", model = provider === "openai" ? "gpt-4o-mini" : "claude-haiku-4-5" } = behaviour;
  const state = { key: "sk-stand-in-7f3a", faults: [], requests: [] as LlmRequest[], mostAtOnce: 0, ...behaviour };
  const held: (() => void)[] = [];
  let open = 0;

  const address = await loopback(async (incoming, response) => {
    const { headers } = incoming;
    const wire = WIRES[incoming.url];
    const send = (status, body, extra = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...extra }).end(body);
    const refuse = (status, message, code, extra) =>
      send(status, JSON.stringify(wire.error(status, message, code)), extra);
    const { tokens = Number.POSITIVE_INFINITY, server } = state.context ?? {};
    if (server === "ollama" && incoming.url === "/api/ps")
      return send(200, JSON.stringify({ models: [{ name: `${model}:latest`, context_length: tokens }] }));
    if (incoming.method !== "POST" || !wire) return send(404, "{}");
    const body = await json(incoming).catch(() => ({}));
    if (!body.model || !body.messages?.length) return refuse(400, "model and messages are required");

    const { system, user, schema } = wire.read(body);
    const [list] = Object.keys(schema.properties);
    const kind = list === "quotes" ? "triples" : list;
    const types = kind === "triples" ? TRIPLE_TYPES.filter((type) => system.includes(`\n[${type}, `)) : undefined;
    const prompt = `${system}\n${user}`;
    const text = fences(user).join("\n");
    const request = { kind, text, prompt, types, body, headers, at: Date.now(), answered: false };
    state.requests.push(request);
    state.mostAtOnce = Math.max(state.mostAtOnce, ++open);
    response.on("close", () => open--);

    const key = wire.keyOf(headers);
    if (state.key && key !== state.key) return refuse(401, `Incorrect API key provided: ${key}`);
    const invalid = wire.fault(body, headers);
    if (invalid) return refuse(400, invalid);
    const limit = body.max_tokens ?? body.max_completion_tokens;
    let input = Math.ceil(prompt.length / 4);
    if (server === "refuses" && input + limit > tokens)
      return refuse(400, `This model's maximum context length is ${tokens} tokens.`);
    if (input > tokens) {
      input = tokens / 2 + 2;
      request.text = fences(prompt.slice(-input * 4)).join("\n");
    }
    if (state.hold?.(request)) await new Promise<void>((resolve) => held.push(resolve));
    if (response.destroyed) return;

    const fault = state.faults.shift() ?? (typeof state.fault === "function" ? state.fault(request) : state.fault);
    if (fault === "hang") return;
    if (fault === "no credit") return refuse(...wire.noCredit);
    if (fault?.body) return send(fault.status, fault.body, fault.headers);
    if (typeof fault === "number" || fault?.status) {
      return refuse(fault.status ?? fault, fault.message ?? `Could not process: ${text}`, undefined, fault.headers);
    }
    const { reply = (scripted) => scripted, finish = "stop" } = fault ?? {};
    const content =
      typeof reply === "string" ? reply : reply(JSON.stringify({ [list]: ANSWERS[kind](state, request) }));
    const sent = content.slice(0, limit * 4);
    const usage = state.usage ?? { input, output: Math.ceil(sent.length / 4) };
    request.answered = true;
    const answer = wire.reply(body, sent, sent === content ? finish : "length", usage);
    send(200, JSON.stringify({ ...answer, system_fingerprint: server === "ollama" ? "fp_ollama" : undefined }));
  });

  const prefix = provider.toUpperCase();
  const env: Record<string, string> = {
    CAIRN_LLM: `${provider}:${model}`,
    [`${prefix}_BASE_URL`]: `${address}/v1`,
    [`${prefix}_API_KEY`]: state.key ?? "",
  };
  /** Sends the replies that wait, and holds no more. */
  function release() {
    state.hold = undefined;
    for (const resolve of held.splice(0)) resolve();
  }
  return Object.assign(state, { env, release });
}
