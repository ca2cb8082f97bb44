// What the bundle has for the MCP SDK's `_shims`. The SDK's choice for Node is Ajv, which every start would compile and
// evaluate, though only an elicitation's answer is checked with it. The SDK's other validator is a seventh of the size.
export { default as process } from "node:process";
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
