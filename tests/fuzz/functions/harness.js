// Calls a function in each tier, and notes all that it gives, throws and does.

// Gets each primitive that is observed, and hears when a call and a function are done.
var observer = {
    text: "",
    note(value) {
        this.text += " " + (typeof value === "string" ? `"${value}"` : Object.is(value, -0) ? "-0" : String(value));
    },
    endCall(step) { print(`${step}:${this.text}`); this.text = ""; },
    endFunction() {},
    giveUp() { quit(9); },
};

// Shows a value, and what is in it down to a depth.
function see(value, depth = 2) {
    if (typeof value !== "object" || value === null) {
        if (typeof value === "string" && value.length > 10000) observer.giveUp();
        else observer.note(typeof value === "function" ? "function" : value);
    } else if (depth > 0) {
        seeContents(value, depth - 1);
    }
    return value;
}

function seeContents(object, depth) {
    if (Array.isArray(object) || ArrayBuffer.isView(object)) {
        const { length } = object;
        see(length, 0);
        for (let i = 0; i < length && i < 10; i++) {
            const element = object[i];
            see(element === undefined && !(i in object) ? "hole" : element, depth);
        }
    } else {
        let count = 0;
        for (const key in object) {
            if (++count > 8) break;
            see(key), see(object[key], depth);
        }
    }
}

// The tiers must even word their errors alike, but they run out of stack at different depths.
function caught(error) {
    const message = error?.message;
    if (typeof message === "string" && /call stack|string length|too big/i.test(message)) observer.giveUp();
    return see(message ?? error);
}

// Makes the pending change at a later call, which is in the middle of compiled code.
var countdown = 0, pendingChange;
function meddle() {
    if (--countdown === 0) pendingChange();
    return 1;
}

// These are compiled whenever the function under test is.
var helpers = [];
function compiled(helper) {
    if (helpers.length < 4) helpers[helpers.length] = helper;
    return helper;
}

// `tame` and `edges` have a list of values for each parameter. `plan` names the steps.
function exercise(subject, plan, tame, edges, change) {
    const run = { subject, tame, edges, change, realm: this, step: "", tiers: 0, isWatching: false, exits: -1 };
    %PrepareFunctionForOptimization(subject);
    for (const step of plan.split(" ")) if (step) STEPS[run.step = step](run);
    countdown = helpers.length = 0;
    observer.endFunction(ranInEveryTier(run));
}

// Only optimized code can be left by a deoptimization.
function ranInEveryTier({ subject, tiers }) {
    return (tiers & IS_BASELINE || !%IsSparkplugEnabled()) &&
           (tiers & IS_OPTIMIZED || %GetDeoptimizationCount(subject) > 0 ||
            %GetOptimizationStatus(subject) & NO_OPTIMIZER);
}

var STEPS = {
    tame(run) {
        for (let turn = 0; turn < 3; turn++) callSubject(run, tameArguments(run, turn));
    },
    // One argument at a time, since the first surprise ends the compiled code's part in a call.
    edges(run) {
        for (let place = 0; place < run.edges.length; place++) {
            for (let turn = 0; turn < run.edges[place].length; turn++) {
                const values = tameArguments(run, turn);
                values[place] = run.edges[place][turn];
                callSubject(run, values);
            }
        }
    },
    // All at once, as in the least int32 divided by -1.
    corners(run) {
        for (let turn = 0; turn < 4; turn++) callSubject(run, valuesAt(run.edges, turn));
    },
    // The same object for all parameters that had one of its class.
    aliases(run) {
        const values = tameArguments(run, 0);
        const classOf = value => Object(value) === value && Object.getPrototypeOf(value);
        const firstLike = value => values.find(other => classOf(other) === classOf(value));
        callSubject(run, values.map(value => classOf(value) ? firstLike(value) : value));
    },
    baseline(run) {
        %CompileBaseline(run.subject);
        for (let i = 0; i < helpers.length; i++) %CompileBaseline(helpers[i]);
    },
    // Code in which no check has failed would come out the same again.
    optimize(run) {
        const exits = %GetDeoptimizationCount(run.subject);
        if (exits === run.exits && %GetOptimizationStatus(run.subject) & IS_OPTIMIZED) return;
        run.exits = exits;
        %DeoptimizeFunction(run.subject);
        %OptimizeFunctionOnNextCall(run.subject);
        for (let i = 0; i < helpers.length; i++) %OptimizeFunctionOnNextCall(helpers[i]);
    },
    // From now on, what each call leaves in its arguments is seen too.
    watch(run) { run.isWatching = true; },
    deoptimize(run) { %DeoptimizeFunction(run.subject); },
    osr(run) { run.realm.wantsOsr = !run.realm.wantsOsr; },
    // If the function has not made the change in the middle of a call, it is made after.
    change(run) {
        if (!run.change) return;
        const values = tameArguments(run, 1);
        pendingChange = () => {
            try { run.change(firstOf(values, false), firstOf(values, true)); } catch (error) { caught(error); }
        };
        countdown = 2;
        callSubject(run, values), callSubject(run, values);
        if (countdown > 0) countdown = 0, pendingChange();
        STEPS.tame(run);
    },
};

function firstOf(values, isArray) {
    for (let i = 0; i < values.length; i++)
        if (typeof values[i] === "object" && Array.isArray(values[i]) === isArray) return values[i];
    return isArray ? [] : {};
}

function valuesAt(lists, turn) {
    const values = [];
    for (let i = 0; i < lists.length; i++) values[i] = lists[i][turn % lists[i].length];
    return values;
}

function tameArguments(run, turn) { return valuesAt(run.tame, turn); }

// Bits of %GetOptimizationStatus. A call enters the code that the function has when it starts.
var IS_OPTIMIZED = 1 << 3, IS_BASELINE = 1 << 14, WILL_BE_OPTIMIZED = 1 << 7, NO_OPTIMIZER = 1 << 12;

function callSubject(run, values) {
    const { subject } = run, status = %GetOptimizationStatus(subject);
    if (!(status & WILL_BE_OPTIMIZED)) run.tiers |= status & (IS_OPTIMIZED | IS_BASELINE);
    try {
        const result = Reflect.apply(subject, undefined, values);
        if (result?.[Symbol.toStringTag] === "Generator") drain(result);
        else see(result);
        if (run.isWatching) seeObjects(values);
    } catch (error) {
        caught(error);
    }
    observer.endCall(run.step);
}

function seeObjects(values) {
    for (let i = 0; i < values.length; i++) if (typeof values[i] === "object") see(values[i], 1);
}

function drain(generator) {
    for (let turn = 0, step; turn < 6 && !step?.done; turn++) see((step = generator.next(turn)).value);
    see(generator.return(7).value);
}

// These are calls with unknown effects, whatever ran before.
%NeverOptimizeFunction(see);
%NeverOptimizeFunction(caught);
%NeverOptimizeFunction(meddle);
%NeverOptimizeFunction(compiled);
