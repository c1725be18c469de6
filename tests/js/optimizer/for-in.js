// Flags: --allow-natives-syntax --deopt-stress=3 --tiers=interpreter,baseline,optimizing,redundancy=off
// An addition that keeps failing is compiled for doubles, even if it is for-in's own counter.

test("for-in keeps its place", () => {
  function keysOf(object, keys, note) {
    for (const key in object) note(keys, key);
    return keys;
  }
  const object = {__proto__: {e: 5}, a: 1, b: 2, c: 3, d: 4};
  const note = new Proxy((keys, key) => keys.push(key), {});
  for (let i = 0; i < 10; i++) heatWith(keysOf, () => [object, [], note], keys => assertEqual(keys.join(""), "abcde"));
});
