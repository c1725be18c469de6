// Flags: --allow-natives-syntax --tiers=interpreter,optimizing,unboxing=off
// Inline code that merges raw indices of its own must work with that optimization off.

test("for-of over a set, a map and an array", () => {
  function sum(values) {
    let total = 0;
    for (const value of values) total += value;
    return total;
  }
  for (const make of [() => new Set([2, 5]), () => new Map([[1, 4], [2, 3]]).values(), () => [1, 6]])
    heatWith(sum, () => [make()], total => assertEqual(total, 7));
});
