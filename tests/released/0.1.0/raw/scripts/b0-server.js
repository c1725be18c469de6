class Benchmark {
  times = new Float64Array(40);
  kept = [];
  runIteration() {
    for (let slot = 0; slot < this.times.length; slot += 2) {
      this.times[slot] = performance.now();
      this.kept[slot] = Array.from({ length: 700 }, (_, index) => ({ index }));
      this.times[slot + 1] = performance.now();
    }
  }
  requestTimes() {
    return this.times;
  }
}
