// Iterates a benchmark, as JetStream does, and tells dyno-lab the result in a line of output. It is
// loaded first, so that it holds the shell's functions even if the benchmark replaces them.

var dynoLabDrive = (function (print, clock, now, stringify, round, dyno) {
  function tell(message) {
    print("dyno-lab driver: " + stringify(message));
  }

  // Each step is {action, failure}. A step that returns a promise is waited for; the others follow
  // one another with no trip through the event loop.
  function runSteps(steps, index) {
    for (; index < steps.length; index++) {
      var step = steps[index];
      var fail = function (error) {
        tell({ failure: step.failure, detail: String(error).slice(0, 300) });
        throw error;
      };
      var result;
      try {
        result = step.action();
      } catch (error) {
        fail(error);
      }
      if (result && typeof result.then === "function") {
        result.then(function () { runSteps(steps, index + 1); }, fail);
        return;
      }
    }
  }

  function requireValid(verdict) {
    if (verdict && typeof verdict.then === "function") return verdict.then(requireValid);
    if (verdict === false) throw new Error("validate() returned false");
  }

  // The start and end of each request, in nanoseconds from the iteration's start. Printing them
  // as they come keeps them out of the live heap.
  function tellRequests(iteration, times, origin) {
    for (var first = 0; first < times.length; first += 512) {
      var words = [iteration];
      for (var i = first; i < times.length && i < first + 512; i++)
        words.push(round((times[i] - origin) * 1e6));
      print("dyno-lab requests: " + words.join(" "));
    }
  }

  return function (Benchmark, parameters, iterations, warmup) {
    if (!Benchmark.prototype || typeof Benchmark.prototype.runIteration !== "function") return;
    var benchmark, start, times = [], steps = [];
    function step(action, failure) {
      steps.push({ action: action, failure: failure || "error" });
    }
    function callIfDefined(method, argument) {
      return benchmark[method] && benchmark[method](argument);
    }
    function prepare() {
      return callIfDefined("prepareForNextIteration");
    }
    function begin() {
      if (dyno) dyno.beginIteration();
      start = now.call(clock);
      return benchmark.runIteration(times.length);
    }
    function end() {
      times.push(now.call(clock) - start);
      if (dyno) dyno.endIteration();
      var requests = callIfDefined("requestTimes");
      if (requests && times.length > warmup) tellRequests(times.length - 1, requests, start);
    }

    tell({});
    step(function () {
      parameters.iterationCount = iterations;
      benchmark = new Benchmark(parameters);
      return callIfDefined("init");
    });
    for (var i = 0; i < iterations; i++) {
      step(prepare);
      step(begin);
      step(end);
    }
    step(function () { return requireValid(callIfDefined("validate", iterations)); }, "wrong-answer");
    step(function () { tell({ iterations_ms: times }); });
    runSteps(steps, 0);
  };
})(print, performance, performance.now, JSON.stringify, Math.round,
   typeof dyno === "object" ? dyno : null);

