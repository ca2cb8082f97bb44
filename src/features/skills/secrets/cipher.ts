import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const VERSION = "v1";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface SecretKey {
  /** Stored beside each ciphertext. It tells nothing of the key. */
  id: string;
  bytes: Buffer;
}

export function keyOf(bytes: Buffer): SecretKey {
  return { id: createHmac("sha256", bytes).update("cairn key id").digest("hex").slice(0, 12), bytes };
}

export const keyIdOf = (sealed: string): string => sealed.split(".")[1] ?? "";

/** The name is authenticated too, so a ciphertext cannot be moved to another variable. */
export function seal(key: SecretKey, name: string, value: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key.bytes, nonce).setAAD(Buffer.from(name));
  const body = Buffer.concat([nonce, cipher.update(value, "utf8"), cipher.final(), cipher.getAuthTag()]);
  return [VERSION, key.id, body.toString("base64url")].join(".");
}

/** Undefined if it was sealed with another key or for another name, or was altered. */
export function unseal(key: SecretKey, name: string, sealed: string): string | undefined {
  const [version, , text = ""] = sealed.split(".");
  if (version !== VERSION) return undefined;
  const body = Buffer.from(text, "base64url");
  try {
    const decipher = createDecipheriv(CIPHER, key.bytes, body.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(name)).setAuthTag(body.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(body.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString("utf8");
  } catch {
    return undefined;
  }
}
