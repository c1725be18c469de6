// Makes JavaScriptCore's shell stop at the first exception or unhandled rejection, as the others do.
((load, startTimer, [driver, ...files]) => {
  load(driver);
  setUnhandledRejectionCallback((promise, reason) => dynoLab.abandon(reason));
  globalThis.setTimeout = (callback, delay, ...values) => startTimer(dynoLab.guard(callback, values), delay);
  dynoLab.runFiles(files, { load, importModule: (path) => import(path), printMark: printErr });
})(load, setTimeout, arguments.splice(0));
