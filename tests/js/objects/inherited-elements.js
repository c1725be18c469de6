// Methods take short cuts over queues, gaps and inherited elements. A proxy makes them take every
// step of the specification, and so is their oracle.

let seed = 1;
function random(limit) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return (seed >>> 8) % limit;
}

const visits = method => array => {
  const seen = [];
  array[method]((...parts) => void seen.push(parts.at(-2)), 0);
  return seen;
};

const operations = [
  array => array.shift(),
  array => array.pop(),
  (array, a) => array.push(a, "pushed"),
  (array, a) => array.unshift(a + 0.5),
  (array, a) => array.splice(0, a % 3, "x"),
  (array, a, b) => array.splice(a, b % 4, "y", "z"),
  (array, a, b) => void array.fill(b, a, a + (b % 5)),
  (array, a, b) => void array.copyWithin(a, b, b + 40),
  array => void array.reverse(),
  array => array.length++,
  (array, a) => (array.length = Math.max(array.length - (a % 20), 0)),
  (array, a) => delete array[a % 8],
  (array, a, b) => (array[a] = b),
  (array, a) => [array.indexOf("near"), array.lastIndexOf("far"), array.includes("far", a)],
  (array, a) => array.slice(a, a + 30).concat(array.join().length),
  visits("forEach"),
  visits("reduceRight"),
];

function makeArray(length, spacing, isSparse, prototype) {
  const array = [];
  if (isSparse) array.length = 2 ** 30;
  for (let i = 0; i < length; i += spacing) array[i] = i;
  array.length = length;
  return Object.setPrototypeOf(array, prototype);
}

function makePrototype(kind, log) {
  const prototype = Object.setPrototypeOf(kind === "dense" ? [, "near", , "near"] : [], Array.prototype);
  Object.create(prototype); // An array that is empty when it becomes a prototype is sparse.
  if (kind !== "none") Object.assign(prototype, { 2: "near", 90: "far" });
  if (kind === "former") prototype.length = 0;
  if (kind === "read-only") Object.defineProperty(prototype, 5, { value: "fixed" });
  if (kind === "accessor") Object.defineProperty(prototype, 4, { get: () => log.push("get"), set: value => log.push(value) });
  return prototype;
}

function attempt(operation, ...parts) {
  try {
    return operation(...parts);
  } catch (error) {
    return error.name;
  }
}

function compare(kind, length, spacing, isSparse, rounds) {
  const log = [], expectedLog = [];
  const array = makeArray(length, spacing, isSparse, makePrototype(kind, log));
  const target = makeArray(length, spacing, isSparse, makePrototype(kind, expectedLog));
  const oracle = new Proxy(target, {});
  for (let round = 0; round < rounds; round++) {
    const operation = operations[round ? random(operations.length) : 0], a = random(length), b = random(length);
    assertDeepEqual(attempt(operation, array, a, b), attempt(operation, oracle, a, b), `${kind}: ${operation}`);
  }
  assertDeepEqual([array, log], [target, expectedLog], kind);
}

for (const kind of ["none", "sparse", "dense", "former", "read-only", "accessor"]) {
  test(`inherited elements: ${kind}`, () => {
    for (let i = 0; i < 2; i++) {
      compare(kind, 110, 1, false, 12);
      compare(kind, 110, 3, false, 12);
      compare(kind, 200, 23, true, 12);
      compare(kind, 1030, 2, false, 4);
    }
  });
}

test("a site sees elements come to a prototype and go", () => {
  const prototype = Object.create(Array.prototype), array = Object.setPrototypeOf([0, , 2], prototype);
  const read = () => array[1];
  for (let round = 0; round < 15; round++) {
    prototype[1] = round;
    assertEqual(read(), round);
    delete prototype[1];
    assertEqual(read(), undefined);
  }
});

test("a loop over a sparse array sees what its callback adds and removes", () => {
  const array = [], seen = [];
  array[0] = array[5e8] = array[4e9] = 0;
  array.forEach((value, index) => {
    seen.push(index);
    if (index < 4e7) array[index + 1e6] = 0;
    else delete array[5e8];
  });
  assertDeepEqual(seen, [...Array.from({ length: 41 }, (_, i) => i * 1e6), 4e9]);
});
