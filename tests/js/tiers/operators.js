// Flags: --allow-natives-syntax
// Code that was specialized to one kind of operand must give the right answer for every other.
const values = [0, 1, -1, 7, -8, 33, 2147483647, -2147483648, 0.5, -0, 4294967296.5, 1e30, NaN,
                true, null, undefined, "3"];
const profiles = [[12, 4], [2147483647, 2147483646], [1.5, 2], [true, 1], ["a", "b"]];

function digest(results) {
  let hash = 0;
  for (const result of results) {
    const text = typeof result + (Object.is(result, -0) ? "-0" : result);
    for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  }
  return hash;
}

function resultsAfterWarmUp(expression, [a, b], rights) {
  const f = new Function("a", "b", `return ${expression}; // ${a} ${b}`);
  heat(f, a, b);
  const results = [];
  for (const left of values) for (const right of rights) results.push(f(left, right));
  return results;
}

function checkAll(expressions, rights, expectedDigest) {
  const all = [];
  for (const expression of expressions) {
    const [first, ...others] = profiles.map(profile => resultsAfterWarmUp(expression, profile, rights));
    for (const results of others) {
      const wrong = results.findIndex((result, i) => !Object.is(result, first[i]));
      assertEqual(wrong, -1, expression);
    }
    all.push(digest(first));
  }
  assertEqual(digest(all), expectedDigest);
}

test("binary operators", () => {
  const operators = "+ - * / % | ^ & << >> >>> == === < >=".split(" ");
  checkAll(operators.map(operator => `a ${operator} b`), [0, -1, 7, -2147483648, 0.5, NaN, true, "3"], 655534213);
});

test("constants, truncation and conditions", () => {
  checkAll(["a * 0", "a * -3", "a * a", "a / 4", "a % 8", "a % 7", "a | 0", "a >>> 0", "a >>> 32", "-a", "~a",
            "++a", "+a", "!a", "(a + b) | 0", "(a >>> 0) >> 1", "a * b + a", "(a < b) & 1",
            "a <= b ? a : b", "!(a > b) || a", "a != b && b", "typeof a == 'number'"], [1, 0.5], 1997551368);
});
