// Runs many functions in one process, after harness.js. For each it writes a line to standard error,
// which has no buffer, so that the last line shows where a crash or a hang was:
//
//     =DIGEST TIERS      TIERS has b and o if it ran in baseline and in optimized code
//     =-                 it passed a limit, or its setup threw

var digest = 0, hasGivenUp = false, tiersRun = 0;
const numberBits = new Float64Array(1), numberHalves = new Int32Array(numberBits.buffer);

function hashOf(value) {
    if (typeof value === "number") {
        if (value !== value) return 1;
        numberBits[0] = value;
        return numberHalves[0] ^ Math.imul(numberHalves[1] ^ numberHalves[1] >>> 16, 0x85ebca6b);
    }
    if (value === undefined) return 2;
    if (typeof value === "boolean") return value ? 3 : 4;
    const text = typeof value === "string" ? value : typeof value + String(value);
    let hash = text.length + 5;
    for (let i = 0; i < text.length; i += 1 + (i >> 4)) hash = hash * 33 + text.charCodeAt(i) | 0;
    return hash;
}

observer = {
    note(value) { digest = Math.imul(digest ^ digest >>> 15, 0x2c1b3c6d) + hashOf(value) + 1 | 0; },
    endCall() { digest = digest + 1 | 0; },
    endFunction(tiers) { tiersRun = tiers; },
    giveUp() { hasGivenUp = true; },
};

// Each group of functions gets a new realm, since some change the builtins.
function runBatch(fixtures, groups) {
    for (const group of groups) {
        const realm = Realm.create(), global = Realm.global(realm);
        Object.assign(global, { see, caught, meddle, compiled, exercise: exercise.bind(global) });
        Realm.eval(realm, fixtures);
        for (const source of group) {
            digest = tiersRun = 0, hasGivenUp = false;
            try { Realm.eval(realm, source); } catch { hasGivenUp = true; }
            printErr(hasGivenUp ? "=-" : `=${digest} ${tiersRun & IS_BASELINE ? "b" : ""}${tiersRun & IS_OPTIMIZED ? "o" : ""}`);
        }
        Realm.dispose(realm);
    }
}
