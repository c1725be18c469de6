// Flags: --expose-gc
// The engine's weak tables forget only what nothing relies on.

function collect() {
    gc();
    gc();
}

test("a cache of an absent property notices it after a collection", () => {
    const top = {}, object = Object.create(Object.create(top));
    const read = (o) => o.later;
    for (let i = 0; i < 20; i++) {
        assertEqual(read(object), undefined);
        if (i % 10 === 0)
            gc();
    }
    top.later = 1;
    assertEqual(read(object), 1);
});

test("computed keys are watched again after their watchpoints have died", () => {
    const top = {}, object = Object.create(top);
    const readAll = () => Array.from({ length: 12 }, (_, i) => object["key" + i]);
    readAll();
    collect();
    readAll();
    top.key7 = 7;
    assertEqual(readAll()[7], 7);
    Object.setPrototypeOf(top, { key9: 9 });
    assertEqual(readAll()[9], 9);
});

test("a protector notices a change after a collection", () => {
    assertDeepEqual([1].concat([2]), [1, 2]);
    collect();
    Array.prototype[Symbol.isConcatSpreadable] = false;
    const result = [1].concat([2]);
    delete Array.prototype[Symbol.isConcatSpreadable];
    assertDeepEqual(result, [[1], [2]]);
});

test("a registered symbol is the same while anything has it", () => {
    const names = ["", "0", "kept", "x".repeat(300)], holder = {}, set = new Set();
    for (const name of names) {
        holder[Symbol.for(name)] = name;
        set.add(Symbol.for(name + 1));
        Symbol.for(name + 2);
    }
    collect();
    for (const name of names) {
        assertEqual(holder[Symbol.for(name)], name);
        assert(set.has(Symbol.for(name + 1)));
        assertEqual(Symbol.keyFor(Symbol.for(name + 2)), name + 2);
    }
});

test("long keys", () => {
    for (const unit of ["k", "\u20ac", "7"]) {
        const make = (i) => unit.repeat(200) + i, object = {};
        for (let i = 0; i < 30; i++)
            object[make(i)] = i;
        collect();
        const parsed = JSON.parse(JSON.stringify([object, object]))[1];
        Object.keys(parsed).forEach((key, i) => {
            assertEqual(key, make(i));
            assertEqual(key.slice(100), make(i).slice(100));
            assertEqual(key.charCodeAt(199) + key[0], unit.charCodeAt(0) + unit);
            assert(make(i) in object && object[key] === i && parsed[make(i)] === i);
            assertEqual(eval(`object["${key}"]`), i);
            assertEqual(new Uint8Array(1)[key], undefined);
        });
    }
});

test("only the timers that were not cleared run, in order", () => {
    const order = [];
    for (let i = 0; i < 100; i++) {
        const id = setTimeout(() => order.push(i), 9 - i % 10);
        if (i % 33)
            clearTimeout(id);
    }
    setTimeout(() => assertDeepEqual(order, [99, 66, 33, 0]), 10);
});
