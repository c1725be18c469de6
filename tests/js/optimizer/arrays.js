// Flags: --allow-natives-syntax
// Hot code meets other kinds of elements, holes and indices out of bounds.

test("a store generalizes the kind", () => {
  const put = (array, value) => { array[1] = value; return array; };
  for (const value of [5, 0.5, "text", 6]) {
    heatWith(put, () => [[1, 2, 3], value]);
    assertDeepEqual(put([1, 2, 3], value), [1, value, 3]);
  }
  assertDeepEqual(put(Object.freeze([1, 2]), 9), [1, 2]);
});

test("a hole reads through to a prototype that changes", () => {
  const get = (array, index) => array[index];
  heatWith(get, () => [[1, , 3], 1]);
  heatWith(get, () => [[1, , 3], 7]);
  assertEqual(get(Object.assign([1, , 3], {"-1": "name"}), -1), "name");
  Array.prototype[1] = "inherited";
  assertEqual(get([1, , 3], 1), "inherited");
  Array.prototype.length = 0;
});

test("appending grows an array", () => {
  function fill(count, step) {
    const array = [];
    for (let i = 0; i < count; i += step) array[i] = i;
    return array;
  }
  heatWith(fill, () => [20, 1]);
  assertEqual(fill(100, 1)[99], 99);
  assertDeepEqual(Object.keys(fill(5, 2)), ["0", "2", "4"]);
  assertEqual(fill(3e6, 1e6).length, 2000001);
});

test("push and pop", () => {
  const cycle = (array, value) => [array.pop(), array.push(value), array[array.length - 1]];
  heatWith(cycle, () => [[1, 2], 3]);
  assertDeepEqual(cycle([1, 2], 0.5), [2, 2, 0.5]);
  assertDeepEqual(cycle([], "a"), [undefined, 1, "a"]);
  assertDeepEqual(cycle([1, , ,], 4), [undefined, 3, 4]);
});

test("an array shrinks under a loop", () => {
  function sum(array, when) {
    let total = 0;
    for (let i = 0, length = array.length; i < length; i++) {
      total += array[i] ?? 100;
      if (i === when) array.pop();
    }
    return total;
  }
  heatWith(sum, () => [[1, 2, 3, 4], -1]);
  assertEqual(sum([1, 2, 3, 4], 1), 106);
});

test("a loop's index starts below zero", () => {
  function join(array, from) {
    let text = "";
    for (let i = from; i < array.length; i++) text += array[i];
    return text;
  }
  heatWith(join, () => [["a", "b", "c"], 0]);
  assertEqual(join(["a", "b"], -1), "undefinedab");
});

test("typed arrays convert what they store", () => {
  const cases = [[Int8Array, 200, -56], [Uint8ClampedArray, 300, 255], [Uint8ClampedArray, 2.5, 2],
                 [Uint32Array, -1, 4294967295], [Float32Array, 0.1, Math.fround(0.1)],
                 [Float64Array, undefined, NaN]];
  for (const [Type, stored, loaded] of cases) {
    const pass = new Function("array", "i", "x", `array[i] = x; return array[i]; // ${Type.name}`);
    heatWith(pass, () => [new Type(2), 1, 1]);
    heatWith(pass, () => [new Type(2), 1, stored]);
    assertEqual(pass(new Type(2), 1, stored), loaded);
    assertEqual(pass(new Type(2), 2, stored), undefined);
  }
});

test("a NaN with any bits stays a number", () => {
  const bytes = new Uint8Array(8).fill(255), doubles = new Float64Array(bytes.buffer);
  const read = () => [doubles[0]];
  assertInEachTier(read, [NaN]);
});

test("a constant typed array is detached", () => {
  const array = new Int32Array([1, 2]);
  const read = detaches => (detaches && array.buffer.transfer(), [array[1], array.length]);
  heatWith(read, () => [false]);
  assertDeepEqual(read(true), [undefined, 0]);
});

test("characters out of bounds", () => {
  const at = (text, i) => [text[i], text.charAt(i), text.charCodeAt(i)];
  heatWith(at, () => ["abc", 1]);
  assertDeepEqual(at("a\u1234", 1), ["\u1234", "\u1234", 0x1234]);
  heatWith(at, () => ["abc", 3]);
  assertDeepEqual(at("abc", -1), [undefined, "", NaN]);
  assertDeepEqual(at("abc", 1.5), [undefined, "b", 98]);
});

test("a DataView in both byte orders, up to its end", () => {
  const pass = (view, at, x) => {
    view.setUint32(at, x);
    const values = [view.getUint32(at), view.getInt32(at, true), view.getInt16(at), view.getUint16(at + 2)];
    view.setInt16(at + 2, x, true);
    view.setUint16(at, x);
    return [...values, view.getUint8(at), view.getInt8(at + 2), view.getFloat32(at, true)];
  };
  const view = new DataView(new ArrayBuffer(12), 2, 8);
  const expected = pass(view, 3, 0xf1e2d3c4);
  assertDeepEqual(expected.slice(0, 6), [0xf1e2d3c4, -992746767, -3614, 0xd3c4, 0xd3, -60]);
  heatWith(pass, () => [view, 4, 0xf1e2d3c4], values => assertDeepEqual(values, expected));
  assertThrows(() => pass(view, 5, 1), RangeError);
});

test("code points and integer tests", () => {
  const f = (text, x) => [text.codePointAt(0), Number.isInteger(x), isNaN(x)];
  heatWith(f, () => ["a", 2.5]);
  assertDeepEqual(f("\uffff", Infinity), [0xffff, false, false]);
  assertDeepEqual(f("b", -0), [98, true, false]);
  assertDeepEqual(f("\u{1f600}", "3"), [0x1f600, false, false]);
});
