// Flags: --allow-natives-syntax
// A whole number may be boxed as an int32 or as a double, and a boolean may be unboxed. What the
// optimizer believes of a value's form must survive every pass.

test("an element of an array of doubles is merged with undefined", () => {
  function rises(series) {
    let last, total = 0;
    for (let i = 0; i < series.length; i++) {
      const value = series[i];
      if (value === undefined) continue;
      total += value;
      if (last !== undefined) total += (value - last) * (value + last);
      last = value;
    }
    return total;
  }
  heatWith(rises, () => [[, 0.5, 2, , 3, , 7]], total => assertEqual(total, 61.25));
});

test("elements of arrays of doubles are merged with each other", () => {
  function pick(left, right, i) {
    const a = left[i], b = right[i];
    if (a === undefined || b === undefined) return -1;
    let chosen = null;
    if (a * b > 1) chosen = a > b ? a : b;
    return chosen === null ? 0 : chosen / 2;
  }
  const left = [, 4, 0.5, 2], right = [0.5, 3, 1, , 9];
  heatWith(pick, i => [left, right, i % 5]);
  assertDeepEqual([0, 1, 2, 3].map(i => pick(left, right, i)), [-1, 2, 0, -1]);
});

test("an array of doubles that is never made keeps its form when it has to be", () => {
  function choose(source, flag, probe) {
    const pair = [source[0], 0.5];
    if (flag) pair[0] = source[2];
    probe.touched = true;
    return probe.wantsPair ? probe.absent ?? pair : pair[0] * 2;
  }
  heatWith(choose, i => [[2, , 4, 0.5], i % 2, {touched: false, wantsPair: false}]);
  assertEqual(choose([2, , 4, 0.5], 1, {touched: false, wantsPair: false}), 8);
  const half = heat(array => array[0] / 2, [0.5, 0.5]);
  assertEqual(half(choose([2, , 4, 0.5], 1, {touched: false, wantsPair: true})), 2);
});

test("a condition is not a number", () => {
  assertInEachTier(i => Number.isInteger(i >= 0), false);
  // The site sees only numbers until the callee is inlined where the argument is a condition.
  const isOne = heatWith(value => value === 1, i => [i / 2]);
  const store = heatWith((array, value) => (array[0] = value, array), i => [[0.5], i / 2]);
  const load = heatWith((array, key) => array[key], i => [[5, 6], i % 2 * 0.5 * 2]);
  function viaBox(i, isLate) {
    const box = {value: 0.5};
    box.value = i >= 0;
    return isLate ? [isOne(box.value), store([0.5], box.value), load([5, 6], box.value)] : null;
  }
  heatWith(viaBox, i => [i, true], result => assertDeepEqual(result, [false, [true], undefined]));
});
