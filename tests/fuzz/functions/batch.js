// Runs many functions in one process, after harness.js. For each it writes a line to standard error,
// which has no buffer, so that the last line shows where a crash or a hang was:
//
//     =DIGEST            it ran in every tier that is on
//     =DIGEST missed     it did not
//     =-                 it passed a limit, or its setup threw

var digest = 0, hasGivenUp = false, hasMissedTier = false;
const { imul } = Math, numberBits = new Float64Array(1), numberHalves = new Int32Array(numberBits.buffer);

function hashOf(value) {
    if (typeof value === "number") {
        if (value !== value) return 1;
        numberBits[0] = value;
        return numberHalves[0] ^ imul(numberHalves[1] ^ numberHalves[1] >>> 16, 0x85ebca6b);
    }
    if (value === undefined) return 2;
    if (typeof value === "boolean") return value ? 3 : 4;
    const text = typeof value === "string" ? value : typeof value + String(value);
    let hash = text.length + 5;
    for (let i = 0; i < text.length; i += 1 + (i >> 4)) hash = hash * 33 + text.charCodeAt(i) | 0;
    return hash;
}

observer = {
    note(value) {
        const isUsual = typeof value === "number" && (value | 0) === value && value !== 0;
        digest = imul(digest ^ digest >>> 15, 0x2c1b3c6d) + (isUsual ? value : hashOf(value) ^ 0x5bd1e995) | 0;
    },
    endCall() { digest = digest + 1 | 0; },
    endFunction(ranInEveryTier) { hasMissedTier = !ranInEveryTier; },
    giveUp() { hasGivenUp = true; },
};

// Each group of functions gets a new realm, since some change the builtins.
function runBatch(fixtures, groups) {
    for (const group of groups) {
        const realm = Realm.create(), global = Realm.global(realm);
        Object.assign(global, { see, caught, meddle, compiled, exercise: exercise.bind(global) });
        Realm.eval(realm, fixtures);
        for (const source of group) {
            digest = 0, hasGivenUp = false, hasMissedTier = true;
            try { Realm.eval(realm, source); } catch { hasGivenUp = true; }
            printErr(hasGivenUp ? "=-" : `=${digest}${hasMissedTier ? " missed" : ""}`);
        }
        Realm.dispose(realm);
    }
}
