// Flat strings, ropes and slices of both widths are indistinguishable.
const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";

function forms(text) {
  const half = text.length >> 1;
  let rope = "";
  for (let i = 0; i < text.length; i++) rope += text[i];
  return [
    text,
    rope,
    text.slice(0, half) + text.slice(half),
    ("<" + text + ">").slice(1, -1),
    ("\u4e00" + text).slice(1),
    ("[<" + text + ">]").slice(1, -1).slice(1, -1),
  ];
}

test("every form equals every other, also as a key", () => {
  for (const length of [0, 1, 3, 4, 7, 8, 9, 23, 24, 36]) {
    const text = alphabet.slice(0, length);
    const table = { [text]: length }, map = new Map([[text, length]]);
    for (const form of forms(text)) {
      assertEqual(form, text);
      assertEqual(table[form], length);
      assertEqual(map.get(form), length);
      assert(!(form < text) && form < text + "\0" && form < text + "\u0100");
    }
  }
});

test("order is by code unit", () => {
  assertDeepEqual(["\uffff", "b", "\u{10000}", "\xff", "", "ab", "a", "\u0100"].sort(),
                  ["", "a", "ab", "b", "\xff", "\u0100", "\u{10000}", "\uffff"]);
  assert(alphabet + "\u0201" > alphabet + "\u0102");
});

test("deep ropes flatten from either side", () => {
  let left = "", right = "", both = "";
  for (let i = 0; i < 2000; i++) {
    left += "ab";
    right = "ab" + right;
    both = i & 1 ? both + "ab" : "ab" + both;
  }
  assertEqual(left, right);
  assertEqual(left, both);
  assertEqual((left + "\u4e00").charCodeAt(4000), 0x4e00);
});

test("a string cannot be too long", () => {
  assertThrows(() => {
    for (let text = "x"; ; ) text += text;
  }, RangeError, "Invalid string length");
  assertThrows(() => "ab".repeat(2 ** 30), RangeError, "Invalid string length");
  assertThrows(() => "a".padEnd(2 ** 40), RangeError, "Invalid string length");
  assertEqual("".repeat(2 ** 40), "");
});

test("a wrapper shows its characters and length", () => {
  const wrapper = new String("ab");
  wrapper.name = 1;
  wrapper[5] = 2;
  assertDeepEqual(Object.getOwnPropertyNames(wrapper), ["0", "1", "5", "length", "name"]);
  assert(!Reflect.set(wrapper, 0, "x") && !Reflect.deleteProperty(wrapper, "length"));
  assert(Reflect.defineProperty(wrapper, 1, { value: "b" }));
  assert(!Reflect.defineProperty(wrapper, 1, { value: "c" }));
  assertEqual(Object.create(wrapper).length, 2);
  assertEqual(String.prototype.length, 0);
});

test("iteration is by code point", () => {
  assertDeepEqual([..."a\u{1F600}\ud83db"], ["a", "\u{1F600}", "\ud83d", "b"]);
});

test("slices that overlap, and so share copied parts of their string, have the right characters", () => {
  for (const start of ["", "\u4e00"]) {
    const text = start + Array.from({ length: 9000 }, (_, i) => i).join();
    const kept = [];
    for (let i = 0; i < 500; i++) {
      const length = [65, 256, 257, 1024, 1025, 4096, 5000][i % 7];
      const from = i % 3 ? (i * 511) % 3000 : text.length - length - (i % 2);
      kept.push([from, length, text.substr(from, length)]);
    }
    for (const [from, length, slice] of kept) {
      assertEqual(slice.length, length);
      assert(text.startsWith(slice, from) && text.startsWith(slice.slice(30, -1), from + 30));
      assertEqual(slice.charCodeAt(length - 1), text.charCodeAt(from + length - 1));
    }
  }
});
