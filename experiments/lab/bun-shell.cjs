// Bun is made a shell as Node is. It opens files without the C library, where the lab's watcher
// cannot see, so this script keeps the watcher's log for it: see watcher.h. All that it
// touches adds to the peak memory of a run, so it uses no module but "fs".
const fs = require("fs");
const { appendFileSync, statSync } = fs;
const log = process.env.DYNO_LAB_WATCH_LOG;
const noted = new Set();
const isAbsolute = (path) => path.startsWith("/");

function stampOf(path) {
  try {
    const status = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (!status) return "absent";
    return status.isFile() ? `${status.ino}-${status.size}-${status.ctimeNs}` : null;
  } catch {
    return "absent";
  }
}

function note(file, isMade) {
  if (file instanceof URL) file = Bun.fileURLToPath(file);
  if (!log || typeof file !== "string" || noted.has(file)) return;
  noted.add(file);
  const stamp = isMade ? "made" : stampOf(file);
  if (stamp) appendFileSync(log, `${stamp} ${isAbsolute(file) ? file : process.cwd() + "/" + file}\0`);
}

function watch(owner, name, makes = () => false, place = 0) {
  const original = owner[name];
  owner[name] = Object.assign(function (...values) {
    note(values[place], makes(values[1]));
    return original.apply(this, values);
  }, original);
}

const noteLoadedModules = () => Object.keys(require.cache).filter(isAbsolute).forEach((path) => note(path));

// Scripts have only load and read. The rest waits for a module, which can import "fs".
function watchModules() {
  const truncates = (flags) => String(flags).startsWith("w");
  for (const name of ["readFile", "createReadStream"]) watch(fs, name);
  for (const name of ["writeFileSync", "writeFile", "createWriteStream"]) watch(fs, name, () => true);
  for (const name of ["openSync", "open"]) watch(fs, name, truncates);
  for (const name of ["renameSync", "rename", "copyFileSync", "copyFile"]) watch(fs, name, () => true, 1);
  for (const name of ["rename", "copyFile"]) watch(fs.promises, name, () => true, 1);
  watch(fs.promises, "readFile");
  watch(fs.promises, "writeFile", () => true);
  watch(fs.promises, "open", truncates);
  // The hook below misses packages that are named without an extension.
  process.on("exit", noteLoadedModules);
}

let hasModules = false, isResolving = false;
function noteModule({ path, importer }) {
  if (isResolving || importer === __filename) return;
  if (!hasModules) watchModules();
  hasModules = isResolving = true;
  const folder = importer.slice(0, importer.lastIndexOf("/") + 1);
  if (isAbsolute(path)) note(path);
  else if (path.startsWith(".")) note(folder + (path.startsWith("./") ? path.slice(2) : path));
  try {
    const resolved = Bun.resolveSync(path, folder);
    if (isAbsolute(resolved)) note(resolved);
  } catch {} // Bun reports it when it tries for itself.
  isResolving = false;
}

watch(fs, "readFileSync");
watch(Bun, "file");
watch(Bun, "write", () => true);
Bun.plugin({ name: "dyno-lab", setup: (build) => build.onResolve({ filter: /./ }, noteModule) });

// What Bun has read already. The lab's own flag is the only one unless the user gave some.
for (const path of ["bunfig.toml", ".env", `${__dirname}/node-shell.cjs`, __filename]) note(path);
if (process.execArgv.length > 1 || stampOf("bunfig.toml") !== "absent") noteLoadedModules();
process.execArgv.flatMap((word) => word.split("=")).forEach((word, index, words) => {
  if (["--config", "-c", "--env-file", "--tsconfig-override"].includes(word)) note(words[index + 1]);
});

require("./node-shell.cjs");
