import { describe, expect, test } from "vitest";
import { connect } from "../support/connect.ts";

const types = ["object", "array", "string", "number", "integer", "boolean"];
const refusedAnywhere = ["$schema", "$ref", "$defs", "definitions", "anyOf", "oneOf", "allOf"];
const refusedInInput = ["additionalProperties", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

/** Every way in which a schema, or one nested in it, would trip some client. */
function* faults(schema, path: string, refused: string[]) {
  if (!types.includes(schema.type)) yield `${path} has no single type`;
  for (const keyword of refused) if (schema[keyword] !== undefined) yield `${path} uses ${keyword}`;
  if (schema.enum?.some((value) => typeof value !== "string")) yield `${path} has an enum of more than strings`;

  if (schema.type === "array") yield* faults(schema.items ?? {}, `${path}[]`, refused);
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    yield* faults(property, `${path}.${name}`, refused);
  }
}

describe.each([
  { name: "native", profile: undefined },
  { name: "toolsets'", args: ["--toolsets", "extraction,learning,skills,cypher"] },
  { name: "memory profile's", profile: "memory" },
  { name: "domain profile's", profile: "domain" },
  { name: "extraction profile's", profile: "extraction" },
  { name: "learning profile's", profile: "learning" },
  { name: "skills profile's", profile: "skills" },
])("the $name tools", ({ profile, args }) => {
  test("have names and schemas that every client accepts", async () => {
    const { tools, client } = await connect({ profile, args });
    expect(tools.length).toBeGreaterThan(0);

    for (const { name, description, inputSchema, outputSchema } of tools) {
      expect(name).toMatch(/^[a-z0-9_]{1,30}$/);
      expect(client.getServerVersion().name.length + name.length).toBeLessThanOrEqual(60);
      expect(description, name).toMatch(/\w/);

      expect(inputSchema.type, name).toBe("object");
      expect([...faults(inputSchema, `${name} input`, [...refusedAnywhere, ...refusedInInput])]).toEqual([]);
      if (outputSchema) {
        expect(outputSchema.type, name).toBe("object");
        expect([...faults(outputSchema, `${name} output`, refusedAnywhere)]).toEqual([]);
      }

      // Some clients drop an argument whose value is {}.
      const required = (inputSchema.required ?? []).map((key) => inputSchema.properties[key]);
      expect(
        required.filter((field) => field.type === "object" && !field.required?.length),
        name,
      ).toEqual([]);
    }
  });
});

test("the native tools are the ten, fit 12,000 characters, and share their common fields", async () => {
  const { tools } = await connect();
  const reads = ["recall", "open", "explore", "history", "status"];
  const writes = ["remember", "ingest", "revise", "forget", "undo"];
  expect(tools.map(({ name }) => name).sort()).toEqual([...reads, ...writes].sort());

  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(JSON.stringify(shown).length).toBeLessThanOrEqual(12_000);

  for (const { name, inputSchema, annotations } of tools) {
    const common = reads.includes(name) ? ["project", "maxTokens", "cursor"] : ["project"];
    expect(Object.keys(inputSchema.properties), name).toEqual(expect.arrayContaining(common));
    expect(annotations?.readOnlyHint ?? false, name).toBe(!writes.includes(name));
  }
});
