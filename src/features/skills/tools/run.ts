import { z } from "zod";
import { defineOp, limited } from "../../../ops/define.ts";
import { execute } from "../run/index.ts";

export const skillRun = defineOp({
  name: "skill_run",
  summary: "Run Python, after the stored scripts that it imports.",
  guidance:
    "They all form one file, so call their functions directly, with no import statement. Print what you need. " +
    "Declare dependencies in a PEP 723 block. Secrets come back as <REDACTED>.",
  access: "agent",
  destructive: true,
  openWorld: true,
  unmasked: true,
  cli: {
    command: "skill run",
    args: ["code?"],
    file: "code",
    examples: [`'print(slugify("Hello there"))' --imports slugify`, "--file report.py --envs blog --timeout 60"],
  },
  input: z.object({
    code: limited("fact").describe("Python"),
    imports: z.array(z.string()).optional().describe("Names of scripts"),
    envs: z.array(z.string()).optional().describe("Names of envs, beyond those that the scripts contain"),
    timeout: z.int().min(1).optional().describe("In seconds"),
  }),
  output: z.object({
    exitCode: z.int(),
    stdout: z.string(),
    stderr: z.string(),
    seconds: z.number(),
    mode: z.enum(["sandbox", "host"]),
  }),

  async run(request, context) {
    const { exitCode, stdout, stderr, seconds, mode, timeout } = await execute(context, request);
    if (timeout < (request.timeout ?? 0))
      context.notice(`The timeout was lowered to ${timeout} seconds, the most allowed.`);
    return { exitCode, stdout, stderr, seconds, mode };
  },

  text: ({ exitCode, stdout, stderr, seconds, mode }) =>
    [
      `Exit ${exitCode} after ${seconds} s (${mode}).`,
      stdout && `stdout:\n${stdout.trimEnd()}`,
      stderr && `stderr:\n${stderr.trimEnd()}`,
    ]
      .filter(Boolean)
      .join("\n"),
});
