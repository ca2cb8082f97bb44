// Preloaded into Cairn, it counts the statements that go to a database, and kills the process at number DIE_AT.
const Module = require("node:module");
const { Socket } = require("node:net");

let statements = 0;
function count() {
  if (++statements === Number(process.env.DIE_AT)) process.kill(process.pid, "SIGKILL");
}
if (require("node:worker_threads").isMainThread) process.on("exit", () => console.error(`statements: ${statements}`));

const { write } = Socket.prototype;
Socket.prototype.write = function (...args) {
  if (this.remotePort) count();
  return write.apply(this, args);
};

const { _load: load } = Module;
Module._load = (name, ...rest) => {
  const loaded = load(name, ...rest);
  if (name !== "@photostructure/sqlite") return loaded;
  function DatabaseSync(...args) {
    const driver = new loaded.DatabaseSync(...args);
    for (const method of ["exec", "prepare"]) {
      const run = driver[method].bind(driver);
      Object.defineProperty(driver, method, { value: (sql) => count() ?? run(sql) });
    }
    return driver;
  }
  return { ...loaded, DatabaseSync };
};
