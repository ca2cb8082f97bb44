// zod is bundled, so the published types cannot refer to it: they are written out from the schemas.
import { z } from "zod";
import { fullInput, fullOutput } from "../src/ops/schemas.ts";
import { methods } from "../src/surfaces/library/methods.ts";

type Schema = z.core.JSONSchema.JSONSchema;
type Side = "input" | "output";

const comment = (text: string | undefined, indent: string): string =>
  text ? `${indent}/** ${text.replaceAll("*/", "*\\/")} */\n` : "";

function typeOf(schema: Schema | boolean | undefined, side: Side, indent: string): string {
  if (typeof schema !== "object") return "unknown";
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const choices = Array.isArray(schema.type)
    ? schema.type.map((type): Schema => ({ ...schema, type }))
    : (schema.anyOf ?? schema.oneOf);
  if (choices) return choices.map((choice) => typeOf(choice, side, indent)).join(" | ");
  switch (schema.type) {
    case "array": {
      const item = Array.isArray(schema.items) ? undefined : schema.items;
      return `${side === "input" ? "ReadonlyArray" : "Array"}<${typeOf(item, side, indent)}>`;
    }
    case "object":
      return objectType(schema, side, indent);
    case "integer":
      return "number";
    default:
      return String(schema.type ?? "unknown");
  }
}

function objectType({ properties, required, additionalProperties }: Schema, side: Side, indent: string): string {
  if (!properties) return `Record<string, ${typeOf(additionalProperties, side, indent)}>`;
  const inner = `${indent}  `;
  const fields = Object.entries(properties).map(([name, field]) => {
    const key = /^[a-z]\w*$/i.test(name) ? name : JSON.stringify(name);
    const type = typeOf(field, side, inner);
    const about = comment(typeof field === "object" ? field.description : undefined, inner);
    return `${about}${inner}${key}${required?.includes(name) ? `: ${type}` : `?: ${type} | undefined`};\n`;
  });
  return fields.length > 0 ? `{\n${fields.join("")}${indent}}` : "Record<string, never>";
}

/** Each operation's input and result, and its method on `Cairn` and `UserMemory`. */
export function operationDeclarations(): string {
  const declared = methods.map(({ name, op }) => {
    const title = name.replace(/^./, (letter) => letter.toUpperCase());
    const input = z.toJSONSchema(fullInput(op), { io: "input" });
    const streams = op.cli?.streams;
    const options = streams ? "options?: StreamOptions" : "options?: CallOptions";
    const optional = streams || input.required?.length ? "" : "?";
    const about = [op.summary, op.guidance, op.access === "owner" && "Needs the owner role."].filter(Boolean).join(" ");
    return {
      types: `export type ${title}Input = ${typeOf(input, "input", "")};
export type ${title}Result = ${typeOf(z.toJSONSchema(fullOutput(op)), "output", "")};\n`,
      method: `${comment(about, "  ")}  ${name}(input${optional}: ${title}Input, ${options}): Promise<${title}Result>;\n`,
      bound: op.storeWide
        ? ""
        : `${comment(about, "  ")}  ${name}(input${optional}: Omit<${title}Input, "project">, ${options}): Promise<${title}Result>;\n`,
    };
  });
  const all = (part: "types" | "method" | "bound"): string => declared.map((one) => one[part]).join("\n");
  return `${all("types")}\nexport interface Cairn {\n${all("method")}}\n\nexport interface UserMemory {\n${all("bound")}}\n`;
}
