import { CairnError, invalid } from "../../../base/errors.ts";
import { byPosition, distinct } from "../../../base/lists.ts";
import { isStorable, quoted, some } from "../../../base/text.ts";
import { requestScrub } from "../../../db/scrub.ts";
import { Rewriter } from "../../../graph/rewrite.ts";
import type { Writer } from "../../../graph/writer.ts";
import type { SkillNode } from "../node.ts";
import type { VariableRow } from "../tables.ts";
import { KEY_VARIABLE, type Keyring } from "./keyring.ts";
import { secretNames } from "./names.ts";

/** Shown in place of a secret. Sent back, it keeps the value. */
export const SECRET_MASK = "<SECRET>";

const NAME_LENGTH = 255;
/** Linux starts no process that has a longer `NAME=value`. */
const VARIABLE_BYTES = 128 * 1024 - 2;

interface VariableOptions {
  key: Keyring;
  /** In place of the `secretPatterns` setting. */
  patterns?: readonly string[];
  /** Keep the variables that are not given. */
  merge?: boolean;
  /** Names that are secret whatever the patterns say. */
  secret?: readonly string[];
}

/** No message quotes a value, or a bad name, which may be a whole `NAME=value`. */
export function checkVariable(name: string, value: unknown): asserts value is string {
  if (!/^[^=\p{Cc}]+$/u.test(name) || name.length > NAME_LENGTH || !isStorable(name)) {
    throw invalid(
      `Nothing was stored: a variable's name has 1 to ${NAME_LENGTH} characters, and no "=" or control character.`,
      "Give the name apart from the value.",
    );
  }
  const refuse = (fault: string, fix: string): CairnError =>
    invalid(`Nothing was stored: the value of ${quoted(name)} ${fault}.`, fix);
  if (typeof value !== "string") throw refuse("is not text", "Put it in quotes.");
  if (!isStorable(value)) throw refuse("holds a NUL character or half of a surrogate pair", "Encode it, as base64.");
  if (Buffer.byteLength(name + value) > VARIABLE_BYTES) throw refuse("is over 128 KB", "Split it, or use a file.");
}

async function sealed(key: Keyring, name: string, value: string, old: string | undefined): Promise<string> {
  if (old !== undefined && (value === SECRET_MASK || key.open(name, old) === value)) return old;
  if (value !== SECRET_MASK) return key.seal(name, value);
  throw invalid(
    `Nothing was stored: ${SECRET_MASK} keeps a secret's value, but ${quoted(name)} is not a secret of this environment.`,
    "Give its value, or leave it out and have the owner run: cairn secret set ENV NAME",
  );
}

/** What a variable held before it was made secret must not stay readable in history. Undo brings it back as a secret. */
async function sealEarlierValues(tx: Writer, entity: number, secrets: VariableRow[], key: Keyring): Promise<void> {
  if (secrets.length === 0) return;
  const isExposed = (row: VariableRow): boolean =>
    row.entity_id === entity && row.value !== null && secrets.some(({ name }) => name === row.name);
  if (!(await tx.versions("variables").where("entity_id", "=", entity).execute()).some(isExposed)) return;
  const hidden = async (row: VariableRow): Promise<VariableRow> =>
    isExposed(row) ? { ...row, value: null, sealed: await key.seal(row.name, row.value ?? "") } : row;
  await new Rewriter(tx).each("variables", (versions) => Promise.all(versions.map(hidden)));
  await requestScrub(tx.session);
}

/** Replaces an environment's variables, and gives the new rows. A secret stays one for as long as its variable lasts. */
export async function setVariables(
  tx: Writer,
  { entity: { id: entity_id } }: Pick<SkillNode, "entity">,
  variables: Readonly<Record<string, unknown>>,
  { key, patterns, merge = false, secret = [] }: VariableOptions,
): Promise<VariableRow[]> {
  const isSecret = secretNames(patterns?.length ? patterns : key.patterns);
  await tx.flush();
  const before = new Map((await tx.find("variables", "entity_id", [entity_id])).map((row) => [row.name, row]));
  const after = new Map(merge ? before : []);
  let next = [...after.values()].reduce((most, { position }) => Math.max(most, position + 1), 0);
  for (const [name, value] of Object.entries(variables)) {
    checkVariable(name, value);
    const old = before.get(name);
    const hidden = old?.sealed || value === SECRET_MASK || secret.includes(name) || isSecret(name);
    const content = {
      position: merge && old ? old.position : next++,
      value: hidden ? null : value,
      sealed: hidden ? await sealed(key, name, value, old?.sealed ?? undefined) : null,
    };
    const row = old ? tx.edit("variables", old, content) : tx.add("variables", { entity_id, name, ...content });
    after.set(name, row);
  }
  const dropped = [...before.values()].filter(({ name }) => !after.has(name));
  tx.remove("variables", dropped);
  await tx.flush();
  const nowSecret = [...after.values()].filter(({ name, sealed }) => sealed !== null && !before.get(name)?.sealed);
  await sealEarlierValues(tx, entity_id, nowSecret, key);
  return [...after.values()].sort(byPosition);
}

interface ShownVariables {
  variables: Record<string, string>;
  secretKeys: string[];
}

export function shownVariables({ variables }: Pick<SkillNode, "variables">): ShownVariables {
  return {
    variables: Object.fromEntries(variables.map(({ name, value }) => [name, value ?? SECRET_MASK])),
    secretKeys: variables.filter((row) => row.sealed !== null).map(({ name }) => name),
  };
}

interface OpenVariables {
  variables: Record<string, string>;
  /** The values to redact. */
  secrets: string[];
}

export const howToUnlock = (key: Keyring): string =>
  `Add the key from where they were set to ${KEY_VARIABLE} or ${key.path}, or set each again with: cairn secret set ENV NAME`;

/** The real values, for a run and nothing else. */
export function openVariables(node: Pick<SkillNode, "name" | "variables">, key: Keyring): OpenVariables {
  const [entries, secrets, locked]: [[string, string][], string[], string[]] = [[], [], []];
  for (const row of node.variables) {
    const value = row.sealed === null ? (row.value ?? "") : key.open(row.name, row.sealed);
    if (value === undefined) locked.push(row.name);
    else entries.push([row.name, value]);
    // A key may end in a line break, which a script as a rule strips.
    if (value && row.sealed !== null) secrets.push(...distinct([value, value.trim() || value]));
  }
  if (locked.length === 0) return { variables: Object.fromEntries(entries), secrets };
  throw new CairnError("secret_locked", {
    kind: "conflict",
    message: `Nothing was run: no key here opens these secrets of ${quoted(node.name)}: ${some(locked, 20)}.`,
    fix: howToUnlock(key),
    details: { env: node.name, secrets: locked },
  });
}
