import { z } from "zod";
import type { Limit } from "../base/limits.ts";
import type { Op } from "./define.ts";

export interface JsonSchema {
  type?: string;
  description?: string;
  enum?: string[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  additionalProperties?: boolean;
  limit?: Limit;
  clearable?: boolean;
  redacted?: boolean;
  /** For programs: it works on every surface, but MCP does not spend a model's context on it. */
  unlisted?: boolean;
}

const project = z.string().optional().describe("Only if not the default project");
const notices = z.array(z.string()).optional();
const hints = z.array(z.string()).optional().describe("What the result means, or what to do next");

function cached<T>(make: (op: Op) => T): (op: Op) => T {
  const made = new WeakMap<Op, T>();
  return (op) => {
    if (!made.has(op)) made.set(op, make(op));
    return made.get(op) as T;
  };
}

export const fullInput = cached((op) => (op.foreign || op.storeWide ? op.input : op.input.extend({ project })));

/** With the annotations that `shapeArguments` reads. */
export const inputShape = cached((op) => z.toJSONSchema(fullInput(op), { io: "input" }) as JsonSchema);

export const inputSchema = cached((op) => portable(inputShape(op), false));

export const fullOutput = cached((op) => (op.foreign ? op.output : op.output.extend({ notices })));

/** Of a tool's `structuredContent`. */
export const outputSchema = cached((op) => {
  const output = op.foreign ? op.output : fullOutput(op).extend({ hints });
  return portable(z.toJSONSchema(output) as JsonSchema, Boolean(op.foreign));
});

/** Keeps only the keywords that every model provider accepts. Ranges and unknown fields are checked by `invoke`. */
function portable(
  { type, description, enum: values, properties, required, items }: JsonSchema,
  closed: boolean,
): JsonSchema {
  return {
    type,
    description,
    enum: values,
    items: items && portable(items, closed),
    properties:
      properties &&
      Object.fromEntries(
        Object.entries(properties)
          .filter(([, field]) => !field.unlisted)
          .map(([name, field]) => [name, portable(field, closed)]),
      ),
    required,
    additionalProperties: closed && properties ? false : undefined,
  };
}
