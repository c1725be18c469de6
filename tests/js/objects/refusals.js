// A change that is refused names its cause, wherever that lies.
"use strict";

const define = Object.defineProperty, refuse = () => false;
const fixedLength = () => define([], "length", { writable: false });
const passThrough = target => new Proxy(target, {});

function check(cases) {
  for (const [action, message] of cases) assertEqual(assertThrows(action, TypeError).message, message);
}

test("assigning", () => check([
  [() => (fixedLength()[5] = 1), "Cannot assign to read only property 'length' of object '[object Array]'"],
  [() => (Object.seal([1, 2]).length = 0), "Cannot delete property '1' of [object Array]"],
  [() => ("ab"[0] = 1), "Cannot assign to read only property '0' of string 'ab'"],
  [() => ("ab".x = 1), "Cannot create property 'x' on string 'ab'"],
  [() => (Object.freeze(new String("a"))[0] = 1), "Cannot assign to read only property '0' of object '#<String>'"],
  [() => (passThrough(Object.freeze({ x: 0 })).x = 1), "Cannot assign to read only property 'x' of object '#<Object>'"],
  [() => (Object.seal(Object.create(passThrough({}))).x = 1), "Cannot add property x, object is not extensible"],
  [() => (new Proxy({}, { set: refuse }).x = 1), "'set' on proxy: trap returned falsish for property 'x'"],
  [() => (new Proxy({}, { defineProperty: refuse }).x = 1), "'defineProperty' on proxy: trap returned falsish for property 'x'"],
]));

test("super", () => check([
  [() => ({ __proto__: null, m() { super.x; } }).m(), "Cannot read properties of null (reading 'x')"],
  [() => ({ __proto__: null, m() { super.x = 1; } }).m(), "Cannot set properties of null (setting 'x')"],
  [() => Object.seal({ m() { super.x = 1; } }).m(), "Cannot add property x, object is not extensible"],
  [() => ({ __proto__: { get x() {} }, m() { super.x = 1; } }).m(), "Cannot set property x of #<Object> which has only a getter"],
]));

test("defining and deleting", () => check([
  [() => define(fixedLength(), 5, {}), "Cannot define property 5, object is not extensible"],
  [() => define(Object.seal([1]), "length", { value: 0 }), "Cannot delete property '0' of [object Array]"],
  [() => define(new Uint8Array(2), 5, {}), "Invalid typed array index"],
  [() => define(Object.preventExtensions(new Uint8Array(2)), 0, { get() {} }), "Cannot redefine property: 0"],
  [() => define(Object.freeze(new String("a")), 0, { value: 1 }), "Cannot redefine property: 0"],
  [() => define(passThrough(Object.freeze({})), "x", {}), "Cannot define property x, object is not extensible"],
  [() => Error.captureStackTrace(Object.freeze({})), "Cannot define property stack, object is not extensible"],
  [() => delete new Uint8Array(1)[0], "Cannot delete property '0' of #<Uint8Array>"],
  [() => delete new String("a")[0], "Cannot delete property '0' of #<String>"],
  [() => delete new Proxy({}, { deleteProperty: refuse }).x, "'deleteProperty' on proxy: trap returned falsish for property 'x'"],
]));

test("sealing, freezing and changing the prototype", () => check([
  [() => Object.seal(new Uint8Array(2)), "Cannot seal array buffer views with elements"],
  [() => Object.freeze(new Uint8Array(2)), "Cannot freeze array buffer views with elements"],
  [() => Object.seal(new Uint8Array(new ArrayBuffer(0, { maxByteLength: 1 }))),
   "Cannot prevent extensions of #<Uint8Array>, whose length can change"],
  [() => Object.freeze(new Proxy({}, { preventExtensions: refuse })), "'preventExtensions' on proxy: trap returned falsish"],
  [() => Object.setPrototypeOf(passThrough(Object.seal({})), null), "#<Object> is not extensible"],
  [(base = {}) => Object.setPrototypeOf(passThrough(base), Object.create(base)), "Cyclic __proto__ value"],
]));

test("private methods twice", () => {
  const same = {};
  class Stamp extends function () { return same; } { #method() {} }
  new Stamp();
  check([[() => new Stamp(), "Cannot initialize private methods of class Stamp twice on the same object"]]);
});

test("a missing method is named", () => {
  const stuck = { [Symbol.iterator]: () => ({}) }, lacks = name => `undefined is not a function (reading '${name}')`;
  check([
    [() => { for (const x of stuck); }, lacks("next")],
    [() => { const [x] = stuck; }, lacks("next")],
    [() => new Map(stuck), lacks("next")],
    [() => Iterator.from({}).next(), lacks("next")],
    [() => Iterator.prototype.drop.call({}, 1).next(), lacks("next")],
    [() => new Set().union({ size: 1 }), lacks("has")],
    [() => new (class extends Map { get set() {} })([]), lacks("set")],
    [() => Promise.prototype.catch.call({}), lacks("then")],
    [() => Date.prototype.toJSON.call({}), lacks("toISOString")],
    [() => 0 instanceof { [Symbol.hasInstance]: 1 }, "1 is not a function (reading 'Symbol(Symbol.hasInstance)')"],
  ]);
});

test("a constructor is quoted whole or not at all", () => {
  const holder = { one: 1 };
  check([
    [() => new holder.one(), "holder.one is not a constructor"],
    [() => new holder["one"](), "1 is not a constructor"],
    [() => new new Object()(), "#<Object> is not a constructor"],
    [() => new (class extends null {})(), "super is not a constructor"],
  ]);
});

test("an async iterator without a next method", () => {
  const stuck = { [Symbol.asyncIterator]: () => ({}) }, stuckSync = { [Symbol.iterator]: () => ({}) };
  for (const action of [async () => { for await (const x of stuck); }, async () => { for await (const x of stuckSync); },
                        () => (async function* () { yield* stuck; })().next(), () => Array.fromAsync(stuck)])
    action().catch(error => error.message).then(message => assertEqual(message, "undefined is not a function (reading 'next')"));
});
