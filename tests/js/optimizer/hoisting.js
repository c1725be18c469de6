// Flags: --allow-natives-syntax --tiers=interpreter,baseline,optimizing,peeling=off
// A load must not leave its loop without the check that makes it safe.

test("a closure's variables are read only once it is known which function it is", () => {
  function callEach(callback, count) {
    let total = 0;
    for (let i = 0; i < count; i++) total += callback(i);
    return total;
  }
  const adder = amount => x => x + amount;
  heatWith(callEach, i => [adder(i), 3]);
  assertEqual(callEach(adder(5), 3), 18);
  assertEqual(callEach(Function("x", "return x"), 3), 3);
  assertEqual(callEach(Math.abs, 0), 0);
});

test("a generator's saved registers are read only where it resumes", () => {
  function* retry(count, other) {
    for (let i = 0; i < 2; i++) {
      try {
        count -= 1;
      } catch {
        const box = {total: 0}, read = () => box;
        yield read;
        (count === undefined ? other : box).total += 1;
      }
    }
  }
  heatWith(retry, () => [1], generator => assertDeepEqual([...generator], []));
  assertEqual([...retry({valueOf() { throw 1; }})].length, 2);
});
