// Flags: --allow-natives-syntax
// Operations that compiled code does inline or in a stub, and the cases that it must leave alone.

test("`in` follows objects and their prototypes", () => {
  const has = object => "x" in object, prototype = {}, child = Object.create(prototype), own = {x: undefined};
  const all = () => [has(child), has(own), has(prototype)];
  assertInEachTier(all, [false, true, false]);
  prototype.x = 1;
  assertInEachTier(all, [true, true, true]);
  delete prototype.x;
  delete own.x;
  assertInEachTier(all, [false, false, false]);
  Object.setPrototypeOf(prototype, new Proxy({}, {has: () => true}));
  assertDeepEqual(all(), [true, false, true]);
  assertThrows(() => has("x"), TypeError);
  const hasKey = (key, object) => key in object, array = [1];
  assertInEachTier(() => hasKey("push", array), true);
  assertDeepEqual(["length", 0, "0", "1", "other"].map(key => hasKey(key, array)), [true, true, true, false, false]);
  assertInEachTier(() => "prototype" in function () {}, true);
});

test("own properties", () => {
  function ownKeys(object, other, change) {
    const keys = [];
    for (const key in object) {
      change();
      if (other.hasOwnProperty(key)) keys.push(key);
    }
    return keys;
  }
  const object = {a: 1, b: 2}, child = {__proto__: object, c: 3}, nothing = () => {};
  assertInEachTier(() => ownKeys(object, object, nothing), ["a", "b"]);
  assertDeepEqual(ownKeys(object, {b: 1}, nothing), ["b"]);
  assertDeepEqual(ownKeys(child, child, nothing), ["c"]);
  assertDeepEqual(ownKeys({0: 1, 5: 1}, "ab", nothing), ["0"]);
  assertDeepEqual(ownKeys(object, object, () => delete object.a), ["b"]);
  const hasOwn = (object, key) => Object.hasOwn(object, key);
  assertInEachTier(() => [hasOwn(child, "c"), hasOwn(child, "b"), hasOwn([1], 0), hasOwn([], "length")], [true, false, true, true]);
  assertDeepEqual([hasOwn(() => {}, "name"), hasOwn({"-1": 1}, -1), hasOwn(child, ["c"]), hasOwn(new Uint8Array(1), 0)],
                  [true, true, true, true]);
  assertThrows(() => hasOwn(null, "a"), TypeError);
});

test("Object.is", () => {
  const is = (a, b) => Object.is(a, b), half = 0.5;
  assertInEachTier(() => [is(NaN, NaN), is(0, -0), is(1, half * 2), is("ab", "a".concat("b")), is({}, {}), is(1, "1"), is("1", 1), is(2n, 2n)],
      [true, false, true, true, false, false, false, true]);
});

test("dictionaries by computed key", () => {
  const get = (object, key) => object[key], set = (object, key, value) => { "use strict"; object[key] = value; };
  for (const prototype of [null, Object.prototype, {inherited: "yes", 7: "index"}]) {
    const table = Object.create(prototype), keys = Array.from({length: 150}, (_, i) => "key" + i);
    for (let round = 0; round < 3; round++) {
      for (const key of keys) set(table, key, key + round);
      delete table.key5;
      for (const key of keys) assertEqual(get(table, key), key === "key5" ? undefined : key + round);
    }
    table[3] = "own index";
    Object.defineProperty(table, "key1", {get: () => "getter"});
    Object.defineProperty(table, "key2", {writable: false});
    assertInEachTier(() => ["3", "7", "inherited", "key1", "", Symbol.iterator, "toString"].map(key => get(table, key)),
        ["own index", prototype?.[7], prototype?.inherited, "getter", undefined, undefined, prototype?.toString]);
    assertThrows(() => set(table, "key1", 0), TypeError);
    assertThrows(() => set(table, "key2", 0), TypeError);
  }
  const methods = {a: 1, b: 2, run: () => 1}, run = () => methods.run();
  delete methods.a;
  assertInEachTier(run, 1);
  set(methods, "run", () => 2);
  assertEqual(run(), 2);
});

test("strings that differ at each position", () => {
  const equal = heat((a, b) => a === b, "a", "b");
  for (let length = 2; length < 20; length++) {
    const make = at => Array.from({length}, (_, i) => i === at ? "y" : "x").join("");
    for (let at = -1; at < length; at++) assertEqual(equal(make(-1), make(at)), at < 0);
  }
  assert(equal("\u0100a".repeat(2), "\u0100a\u0100a") && equal(2n ** 64n, 2n ** 64n) && !equal("ab".repeat(2), 4n));
});

test("slice, substring and at", () => {
  const cut = (text, from, to) => [text.slice(from, to), text.substring(from, to), text.slice(from)];
  assertInEachTier(() => [cut("abcd", 1, 3), cut("abcd", 3, 1), cut("abcd", -3, -1), cut("abcd", -(2 ** 31), 2 ** 31 - 1)],
      [["bc", "bc", "bcd"], ["", "bc", "d"], ["bc", "", "bcd"], ["abcd", "abcd", "abcd"]]);
  assertDeepEqual(cut("abcd", 1.5, undefined), ["bcd", "bcd", "bcd"]);
  const at = (array, index) => array.at(index);
  assertInEachTier(() => [-3, -2, -1, 0, 2].map(index => at([1, 2], index)), [undefined, 1, 2, 1, undefined]);
  assertDeepEqual([at([0.5], -1), at([1, , 3], 1), at([1, 2], "1")], [0.5, undefined, 2]);
});

test("DataView in both byte orders", () => {
  const view = new DataView(new ArrayBuffer(9));
  function roundTrip(offset, isLittle) {
    view.setFloat64(offset, 1.5, isLittle);
    const wide = [view.getUint8(offset), view.getFloat64(offset, isLittle)];
    view.setFloat32(offset, -2);
    const narrow = [view.getUint16(offset, isLittle), view.getFloat32(offset)];
    view.setInt32(offset, -1, isLittle);
    return [wide, narrow, view.getFloat64(offset), view.getFloat32(offset), view.getUint32(offset, isLittle)];
  }
  assertInEachTier(() => roundTrip(1, false), [[0x3f, 1.5], [0xc000, -2], NaN, NaN, 2 ** 32 - 1]);
  assertInEachTier(() => roundTrip(1, true), [[0, 1.5], [0xc0, -2], NaN, NaN, 2 ** 32 - 1]);
  assertThrows(() => roundTrip(2, false), RangeError);
});

test("constant typed arrays, and sign extension", () => {
  const bytes = new Int8Array(8), words = new Uint16Array(8);
  assertInEachTier(() => {
    bytes[1] = 200;
    words[2] = -2;
    return [bytes[1], bytes[1] << 24 >> 24, bytes[1] << 16 >> 16, words[2], words[2] << 16 >> 16, words[2] << 24 >> 24];
  }, [-56, -56, -56, 65534, -2, -2]);
  const shift = (a, b) => [a << b, b << b, (a >> b) + b];
  assertInEachTier(() => shift(64, 3), [512, 24, 11]);
});

test("classes of astral characters", () => {
  const pattern = /[a\u{10000}\u{1f600}-\u{1f602}\u{10ffff}\ud83d]/gu;
  assertInEachTier(() => "\u{10000}\u{10001}\u{1f5ff}\u{1f601}\u{1f603}\u{10ffff}\ude00a\ud83dx\ud83d".match(pattern),
      ["\u{10000}", "\u{1f601}", "\u{10ffff}", "a", "\ud83d", "\ud83d"]);
});

test("JSON text with an escape at each position, and a late toJSON", () => {
  for (const length of [1, 7, 8, 9, 17, 128, 129]) {
    for (const at of [0, length >> 1, length - 1]) {
      const around = middle => [..."x".repeat(at), middle, ..."x".repeat(length - at - 1)].join("");
      assertEqual(JSON.stringify(["\n", '"', "\xe9"].map(around)), `["${["\\n", '\\"', "\xe9"].map(around).join('","')}"]`);
    }
  }
  class Point { x = 1; }
  assertInEachTier(() => JSON.stringify([new Point()]), '[{"x":1}]');
  Point.prototype.toJSON = () => "point";
  assertEqual(JSON.stringify([new Point()]), '["point"]');
});

test("joining short strings of every length", () => {
  const join = heat((left, right) => left + right, "a", "b");
  for (const letters of ["abcdefghijklmnopqrstuvwxyz", "\u03b1b\u03b3d\u03b5f".repeat(5)]) {
    for (let end = 0; end < 26; end++) {
      for (let middle = 0; middle <= end; middle++)
        assertEqual(join(letters.slice(0, middle), letters.slice(middle, end)), letters.slice(0, end));
    }
  }
});

test("BigInts around the limits of an int64", () => {
  const apply = (a, b) => [a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, -a, a < b, a == b, a === b];
  const max = 9223372036854775807n;
  assertInEachTier(() => apply(-7n, 2n), [-5n, -9n, -14n, -3n, -1n, 0n, -5n, -5n, 7n, true, false, false]);
  assertDeepEqual(apply(max, max).slice(0, 3), [18446744073709551614n, 0n, 85070591730234615847396907784232501249n]);
  assertDeepEqual(apply(-max, 1n).slice(0, 2), [-9223372036854775806n, -9223372036854775808n]);
  assertEqual(apply(-max - 1n, -1n)[3], 9223372036854775808n);
  assertThrows(() => apply(1n, 0n), RangeError);
  assertThrows(() => apply(1n, 1), TypeError);
});

test("searching for an atom among other strings", () => {
  const made = "a".concat("bc"), object = {};
  assertInEachTier(() => [["x", made, "abc"].indexOf("abc"), ["x", "abc"].indexOf(made), ["x", null].includes("abc"), [1, object].indexOf(object)],
      [1, 1, false, 1]);
});

test("a dictionary gains a name that it inherits", () => {
  const set = (object, key) => { object[key] = 1; }, seen = [];
  const table = Object.create(Object.defineProperties({}, {fixed: {value: 0}, watched: {set: value => seen.push(value)}}));
  for (let i = 0; i < 150; i++) set(table, "key" + i);
  heatWith(set, i => [table, "key" + i]);
  ["fixed", "watched"].forEach(key => set(table, key));
  set(Object.preventExtensions(table), "late");
  assertDeepEqual([table.fixed, seen, Object.keys(table).length], [0, [1], 150]);
});

test("code points", () => {
  const text = "a\u{1f600}\ud83db\ud83d", at = index => text.codePointAt(index);
  assertInEachTier(() => [0, 1, 2, 3, 5].map(at), [97, 0x1f600, 0xde00, 0xd83d, 0xd83d]);
  assertEqual(at(6), undefined);
});

test("keys of a map in each of their forms", () => {
  const object = {}, map = new Map([["ab", 1], [2, 2], [object, 3], [0, 4]]), get = key => map.get(key);
  const interned = "a".concat("b"), half = 0.5;
  object[interned] = 0;
  assertInEachTier(() => ["ab", "a".concat("b"), interned, 2, half * 4, object, {}, -0, "2"].map(get), [1, 1, 1, 2, 2, 3, undefined, 4, undefined]);
});
