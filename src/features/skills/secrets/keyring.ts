import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { badSetting, CairnError, unreadable } from "../../../base/errors.ts";
import { writeNewFile } from "../../../base/new-file.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import { keyIdOf, keyOf, type SecretKey, seal, unseal } from "./cipher.ts";

export const KEY_VARIABLE = "CAIRN_SECRET_KEY";
const KEY_BYTES = 32;
const MAKE_ONE = "`openssl rand -base64 32` makes a new one.";

function parseKeys(text: string, origin: string): SecretKey[] {
  const words = text.split(/[\s,"']+/).filter(Boolean);
  if (words.length === 0 || !words.every((word) => /^([\da-f]{64}|[\w+/-]{43}=?)$/i.test(word))) {
    throw badSetting(
      `${origin} does not hold a key for secrets, which is ${KEY_BYTES} bytes in base64 or hex.`,
      `Put the whole key there, as plain text. ${MAKE_ONE}`,
    );
  }
  return words.map((word) => keyOf(Buffer.from(word, word.length === 64 ? "hex" : "base64")));
}

function readKeys(path: string): SecretKey[] {
  if (!existsSync(path)) return [];
  try {
    return parseKeys(readFileSync(path, "utf8"), path);
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

function isOnThisMachine(url: string): boolean {
  const host = URL.canParse(url) ? new URL(url).hostname : url;
  return /^(|localhost|127(\.\d+){3}|\[::1\]|%2F.*)$/i.test(host);
}

export type KeySource = Pick<Runtime, "settings" | "log"> & { db: Pick<Runtime["db"], "dialect" | "location"> };

/** The keys that this process has. None is read or made until a secret needs one. */
export class Keyring {
  readonly path: string;
  readonly patterns: readonly string[];
  readonly #runtime: KeySource;
  #loaded: SecretKey[] | undefined;

  constructor(runtime: KeySource) {
    this.#runtime = runtime;
    this.path = join(runtime.settings.home, "secret.key");
    this.patterns = runtime.settings.secretPatterns;
  }

  /** The first seals, and any opens. */
  get #keys(): SecretKey[] {
    const given = this.#runtime.settings.secretKey();
    this.#loaded ??= [...(given ? parseKeys(given, KEY_VARIABLE) : []), ...readKeys(this.path)];
    return this.#loaded;
  }

  get present(): boolean {
    return this.#keys.length > 0;
  }

  /** Set when others may use the database, and the key is this machine's alone. */
  get warning(): string | undefined {
    const { db, settings } = this.#runtime;
    if (db.dialect === "sqlite" || settings.secretKey()) return undefined;
    return `Secrets are encrypted with the key in ${this.path}. Any other Cairn on this database needs it in ${KEY_VARIABLE}.`;
  }

  async seal(name: string, value: string): Promise<string> {
    if (this.warning && !isOnThisMachine(this.#runtime.db.location)) throw needsSharedKey(this.path);
    const [key] = this.#keys;
    if (key) return seal(key, name, value);
    await this.#create();
    return this.seal(name, value);
  }

  /** Whether it was sealed with the key that seals now. */
  isCurrent(sealed: string): boolean {
    return this.#keys[0]?.id === keyIdOf(sealed);
  }

  open(name: string, sealed: string): string | undefined {
    const key = this.#keys.find(({ id }) => id === keyIdOf(sealed));
    return key && unseal(key, name, sealed);
  }

  async #create(): Promise<void> {
    const text = `${randomBytes(KEY_BYTES).toString("base64")}\n`;
    try {
      await writeNewFile(this.path, async (draft) => writeFileSync(draft, text));
    } catch (error) {
      // Another process was first, and its key serves.
      if (!existsSync(this.path)) throw error;
    }
    this.#loaded = undefined;
    if (this.warning) this.#runtime.log.warn({}, this.warning);
    else this.#runtime.log.info({}, `Made the key for secrets, ${this.path}. Backups do not hold it, so keep a copy.`);
  }
}

function needsSharedKey(path: string): CairnError {
  return new CairnError("no_secret_key", {
    kind: "invalid",
    message: `Nothing was stored: a secret in a shared database needs a key that all its servers have, and ${KEY_VARIABLE} is not set.`,
    fix: `Set it to the same key for each of them. ${existsSync(path) ? `This machine's is in ${path}.` : MAKE_ONE}`,
  });
}
