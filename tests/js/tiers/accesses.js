// Flags: --allow-natives-syntax
// Inline fast paths for elements, properties and builtins agree with the slow ones.
let copies = 0;
// A copy of `f` with feedback of its own, compiled for `warmUp`'s arguments.
function specialize(f, warmUp) {
  return heatWith((0, eval)(`(${f}) // ${copies++}`), warmUp);
}

const typedArrays = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array,
                     Uint32Array, Float32Array, Float64Array];
const numbers = [1, -1, 300, 2.5, 3.5, -0, NaN, 4294967295, 1e20, true];

test("typed arrays", () => {
  const roundTrip = (array, i, value) => (array[i] = value, array[i]);
  const megamorphic = specialize(roundTrip, i => [new typedArrays[i % 9](2), 1, i]);
  for (const Type of typedArrays) {
    for (const f of [specialize(roundTrip, i => [new Type(2), i % 3, i]),
                     specialize(roundTrip, i => [new Type(2), 1, i + 0.5]), megamorphic]) {
      for (const value of numbers) assertEqual(f(new Type(2), 1, value), Type.of(value).at(0), Type.name);
      assertEqual(f(new Type(2), 2, 1), undefined);
      assertEqual(f(new Type(2), -1, 1), undefined);
    }
  }
});

test("a NaN with arbitrary bits", () => {
  const read = specialize(array => [array[0]], () => [new Float64Array(1)]);
  assertEqual(read(new Float64Array(new Int32Array([-1, -1]).buffer))[0], NaN);
});

test("stores that grow and generalize arrays", () => {
  const store = (array, i, value) => (array[i] = value, array);
  for (const make of [() => [1], () => [1.5], () => ["a"], () => [1, , 2]]) {
    const f = specialize(store, i => [make(), i % 2, make()[0]]);
    assertDeepEqual(f([1], 1, 0.5), [1, 0.5]);
    assertDeepEqual(f([1.5], 0, "b"), ["b"]);
    assertDeepEqual(Object.keys(f(make(), 9, 1)).slice(-1), ["9"]);
    assertEqual(f(make(), -1, 4)[-1], 4);
    assertDeepEqual(f(Object.freeze(make()), 0, 9), make());
  }
});

test("array literals", () => {
  const f = specialize((a, b) => [[a, b], [a, , b], [], [1, 2]], i => [i, 1]);
  for (const value of [2, 0.5, "s", null])
    assertEqual(JSON.stringify(f(1, value)), JSON.stringify([[1, value], [1, null, value], [], [1, 2]]));
  assertEqual(1 in f(1, 2)[1], false);
});

test("sites with one, several and many shapes", () => {
  for (const count of [1, 3, 8]) {
    const make = i => ({["p" + i % count]: 0, a: 1, b: 2, c: 3, d: 4, e: 5, x: i});
    const f = specialize((o, key) => (o.x++, o.added = o[key], o.added + o.x), i => [make(i), "a"]);
    assertEqual(f(make(10), "b"), 13);
    assertEqual(f({get a() { return 5; }, x: 0}, "a"), 6);
    assertEqual(f(Object.assign([7], {x: 1}), 0), 9);
    assertThrows(() => f(null, "a"), TypeError);
  }
});

test("characters of every form of string", () => {
  const f = specialize((s, i) => [s[i], s.charAt(i), s.charCodeAt(i)], () => ["abc", 1]);
  for (const unit of ["x", "\u20ac"]) {
    const long = "y".repeat(40) + unit;
    assertDeepEqual(f(long, 40), [unit, unit, unit.charCodeAt()]);
    assertDeepEqual(f(long, 40), f(long.slice(5), 35));
    assertDeepEqual(f(long, 41), [undefined, "", NaN]);
  }
});

test("strict equality of mixed values", () => {
  const values = [1, 1.5, 0.5 + 0.5, NaN, 0, -0, "ab", "a".concat("b"), "ac", 5n, 2n + 3n, null, {}, Symbol()];
  const f = specialize((a, b) => a === b, i => [values[i % 14], values[i % 5]]);
  for (const a of values) for (const b of values) assertEqual(f(a, b), [a].indexOf(b) === 0);
});

test("Math", () => {
  for (const name of ["floor", "ceil", "trunc", "abs", "sqrt", "min", "max", "imul"]) {
    const isUnary = Math[name].length === 1;
    const f = specialize(`(a, b) => Math.${name}(${isUnary ? "a" : "a, b"})`, i => [i, 3]);
    for (const value of [...numbers, -0.5, -2147483648, "4"])
      assertEqual(f(value, 0), Reflect.apply(Math[name], null, [value, 0]), name);
  }
});

test("push, pop, call and apply", () => {
  const f = specialize((array, value) => [array.push(value), array.pop(), array.pop()], i => [[1], i]);
  assertDeepEqual(f([], 0.5), [1, 0.5, undefined]);
  assertDeepEqual(f([1, , ], 2), [3, 2, undefined]);
  function list() { "use strict"; return [this, ...arguments]; }
  const g = specialize((h, values) => [h.call(1, 2), h.apply(1, values)], () => [list, [3]]);
  assertDeepEqual(g(list, [4, , 5]), [[1, 2], [1, 4, undefined, 5]]);
  assertDeepEqual(g(list.bind(0), {length: 1, 0: 6}), [[0, 2], [0, 6]]);
  assertThrows(() => g({call: list.call, apply: list.apply}, []), TypeError);
  const forward = specialize(function (h) { arguments.length = 1; return h.apply(0, arguments); }, () => [list, 1]);
  assertDeepEqual(forward(list, 2), [0, list]);
});
