// BigInt arithmetic across limb boundaries and signs, and its conversions.

const samples = [0n, 1n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 64n, 2n ** 128n - 1n, 3n ** 100n].flatMap((n) => [n, -n]);

test("operators agree with each other", () => {
  for (const a of samples) {
    assertEqual(~a, -a - 1n);
    for (const b of samples) {
      assertEqual(a + b - b, a);
      assertEqual((a & b) + (a | b), a + b);
      assertEqual(a ^ b, (a | b) - (a & b));
      if (b) assertEqual((a / b) * b + (a % b), a);
    }
    for (const bits of [0n, 1n, 63n, 64n, 130n]) {
      assertEqual(a << bits, a * 2n ** bits);
      assertEqual(((a >> bits) << bits) + BigInt.asUintN(Number(bits), a), a);
      assertEqual(a << -bits, a >> bits);
    }
  }
});

test("known values", () => {
  assertEqual((3n ** 50n).toString(), "717897987691852588770249");
  assertDeepEqual([-7n / 2n, -7n % 2n, -5n >> 1n, -1n >> 2n ** 70n, 0n << 2n ** 70n], [-3n, -1n, -3n, -1n, 0n]);
  assertDeepEqual([0n ** 0n, (-1n) ** (2n ** 70n + 1n), (-1n) ** 2n ** 70n], [1n, -1n, 1n]);
  assertDeepEqual([BigInt.asIntN(8, 128n), BigInt.asIntN(64, -(2n ** 63n)), BigInt.asUintN(65, -1n), BigInt.asIntN(0, 5n)],
    [-128n, -(2n ** 63n), 2n ** 65n - 1n, 0n]);
  let counter = 2n ** 64n - 1n;
  assertDeepEqual([++counter, --counter], [0x10000000000000000n, 0xffffffffffffffffn]);
});

test("text", () => {
  assertDeepEqual(["", " -12 ", "0x00ff", "0b101", "-0"].map(BigInt), [0n, -12n, 255n, 5n, 0n]);
  for (const text of ["-", "0x", "-0x1", "1.0", "1n", "1e3"]) assertThrows(() => BigInt(text), SyntaxError);
  assertEqual((-(36n ** 20n)).toString(36), "-1" + "0".repeat(20));
  assertEqual(BigInt("9".repeat(1000)) + 1n, 10n ** 1000n);
});

test("to and from doubles", () => {
  assertDeepEqual([2n ** 53n + 1n, 2n ** 200n + 2n ** 147n, 2n ** 200n + 2n ** 147n + 1n, -(2n ** 1024n)].map(Number),
    [2 ** 53, 2 ** 200, 2 ** 200 + 2 ** 148, -Infinity]);
  assertDeepEqual([-(2 ** 63), 2 ** 100].map(BigInt), [-(2n ** 63n), 2n ** 100n]);
  assertDeepEqual([2n ** 53n + 1n > 2 ** 53, 1n < 1.5, 1n < NaN, 1n >= NaN, "2" > 1n, "x" > 1n, 2n ** 2000n < Infinity],
    [true, true, false, false, true, false, true]);
});

test("a result too large for a small cell shrinks", () => {
  const huge = 1n << 4300000n;
  assertEqual(huge + 5n - huge, 5n);
  assertEqual((huge + 1n) >> 4299999n, 2n);
});

test("errors", () => {
  assertThrows(() => 1n + 1, TypeError, "Cannot mix BigInt");
  assertThrows(() => 1n >>> 0n, TypeError);
  assertThrows(() => +1n, TypeError);
  assertThrows(() => 1n % 0n, RangeError, "Division by zero");
  assertThrows(() => 2n ** -1n, RangeError);
  assertThrows(() => BigInt(0.5), RangeError);
  for (const action of [() => 1n << 2n ** 31n, () => 3n ** 2n ** 64n, () => BigInt.asUintN(2 ** 40, -1n)])
    assertThrows(action, RangeError, "Maximum BigInt size exceeded");
});

test("zero is falsy however it arises", () => {
  for (const big of [1n << 64n, 1n << 200n, 1n << 5000000n]) {
    for (const zero of [big - big, big ^ big, big % big, big % 2n, big & 1n, 1n % big - 1n, BigInt.asUintN(64, big)])
      assertEqual(zero ? "truthy" : zero, 0n);
    assertEqual(big + 1n - big ? "truthy" : "falsy", "truthy");
  }
});

test("powers, remainders and numerals around the size of one limb", () => {
  for (const base of [-1n, 1n, 2n, -3n, 10n, 2n ** 32n - 1n, -(2n ** 32n), 2n ** 64n - 1n]) {
    for (let exponent = 0n, product = 1n; exponent < 70n; exponent++, product *= base) {
      assertEqual(base ** exponent, product);
      assertEqual(product % -1000003n, product - product / 1000003n * 1000003n);
      assertEqual(BigInt(`${product}`), product);
      if (product > 0n) assertEqual(BigInt("0x" + product.toString(16)), product);
    }
  }
  assertEqual((-1n) ** (2n ** 80n + 1n), -1n);
  assertEqual(BigInt("-0"), 0n);
});

test("equal values in cells of different sizes are equal", () => {
  const big = 1n << 100n, same = (a, b) => a === b;
  for (let i = 0n; i < 50n; i++) {
    assert(same(big + i - big, i) && same(big * i, i << 100n) && !same(big + i, i));
    assert(new Set([big * i]).has(i << 100n));
  }
});
