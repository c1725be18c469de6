// Flags: --expose-gc --allow-natives-syntax --flush-age=1
// Not with: --gc=nogc --no-lazy
// A function that is not called loses its code, and nothing else about it changes.

const IS_LAZY = 1 << 17;
const hasCode = (f) => !(%GetOptimizationStatus(f) & IS_LAZY);

// Optimized code takes four times the age.
function idle(collections = 5) {
    for (let i = 0; i < collections; i++)
        gc();
}

test("an idle function is flushed, and works afterwards", () => {
    let calls = 0;
    const count = (o) => o.step + ++calls;
    assertEqual(count({ step: 10 }), 11);
    assert(hasCode(count));
    idle();
    assert(!hasCode(count));
    assertEqual(count({ step: 10 }), 12);
});

test("a function that was compiled with the code around it", () => {
    const [again, read] = (function self(first) {
        let kept = first;
        { const inner = kept + 1; return [self, () => [kept++, inner]]; }
    })(1);
    assertDeepEqual(read(), [1, 2]);
    idle();
    assert(!hasCode(again) && !hasCode(read));
    assertDeepEqual([again(5)[1](), read()], [[5, 6], [2, 2]]);
});

test("every form of function", () => {
    class Base { #x = 1; static make() { return new this(2); } constructor(y) { this.y = y; }
                 get sum() { return this.#x + this.y; } #twice() { return 2 * this.sum; }
                 twice() { return this.#twice(); } }
    class Derived extends Base { z = () => super.sum; constructor(y) { super(y + 1); } }
    const made = Function("a", "b = 2", "return typeof anonymous + a + b");
    const scoped = Function("o", "with (o) return function () { return eval('p + arguments[0]'); }");
    const inWith = scoped({ p: 4 });
    const run = () => [Derived.make().twice(), Derived.make().z(), made(1), inWith(3)];
    assertDeepEqual(run(), [8, 4, "undefined12", 7]);
    idle();
    assert(![Base, Derived, Base.make, made, scoped, inWith].some(hasCode));
    assertDeepEqual(run(), [8, 4, "undefined12", 7]);
});

test("a running function keeps its code", () => {
    function running() {
        idle();
        assert(hasCode(running));
        return new Error().stack;
    }
    assert(/at running .*flushing\.js:\d+/.test(running()));
});

test("a suspended generator keeps its function's code until it ends", () => {
    const steps = (function* () { let a = 1; { const b = () => a; yield b(); a++; yield b(); } });
    const generator = steps();
    assertEqual(generator.next().value, 1);
    idle();
    assert(hasCode(steps));
    assertDeepEqual([...generator], [2]);
    idle(20);
    assert(!hasCode(steps));
    assertEqual(generator.next().done, true);
});

test("a template object outlasts the code that made it", () => {
    const tag = (strings) => strings;
    const outer = () => [tag`a`, () => tag`b`, class { static field = tag`c`; }.field];
    const [a, inner, c] = outer(), b = inner();
    idle();
    assert(!hasCode(outer) && !hasCode(inner));
    const [laterA, laterInner, laterC] = outer();
    assert(laterA === a && laterInner() === b && inner() === b && laterC === c);
    assert(a !== b && b !== c);
});

test("each eval has template objects of its own, also in functions that have not run", () => {
    const tag = (strings) => strings;
    const [first, second] = [0, 1].map(() => eval("() => tag`a`"));
    assert(first() === first() && first() !== second());
});

test("a stack that is read late still has its positions", () => {
    const fail = () => new Error("late");
    const [early, late] = [0, 1].map(() => fail());
    const text = early.stack;
    idle();
    assertEqual(late.stack, text);
});

test("code that has inlined a function can still return to it", () => {
    const inner = (o) => o.x + 1;
    const outer = (o) => inner(o) * 2;
    %PrepareFunctionForOptimization(outer);
    outer({ x: 1 });
    outer({ x: 1 });
    %OptimizeFunctionOnNextCall(outer);
    outer({ x: 1 });
    idle();
    assert(hasCode(outer));
    assertEqual(outer({ y: 0, x: "4" }), 82);
});

test("feedback dies with the code", () => {
    const read = (o) => o.method;
    let isFreed = false;
    const registry = new FinalizationRegistry(() => { isFreed = true; });
    (() => {
        const method = {};
        registry.register(method);
        read(Object.create({ method }));
    })();
    idle();
    setTimeout(() => assert(isFreed && registry && read));
});
