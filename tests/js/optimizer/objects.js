// Flags: --allow-natives-syntax
// Hot code meets new shapes, changed prototypes and changed globals.

test("a property of a variable that is still in its dead zone", () => {
  function run(isEarly) {
    const read = () => point.x;
    if (isEarly) return Reflect.apply(read, null, []);
    const point = {x: 1};
    return Reflect.apply(read, null, []);
  }
  heat(run, false);
  assertThrows(() => run(true), ReferenceError);
});

test("a load goes from one shape to many", () => {
  const x = object => object.x;
  for (let count = 0; count < 8; count++) {
    const object = {["p" + count]: 0, x: count};
    heat(x, object);
    assertEqual(x(object), count);
  }
  assertEqual(x("text"), undefined);
  assertThrows(() => x(null), TypeError);
});

test("a method is replaced while its caller is running", () => {
  class Counter { step() { return 1; } }
  function run(counter, when) {
    let total = 0;
    for (let i = 0; i < 40; i++) {
      if (i === when) Counter.prototype.step = () => 100;
      total += counter.step();
    }
    return total;
  }
  heat(run, new Counter(), -1);
  assertEqual(run(new Counter(), 38), 238);
});

test("a setter appears on the prototype", () => {
  function Point(x) { this.x = x; }
  const make = x => new Point(x);
  heat(make, 1);
  Object.defineProperty(Point.prototype, "x", {set(value) { this.y = value; }});
  assertDeepEqual(Object.keys(make(2)), ["y"]);
});

test("a constructor gets another prototype", () => {
  function Thing() {}
  const make = () => new Thing(), isThing = value => value instanceof Thing;
  const old = make();
  heat(make);
  heat(isThing, old);
  Thing.prototype = {isNew: true};
  assertEqual(make().isNew, true);
  assertEqual(isThing(old), false);
  assertEqual(isThing(new Proxy({}, {getPrototypeOf: () => Thing.prototype})), true);
});

var scale = 2;
test("a constant global changes in a callee", () => {
  const change = [() => {}, () => { scale = 10; }, () => 0];
  const f = i => scale + (change[i](), scale);
  heat(f, 0);
  heat(f, 2);
  assertEqual(f(1), 12);
});

test("a function gets a second closure", () => {
  const adder = n => x => x + n;
  const first = adder(1);
  heat(first, 0);
  assertEqual(adder(5)(1), 6);
  assertEqual(first(1), 2);
});

test("a store through one name is seen through another", () => {
  function f(a, b) {
    const before = a.x;
    b.x = before + 1;
    return a.x - before;
  }
  heat(f, {x: 1}, {x: 2});
  const same = {x: 1};
  assertEqual(f(same, same), 1);
});

test("a check in a branch that is not taken does not stop a loop", () => {
  function sum(object, count) {
    let total = 0;
    for (let i = 0; i < 30; i++) if (i > count) total += object.x;
    return total;
  }
  heat(sum, {x: 2}, 20);
  heat(sum, null, 99);
  assertEqual(sum(undefined, 99), 0);
  assertEqual(sum({y: 0, x: 1}, 27), 2);
});

test("a key is deleted during for-in", () => {
  function keys(object, victim) {
    let text = "";
    for (const key in object) {
      text += key;
      if (victim) delete object[victim];
    }
    return text;
  }
  heat(keys, {a: 1, b: 2, c: 3});
  assertEqual(keys({a: 1, b: 2, c: 3}, "b"), "ac");
});

test("a callee takes an object out of a shape that none had left", () => {
  const changes = [() => {}, () => 0, object => delete object.first, object => Object.freeze(object)];
  function f(object, i) {
    const before = object.second;
    changes[i](object);
    object.second = before + 1;
    return object.second;
  }
  function Pair() { this.first = 1; this.second = 2; }
  heat(f, new Pair(), 0);
  heat(f, new Pair(), 1);
  assertEqual(f(new Pair(), 3), 2);
  assertEqual(f(new Pair(), 2), 3);
});

test("instanceof reaches a proxy even if nothing uses the answer", () => {
  function Base() {}
  function probe(value) { value instanceof Base; }
  heat(probe, {});
  let calls = 0;
  Reflect.apply(probe, null, [new Proxy({}, {getPrototypeOf() { calls++; return null; }})]);
  assertEqual(calls, 1);
});
