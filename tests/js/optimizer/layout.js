// Flags: --allow-natives-syntax
// Code that the builder takes for rare may turn out to be the only way through a function's first block.

test("a switch on a value that is known to be a double", () => {
  function repeat(step, count) {
    const pair = [step, count];
    let total;
    switch (pair[1]) { case 0: total = 10; break; case 1: total = 20; break; case 2: total = 30; break; case 3: total = 40; break; default: total = 0; }
    for (let i = 0; i < count; i++) total += pair[0];
    return total;
  }
  heatWith(repeat, i => [0.25, i % 5]);
  assertDeepEqual([0, 1, 2, 3, 4].map(count => repeat(0.25, count)), [10, 20.25, 30.5, 40.75, 1]);
});

test("a method call that none of its cases can match", () => {
  const call = receiver => receiver.toString();
  const receivers = [{toString: () => "a"}, Object.create({toString: () => "b"}), Object.create({toString: () => "c"})];
  heatWith(call, i => [i % 3 ? receivers[i % 3] : new Proxy(receivers[0], {})]);
  assertInEachTier(i => {
    let text = call(i < 0);
    for (let j = 0; j < 3; j++) text += j;
    return text;
  }, "false012");
});

test("a function that only throws, and one that has never got past its start", () => {
  const fail = () => { throw 1; };
  assertInEachTier(() => { try { fail(); } catch (error) { for (;;) if (++error > 3) return error; } }, 4);
});
