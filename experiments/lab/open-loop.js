// Open-loop load: requests arrive by a schedule, whether or not the last one has been served. The
// schedule depends only on `load`, so every engine and configuration gets the same one.

// Returns what the driver iterates in the place of `server`, the user's benchmark.
var dynoLabUnderLoad = (function (clock, now, log, min, round, Float64Array) {
  var MOST_TURNS = 1 << 20, turnsPerMs = 1, residue = 0;

  function idle(turns) {
    var value = residue;
    while (turns-- > 0) value = (value * 5 + 1) & 0xffff;
    residue = value;
  }

  // The wait is a spin, since waking from a sleep takes longer than many a request. Reading the
  // clock makes garbage in some engines, so each reading is followed by half the time that is left.
  function waitUntil(time) {
    for (var before = now.call(clock); before < time; before = after) {
      var turns = 1 + (min(((time - before) * turnsPerMs) / 2, MOST_TURNS) | 0);
      idle(turns);
      var after = now.call(clock);
      if (after > before) turnsPerMs = turns / (after - before);
    }
  }

  return function (server, load) {
    if (typeof server.serveRequest !== "function")
      throw new Error("a benchmark with 'rates' needs a method serveRequest()");
    var count = round(load.rate * load.seconds), seed = 1, served = 0, origin;
    // Each request's arrival and its end.
    var times = new Float64Array(2 * count);

    // Gaps between Poisson arrivals are exponential. Lehmer's generator is exact in doubles.
    function nextGap() {
      if (load.arrivals === "even") return 1;
      seed = (seed * 48271) % 2147483647;
      return -log(seed / 2147483647);
    }

    // The gaps are scaled so that the last request arrives as the iteration's seconds end.
    function makeSchedule() {
      var total = 0;
      for (var index = 0; index < count; index++) times[2 * index] = total += nextGap();
      for (index = 0; index < count; index++) times[2 * index] *= (1000 * load.seconds) / total;
    }

    function noteEnd(index) {
      times[2 * index + 1] = now.call(clock);
    }

    function start(index) {
      waitUntil((times[2 * index] += origin));
      return server.serveRequest(served++);
    }

    async function serveAfter(reply, index) {
      for (;;) {
        await reply;
        noteEnd(index);
        if (++index === count) return;
        reply = start(index);
      }
    }

    // Requests are served one at a time, in the order of their arrival.
    function serveAll() {
      origin = now.call(clock);
      for (var index = 0; index < count; index++) {
        var reply = start(index);
        if (reply && typeof reply.then === "function") return serveAfter(reply, index);
        noteEnd(index);
      }
    }

    function forward(method) {
      return server[method] && server[method].bind(server);
    }

    return {
      init: forward("init"),
      prepareForNextIteration() {
        makeSchedule();
        return server.prepareForNextIteration && server.prepareForNextIteration();
      },
      runIteration: serveAll,
      requestTimes: () => times,
      validate: forward("validate"),
    };
  };
})(performance, performance.now, Math.log, Math.min, Math.round, Float64Array);
