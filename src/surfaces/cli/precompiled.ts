// Compiling is a third of a start, and Node 20 can reuse compiled code only for a script. So the command is bundled as
// CommonJS, and the build keeps V8's bytecode for the chunk that every start needs.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { basename, dirname } from "node:path";
import { Script } from "node:vm";

/** Any other Node finds none, and compiles the source. V8 does that too if its flags differ from the build's. */
const bytecodeOf = (file: string): string => `${file}.${process.version}-${process.platform}-${process.arch}.bytecode`;

/** Runs a CommonJS file that has no `import()`, so that `require` finds it loaded. */
export function preload(file: string): Script {
  const bytecode = bytecodeOf(file);
  const script = new Script(
    `(function(exports,require,module,__filename,__dirname){${readFileSync(file, "utf8")}\n})`,
    {
      // The bytecode keeps this name, so it must not be a path on the machine that built it.
      filename: basename(file),
      cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
    },
  );
  const require = createRequire(file);
  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  require.cache[file] = module;
  script.runInThisContext()(module.exports, require, module, file, dirname(file));
  return script;
}

/** For the build. The file is run first, so the bytecode also has the functions that loading it calls. */
export function precompile(file: string): void {
  writeFileSync(bytecodeOf(file), preload(file).createCachedData());
}
