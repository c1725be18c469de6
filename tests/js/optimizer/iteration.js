// Flags: --allow-natives-syntax
// Hot loops over iterators, and what can happen to an iterator meanwhile.
function collect(iterable) {
  const values = [];
  for (const value of iterable) values.push(value);
  return values;
}

test("maps and sets, in each kind of iteration", () => {
  const map = new Map([[1, "a"], ["b", 2.5]]), set = new Set([3, "c"]);
  assertInEachTier(() => {
    const seen = [];
    for (const [key, value] of map) seen.push(key, value);
    for (const key of map.keys()) seen.push(key);
    for (const value of map.values()) seen.push(value);
    for (const value of set) seen.push(value);
    for (const pair of set.entries()) seen.push(pair);
    return seen;
  }, [1, "a", "b", 2.5, 1, "b", "a", 2.5, 3, "c", [3, 3], ["c", "c"]]);
  const first = iterator => iterator.next();
  assertInEachTier(() => [first(map.keys()).value, first(map.values()).value, first(map.entries())],
      [1, "a", {value: [1, "a"], done: false}]);
  assertThrows(() => first({next: map.keys().next}), TypeError);
  assertThrows(() => first(Object.assign(set.values(), {next: map.keys().next})), TypeError);
});

test("a set changes under its loop", () => {
  function run(change) {
    const set = new Set([1, 2, 3, 4]), seen = [];
    for (const value of set) {
      seen.push(value);
      if (value === 1) change(set);
    }
    return seen;
  }
  assertInEachTier(() => run(() => {}), [1, 2, 3, 4]);
  assertInEachTier(() => run(set => set.delete(2) && set.delete(4)), [1, 3]);
  assertInEachTier(() => run(set => set.delete(2) && set.add(5).add(6)), [1, 3, 4, 5, 6]);
  assertInEachTier(() => run(set => set.clear() || set.add(7)), [1, 7]);
});

test("an iterator that has ended stays so", () => {
  assertInEachTier(() => {
    const map = new Map([[1, 2]]), keys = map.keys();
    const results = [keys.next().value, keys.next().done];
    map.set(3, 4);
    return [...results, keys.next()];
  }, [1, true, {value: undefined, done: true}]);
});

test("typed arrays, entries and strings", () => {
  assertInEachTier(() => {
    const seen = [];
    for (const number of new Float32Array([0.5, 2])) seen.push(number);
    for (const [index, value] of ["a", "b"].entries()) seen.push(index, value);
    for (const character of "x\u{1f600}") seen.push(character);
    return seen;
  }, [0.5, 2, 0, "a", 1, "b", "x", "\u{1f600}"]);
  function values(array) {
    const seen = [];
    for (const value of array.values()) seen.push(value);
    return seen;
  }
  assertInEachTier(() => values([1, 2]), [1, 2]);
  let reads = 0;
  assertDeepEqual(values(Object.defineProperty([1, 2, 3], 1, {get: () => ++reads})), [1, 1, 3]);
  assertDeepEqual(values([1, , 3]), [1, undefined, 3]);
  function sum(typed, detaches) {
    let total = 0;
    for (const number of typed) {
      total += number;
      if (detaches) typed.buffer.transfer();
    }
    return total;
  }
  assertInEachTier(() => sum(new Uint8Array([1, 2]), false), 3);
  assertThrows(() => sum(new Uint8Array([1, 2]), true), TypeError);
});

test("an iterator written in JavaScript", () => {
  class Range {
    closed = 0;
    constructor(end, step) { this.at = 0; this.end = end; this.step = step; }
    [Symbol.iterator]() { return this; }
    next() {
      if (this.at >= this.end) return {done: true};
      return {value: this.at += this.step, done: false};
    }
    return() { return {closed: ++this.closed}; }
  }
  function sum(range, limit) {
    let total = 0;
    for (const number of range) {
      if (number > limit) break;
      total += number;
    }
    return [total, range.closed];
  }
  assertInEachTier(() => sum(new Range(3, 1), 9), [6, 0]);
  assertDeepEqual(sum(new Range(1, 0.5), 9), [1.5, 0]);
  assertDeepEqual(sum(new Range(5, 1), 2), [3, 1]);
  assertInEachTier(() => {
    const range = new Range(1, 1), first = range.next(), isDone = first.done;
    return [isDone, first.value, first];
  }, [false, 1, {value: 1, done: false}]);
});

test("each way in which the protocol fails", () => {
  const iterable = iterator => ({[Symbol.iterator]: () => iterator});
  assertInEachTier(() => collect(new Set([1])), [1]);
  for (const value of [undefined, null, 1, {}, {[Symbol.iterator]: 1}])
    assertThrows(() => collect(value), TypeError, "iterable is not iterable");
  assertThrows(() => collect(iterable(1)), TypeError, "Symbol.iterator method is not an object");
  assertThrows(() => collect(iterable({next: 0})), TypeError, "0 is not a function");
  assertThrows(() => collect(iterable({next: () => 1})), TypeError, "result 1 is not an object");
  let calls = 0;
  assertDeepEqual(collect(iterable({next: new Proxy(() => ({done: calls++, value: 5}), {})})), [5]);
});

test("generators", () => {
  function* echo(first, unused) {
    const second = yield first;
    return yield* (function* () { return [yield second]; })();
  }
  assertInEachTier(() => {
    const generator = echo(1);
    return [generator.next(), generator.next({a: 2}), generator.next(3), generator.next()];
  }, [{value: 1, done: false}, {value: {a: 2}, done: false}, {value: [3], done: true},
      {value: undefined, done: true}]);
  assertInEachTier(() => {
    const generator = (function* () { yield 1; throw 2; })();
    generator.next();
    try { generator.next(); } catch (error) { return [error, generator.next().done]; }
  }, [2, true]);
  assertInEachTier(() => {
    const generator = (function* () {
      try { generator.next(); } catch (error) { yield error.message; }
      yield 2;
    })();
    return collect(generator);
  }, ["Generator is already running", 2]);
});

test("a generator function's prototype is replaced", () => {
  function* numbers() {}
  const original = numbers.prototype;
  assertInEachTier(() => numbers() instanceof numbers, true);
  numbers.prototype = {};
  assertEqual(Object.getPrototypeOf(numbers()), numbers.prototype);
  numbers.prototype = null;
  assertEqual(Object.getPrototypeOf(numbers()), Object.getPrototypeOf(original));
});

test("the iteration of sets is replaced", () => {
  const set = new Set([1, 2.5, "a", 4]);
  set.delete(2.5);
  const all = () => [collect(set), [0, ...set], Array.from(set)];
  assertInEachTier(all, [[1, "a", 4], [0, 1, "a", 4], [1, "a", 4]]);
  Object.getPrototypeOf(set.values()).next = () => ({done: true});
  assertDeepEqual(all(), [[], [0], []]);
});
