// Makes Node a shell like the others: it runs each file as a global script, with print and read.
const { readFileSync, writeSync } = require("fs");
const { constants, runInThisContext } = require("vm");

const load = (filename) =>
  runInThisContext(readFileSync(filename, "utf8"), {
    filename,
    importModuleDynamically: constants?.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  });
globalThis.print = (...values) => void writeSync(1, values.join(" ") + "\n");
globalThis.read = (path, mode) =>
  mode === "binary" ? new Uint8Array(readFileSync(path)).buffer : readFileSync(path, "utf8");
globalThis.quit = process.exit.bind(process);
globalThis.load = load;

const [driver, ...files] = process.argv.slice(2);
load(driver);
process.exit = (status = process.exitCode) => quit(status);
for (const event of ["uncaughtException", "unhandledRejection"])
  process.on(event, (thrown) => process.listenerCount(event) > 1 || dynoLab.abandon(thrown));

// When `performance` began, on the clock of V8's trace. Each sample can only be too early.
const [now, { bigint: nanoseconds }] = [performance.now.bind(performance), process.hrtime];
const readClock = () => Math.max(...Array.from({ length: 20 }, () => Number(nanoseconds()) / 1e6 - now()));

dynoLab.runFiles(files, {
  load,
  importModule: (path) => import(process.isBun ? path : require("url").pathToFileURL(path)),
  ...(process.isBun ? { printMark: (text) => writeSync(2, text + "\n") } : { readClock }),
});
