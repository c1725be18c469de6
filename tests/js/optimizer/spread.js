// Flags: --allow-natives-syntax
// Hot spreads and calls with arrays, whose lists may never be made.
const list = (...values) => values;

test("forwarding arguments", () => {
  const forward = (...values) => list(...values);
  const surround = (first, ...rest) => list(0, ...rest, first, ...rest);
  function viaArguments() { return list(...arguments, 0.5); }
  assertInEachTier(() => [forward(), forward(1, "a"), surround(1, 2, 3), viaArguments(1)],
      [[], [1, "a"], [0, 2, 3, 1, 2, 3], [1, 0.5]]);
  const callees = [forward, surround, viaArguments];
  assertInEachTier(() => callees.map(callee => callee(7, 8)), [[7, 8], [0, 8, 7, 8], [7, 8, 0.5]]);
  class Base { constructor(a, b) { this.sum = a + b; } }
  class Derived extends Base { constructor(...values) { super(...values); } }
  assertInEachTier(() => [new Derived(1, 2).sum, new Derived(...["a", "b"]).sum], [3, "ab"]);
});

test("a copy is a copy", () => {
  function both(...values) {
    const copy = [...values];
    copy[0] = "copy";
    values.push("original");
    return [copy, values, list(...values)];
  }
  assertInEachTier(() => both(1), [["copy"], [1, "original"], [1, "original"]]);
  assertInEachTier(() => {
    const literal = [1, 2], seen = [];
    for (let i = 0; i < 2; i++) {
      seen.push(list(...literal), literal[1], literal.length);
      literal.pop();
    }
    return seen;
  }, [[1, 2], 2, 2, [1], undefined, 1]);
});

test("a literal meets other kinds of values", () => {
  const append = value => [...[1, 2], value];
  assertInEachTier(() => append(3), [1, 2, 3]);
  assertDeepEqual(append(0.5), [1, 2, 0.5]);
  assertDeepEqual(append("a"), [1, 2, "a"]);
  assertInEachTier(() => Object.keys([...[1], , 2]), ["0", "2"]);
});

test("calls with arrays of every sort", () => {
  const call = (callee, values) => callee(...values);
  const numbers = [1, 2];
  assertInEachTier(() => call(list, numbers), [1, 2]);
  assertDeepEqual(call(list, [0.5, 1]), [0.5, 1]);
  assertDeepEqual(call(list, [1, , 3]), [1, undefined, 3]);
  assertDeepEqual(call(list, "ab"), ["a", "b"]);
  assertDeepEqual(call(new Proxy(list, {}), numbers), [1, 2]);
  assertEqual(call((a, b, c) => c, numbers), undefined);
  assertThrows(() => call(1, numbers), TypeError, "callee is not a function");
  assertThrows(() => call(list, 1), TypeError, "values is not iterable");
  assertEqual(call(list, Array(1000).fill(0)).length, 1000);
  assertDeepEqual(call(list, Object.assign([1], {*[Symbol.iterator]() { yield 2; }})), [2]);
});

test("the iteration of arrays is replaced", () => {
  const numbers = [1, 2], forward = (...values) => list(...values);
  const count = () => forward(1, 2).length + list(...numbers).length + [0, ...[1]].length;
  assertInEachTier(count, 6);
  const prototype = Object.getPrototypeOf([].values()), next = prototype.next;
  prototype.next = () => ({done: true});
  const changed = count();
  prototype.next = next;
  assertEqual(changed, 1);
});

test("the rest of an array, and a slice of arguments", () => {
  const rest = ([, , ...others]) => others;
  assertDeepEqual([[], [1], [1, 2], [1, 2, 3.5, "a"], [1, 2, , 4]].map(rest), [[], [], [], [3.5, "a"], [undefined, 4]]);
  function slice(gone) { "use strict"; delete arguments[gone]; return [].slice.call(arguments, 1); }
  assertDeepEqual(slice(0, "a", 2), ["a", 2]);
  assertDeepEqual(Object.keys(slice(1, "a", 2)), ["1"]);
});
