#!/usr/bin/env node
// The executable.
import { createRequire } from "node:module";
import { preload } from "./precompiled.ts";

// A hook exits with 0 even if the rest of the program is missing, as it is during a build or an upgrade.
if (process.argv[2] === "hook") {
  process.on("exit", () => {
    process.exitCode = 0;
  });
}

const [command, event, ...args] = process.argv.slice(2);
// By its address, so that it stays a bundle of its own and shares no chunk with the rest.
const relay = (): Promise<typeof import("../hooks/relay.ts")> => import(new URL("hook-relay.js", import.meta.url).href);

function load(): typeof import("./main.ts") {
  const require = createRequire(import.meta.url);
  preload(require.resolve("./cli/start.cjs"));
  return require("./cli/main.cjs");
}

if (!(command === "hook" && event === "prompt" && (await (await relay()).relayPrompt(args)))) await load().main();
