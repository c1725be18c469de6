// Makes small functions from seeds, each with the calls that exercise it.
//
//     dyno --jitless generator.js -- GRAMMAR.json FIRST-SEED COUNT [marked]
//
// A form feed follows each. `marked` brackets each piece for the shrinker, as
// \x01 category \x02 text \x03.
"use strict";

const [grammarPath, firstSeed, count, isMarked] = arguments;
const TAME_CALLS = 3;
const MOST_PARAMETERS = 4;
const BLOCK_DEPTH = 3;
const MOST_FUEL = 40; // Each production that holds others uses one.
const OBJECT_TYPES = ["obj", "arr", "typed"], FUNCTION_TYPES = ["fn", "class", "generator"];
const MAY_STORE = /(\]|\.\w+)( \W*= |\+\+|--)|\.(push|pop|shift|set\w+)\(|delete /;
// How many values of the category edge-TYPE a parameter gets.
const EDGES_OF_TYPE = { int: 7, num: 6 }, USUAL_EDGES = 3;

// Random numbers: xorshift, from a scrambled seed.

let state = 1;

function startRandom(seed) {
    state = Math.imul(seed, 0x9e3779b1) ^ Math.imul(seed / 2 ** 32, 0x85ebca6b);
    state = Math.imul(state ^ state >>> 15, 0xc2b2ae35);
    state = state ^ state >>> 13 || 1;
}

function below(limit) {
    let bits = state;
    bits ^= bits << 13;
    bits ^= bits >>> 17;
    state = bits ^= bits << 5;
    return (bits >>> 2) % limit;
}

const percent = chance => below(100) < chance;
const pick = items => items[below(items.length)];

// The grammar. Each placeholder becomes a function that gives its text.

const grammar = JSON.parse(read(grammarPath)), categories = {}, bits = { "": 0, core: 0 };
let bitCount = 0;

// Themes and contexts are bits of one set, which holds those that apply at the moment.
function bitOf(name) {
    if (bitCount === 31 && !(name in bits)) throw new Error("the grammar has too many themes and contexts");
    return bits[name] ??= 1 << bitCount++;
}

function compilePlaceholder(text) {
    if (text[0] === "{") {
        const words = text.slice(1, -1).split(/ +/);
        return () => words[below(words.length)];
    }
    if (text in categories) {
        const category = categories[text];
        return () => expand(category);
    }
    if (/^\d$/.test(text)) return names => names[text];
    const [kind, context = ""] = text.split(":");
    if (kind === "block") return () => block(bitOf(context));
    if (kind === "body") return () => innerBody(bitOf(context));
    const [, number, sign, type] = /^(\d?)([=@:!])(.*)/.exec(text);
    if (sign === ":" || sign === "!") return names => names[number] = bind(type, sign === ":");
    return number ? names => names[number] = variable(type, sign === "@") : () => variable(type, sign === "@");
}

function compile(production) {
    const { pieces } = production;
    production.texts = pieces.filter((_, index) => index % 2 === 0);
    production.fillers = pieces.filter((_, index) => index % 2).map(piece => compilePlaceholder(piece.slice(1, -1)));
    production.hasNames = pieces.some((piece, index) => index % 2 && /^<\d/.test(piece));
    production.opensScope = production.texts.map(text => /\{|=>/.test(text));
}

// An array in which each production has a share of the places that suits its weight.
function lottery(productions) {
    const places = [], least = Math.min(...productions.map(production => production.weight));
    const scale = least >= 1 ? 1 : Math.min(2 / least, 100);
    for (const production of productions)
        for (let share = Math.round(production.weight * scale) || 1; share > 0; share--) places.push(production);
    return places;
}

let allThemes = 0;
for (const [name, productions] of Object.entries(grammar)) {
    for (const production of productions) {
        allThemes |= bitOf(production.theme);
        production.needs = bitOf(production.theme) | bitOf(production.context);
    }
    categories[name] = { name, all: lottery(productions),
                         ending: lottery(productions.filter(production => production.ends)) };
}
Object.values(grammar).flat().forEach(compile);

// The state of the function that is being made.

let seed, nameCount, active, fuel, depth, depthLimit, blockDepth;
let outer; // What is declared outside: { variables, declarations, areGlobal }.
let owner; // The outermost function around this place: { variables, declarations, parameters }.
let assigned, latest; // The names of variables: those that are stored to, and the last one chosen.
let bound, unopened; // What productions have declared: in scope, and soon to be.

const mark = isMarked ? (category, text) => `\x01${category}\x02${text}\x03` : (category, text) => text;
const line = text => mark("statement", text + "\n");
const list = (items, ending) => mark("block", items.map(item => mark("item", item + ending)).join(""));

function choose(category) {
    const places = depth >= depthLimit || fuel <= 0 ? category.ending : category.all;
    for (;;) {
        const production = places[below(places.length)];
        if ((production.needs & active) === production.needs) return production;
    }
}

function expand(category, production = choose(category)) {
    const { texts, fillers } = production;
    let text = texts[0];
    if (fillers.length > 0) {
        const step = production.is_alias ? 0 : 1;
        fuel -= step;
        depth += step;
        if (production.hasNames) text = fillWithNames(production);
        else for (let i = 0; i < fillers.length; i++) text += fillers[i]() + texts[i + 1];
        depth -= step;
    }
    return isMarked ? mark(category.name, text) : text;
}

function fillWithNames({ texts, fillers, opensScope }) {
    const names = [], boundBefore = bound.length, unopenedBefore = unopened;
    let text = texts[0];
    unopened = [];
    for (let i = 0; i < fillers.length; i++) {
        text += fillers[i](names) + texts[i + 1];
        if (opensScope[i + 1]) while (unopened.length) bound.push(unopened.pop());
    }
    bound.length = boundBefore;
    unopened = unopenedBefore;
    return text;
}

// Variables. Apart from those that productions declare, each is made when it is first wanted.

const newName = type => outer.areGlobal && !owner ? `${type}${++nameCount}_${seed}` : type + ++nameCount;

function bind(type, isAssignable) {
    const name = type + ++nameCount;
    unopened.push({ name, type, isAssignable });
    return name;
}

function collect(found, variables, type, toAssign) {
    for (let i = 0; i < variables.length; i++) {
        const variable = variables[i];
        if (variable.type === type && (variable.isAssignable || !toAssign)) found.push(variable.name);
    }
}

function variable(type, toAssign) {
    const name = chooseVariable(type, toAssign);
    if (toAssign && !assigned.includes(name)) assigned.push(name);
    return latest = name;
}

function chooseVariable(type, toAssign) {
    const found = [];
    collect(found, bound, type, toAssign);
    if (type === "held") return found.pop();
    if (found.length > 0 && percent(60)) return found[found.length - 1 - (below(3) ? 0 : below(found.length))];
    if (owner) collect(found, owner.variables, type, toAssign);
    collect(found, outer.variables, type, toAssign);
    if (found.length > 0 && (fuel <= 0 || below(found.length * 3 + 1) > 0)) {
        // `x = x` and `x - x` should be rare.
        const name = pick(found);
        if (name !== latest) return name;
        if (found.length > 1 || percent(30)) return pick(found);
    }
    if (!owner || percent(FUNCTION_TYPES.includes(type) ? 75 : 12))
        return newOuterVariable(type, toAssign);
    const mayBeParameter = owner.parameters && owner.parameters.length < MOST_PARAMETERS;
    return mayBeParameter && percent(toAssign || type === "maybe" ? 30 : 80) ? newParameter(type)
                                                                            : newLocal(type);
}

function newParameter(type) {
    const variable = { name: newName(type), type, isAssignable: true };
    owner.parameters.push(variable);
    owner.variables.push(variable);
    return variable.name;
}

// Runs `make` for a place where what productions have declared is out of scope.
function elsewhere(newOwner, make) {
    const saved = [owner, bound, active, depth, blockDepth];
    owner = newOwner, bound = [], active &= allThemes, blockDepth = BLOCK_DEPTH - 1;
    const text = make();
    [owner, bound, active, depth, blockDepth] = saved;
    return text;
}

function newLocal(type) {
    const name = newName(type);
    const value = elsewhere(owner, () => expand(categories["first-" + type] ?? categories["tame-" + type]));
    owner.declarations += line(`${percent(85) ? "let" : "var"} ${name} = ${value};`);
    owner.variables.push({ name, type, isAssignable: true });
    return name;
}

function newOuterVariable(type, toAssign) {
    return elsewhere(null, () => {
        const name = newName(type), keyword = pick(toAssign ? ["let", "var"] : ["let", "var", "const"]);
        const value = tameValue(type);
        outer.declarations += line(`${keyword} ${name} = ${value};`);
        outer.variables.push({ name, type, isAssignable: keyword !== "const" });
        return name;
    });
}

// A value from a category that ends by itself, whatever is left of the fuel.
function freshValue(category, production) {
    const fuelBefore = fuel, depthBefore = depth;
    fuel = 5, depth = 0;
    const text = expand(category, production ?? choose(category));
    fuel = fuelBefore, depth = depthBefore;
    return text;
}

const tameValue = type => freshValue(categories["tame-" + type]);

// Statements and bodies.

function statements(count) {
    const depthBefore = depth;
    let text = "";
    while (count-- > 0) {
        depth = -1;
        text += line(expand(categories[blockDepth < BLOCK_DEPTH && fuel > 0 ? "statement" : "simple"]));
    }
    depth = depthBefore;
    return text;
}

function block(context) {
    const activeBefore = active;
    active |= context, blockDepth++;
    const text = statements(fuel > 0 ? 1 + below(2) : 1);
    active = activeBefore, blockDepth--;
    return mark("block", "\n" + text);
}

// Values that nothing looks at prove nothing, but looking at all of them would leave nothing to remove.
function returnStatement() {
    const chanceOf = ({ name, type }) => assigned.includes(name) ? 90 : OBJECT_TYPES.includes(type) ? 25 : 0;
    const results = [...outer.variables, ...owner.variables].filter(variable => percent(chanceOf(variable)))
        .map(variable => variable.name);
    const depthBefore = depth;
    depth = 0;
    if (results.length === 0 || percent(20)) results.push(expand(categories.result));
    depth = depthBefore;
    return line(`return ${results.length > 1 ? `[${list(results, ", ")}]` : results[0]};`);
}

// A function inside another shares its variables. One outside has its own.
function innerBody(context) {
    const ownerBefore = owner, activeBefore = active, depthBefore = depth;
    owner ??= { variables: [], declarations: "" };
    active = active & allThemes | context, blockDepth++;
    let text = statements(context === bits.generator ? 1 + below(3) : below(3));
    depth = 0;
    text += line(`return ${expand(categories.int)};`);
    if (!ownerBefore) text = owner.declarations + text;
    owner = ownerBefore, active = activeBefore, depth = depthBefore, blockDepth--;
    return mark("block", "\n" + text);
}

function mainFunction() {
    const isGenerator = active & bits.generators && percent(25);
    const statementCount = fuel === MOST_FUEL ? 5 : isGenerator ? 2 : pick([0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 3]);
    owner = { variables: [], declarations: "", parameters: [] };
    active |= bitOf("function") | (isGenerator ? bitOf("generator") : 0);
    let body = statements(statementCount);
    fuel = Math.max(fuel, 2);
    body += returnStatement();
    const hasLoop = /\b(for|while) \(/.test(body), usesOsr = hasLoop && percent(25);
    const { parameters, declarations } = owner;
    owner = null, active &= allThemes;
    const prologue = (percent(30) ? line('"use strict";') : "") +
                     (usesOsr ? line("if (wantsOsr) %OptimizeOsr();") : "");
    const head = `function${isGenerator ? "*" : ""} subject(${parameters.map(parameter => parameter.name).join(", ")})`;
    return { parameters, usesOsr, text: `(${head} {\n${mark("block", prologue + declarations + body)}})` };
}

// The calls.

// Mostly of one sort, so that the feedback is narrow.
function tameValues(type) {
    const category = categories["tame-" + type];
    fuel = 5, depth = 0;
    const sort = percent(75) ? choose(category) : undefined;
    let text = "";
    for (let i = 0; i < TAME_CALLS; i++) text += mark("item", freshValue(category, sort) + ", ");
    return text;
}

function edgeValues(type) {
    let text = "";
    for (let i = EDGES_OF_TYPE[type] ?? USUAL_EDGES; i > 0; i--)
        text += mark("item", freshValue(categories["edge-" + type]) + ", ");
    // An object that the function also reaches in another way.
    const alias = OBJECT_TYPES.includes(type) && outer.variables.find(variable => variable.type === type);
    if (alias) text = mark("item", alias.name + ", ") + text;
    return text;
}

function valueLists(parameters, values) {
    return parameters.map(({ type }) => `\n    [${mark("block", values(type))}],`).join("");
}

function makeCase(newSeed) {
    startRandom(seed = newSeed);
    nameCount = depth = blockDepth = 0;
    // A theme is on in a quarter or in a half of the functions.
    active = allThemes & below(2 ** 30) & (percent(70) ? below(2 ** 30) : -1);
    fuel = percent(2) ? MOST_FUEL : pick([3, 4, 5, 6, 8, 10]), depthLimit = pick([1, 2, 2, 3]);
    outer = { variables: [], declarations: "", areGlobal: percent(40) };
    bound = [], unopened = [], assigned = [], latest = "";
    const { parameters, usesOsr, text } = mainFunction();
    const tame = valueLists(parameters, tameValues), edges = valueLists(parameters, edgeValues);
    const mayChange = outer.variables.length > 0 || /meddle/.test(text) || percent(15);
    const change = mayChange ? `, (object, array) => { ${mark("block", changeStatement(parameters))} }` : "";
    fuel = 5, depth = 0;
    const steps = choose(categories[usesOsr ? "osr-plan" : "plan"]).pieces[0].split(" ");
    if (MAY_STORE.test(text + outer.declarations)) {
        steps.unshift("watch");
        if (parameters.filter(({ type }) => OBJECT_TYPES.includes(type)).length > 1)
            steps.splice(steps.lastIndexOf("edges"), 0, "aliases");
    }
    const plan = list(steps, " ");
    const call = line(`exercise(${text}, "${plan}", [${tame}], [${edges}]${change});`);
    const all = mark("block", outer.declarations + call);
    return outer.areGlobal || !outer.declarations ? all : `(function () {\n${all}})();\n`;
}

// Mostly of something that the function uses.
function changeStatement() {
    const assignable = outer.variables.filter(variable => variable.isAssignable);
    if (assignable.length === 0 || percent(50)) return line(freshValue(categories.change));
    const { name, type } = pick(assignable);
    // A new tame function could call the variable that it is stored in.
    const isTame = !FUNCTION_TYPES.includes(type) && percent(50);
    return line(`${name} = ${freshValue(categories[(isTame ? "tame-" : "edge-") + type])};`);
}

for (let i = 0; i < count; i++) write(makeCase(+firstSeed + i) + "\f");
