import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { execute as run } from "../../features/skills/index.ts";
import { loadSkillsSettings } from "./store/import.ts";
import { defineTool, jsonNames, namesIn } from "./tool.ts";

export const execute = defineTool({
  name: "execute",
  summary: "Run Python with uv, after the stored scripts that it uses.",
  guidance: `The imported scripts and the code become one file, so call their functions directly, with no import \
statement. Their PEP 723 dependencies are installed, and the ENVs that they CONTAIN are loaded. Secrets in the output \
become <REDACTED>.`,
  access: "agent",
  destructive: true,
  input: z.object({
    code: z.string().describe("Python. Print what you want back"),
    imports: jsonNames("Exact names of SCRIPT nodes"),
    envs: jsonNames("Exact names of more ENV nodes. Later ones win"),
    timeout: z.int().optional().describe("Seconds, installing included. Default: 300, unless the server sets another"),
  }),
  unread: (error) => ({ stdout: "", stderr: error, return_code: 1, execution_time: 0 }),
  async run(input, context) {
    const [imports, envs] = [namesIn("imports", input.imports), namesIn("envs", input.envs)];
    const { file, neo4j, envDir, cacheDir } = (await loadSkillsSettings()).readSkillsSettings(context.runtime.env);
    const { stdout, stderr, exitCode, seconds, timeout } = await run(
      context,
      { code: input.code, imports, envs, timeout: input.timeout },
      { cacheDir: cacheDir?.value, withheld: distinct([neo4j.password]), hidden: distinct([file, envDir]) },
    );
    const ending = { return_code: exitCode, execution_time: seconds };
    return { success: exitCode === 0, stdout, stderr, ...ending, imports, envs, timeout };
  },
});
