function range(length) {
  return new Set(Array.from({ length }, (_, index) => index));
}

test("an iterator keeps its place while the table shrinks and grows", function () {
  var set = range(500), iterator = set.values();
  for (var i = 0; i < 250; i++) iterator.next();
  for (var i = 0; i < 500; i++) if (i % 100 !== 50) set.delete(i);
  for (var i = 1000; i < 1100; i++) set.add(i);
  for (var i = 1001; i < 1100; i++) set.delete(i);
  assertDeepEqual([...iterator], [250, 350, 450, 1000]);
});

test("an iterator starts over after clear, but not once it has ended", function () {
  var set = range(3), running = set.values(), ended = set.values();
  running.next();
  assertEqual([...ended].length, 3);
  set.clear();
  set.add("x");
  assertDeepEqual([...running], ["x"]);
  assertEqual(ended.next().done, true);
});

test("forEach sees what its callback adds and skips what it deletes", function () {
  var map = new Map([[0, "a"], [-1, "skipped"]]), seen = [];
  map.forEach(function (value, key, self) {
    seen.push(value);
    self.delete(-1);
    self.delete(key);
    if (key < 20) self.set(key + 1, this.prefix + key);
  }, { prefix: "v" });
  assertEqual(seen.length, 21);
  assertEqual(seen[20], "v19");
  assertEqual(map.size, 0);
});

test("a set works as a queue", function () {
  var queue = range(1000);
  for (var i = 0; i < 3000; i++) {
    var oldest = queue.values().next().value;
    assertEqual(oldest, i);
    queue.delete(oldest);
    queue.add(i + 1000);
  }
});

test("entries", function () {
  assertDeepEqual([...new Set(["a"]).entries()], [["a", "a"]]);
  assertDeepEqual(new Map([[1, 2.5]]).entries().next(), { value: [1, 2.5], done: false });
  assertThrows(() => new Map().keys().next.call(new Set().keys()), TypeError);
});

test("iterators keep their places however often the set is rebuilt between their steps", () => {
  // The model never compacts: it marks what is deleted, as the specification does.
  const set = new Set(), model = [], cursors = [];
  let seed = 1;
  const random = limit => (seed = seed * 48271 % 2147483647) % limit;
  for (let step = 0; step < 1500; step++) {
    const key = random(24), action = random(100);
    if (action < 45) {
      if (!set.has(key)) model.push(key);
      set.add(key);
    } else if (action < 90) {
      if (set.delete(key)) model[model.indexOf(key)] = undefined;
    } else if (action < 91) {
      set.clear();
      model.fill(undefined);
    } else if (action < 93 || !cursors.length) {
      cursors.push({iterator: set.values(), position: 0});
    } else {
      const cursor = cursors[random(cursors.length)];
      while (cursor.position < model.length && model[cursor.position] === undefined) cursor.position++;
      if (cursor.position < model.length) assertEqual(cursor.iterator.next().value, model[cursor.position++]);
    }
  }
});
