import { asCairnError } from "../../base/errors.ts";
import { operations } from "../../catalog.ts";
import { findOp } from "../../ops/invoke.ts";
import { callResult } from "../../ops/result.ts";
import { inputSchema, type JsonSchema } from "../../ops/schemas.ts";
import type * as Api from "../library/api.d.ts";
import { ChatMemory, isMistake } from "./chat-memory.ts";

const NAMES: readonly Api.ToolName[] = ["recall", "remember", "open", "revise", "forget"];

interface ChatTool {
  name: Api.ToolName;
  description: string;
  schema: JsonSchema;
  /** Gives the result, or what went wrong, as text for the model. */
  run(input: unknown): Promise<string>;
}

/** The tools that MCP serves, less `project`, in a form that any framework can take. */
export function chatTools(cairn: Api.Cairn, options: Api.AdapterOptions): ChatTool[] {
  const memory = new ChatMemory(cairn, options);
  return NAMES.map((name) => {
    const op = findOp(operations, name);
    const schema: JsonSchema = JSON.parse(JSON.stringify(inputSchema(op)));
    delete schema.properties?.project;
    return {
      name,
      description: [op.summary, op.guidance].filter(Boolean).join(" "),
      schema,
      async run(input) {
        try {
          return callResult(op, await memory.call(name, input)).text();
        } catch (thrown) {
          const error = asCairnError(thrown);
          if (!isMistake(error)) memory.report(error);
          return `Error: ${error.text}`;
        }
      },
    };
  });
}
