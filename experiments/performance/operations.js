// Times what programs do outside compiled code, on a small and a large input, in any shell. It prints
// nanoseconds for each item, as JSON. scripts/compare-operations sets two shells side by side.
const range = (n, make = (i) => i) => Array.from({ length: n }, (_, i) => make(i));
const scrambled = (n) => range(n, (i) => Math.imul(i + 1, 2654435761) >>> 8);
const names = (n) => range(n, (i) => `name${i}`);
const record = (n) => Object.fromEntries(names(n).map((name, i) => [name, i]));
const prose = (n) => range(n, (i) => ["the", "Quick", "brown", "fox,", `${i}`][i % 5]).join(" ");
const rows = (n) => range(n, (i) => ({ id: i, name: `row ${i}`, price: i / 4, tags: ["a", "b"], sold: i % 2 == 0 }));
const variedObjects = (n) => range(n, (i) => ({ [`own${i % 12}`]: 0, value: i }));

// Each makes an input of n items, and returns a function that works through it.
const operations = {
  "megamorphic load": (n, all = variedObjects(n + 4)) => () => { let s = 0; for (const o of all) s += o.value; return s; },
  "megamorphic store": (n, all = variedObjects(n + 4)) => () => { for (const o of all) o.value = n; return all; },
  "keyed load": (n, o = record(n), keys = names(n)) => () => { let s = 0; for (const k of keys) s += o[k]; return s; },
  "keyed store": (n, o = record(n), keys = names(n)) => () => { for (const k of keys) o[k] = n; return o; },
  "dictionary add": (n, keys = names(n)) => () => { const o = {}; for (const k of keys) o[k] = 1; return o; },
  "dictionary delete": (n, o = record(n), keys = names(n)) => () => { for (const k of keys) { delete o[k]; o[k] = 1; } return o; },
  "sparse index": (n, keys = scrambled(n)) => () => { const o = {}; for (const k of keys) o[k] = k; return o; },
  "in, hasOwn": (n, o = record(n), keys = names(2 * n)) => () => { let s = 0; for (const k of keys) s += k in o && Object.hasOwn(o, k); return s; },
  "for-in": (n, o = record(n)) => () => { let s = 0; for (const k in o) s += o[k]; return s; },
  "Object.keys": (n, o = record(n)) => () => Object.keys(o),
  "Object.entries": (n, o = record(n)) => () => Object.entries(o),
  "Object.assign": (n, o = record(n)) => () => Object.assign({}, o),
  "object spread": (n, o = record(n)) => () => ({ ...o, more: 1 }),
  "object rest": (n, o = record(n)) => () => { const { name0, ...rest } = o; return rest; },
  "array spread": (n, a = range(n)) => () => [...a, 1, ...a],
  "call spread": (n, a = range(n)) => () => Math.max(...a),
  destructuring: (n, a = range(n, (i) => [i, { x: i }])) => () => { let s = 0; for (const [i, { x }] of a) s += i + x; return s; },
  "Map add": (n, keys = names(n)) => () => { const m = new Map(); for (const k of keys) m.set(k, 1); return m; },
  "Map get": (n, keys = scrambled(n), m = new Map(keys.map((k) => [k, 1]))) => () => { let s = 0; for (const k of keys) s += m.get(k); return s; },
  "Map iterate": (n, m = new Map(range(n, (i) => [i, i]))) => () => { let s = 0; for (const [k, v] of m) s += k + v; return s; },
  "Set of objects": (n, all = rows(n)) => () => new Set(all),
  "WeakMap add": (n, all = rows(n)) => () => { const m = new WeakMap(); for (const o of all) m.set(o, 1); return m; },
  "string +=": (n, a = names(n)) => () => { let s = ""; for (const k of a) s += k + ","; return s.charCodeAt(n); },
  "short strings": (n) => () => { let s; for (let i = 0; i < n; i++) s = (i % 24) + ":" + (i % 60 < 10 ? "0" : "") + (i % 60); return s; },
  template: (n, a = names(n)) => () => a.map((k, i) => `<${k} id=${i}>`),
  join: (n, a = names(n)) => () => a.join(", "),
  split: (n, s = prose(n)) => () => s.split(" "),
  slice: (n, s = prose(n)) => () => { let t; for (let i = 0; i < n; i++) t = s.slice(i, i + 3 + (i & 15)); return t; },
  indexOf: (n, s = prose(n)) => () => s.indexOf("fox, x") + s.lastIndexOf("they"),
  "string compare": (n, a = names(n + 1)) => () => { let s = 0; for (let i = 0; i < n; i++) s += a[i] < a[i + 1]; return s; },
  "change case": (n, s = prose(n)) => () => s.toUpperCase().toLowerCase(),
  replaceAll: (n, s = prose(n)) => () => s.replaceAll("fox", "hound"),
  "number to text": (n) => () => { let s; for (let i = 0; i < n; i++) s = String(i * 1.37) + (i / 3).toFixed(2); return s; },
  "text to number": (n, a = range(n, (i) => `${i * 1.25}`)) => () => { let s = 0; for (const t of a) s += parseFloat(t) + Number(t); return s; },
  "RegExp test": (n, a = names(n)) => () => { let s = 0; for (const k of a) s += /^[a-z]+\d*7$/.test(k); return s; },
  "RegExp matchAll": (n, s = prose(n)) => () => [...s.matchAll(/(\w)(\w*)/g)],
  "RegExp replace": (n, s = prose(n)) => () => s.replace(/\b[a-z]/g, (c) => c.toUpperCase()),
  "JSON.parse": (n, s = JSON.stringify(rows(n))) => () => JSON.parse(s),
  "JSON.stringify": (n, a = rows(n)) => () => JSON.stringify(a),
  "sort numbers": (n, a = scrambled(n)) => () => a.toSorted((x, y) => x - y),
  "sort strings": (n, a = scrambled(n).map(String)) => () => a.toSorted(),
  "shift, splice": (n, a = range(n)) => () => { for (let i = 0; i < n; i++) a.push(a.shift()); return a.splice(1, 1, 0); },
  "array fill": (n) => () => new Array(n).fill(true),
  "typed array create": (n) => () => new Float64Array(n),
  "typed array copy": (n, a = new Int32Array(n), b = new Float64Array(n)) => () => { b.set(a); return a.slice(1).subarray(1); },
  "typed array sort": (n, a = Int32Array.from(scrambled(n))) => () => a.toSorted(),
  DataView: (n, v = new DataView(new ArrayBuffer(4 * n))) => () => { for (let i = 0; i < n; i++) v.setUint32(4 * i, v.getUint16(4 * i) + 1, true); return v; },
  "BigInt, 64 bits": (n) => () => { let h = 1n; for (let i = 0; i < n; i++) h = (h * 31n + BigInt(i)) % 1000000007n; return h; },
  "BigInt, long": (n, x = 7n ** BigInt(8 * n)) => () => (x * x) / (x + 1n),
  "Proxy get": (n, p = new Proxy(record(8), { get: (o, k) => o[k] })) => () => { let s = 0; for (let i = 0; i < n; i++) s += p.name1; return s; },
  "Proxy set": (n, p = new Proxy(record(8), { set: (o, k, v) => ((o[k] = v), true) })) => () => { for (let i = 0; i < n; i++) p.name1 = i; return p; },
  exceptions: (n, fail = (i) => { throw new RangeError(i); }) => () => { let e; for (let i = 0; i < n; i++) try { fail("no"); } catch (x) { e = x; } return e; },
  generators: (n, count = function* () { for (let i = 0; i < n; i++) yield i; }) => () => { let s = 0; for (const i of count()) s += i; return s; },
  "promise chain": (n) => () => { let p = Promise.resolve(0); for (let i = 0; i < n; i++) p = p.then((x) => x + 1); return p; },
  "Promise.all": (n) => () => Promise.all(range(n, (i) => new Promise((resolve) => resolve(i)))),
  await: (n, next = async (x) => x + 1) => async () => { let s = 0; for (let i = 0; i < n; i++) s = await next(s); return s; },
  "eval, same text": (n, text = range(n, (i) => `x ^= ${i};`).join(""), x = 0) => () => eval(text),
  "eval, new text": (n, text = range(n, (i) => `x = ${i};`).join(""), x = 0, count = 0) => () => eval(text + count++),
};

const ROUNDS = 5, ROUND_MS = 10;
let sink;

function repeat(work, count) {
  for (let i = 0; i < count; i++) sink = work();
}

async function repeatAwaiting(work, count) {
  for (let i = 0; i < count; i++) sink = await work();
}

// The median time of a few rounds, after the shorter ones that find how long a round is.
async function nanosecondsEach(work) {
  const run = work() instanceof Promise ? repeatAwaiting : repeat;
  const times = [];
  for (let count = 1; times.length < ROUNDS;) {
    const start = performance.now();
    await run(work, count);
    const ms = performance.now() - start;
    if (ms < ROUND_MS) count *= 2;
    else times.push((ms * 1e6) / count);
  }
  return times.sort((a, b) => a - b)[ROUNDS >> 1];
}

(async () => {
  const wanted = globalThis.ONLY ?? /./, times = {};
  for (const [name, prepare] of Object.entries(operations)) {
    if (!wanted.test(name)) continue;
    times[name] = {};
    for (const n of [8, 20000]) times[name][n] = (await nanosecondsEach(prepare(n))) / n;
  }
  (globalThis.print ?? console.log)(JSON.stringify(times));
})();
