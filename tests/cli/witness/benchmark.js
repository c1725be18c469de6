// A benchmark whose collections, compilations, memory and requests are known by construction. It
// reads the clock and the kernel's count of its CPU time just inside and just outside each iteration.
const BUFFER_BYTES = 16 << 20;
const lock = new Int32Array(new SharedArrayBuffer(4));
const sleep = (ms) => Atomics.wait(lock, 0, 0, ms);
const scheduled = () => read("/proc/self/schedstat").split(" ").map(Number);

// The kernel brings its count up to date when the thread leaves the processor.
function stamp() {
  const turns = scheduled()[2];
  let counts;
  do sleep(0.2);
  while ((counts = scheduled())[2] === turns);
  return { ms: performance.now(), cpu: counts[0] / 1e6 };
}

function optimizeAndDeoptimize(index) {
  const add = new Function("x", `return x + ${index}`);
  %PrepareFunctionForOptimization(add);
  add(1);
  add(2);
  %OptimizeFunctionOnNextCall(add);
  add(3);
  add("text");
}

class Benchmark {
  buffer = new Uint8Array(BUFFER_BYTES).fill(1);
  collections = [];
  iterations = [];
  replies = [];
  requests = Array.from({ length: 600 }, (_, index) => {
    const start = Math.sqrt(index * 301) + (index > 400 ? 30 : 0);
    return [start, start + ((index * 7919) % 1000) / 500];
  });

  constructor({ size }) {
    this.size = size;
    const before = performance.now();
    for (let index = 0; index < size; index++) optimizeAndDeoptimize(index);
    this.compileMs = performance.now() - before;
    this.collect(null);
    this.collect(null);
  }

  collect(iteration) {
    const before = performance.now();
    gc();
    this.collections.push({ iteration, before, after: performance.now() });
  }

  prepareForNextIteration() {
    this.collect(null);
    this.iterations.push({ before: stamp() });
  }

  runIteration(index) {
    this.iterations[index].first = stamp();
    for (let count = 0; count <= index; count++) {
      this.collect(index);
      sleep(this.size);
    }
    this.iterations[index].last = stamp();
  }

  requestTimes() {
    const iteration = this.iterations.at(-1);
    iteration.after = stamp();
    return this.requests.flat().map((time) => iteration.first.ms + time);
  }

  // Under open-loop load, one request in each hundred holds up those behind it.
  serveRequest(number) {
    const start = performance.now();
    if (number % 100 === 10) sleep(15);
    this.replies.push([start, performance.now()]);
  }

  validate() {
    this.collect(null);
    const { collections, iterations, replies, requests, compileMs } = this;
    const peakBytes = 1024 * read("/proc/self/status").match(/VmHWM:\s*(\d+)/)[1];
    const facts = { collections, iterations, replies, requests, compileMs, peakBytes, end: stamp() };
    print(`benchmark: ${JSON.stringify(facts)}`);
  }
}
