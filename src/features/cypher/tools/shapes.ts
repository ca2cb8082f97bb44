import { z } from "zod";
import { filled } from "../../../ops/define.ts";
import { asOfField } from "../../../ops/fields.ts";
import { cursorField, pagingInput } from "../../../ops/paging.ts";

export const queryInput = z.object({
  query: filled().describe("One read-only Cypher query"),
  parameters: z.record(z.string(), z.unknown()).optional().describe('Values for its $names, such as {"name": "Mira"}'),
  asOf: asOfField,
  ...pagingInput,
});

export const queryOutput = z.object({
  columns: z.array(z.string()),
  rows: z.array(z.array(z.unknown())).describe("Each row is a list of JSON values, in column order"),
  cursor: cursorField,
});

/** The `details` of an error in a query. Lines and columns count from 1, and offsets from 0. */
export interface QueryPlace {
  line: number;
  column: number;
  start: number;
  end: number;
  text: string;
}

export const schemaInput = z.object({ asOf: asOfField });

export const schemaOutput = z.object({
  labels: z.array(
    z.object({ label: z.string(), type: z.string().optional().describe("As stored, if that differs"), count: z.int() }),
  ),
  relationshipTypes: z.array(z.object({ type: z.string(), count: z.int() })),
  propertyKeys: z.array(z.object({ key: z.string(), on: z.enum(["Entity", "Fact", "relation"]), count: z.int() })),
  shapes: z.array(z.object({ from: z.string(), type: z.string(), to: z.string(), count: z.int() })),
});

export type GraphSchema = z.output<typeof schemaOutput>;
