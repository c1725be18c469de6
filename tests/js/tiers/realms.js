// Flags: --allow-natives-syntax
// A realm makes its builtins and shapes on first use, which may come in compiled code.

// This comes first, since it needs a time when there was only one realm.
test("what was cached of primitives does not reach a second realm", () => {
  const source = "(value => value.mark)";
  const makeMegamorphic = read => heatWith(read, round => [{["key" + round % 8]: 0}]);
  String.prototype.mark = "first";
  const first = makeMegamorphic(eval(source));
  assertEqual(first(""), "first");
  const second = makeMegamorphic(Realm.eval(Realm.create(), "String.prototype.mark = 'second';" + source));
  assertEqual(second(""), "second");
  assertEqual(first(""), "first");
});

const inNewRealm = source => Realm.eval(Realm.create(), source);

test("the first wrapper of its type is a receiver", () => {
  const primitives = {Number: 5, Boolean: true, Symbol: Symbol(), BigInt: 5n, String: "text"};
  for (const [type, primitive] of Object.entries(primitives)) {
    const source = `(function () { return ${type}.prototype.valueOf && typeof this; })`;
    const optimized = heat(inNewRealm(source));
    assertEqual(optimized.call(primitive), "object");
    const baseline = inNewRealm(source);
    %NeverOptimizeFunction(baseline);
    baseline();
    %CompileBaseline(baseline);
    assertEqual(baseline.call(primitive), "object");
  }
});

test("the first array of any values is an iterator's entry", () => {
  const step = inNewRealm("var integers = [1, 2]; (iterator => iterator.next().done || integers[0] + integers[1])");
  const bytes = step.constructor("return new Uint8Array(1000)")(), values = bytes.values();
  assertEqual(heat(step, values)(bytes.entries()), 3);
});

test("an iterator of another realm makes its entries there", () => {
  for (const source of ["new Map([[1, 2]]).entries()", "new Set([1]).entries()", "[1].entries()"]) {
    const make = inNewRealm(`() => ${source}`);
    assertInEachTier(() => {
      const [entry] = make();
      return [Array.isArray(entry), entry instanceof Array, [...make()][0] instanceof Array];
    }, [true, false, false]);
  }
});
