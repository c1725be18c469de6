// The lab gives a peer this file four times over, to see that it runs all its files in one scope,
// and does not hide an exception.
var dynoLabProbes = (globalThis.dynoLabProbes || 0) + 1;
print("dyno-lab probe " + dynoLabProbes);
if (dynoLabProbes === 3) throw new Error("this is expected");
