// Every part of a class is strict code, also the parts that run in the function around it.

var frozen = Object.freeze({ n: 1, 0: 1 }), closed = Object.preventExtensions({});
var onlyGetter = { get n() { return 1; } }, refusing = new Proxy({}, { set: () => false });
var key = "n";

const places = [
    expression => `class A { [${expression}]() {} }`,
    expression => `class A { static [${expression}] = 0; }`,
    expression => `(class { get [${expression}]() {} })`,
    expression => `class A extends (${expression}, Object) {}`,
    expression => `(function (a = class { [${expression}] = 0; }) {})()`,
    expression => `class A { [(() => ${expression})()]() {} }`,
    expression => `class A { [eval(${JSON.stringify(expression)})]() {} }`,
    expression => `with ({}) { class A { [${expression}]() {} } }`,
    expression => `eval(""); class A { [${expression}]() {} }`,
    expression => `(function* () { class A { [${expression}]() {} } })().next()`,
];

// The function is sloppy before the class and after it, and runs often enough to be compiled.
function checkEverywhere(expression, type) {
    for (const place of places) {
        const source = `${expression}; delete globalThis.undeclared;
                        try { if (inClass) { ${place(expression)} } }
                        finally { ${expression}; delete globalThis.undeclared; }`;
        const run = new Function("inClass", source);
        for (let round = 0; round < 3; round++) {
            run(false);
            assertThrows(() => run(true), type);
        }
    }
}

test("an assignment that fails throws", () => {
    for (const expression of ["frozen.n = 2", "frozen[key] = 2", "frozen[0] = 2", "frozen.n++",
                              "frozen[key] += 1", "frozen.n &&= 2", "[frozen.n] = [2]",
                              "[...frozen[key]] = []", "({ n: frozen.n } = frozen)",
                              "({ ...frozen.n } = {})", "closed.n = 1", "closed[3] = 1",
                              "onlyGetter.n = 2", "refusing.n = 2", "key.n = 1", "NaN = 1"])
        checkEverywhere(expression, TypeError);
});

test("an assignment makes no global", () => {
    for (const expression of ["undeclared = 1", "[undeclared] = [1]", "({ undeclared } = {})"])
        checkEverywhere(expression, ReferenceError);
});

test("a deletion that fails throws", () => {
    for (const expression of ["delete frozen.n", "delete frozen?.[key]"])
        checkEverywhere(expression, TypeError);
});

test("super, with and a function's own name", () => {
    const object = Object.freeze({
        sloppy() { super.n = 1; },
        strict() { class A { [super.n = 1]() {} } },
    });
    object.sloppy();
    assertThrows(() => object.strict(), TypeError);
    assertThrows(() => { with (frozen) { n = 2; class A { [n = 2]() {} } } }, TypeError);
    const scope = { gone: 1 };
    assertThrows(() => { with (scope) { class A { [gone = delete scope.gone]() {} } } }, ReferenceError);
    assertThrows(function named() { named = 1; class A { [named = 1]() {} } }, TypeError);
});

test("functions and eval inside a class are strict", () => {
    let receiver = 0, argument;
    class A extends (function (a) { receiver = this; a = 2; argument = arguments[0]; return Object; })(1) {
        [eval("var hidden = 1")]() {}
    }
    assertDeepEqual([receiver, argument, typeof hidden], [undefined, 1, "undefined"]);
});

test("the early errors of strict code apply, and end with the class", () => {
    for (const expression of ["010", "'\\01'", "delete key", "eval = 1", "arguments++", "static", "yield",
                              "key() = 1", "function (a, a) {}", "function () { with (key); }"]) {
        assertThrows(() => new Function(`class A { [${expression}]() {} }`), SyntaxError);
        assertThrows(() => new Function(`class A extends (${expression}) {}`), SyntaxError);
        new Function(`class A {} (${expression})`);
    }
    new Function("class A {} 010");
});
