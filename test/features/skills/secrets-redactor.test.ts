import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { secretNames } from "../../../src/features/skills/secrets/names.ts";
import { Redactor } from "../../../src/features/skills/secrets/redactor.ts";

function streamed(text: string | Buffer, secrets: string[], sizes = [1]) {
  const bytes = Buffer.from(text);
  const redactor = new Redactor(secrets);
  let shown = "";
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length];
    shown += redactor.push(bytes.subarray(at, at + size));
    at += size;
  }
  return shown + redactor.end();
}

/** The rule, stated slowly: each run of overlapping occurrences becomes one mark. */
function expected(text: string, secrets: string[]) {
  let [shown, covered] = ["", 0];
  for (let at = 0; at < text.length; at++) {
    const length = Math.max(0, ...secrets.filter((secret) => text.startsWith(secret, at)).map((s) => s.length));
    if (at >= covered) shown += length > 0 ? "<REDACTED>" : text[at];
    covered = Math.max(covered, at + length);
  }
  return shown;
}

describe("redaction", () => {
  test.each([
    ["a secret that starts with another", "x abc123 abc", ["abc", "abc123"], "x <REDACTED> <REDACTED>"],
    ["overlapping secrets", "[abcdef]", ["abcd", "cdef"], "[<REDACTED>]"],
    ["a repeat", "abab", ["ab"], "<REDACTED><REDACTED>"],
    ["several lines and wide characters", "é pä\n🔑ß é", ["pä\n🔑ß"], "é <REDACTED> é"],
    ["a secret inside the mark", "RED", ["RED", "ACT"], "<REDACTED>"],
    ["an empty secret, and a false start", "tok", ["", "token"], "tok"],
    ["bad bytes", Buffer.from([0xe2, 0x82, 0x61, 0x62, 0xf0]), ["ab"], "\uFFFD<REDACTED>\uFFFD"],
  ])("handles %s, a byte at a time", (_, text, secrets, shown) => {
    expect(streamed(text, secrets)).toBe(shown);
  });

  test("follows the rule however the output is split", () => {
    const unit = fc.constantFrom("a", "a", "b", "é", "🔑", "🔒");
    const secrets = fc.array(fc.string({ unit, maxLength: 5 }), { maxLength: 4 });
    const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
    const noise = fc.array(fc.oneof(unit, fc.nat(3)), { maxLength: 30, size: "max" });
    fc.assert(
      fc.property(secrets, noise, sizes, (secrets, parts, sizes) => {
        const text = parts.map((part) => (typeof part === "number" ? (secrets[part] ?? "") : part)).join("");
        expect(streamed(text, secrets, sizes)).toBe(expected(text, secrets));
      }),
      { seed: 10, numRuns: 3000 },
    );
  });

  test("copes with a long secret that matches everywhere", () => {
    const long = "a".repeat(20_000);
    expect(streamed(`${"a".repeat(500_000)}!`, [long, `${long}b`], [4096])).toBe("<REDACTED>!");
  });
});

describe("secret names", () => {
  const names = ["secret_a", "API_KEYS", "Token", "DB_PASSWORD", "ssh_key", "SECRET", "MONKEY", "KEY_ID", "DSN"];

  test.each([
    [[], ["secret_a", "API_KEYS", "Token", "DB_PASSWORD", "ssh_key"]],
    [["^dsn$"], ["DSN"]],
    [["(?i)word"], ["DB_PASSWORD"]],
    [["*_KEY", "*("], ["ssh_key"]],
  ])("with the patterns %j", (patterns, secret) => {
    expect(names.filter(secretNames(patterns))).toEqual(secret);
  });
});
