import { APICallError } from "ai";
import { CairnError } from "../../base/errors.ts";
import { accountFault, RAISE_LIMIT } from "../accounts.ts";
import { lasting, modelError, TooLong } from "../errors.ts";
import { retryAfter } from "../waiting.ts";
import type { Service } from "./service.ts";

export interface Refusal {
  error: CairnError;
  /** Present if asking again soon may help: how long the server asked us to wait. */
  waitMs?: number;
  /** The model's context in tokens, if the server named it. */
  context?: number;
}

const LONGEST_WAIT_MS = 3_600_000;
const TOO_LONG =
  /context[ _](length|size|window|limit)|prompt is too long|maximum context|input token count.*exceeds|max_model_len/i;
const CONTEXT = /(?:maximum context length is |"n_ctx":\s*|max_model_len=(?:\w+=)?|\d(?: tokens)? > )(\d+)/;

/** Neither the SDK's error nor the server's words are passed on, since both quote keys and input. */
export function refusalOf(cause: unknown, { model, key, variables }: Service): Refusal {
  const server = `The server for ${model}`;
  const checkAddress = `Check the model's name, and that ${variables.baseUrl}, if set, ends in /v1.`;
  const call = APICallError.isInstance(cause) ? cause : undefined;
  const status = call?.statusCode;
  if (call && status === undefined) {
    const fix = `Check the network and ${variables.baseUrl}, and that the server is running.`;
    return { error: modelError("model_unreachable", `${server} could not be reached.`, fix), waitMs: 0 };
  }
  if (status === undefined || status < 300) {
    return { error: modelError("model_reply_unreadable", `${server} did not send a whole chat reply.`, checkAddress) };
  }

  const body = call?.responseBody ?? "";
  const refused = (code: string, what: string, fix: string): Refusal => ({
    error: lasting(code, `${server} ${what} (${status}).`, fix),
  });
  const fault = accountFault(status, body);
  if (fault === "key") {
    return key
      ? refused("model_key_refused", "refused the key", `Set ${variables.key} to a key that may use this model.`)
      : refused("model_key_missing", "wants a key", `Set ${variables.key}.`);
  }
  if (fault === "limit") {
    return refused("model_out_of_credit", "says that the account has reached its spending limit", RAISE_LIMIT);
  }
  if (fault === "credit") {
    return refused("model_out_of_credit", "says that the account is out of credit", "Add credit with the provider.");
  }
  if (status === 413 || (status !== 429 && TOO_LONG.test(body))) {
    const fix = "Give the model a longer context, or lower CAIRN_LLM_MAX_TOKENS.";
    const error = new TooLong("model_context_exceeded", `${server} found the request too long (${status}).`, fix);
    return { error, context: Number(CONTEXT.exec(body)?.[1]) || undefined };
  }
  if (status === 408 || status === 409 || status === 429 || status >= 500) {
    const waitMs = Math.min(retryAfter(new Headers(call?.responseHeaders)), LONGEST_WAIT_MS);
    const limited = status === 429;
    const error = new CairnError(limited ? "model_rate_limited" : "model_request_failed", {
      kind: limited ? "rate_limited" : "unavailable",
      message: `${server} ${limited ? "is limiting requests" : "failed or is overloaded"} (${status}).`,
      fix: limited ? "Try again later, or lower CAIRN_LLM_CONCURRENCY." : "Try again later.",
      details: waitMs ? { retryAfter: Math.ceil(waitMs / 1000) } : undefined,
    });
    return { error, waitMs };
  }
  if (status === 404)
    return refused(
      "model_not_found",
      "has no such model or address",
      `${checkAddress} The model may have been retired.`,
    );
  if (status < 400) return refused("model_request_refused", "sent a redirect, which is not followed", checkAddress);
  return refused("model_request_refused", "refused the request", fixFor(body));
}

function fixFor(body: string): string {
  if (/max_(completion_)?tokens/.test(body)) return "Lower CAIRN_LLM_MAX_TOKENS to what the model allows.";
  if (/temperature/.test(body)) return "Set CAIRN_LLM_TEMPERATURE to what the model allows.";
  return "Check the model's name, and that the model and its server support structured output by JSON schema.";
}
