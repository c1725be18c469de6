// Makes SpiderMonkey's shell like the others: it runs each file as a global script, then timers.
((load, drainJobQueue, sleep, minorgc, now, [driver, ...files]) => {
  const timers = new Map();
  let lastId = 0;
  globalThis.setTimeout = (callback, delay, ...values) => {
    timers.set(++lastId, { id: lastId, due: now() + (+delay || 0), run: dynoLab.guard(callback, values) });
    return lastId;
  };
  globalThis.clearTimeout = (id) => void timers.delete(id);
  globalThis.queueMicrotask = (callback) => void Promise.resolve().then(() => callback());

  const unhandled = new Set();
  setPromiseRejectionTrackerCallback((promise, isHandled) => unhandled[isHandled ? "delete" : "add"](promise));
  function finishTask() {
    drainJobQueue();
    for (const promise of unhandled) promise.catch(dynoLab.abandon);
    drainJobQueue();
  }

  // The profile has a clock of its own. Each mark follows a collection that began at the time given.
  function readClock(mark) {
    mark("compares clocks");
    for (let sample = 0; sample < 5; sample++) {
      globalThis.dynoLabYoungObject = {};
      const time = now();
      minorgc();
      mark(`clock ${time}`);
    }
  }

  load(driver);
  dynoLab.runFiles(files, { load, importModule: (path) => import(path), printMark: printErr, readClock });
  for (finishTask(); timers.size > 0; finishTask()) {
    const next = [...timers.values()].reduce((first, timer) => (timer.due < first.due ? timer : first));
    timers.delete(next.id);
    sleep(Math.max(next.due - now(), 0) / 1000);
    next.run();
  }
})(load, drainJobQueue, sleep, minorgc, performance.now.bind(performance), scriptArgs.splice(0));
