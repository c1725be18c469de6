// Builtins, `super` and definitions share the megamorphic cache, and must see every change.
const repeat = (action) => { for (let i = 0; i < 12; i++) action(i); };

test("super finds a replaced method, and gives a getter the receiver", () => {
  class Base { name() { return "old"; } get self() { return this; } }
  class Derived extends Base { name() { return super.name(); } get self() { return super.self; } }
  const object = new Derived();
  repeat(() => assert(object.self === object && object.name() === "old"));
  Base.prototype.name = () => "new";
  assertEqual(object.name(), "new");
  const view = { __proto__: new Uint8Array(3), size() { return super.length; } };
  repeat(() => assertEqual(view.size.call(new Uint8Array(5)), 5));
});

test("Object.assign meets a setter or a constant that a prototype has gained", () => {
  const parent = {}, seen = [];
  repeat((i) => assertEqual(Object.assign({ __proto__: parent }, { a: i, b: i }).b, i));
  Object.defineProperties(parent, { a: { set: (value) => seen.push(value) }, b: { value: 0 } });
  assertThrows(() => Object.assign({ __proto__: parent }, { a: 1, b: 2 }), TypeError, "read only");
  assertDeepEqual(seen, [1]);
});

test("fields of a class with many subclasses are defined, and private ones only once", () => {
  class Given { constructor(object) { return object; } }
  class Stamp extends Given { #mark = 1; field = 2; }
  repeat((i) => {
    const object = { __proto__: { set field(value) { throw new Error("assigned"); } }, ["k" + i]: i };
    assertEqual(new Stamp(object).field, 2);
    assertThrows(() => new Stamp(object), TypeError, "twice");
  });
});

test("objects of one shape keep their own accessors", () => {
  const make = (value) => ({ get value() { return value; }, set value(next) { value = next; } });
  const objects = [0, 1, 2].map(make);
  repeat((i) => assertEqual(objects[i % 3].value++, (i % 3) + Math.floor(i / 3)));
});

test("for-in sees a name or an element that a prototype has gained", () => {
  const parent = {}, object = { __proto__: parent, own: 1 };
  const keys = () => { let text = ""; for (const key in object) text += key; return text; };
  repeat(() => assertEqual(keys(), "own"));
  parent[0] = 1;
  assertEqual(keys(), "own0");
  delete parent[0];
  parent.late = 1;
  assertEqual(keys(), "ownlate");
});

test("localeCompare orders ASCII as it orders other text", () => {
  const words = ["", "a", "A", "ab", "aB", "Ab", "a b", "a-b", "a_", "a1", "b", "Z", "10", "9", "~", "a\u0001"];
  for (const left of words)
    for (const right of words) assertEqual(left.localeCompare(right), ("é" + left).localeCompare("é" + right));
});

test("a dictionary that is read by name stays right once it is cached", () => {
  const read = (object) => object.size, write = (object, size) => (object.size = size);
  repeat((i) => write({ ["k" + i]: 0, size: 0 }, read({ ["k" + i]: 0, size: 0 })));
  const dictionary = { gone: 1, size: 0, other: 2 };
  delete dictionary.gone;
  for (let i = 1; i < 300; i++) assertEqual(write(dictionary, i), read(dictionary));
  delete dictionary.size;
  dictionary.reusesTheSlot = 5;
  assertEqual(read(dictionary), undefined);
});

test("the global cache forgets a case however many others have been guarded since", () => {
  const read = object => object.inherited, base = {inherited: 1}, child = Object.create(Object.create(base));
  const readFresh = count => { for (let i = 0; i < count; i++) read(Object.create({["own" + i % 7]: i})); };
  for (const count of [10, 400, 17000]) {
    readFresh(count);
    assertEqual(read(child), base.inherited);
    Object.getPrototypeOf(child).inherited = "shadowed";
    assertEqual(read(child), "shadowed");
    delete Object.getPrototypeOf(child).inherited;
    assertEqual(read(child), base.inherited);
    Object.setPrototypeOf(Object.getPrototypeOf(child), {inherited: "replaced"});
    assertEqual(read(child), "replaced");
    Object.setPrototypeOf(Object.getPrototypeOf(child), base);
  }
});
