// Prints productions, in the notation of the grammar, that call each builtin which the compilers
// may replace with inline code. The engine says which those are. Trial calls show what each one
// takes and gives, so a new one needs no change here.
"use strict";

// For each category of the grammar, makes a value.
const RECEIVERS = [
    ["obj", () => ({ a: 1 })], ["str", () => "abcdef"], ["num", () => 2.5], ["big", () => 5n],
    ["arr", () => [1, 2, 3]], ["typed", () => new Int32Array(4)], ["fn", () => x => x],
    ["view", () => new DataView(new ArrayBuffer(32))], ["map", () => new Map([[1, 2]])],
    ["set", () => new Set([1])], ["iterator", () => [1].values()],
    ["iterator", () => new Map().keys()], ["iterator", () => new Set().keys()],
    ["iterator", () => "a"[Symbol.iterator]()], ["iterator", () => [1].values().take(1)],
    ["iterator", () => (function* () { yield 1; })()],
];
// With weights. The compilers treat numbers in the most ways.
const ARGUMENTS = [
    ["operand", 12, () => 1], ["num", 4, () => 2.5], ["str", 2, () => "a"], ["any", 2, () => null],
    ["bool", 1, () => true], ["obj", 1, () => ({ a: 1 })], ["arr", 0.5, () => [1]],
    ["fn", 0.2, () => x => x], ["big", 0.1, () => 5n],
];
// For a class that the grammar has no category for.
const CONSTRUCTOR_ARGUMENTS = ["1", "[]", "{}", "() => {}", "new ArrayBuffer(16)"];
const MOST_ARGUMENTS = 3;
const CATEGORY_OF_TYPE = { number: "num", string: "str", boolean: "bool" };

const FAILED = Symbol();
function attempt(action) {
    try { return action(); } catch { return FAILED; }
}

function accessText(key) {
    return typeof key === "symbol" ? `[${key.description}]` : `.${key}`;
}

const intrinsics = [], searched = new Set();

// `text` is an expression for what `make` makes, which is `holder` or inherits from it.
function searchHolder(holder, text, make) {
    if (searched.has(holder)) return;
    searched.add(holder);
    for (const key of Reflect.ownKeys(holder)) {
        const { value, get } = Object.getOwnPropertyDescriptor(holder, key);
        const id = %KnownFunctionId(get ?? value);
        if (id && key !== "constructor")
            intrinsics.push({ id, holder, target: get ?? value, isGetter: !!get, make,
                              text: holder === globalThis ? key : text + accessText(key) });
    }
}

function searchPrototypes(text, make) {
    for (let holder = make(); (holder = Object.getPrototypeOf(holder));) searchHolder(holder, text, make);
}

function searchGlobal(name) {
    const value = globalThis[name];
    if (Object(value) !== value) return;
    searchHolder(value, name, () => value);
    if (!value.prototype || searched.has(value.prototype)) return;
    const text = CONSTRUCTOR_ARGUMENTS.map(list => `new ${name}(${list})`)
        .find(text => attempt(() => (0, eval)(text)) !== FAILED);
    searchHolder(value.prototype, text, () => text && (0, eval)(text));
}

function* argumentLists(length) {
    if (length === 0) return yield [];
    for (const list of argumentLists(length - 1))
        for (const argument of ARGUMENTS) yield [...list, argument];
}

// The grammar's sections, by category.
const sections = {};

// A category for an argument that may be any of these.
function argumentCategory(kinds) {
    const name = ["argument", ...kinds.map(([category]) => category)].join("-");
    sections[name] ??= kinds.map(([category, weight]) => `${weight}* <${category}>`);
    return name;
}

// A call with this many arguments and what it gives, unless all such calls throw.
function findCall({ target, isGetter, make, text }, length) {
    const call = list => attempt(() => target.apply(make(), list.map(([, , make]) => make())));
    const working = [...argumentLists(length)].filter(list => call(list) !== FAILED);
    if (working.length === 0) return null;
    const placeholders = working[0].map((_, place) =>
        `<${argumentCategory(ARGUMENTS.filter(kind => working.some(list => list[place] === kind)))}>`);
    // The bits of a NaN are not specified, and a later read could show them.
    if (target.name.startsWith("setFloat")) {
        if (length < 2) return null;
        placeholders[1] = `(+(${placeholders[1]}) || -0)`;
    }
    const source = isGetter ? text : `${text}(${placeholders.join(", ")})`, result = call(working[0]);
    const isRandom = typeof result === "number" && !Object.is(result, call(working[0]));
    return { source: isRandom ? `(${source} < 2)` : source, result: isRandom || result,
             weight: length === target.length ? 6 : length === 0 ? 0.3 : 1.5 };
}

function findCalls(intrinsic) {
    const most = intrinsic.isGetter ? 0 : Math.min(intrinsic.target.length + 1, MOST_ARGUMENTS);
    return Array.from({ length: most + 1 }, (_, length) => findCall(intrinsic, length)).filter(Boolean);
}

function withTotalWeight(calls, total) {
    const sum = calls.reduce((sum, call) => sum + call.weight, 0);
    return calls.map(call => ({ ...call, weight: call.weight * total / sum }));
}

// A family as large as Math's would otherwise crowd out the rest.
function weightOf({ id, holder }) {
    const twins = intrinsics.filter(other => other.id === id);
    const family = new Set(intrinsics.filter(other => other.holder === holder).map(other => other.id));
    return 1 / twins.length / Math.sqrt(Math.max(family.size / 8, 1));
}

const globalNames = Object.getOwnPropertyNames(globalThis);
for (const [category, make] of RECEIVERS) searchPrototypes(`<${category}>`, make);
globalNames.forEach(searchGlobal);

for (const intrinsic of intrinsics) {
    const calls = findCalls(intrinsic);
    if (calls.length === 0)
        throw new Error(`no trial call of ${intrinsic.target.name} works: add to RECEIVERS or ARGUMENTS`);
    for (const { source, result, weight } of withTotalWeight(calls, weightOf(intrinsic)))
        for (const category of ["builtin", `${CATEGORY_OF_TYPE[typeof result] ?? "any"}-builtin`])
            (sections[category] ??= []).push(`${weight.toFixed(6)}* ${source}`);
}
print(`# Known functions: ${intrinsics.map(intrinsic => intrinsic.id).join(" ")}`);
for (const [category, lines] of Object.entries(sections)) print([`[${category} core]`, ...lines].join("\n"));
