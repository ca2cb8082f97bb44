#!/usr/bin/env node
// The executable.
export {};

// A hook exits with 0 even if the rest of the program is missing, as it is during a build or an upgrade.
if (process.argv[2] === "hook") {
  process.on("exit", () => {
    process.exitCode = 0;
  });
}

await (await import("./main.ts")).main();
