// Flags: --allow-natives-syntax
// Arithmetic that gets hot on small integers and then meets everything else. Each result is compared
// with that of a fresh copy of the function, which has never been compiled.
const edges = [0, -0, 1, -1, 7, -7, 2147483647, -2147483648, 4294967295, 0.5, -2.5, 1e21, NaN,
               true, null, undefined, "3"];

function compareWithCold(body) {
  const hot = new Function("a", "b", body);
  heatWith(hot, i => [i * 6 + 6, 3]);
  for (let i = 0; i < edges.length; i++) {
    for (const b of [edges[i], edges[(i * 7 + 3) % edges.length], -1, 0]) {
      const cold = new Function("a", "b", body + "//" + i + b);
      assertEqual(hot(edges[i], b), cold(edges[i], b), `${body} of ${edges[i]} and ${b}`);
    }
  }
}

test("operators", () => {
  for (const operator of ["+", "-", "*", "/", "%", ">>>", "<", ">=", "==", "==="])
    compareWithCold(`return a ${operator} b`);
});

test("truncated operators", () => {
  for (const expression of ["a + b + a | 0", "a * 12 >> 1", "(a | 0) / (b | 0) | 0",
                            "(a >>> 0) % (b >>> 0) | 0", "(a >>> 0) < (b >>> 0)"])
    compareWithCold("return " + expression);
});

test("unsigned values that go round a loop", () => {
  for (const start of ["0x811c9dc5", "a", "0.5", "-0"])
    compareWithCold(`let h = ${start}, sum = 0;
      for (let i = 0; i < 4; i++) { sum = sum + (h + h | 0) | 0; h = i & b ? (h ^ a) * 31 >>> 0 : i ? h : h << 5; }
      return sum + "," + h`);
});

test("conversions, tests of numbers and parts of strings", () => {
  compareWithCold("return [Number(a), String(a), Boolean(a), isFinite(a), Number.isFinite(a), Number.isNaN(a)].join()");
  compareWithCold("return ['abcdefgh'.substr(a, b), 'abcdefgh'.substr(b), 'abcabcabc'.startsWith('bc', a)].join()");
  compareWithCold("return [(a * 1e9 + b) % 2, (a * 1e9 + b) % 4096, a * 1e9 % 0.5, 1 / (a * 1e9 % 8)].join()");
});

test("a string against one character", () => {
  const classify = (c) => (c >= "a") + 2 * ("z" > c) + 4 * (c <= "\u0100");
  assertEqual(heat(classify, "m")("m"), 7);
  assertDeepEqual(["", "a", "z", "az", "zz", "A", "\u0100", "\u0101", "\u0100a"].map(classify), [6, 7, 5, 7, 5, 6, 5, 1, 1]);
});

test("Math", () => {
  for (const name of ["abs", "floor", "round", "min", "max", "imul", "clz32"])
    compareWithCold(`return Math.${name}(a, b)`);
});

test("division by a constant", () => {
  const divide = a => [(a | 0) / 7 | 0, (a | 0) % 7 | 0, (a >>> 0) / 10 | 0, (a >>> 0) % 16 | 0];
  heatWith(divide, i => [i % 2 ? -i : i]);
  assertDeepEqual(divide(-2147483648), [-306783378, -2, 214748364, 0]);
  assertDeepEqual(divide(2147483647), [306783378, 1, 214748364, 15]);
  assertDeepEqual(divide(-1), [0, -1, 429496729, 15]);
});

test("a sum that was only truncated is exact after a deoptimization", () => {
  function f(a, b, object) {
    const sum = a + b;
    const low = sum | 0;
    return object.wantsExact ? sum : low;
  }
  heatWith(f, i => [i, i, {wantsExact: false}]);
  assertEqual(f(2147483647, 1, {other: 0, wantsExact: true}), 2147483648);
});

test("a value that only a deoptimization needs stays an int32 if it has to be one", () => {
  // The store is an effect, so the code that has never run cannot go back to before `result`.
  function resultAfterDeoptimizing(expression, a, b) {
    const f = new Function("a", "b", "box", `
      var sum, result = ${expression};
      box.touched = true;
      if (box.wantsResult) return box.absent ?? result;`);
    heatWith(f, i => [i, 3, {touched: false, wantsResult: false}]);
    return f(a, b, {touched: false, wantsResult: true});
  }
  assertEqual(resultAfterDeoptimizing("({sum: a + b}).sum | 0", 2147483647, 1), -2147483648);
  assertDeepEqual(resultAfterDeoptimizing("{low: (sum = a + b) | 0, half: sum * 0.5}", 2147483647, 1),
                  {low: -2147483648, half: 1073741824});
  assertEqual(resultAfterDeoptimizing("a * b | 0", 65536, 65537), 65536);
  assertEqual(resultAfterDeoptimizing("a * b + 0", 0, -1), 0);
  assertEqual(resultAfterDeoptimizing("(box.touched = (sum = a * b) + 1, a * (b + b) + sum)", 0, -1), -0);
  assertEqual(resultAfterDeoptimizing("parseInt(a * b)", 0, -1), 0);
  const first = array => array[0] + 1;
  heatWith(first, i => [[i]]);
  assertEqual(first(resultAfterDeoptimizing("[a + b]", 2147483647, 1)), 2147483649);
});

test("a loop variable leaves the int32 range", () => {
  function count(from, steps) {
    let last;
    for (let i = from; steps-- > 0; i++) last = i;
    return last;
  }
  heatWith(count, i => [i, 10]);
  assertEqual(count(2147483640, 10), 2147483649);
  assertEqual(count(0.5, 3), 2.5);
  assertEqual(count("1", 1), "1");
});
