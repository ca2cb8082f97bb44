import type { IncomingMessage } from "node:http";
import manifest from "../../../package.json" with { type: "json" };
import { badSetting, CairnError, type ErrorKind, messageOf } from "../../base/errors.ts";
import { STATUS } from "../../http/context.ts";
import { otherVersion } from "../../http/protocol.ts";

export type SentError = ReturnType<CairnError["toJSON"]>;

export const UNSURE = "If it was a write, it may have been made: look at history before you repeat it.";
const AWAY_STATUSES = [408, 429, 502, 503, 504];

/** The error that the server threw. */
export function revived({ code, message, fix, details }: SentError, status: number): CairnError {
  const kinds = Object.keys(STATUS) as ErrorKind[];
  const kind = code === "internal" ? code : (kinds.findLast((one) => STATUS[one] === status) ?? "internal");
  return new CairnError(code, { kind, message, fix, details });
}

function away(message: string, fix: string): CairnError {
  return new CairnError("server_unavailable", { kind: "unavailable", message, fix });
}

/** `sent` says whether the request may have arrived. */
export function unreachable(server: string, cause: unknown, sent: boolean): CairnError {
  if (cause instanceof CairnError) return cause;
  const { code = "" } = cause as NodeJS.ErrnoException;
  if (sent) return away(`The server at ${server} stopped answering: ${messageOf(cause) || code}.`, UNSURE);
  if (code === "EPROTO") return badSetting(`${server} does not speak HTTPS.`, "Check the port, or use http://.");
  const fix = /CERT|SIGNATURE/.test(code)
    ? "If its certificate is from an authority of your own, name that one's file in NODE_EXTRA_CA_CERTS."
    : "Check the address, the network, and that `cairn serve` is running there.";
  return away(`Nothing was done: cannot reach the server at ${server}: ${messageOf(cause) || code}.`, fix);
}

export function givenUp(server: string, sent: boolean): CairnError {
  return new CairnError("cancelled", {
    kind: "conflict",
    message: `The call was cancelled before the server at ${server} answered.`,
    fix: sent ? UNSURE : "Nothing was done.",
  });
}

export function inClear(server: string): CairnError {
  return badSetting(
    `Nothing was sent: ${server} is on the public internet, where anyone on the way can read plain HTTP.`,
    "Use its https:// address. Plain HTTP is for this machine and private networks.",
  );
}

export function notCairn(server: string, { statusCode, headers }: IncomingMessage): CairnError {
  const type = /^[\w/+.-]{1,60}/.exec(headers["content-type"] ?? "")?.[0] ?? "no content type";
  const reply = `HTTP ${statusCode}, ${type}`;
  if (AWAY_STATUSES.includes(statusCode ?? 0)) {
    const fix = `Check that \`cairn serve\` is running behind it. ${UNSURE}`;
    return away(`A proxy at ${server} answered in place of Cairn (${reply}).`, fix);
  }
  return new CairnError("not_a_server", {
    kind: "invalid",
    message: `What answers at ${server} is not Cairn (${reply}).`,
    fix: "Check the address. A proxy in front of Cairn must pass on every path, and the Authorization header.",
  });
}

/** Why a reply is no success. A body that is not Cairn's is never shown, since an error page may repeat the token. */
export function refusal(server: string, response: IncomingMessage, body: string, hasToken: boolean): CairnError {
  const { statusCode = 0, headers } = response;
  if (statusCode < 400 && headers.location && URL.canParse(headers.location, server)) {
    return new CairnError("redirected", {
      kind: "invalid",
      message: `${server} redirects to ${new URL(headers.location, server).origin}, and a token follows no redirect.`,
      fix: "If that is your server, give its address instead.",
    });
  }
  const error = errorIn(body);
  if (!error) return notCairn(server, response);
  if (error.code === "unknown_route") {
    return new URL(server).pathname === "/"
      ? otherVersion("an older version", manifest.version)
      : badSetting(`A Cairn answers at ${server}, but not under that path.`, `Try ${new URL(server).origin}.`);
  }
  if (statusCode !== STATUS.unauthenticated) return revived(error, statusCode);
  const message = hasToken ? `${server} refused the token. ${error.message}` : `${server} needs a token.`;
  const fix = `Its owner makes one with \`cairn token create\`. Put it in CAIRN_TOKEN, or run: cairn setup --server ${server}`;
  return revived({ ...error, message, fix }, statusCode);
}

function errorIn(body: string): SentError | undefined {
  try {
    const { error } = JSON.parse(body);
    return [error.code, error.message, error.fix].every((part) => typeof part === "string") ? error : undefined;
  } catch {
    return undefined;
  }
}
