// What the grammar may use. Each paragraph is dropped from a shrunk test that does not need it.

var wantsOsr = false;

// The text of a long array would take long to make, and that of a function changes as it shrinks.
Array.prototype.toString = function () { return "array"; };
Function.prototype.toString = function () { return "function"; };

function Point(a, b) { this.a = a; this.b = b; this.c = 0.5; }
Point.prototype.m = function (x) { return this.a + x; };

class Base {
    #hidden = 1;
    constructor(a) { this.a = a; this.b = 2; this.c = 1.5; }
    get d() { return this.#hidden; }
    set d(x) { this.#hidden = x; }
    m(x) { return this.b - x; }
    static has(object) { return #hidden in object; }
}

class Derived extends Base {
    e = 4;
    constructor(a, b) { super(a); this.b = b; }
    m(x) { return super.m(x) ^ this.e; }
}

var shared = { a: 1, b: 2, c: 2.5, m(x) { return x & this.b; } };

// Converting it has effects.
function noisy(value) { return { valueOf() { return meddle(), see(value); }, toString() { return see("" + value); } }; }

// A small callee that is inlined, around one that is not.
function poke(x) { return meddle() + x; }

function listOf() { return arguments; }

function viewOf(buffer, offset) {
    new Uint8Array(buffer).set([1, 2, 0, 0, 255, 254, 128, 127, 0, 0, 248, 255, 7, 0, 0, 128]);
    return new DataView(buffer, offset);
}

function withKeys(object, count) {
    while (count-- > 0) object["k" + count] = count;
    return object;
}

// The names in the innermost frames, some of which may have been inlined.
function where() { return new Error().stack.split("\n", 4).map(frame => frame.trim().split(" ")[1]).join(); }
