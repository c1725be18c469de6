// Lets Node or Bun stand in for jsc under a suite's own driver. Usage: FILE... [-- ARGUMENT...]
const { readFileSync } = require("fs");
const { constants, createContext, runInContext, runInThisContext } = require("vm");

function addShellFunctions(global, evaluate) {
  global.print = console.log;
  global.printErr = console.error;
  global.read = global.readFile = (path, mode) =>
    mode === "binary" ? new Uint8Array(readFileSync(path)) : readFileSync(path, "utf8");
  global.loadString = (source) => evaluate(source);
  global.load = (path) => evaluate(readFileSync(path, "utf8"));
  return global;
}

// Without DONT_CONTEXTIFY, every global of the new realm would go through an interceptor.
globalThis.runString = (source) => {
  const realm = createContext(constants.DONT_CONTEXTIFY);
  Object.assign(realm, { setTimeout, clearTimeout });
  addShellFunctions(realm, (code) => runInContext(code, realm)).loadString(source);
  return realm;
};

const words = process.argv.slice(2);
const files = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
globalThis.arguments = words.slice(files.length + 1);
files.forEach(addShellFunctions(globalThis, runInThisContext).load);
