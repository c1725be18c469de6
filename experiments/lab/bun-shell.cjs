// Bun is made a shell as Node is. It opens files without the C library, where the lab's watcher
// cannot see, so this script keeps the watcher's log for it: see watcher.h.
const fs = require("fs");
const { dirname, isAbsolute, join } = require("path");
const { fileURLToPath } = require("url");
const { appendFileSync, statSync } = fs;
const log = process.env.DYNO_LAB_WATCH_LOG;
const noted = new Set();

function stampOf(path) {
  try {
    const status = statSync(path, { bigint: true });
    return status.isFile() ? `${status.ino}-${status.size}-${status.ctimeNs}` : null;
  } catch {
    return "absent";
  }
}

function note(file, isMade) {
  if (file instanceof URL) file = fileURLToPath(file);
  if (!log || typeof file !== "string" || noted.has(file)) return;
  noted.add(file);
  const stamp = isMade ? "made" : stampOf(file);
  if (stamp) appendFileSync(log, `${stamp} ${isAbsolute(file) ? file : process.cwd() + "/" + file}\0`);
}

function watch(owner, name, makes = () => false) {
  const original = owner[name];
  owner[name] = Object.assign(function (file, ...rest) {
    note(file, makes(...rest));
    return original.call(this, file, ...rest);
  }, original);
}

const truncates = (flags) => String(flags).startsWith("w");
for (const name of ["readFileSync", "readFile", "createReadStream"]) watch(fs, name);
for (const name of ["writeFileSync", "writeFile", "createWriteStream"]) watch(fs, name, () => true);
for (const name of ["openSync", "open"]) watch(fs, name, truncates);
watch(fs.promises, "readFile");
watch(fs.promises, "writeFile", () => true);
watch(fs.promises, "open", truncates);
watch(Bun, "file");
watch(Bun, "write", () => true);

let isResolving = false;
function noteModule({ path, importer }) {
  if (isResolving) return;
  isResolving = true;
  if (/^\.{0,2}\//.test(path)) note(isAbsolute(path) ? path : join(dirname(importer), path));
  try {
    const resolved = Bun.resolveSync(path, dirname(importer));
    if (isAbsolute(resolved)) note(resolved);
  } catch {} // Bun reports it when it tries for itself.
  isResolving = false;
}

// The hook misses what was preloaded, and packages that are named without an extension.
const noteLoadedModules = () => Object.keys(require.cache).filter(isAbsolute).forEach((path) => note(path));
noteLoadedModules();
process.on("exit", noteLoadedModules);
Bun.plugin({ name: "dyno-lab", setup: (build) => build.onResolve({ filter: /./ }, noteModule) });

const settings = process.execArgv.join(" ").matchAll(/(?:--config|-c|--env-file|--tsconfig-override)[= ](\S+)/g);
for (const path of ["bunfig.toml", ".env", ...Array.from(settings, (match) => match[1])]) note(path);

require("./node-shell.cjs");
