// Makes QuickJS, started with --std, a shell like the others: it runs each file as a global script.
((std, os) => {
  globalThis.load = std.loadScript;
  globalThis.quit = std.exit;
  globalThis.setTimeout = (callback, delay, ...values) => os.setTimeout(dynoLab.guard(callback, values), delay);
  globalThis.clearTimeout = os.clearTimeout;
  globalThis.queueMicrotask ??= (callback) => void Promise.resolve().then(() => callback());
  globalThis.read = (path, mode) => {
    const [status, error] = os.stat(path);
    if (error) throw new Error(`cannot read ${path}: ${std.strerror(error)}`);
    if (mode !== "binary") return std.loadFile(path);
    const [file, buffer] = [std.open(path, "rb"), new ArrayBuffer(status.size)];
    file.read(buffer, 0, status.size);
    file.close();
    return buffer;
  };
  const [, driver, ...files] = scriptArgs;
  std.loadScript(driver);
  dynoLab.runFiles(files, { load: std.loadScript, importModule: (path) => import(path) });
})(std, os);
