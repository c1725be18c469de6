// Flags: --allow-natives-syntax
// A loop goes over to optimized code while it runs.

test("an inner loop, which then fails a check", () => {
  function sum() {
    let total = 0;
    for (let i = 0; i < 6; i++) {
      for (let j = 0; j < 6; j++) {
        for (let k = 0; k < 6; k++) {
          total += i === 4 ? 0.5 : k;
          if (total === 40) %OptimizeOsr();
        }
      }
    }
    return total;
  }
  assertOptimizes(sum, () => assertEqual(sum(), 468));
});

test("a loop inside a handler's range, with a variable of its own for each closure", () => {
  function collect() {
    const getters = [];
    try {
      for (let i = 0; ; i++) {
        getters.push(() => i);
        if (i === 2) %OptimizeOsr();
        if (i === 5) throw i;
      }
    } catch (last) {
      return [last, ...getters.map(get => get())];
    }
  }
  assertOptimizes(collect, () => assertDeepEqual(collect(), [5, 0, 1, 2, 3, 4, 5]));
});
