// Flags: --allow-natives-syntax
// Deoptimization and exceptions through inlined frames, and objects that were never allocated.

test("a check fails three calls deep, after effects", () => {
  let effects = 0;
  const inner = (x, missing) => (effects++, x.value + (missing ?? 1));
  const middle = x => (effects++, inner(x) * 2);
  const outer = x => (effects++, middle(x, "extra", "arguments") + 1);
  heat(outer, {value: 1});
  effects = 0;
  assertEqual(outer({other: 0, value: 0.5}), 4);
  assertEqual(effects, 3);
});

test("a check fails in a constructor, a getter and a setter", () => {
  class Box {
    constructor(x) { this.first = 1; this.content = x + 1; }
    get double() { this.first++; return this.content * 2; }
    set double(x) { this.first++; this.content = x / 2; }
  }
  function f(a, b) {
    const box = new Box(a);
    const assigned = box.double = box.double + b;
    return [assigned, box.content, box.first];
  }
  heat(f, 1, 2);
  assertDeepEqual(f(0.5, 2), [5, 2.5, 3]);
  heat(f, 1, 2);
  assertDeepEqual(f(1, "2"), ["42", 21, 3]);
});

test("an object that was optimized away keeps its identity", () => {
  function f(x, probe) {
    const inner = {x}, outer = {a: inner, b: inner, list: [x, 0.5]};
    return probe.looks ? outer : outer.a.x;
  }
  heat(f, 1, {looks: false});
  const outer = f(2, {other: 0, looks: true});
  assert(outer.a === outer.b);
  assertDeepEqual(outer, {a: {x: 2}, b: {x: 2}, list: [2, 0.5]});
});

test("a context and a closure that were optimized away", () => {
  function f(x, y) {
    let count = x;
    const bump = () => ++count + y;
    bump();
    return [bump(), count];
  }
  heat(f, 1, 1);
  assertDeepEqual(f(1, "s"), ["3s", 3]);
});

test("an exception passes through inlined frames to a handler", () => {
  const check = x => { if (x < 0) throw new RangeError("negative"); return x; };
  function f(x) {
    let stage = 1.5;
    try {
      stage += check(x);
      stage += check(x - 5);
    } catch (error) {
      return error.message + stage;
    } finally {
      stage = 0;
    }
    return stage;
  }
  heatWith(f, i => [[9, 2, -1][i % 3]]);
  assertEqual(f(9), 0);
  assertEqual(f(2), "negative3.5");
  assertEqual(f(-1), "negative1.5");
});

var mode = "old";
test("code is discarded while an exception is on its way to its handler", () => {
  const throwers = [() => { throw 1; }, () => { throw 2; }, () => { mode = "new"; throw 3; }];
  function f(i) {
    try { throwers[i](); } catch (error) { return mode + error; }
  }
  heat(f, 0);
  heat(f, 1);
  assertEqual(f(2), "new3");
});

test("a stack trace shows inlined functions", () => {
  function innermost() { return new Error().stack; }
  function between() { return innermost(); }
  function outermost() { return between(); }
  heat(outermost);
  assert(/innermost[^]*between[^]*outermost/.test(outermost()));
});

test("arguments are forwarded, counted and changed", () => {
  const list = (...values) => values;
  function forward() { return list.apply(null, arguments); }
  function change() { arguments[0] = "changed"; return list.apply(null, arguments); }
  function last() { return arguments[arguments.length - 1]; }
  const f = x => [forward(x, 2), change(x, 2), last(1, x), last(), list.call(null, x)];
  heat(f, 1);
  assertDeepEqual(f("a"), [["a", 2], ["changed", 2], "a", undefined, ["a"]]);
  heat(forward, 1, 2, 3);
  assertDeepEqual(forward(), []);
});

test("a running inner loop is replaced, and then fails a check", () => {
  function sum() {
    let total = 0;
    for (let i = 0; i < 6; i++)
      for (let j = 0; j < 6; j++)
        for (let k = 0; k < 6; k++) total += i === 4 ? 0.5 : k;
    return total;
  }
  assertInEachTier(sum, 468);
});

test("a generator resumes inside loops and handlers", () => {
  function* steps(limit) {
    for (let i = 0, sum = 0.5; i < limit; i++) {
      try { sum += yield sum; } catch (error) { sum = error; }
    }
  }
  const generator = heatWith(steps, () => [9], unused => [...unused])(50);
  generator.next();
  for (let i = 1; i < 30; i++) assertEqual(generator.next(1).value, i + 0.5);
  assertEqual(generator.throw("x").value, "x");
  assertEqual(generator.next(1).value, "x1");
});

test("runaway recursion is a RangeError", () => {
  const descend = depth => depth ? 1 + descend(depth - 1) : 0;
  heat(descend, 5);
  assertThrows(() => descend(-1), RangeError);
});

test("more values are live than there are registers", () => {
  const names = Array.from({length: 24}, (_, i) => "v" + i);
  const rotate = new Function("count", "unit", `
    let ${names.map((name, i) => `${name} = ${i} * unit`)};
    while (count--) { const first = v0; ${names.map((n, i) => `${n} = ${names[i + 1] ?? "first"}`)}; }
    return [${names}];`);
  for (const unit of [1, 0.5])
    heatWith(rotate, () => [29, unit], values => assertDeepEqual(values, names.map((_, i) => (i + 5) % 24 * unit)));
});

test("variables that inlined callbacks change survive a failed check in mid-loop", () => {
  function f(values) {
    let sum = 0, odd = 0;
    const totals = {count: 0, last: null};
    const visit = x => { sum += x; if (x & 1) odd++; };
    for (let i = 0; i < values.length; i++) {
      visit(values[i]);
      if (i > 0) totals.last = values[i];
      totals.count++;
    }
    return [sum, odd, totals.count, totals.last];
  }
  heat(f, [1, 2, 3, 4, "0"].slice(0, 4));
  assertDeepEqual(f([1, 2, 3, 4]), [10, 2, 4, 4]);
  assertDeepEqual(f([1, 2147483647, 3, 4]), [2147483655, 3, 4, 4]);
  assertDeepEqual(f([1, 2, "3", 4]), ["334", 2, 4, 4]);
});

test("super calls and default constructors", () => {
  class Base {
    constructor(...values) { this.values = values; }
    get size() { return this.values.length; }
    name() { return "base"; }
  }
  class Middle extends Base { name() { return super.name() + super.size; } }
  class Leaf extends Middle {}
  const f = x => new Leaf(x, 2).name();
  heat(f, 1);
  assertEqual(f(1), "base2");
  Base.prototype.name = () => "changed";
  heat(f, 1);
  assertEqual(f(1), "changed2");
  Object.setPrototypeOf(Leaf, function () { return {name: () => "other"}; });
  assertEqual(f(1), "other");
});

test("a stack trace names the receivers of inlined calls that have no use for them", () => {
  class Shape {
    outer(options) { return this.inner(options) + 1; }
    inner(options) { return options.throws ? options.absent.field : Reflect.has(options.target, "x"); }
  }
  const run = options => new Shape().outer(options);
  const callers = options => {
    try { run(options); } catch (error) { return error.stack.match(/at \S*(inner|outer)/g); }
  };
  for (const options of [{throws: false, target: 1}, {throws: true, target: {}}]) {
    heat(run, {throws: false, target: {}});
    for (let i = 0; i < 3; i++) assertDeepEqual([...callers(options)], ["at Shape.inner", "at Shape.outer"]);
  }
});
