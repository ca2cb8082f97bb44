// Errors are made where they happen, and no table lists them. So their codes are read from the source.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import type { ErrorKind } from "../../src/base/errors.ts";
import { code, table } from "./markdown.ts";

const MEANINGS: Record<ErrorKind, string> = {
  invalid: "The input or a setting is wrong.",
  too_large: "The input is over a [limit](../tools.md#limits).",
  unauthenticated: "The token is missing, unknown or revoked.",
  forbidden: "The caller's role or projects, or a rule of the owner's, do not allow it.",
  not_found: "There is no such thing.",
  conflict: "It clashes with what is stored.",
  rate_limited: "There are too many requests. Retryable.",
  unavailable: "The database or a model is away or busy. Retryable.",
  storage: "The store is full, damaged or not Cairn's.",
  internal: "Cairn has a fault.",
};

/** The texts that an expression can be. */
function textsOf(node: ts.Node | undefined): string[] {
  if (!node) return [];
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap(textsOf);
  if (ts.isBinaryExpression(node)) return [node.left, node.right].flatMap(textsOf);
  return [];
}

interface Call {
  node: ts.Node;
  args: readonly ts.Expression[];
}

function callsOf(name: string, files: string[]): Call[] {
  const calls: Call[] = [];
  const visit = (node: ts.Node): void => {
    const isCall = ts.isCallExpression(node) || ts.isNewExpression(node);
    if (isCall && node.expression.getText().replace(/^this\./, "") === name) {
      calls.push({ node, args: node.arguments ?? [] });
    }
    node.forEachChild(visit);
  };
  for (const text of files.filter((file) => file.includes(`${name}(`))) {
    visit(ts.createSourceFile("source.ts", text, ts.ScriptTarget.Latest, true));
  }
  return calls;
}

/** Each code with its kind, as given to `maker`, or to a function that passes its first parameter on as the code. */
function codesGivenTo(maker: string, files: string[], all: string[], fixedKinds: string[] = []): [string, string][] {
  return callsOf(maker, files).flatMap(({ node, args: [first, ...rest] }) => {
    const given = rest.flatMap((arg) =>
      ts.isObjectLiteralExpression(arg)
        ? arg.properties
            .filter(ts.isPropertyAssignment)
            .flatMap((one) => (one.name.getText() === "kind" ? one.initializer : []))
        : arg,
    );
    const kinds = [...fixedKinds, ...given.flatMap(textsOf).filter((text) => text in MEANINGS)];
    const wrapper = ts.findAncestor(node, ts.isFunctionLike);
    if (!wrapper || wrapper.parameters[0]?.name.getText() !== first?.getText()) {
      // Where one condition chooses both the code and the kind, they pair up in order.
      return textsOf(first).map((text, index): [string, string] => [text, kinds[index] ?? kinds[0] ?? "internal"]);
    }
    const exported = ts.getCombinedModifierFlags(wrapper) & ts.ModifierFlags.Export;
    const name = ts.getNameOfDeclaration(wrapper)?.getText();
    return name ? codesGivenTo(name, exported ? all : [node.getSourceFile().text], all, kinds) : [];
  });
}

/** Each code in the source, with its kind. A code is written out where it is made, and never put together. */
export function errorCodes(source: string): [code: string, kind: string][] {
  const files = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => readFileSync(join(source, path), "utf8"));
  return [
    ...codesGivenTo("CairnError", files, files),
    ...["TooLong", "Refusal"].flatMap((maker) => codesGivenTo(maker, files, files, ["invalid"])),
  ];
}

export function errorsPage(source: string): string[] {
  const codes = errorCodes(source);
  const ofKind = (kind: string): string[] =>
    [...new Set(codes.flatMap(([text, of]) => (of === kind ? text : [])))].sort();
  return [
    "# Error codes",
    `Every failure has a stable \`code\` for programs, a \`message\` that gives the cause, a \`fix\`, \`retryable\`, and sometimes
\`details\`. Its kind decides the [HTTP status](../http.md#errors). [Troubleshooting](../troubleshooting.md) goes by symptom.`,
    table(
      ["kind", "meaning", "codes"],
      Object.entries(MEANINGS).map(([kind, meaning]) => [code(kind), meaning, ofKind(kind).map(code).join(", ")]),
    ),
  ];
}
