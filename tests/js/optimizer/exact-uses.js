// Flags: --allow-natives-syntax
// Arithmetic that has only ever given int32s gives something else, and its one use needs the exact
// value. Each result is compared with that of a copy which has never been compiled.
const sources = [["a + b", 2147483647, 2147483647], ["a - b", -2147483648, 2147483647],
                 ["a >>> b", -1, 0], ["a * b", 65536, 65536], ["a + b + b", 2, 2147483647]];

function compareWithCold(body) {
  for (const [source, a, b] of sources) {
    const compile = note => Function("a", "b", `${body.replaceAll("$", `(${source})`)} // ${note}`);
    const hot = heatWith(compile("hot"), i => [i % 3 + 1, i % 2]);
    assertEqual(hot(a, b), compile("cold")(a, b), `${body} of ${source}`);
  }
}

test("positions in strings", () => {
  for (const call of ["slice($)", "slice(0, $)", "substring(1, $)", "substr($)", "substr(1, $)", "startsWith('a', $)"])
    compareWithCold(`return "abcdefgh".${call}`);
});

test("positions in arrays and views", () => {
  compareWithCold("return [1, 2, 3, 4, 5, 6, 7].at($)");
  compareWithCold("try { return new DataView(new ArrayBuffer(16)).getInt32($) } catch (error) { return error.name }");
});

test("the key of a dense switch", () => {
  for (const first of [0, -2, 1]) {
    const cases = [0, 1, 2, 3, 4, 5].map(i => `case ${first + i}: return ${i};`).join(" ");
    compareWithCold(`switch ($) { ${cases} default: return "other"; }`);
  }
});

test("one use that wraps and one that does not", () => {
  compareWithCold("return ($ >> 31) + 'abcdefgh'.slice($)");
});

test("uses that do wrap", () => {
  for (const use of ["Math.imul($, 3)", "Math.clz32($)", "String.fromCharCode($)", "$ << 24 >> 24", "($ & 6) === 0"])
    compareWithCold("return " + use);
  compareWithCold("const bytes = new Int16Array(1); bytes[0] = $; return bytes[0]");
});
