import { createHash } from "node:crypto";
import { jwtVerify } from "jose/jwt/verify";
import { messageOf } from "../base/errors.ts";

const PUBLISH_TIMEOUT_MS = 5000;
/** A token is valid from the second in which it is signed, so a clock that is slightly behind must not refuse it. */
const CLOCK_TOLERANCE_S = 2;

export interface QStashAccount {
  url: string;
  token: string;
}

/** Asks QStash to post `message` to `callback`. It is tried once, since our own queue stands behind it. */
export async function publish({ url, token }: QStashAccount, callback: string, message: object): Promise<void> {
  const response = await fetch(`${url}/v2/publish/${callback}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(message),
    signal: AbortSignal.timeout(PUBLISH_TIMEOUT_MS),
  }).catch((error: Error) => {
    // Only the cause is quoted: fetch's own message may repeat the token.
    throw new Error(`QStash at ${url} did not answer: ${messageOf(error.cause ?? error.name)}.`);
  });
  await response.body?.cancel();
  if (response.ok) return;
  const advice = response.status === 401 ? " Check QSTASH_TOKEN, and that QSTASH_URL is its region's." : "";
  throw new Error(`QStash at ${url} answered ${response.status}.${advice}`);
}

interface SignedDelivery {
  signature: string;
  body: Uint8Array;
}

/** Whether QStash signed just this body, for this callback and this moment, with any of the keys. */
export async function isSigned(
  { signature, body }: SignedDelivery,
  callback: string,
  keys: readonly string[],
): Promise<boolean> {
  const digest = createHash("sha256").update(body).digest("base64url");
  for (const key of keys) {
    const verified = await jwtVerify(signature, Buffer.from(key), {
      algorithms: ["HS256"],
      issuer: "Upstash",
      subject: callback,
      requiredClaims: ["nbf", "exp"],
      clockTolerance: CLOCK_TOLERANCE_S,
    }).catch(() => undefined);
    const claimed = verified?.payload.body;
    if (typeof claimed === "string" && claimed.replace(/=+$/, "") === digest) return true;
  }
  return false;
}
