"""An operation with a large result collects first, if the heap is full of garbage."""
import unittest

from cli import COLLECTORS, IS_SANITIZED, CommandTest

# The garbage is live until just before the operation, so no collection has yet seen the room.
FILL = """function fill(megabytes) {
    let kept;
    for (let i = 0; i < megabytes * 200; i++) kept = [kept, Array(625)];
}
const numbers = length => Array.from({ length }, (_, i) => i);
const flat = text => (text.charCodeAt(5), text);"""

# The megabytes of those inputs that take more than one.
INPUT_SIZES = {"values": 2, "assign": 2, "spread": 3, "push": 2, "unshift": 2, "union": 2,
               "parse a string": 3, "well formed": 3}

# The input, an expression that takes about 3 MB to evaluate, and what it gives.
OPERATIONS = {
    "keys": ("Array(9e4).fill(1)", "Object.keys(input)[89999]", "89999"),
    "names": ("Array(9e4).fill(1)", "Object.getOwnPropertyNames(input).length", "90001"),
    "own keys": ("Array(9e4).fill(1)", "Reflect.ownKeys(input).at(-1)", "length"),
    "for-in": ("Array(9e4).fill(1)", "{ let key; for (key in input); return key }", "89999"),
    "keys of a string": ("flat('a'.repeat(4e4))", "Object.keys(input)[39999]", "39999"),
    "keys of a typed array": ("new Uint8Array(4e4)", "Object.keys(input)[39999]", "39999"),
    "keys of a proxy": ("new Proxy(Array(4e4).fill(1), {})", "Object.keys(input)[39999]", "39999"),
    "values": ("numbers(2e5)", "Object.values(input)[199999]", "199999"),
    "assign": ("numbers(15e4)", "Object.assign({}, input)[149999]", "149999"),
    "spread": ("numbers(37e4)", "[0, ...input, 1].at(-2)", "369999"),
    "length": ("[7]", "(input.length = 37e4, input[0])", "7"),
    "push": ("numbers(25e4).slice()", "input.push(1)", "250001"),
    "unshift": ("numbers(25e4)", "input.unshift(1, 2)", "250002"),
    "accessor": ("numbers(6e4)", "Object.defineProperty(input, 0, { get() {} })[59999]", "59999"),
    "seal": ("numbers(6e4)", "Object.seal(input)[59999]", "59999"),
    "union": ("new Set(numbers(6e4))", "input.union(new Set([-1])).size", "60001"),
    "parse an array": ("flat('[' + '1,'.repeat(37e4) + '1]')", "JSON.parse(input).length", "370001"),
    "parse a string": ("""flat('"'.padEnd(24e5, 'a') + '"')""", "JSON.parse(input).length", "2399999"),
    "rope": ("'y'.repeat(800)", "{ let s = input; while (s.length < 3e6) s += s; return s[5] }", "y"),
    "old rope": ("Array(12).fill().reduce(s => s + s, 'y'.repeat(800))", "input.indexOf('b')", "-1"),
    "normalize": (r"flat('\xe9'.repeat(7e5))", "input.normalize('NFD').length", "1400000"),
    "well formed": (r"flat('\ud800'.repeat(12e5))", "input.toWellFormed().charCodeAt(9)", "65533"),
    "eval": ("flat('[' + '1.5,'.repeat(18e4) + ']')", "eval(input).length", "180000"),
}


class MakingRoom(CommandTest):
    def assert_finds_room(self, name: str, megabytes: float, *flags: str) -> None:
        source, operation, expected = OPERATIONS[name]
        heap = 24 if "--gc=semispace" in flags else 12
        output = self.output(f"--heap={heap}M", "--expose-gc", *flags, "-e", FILL, "-e", f"""
            const input = {source}, operation = () => {operation};
            gc();
            fill({megabytes - INPUT_SIZES.get(name, 1)});
            print(operation())""")
        self.assertEqual(output.strip(), expected)

    @unittest.skipIf(IS_SANITIZED, "takes too long")
    def test_under_every_collector(self) -> None:
        for name in OPERATIONS:
            for collector in COLLECTORS:
                if collector != "nogc":
                    with self.subTest(name, collector=collector):
                        self.assert_finds_room(name, 8.5, f"--gc={collector}")

    def test_a_builtin_that_calls_a_leaf_in_a_loop(self) -> None:
        """Each element is a new BigInt, and together they are twice the heap."""
        for method in ("forEach", "reduce", "findLast"):
            for callback in ("() => false", "Number.isNaN"):
                with self.subTest(method, callback=callback):
                    self.output("--heap=12M", "-e",
                                f"new BigInt64Array(8e5).fill(1n << 60n).{method}({callback})")

    def test_nothing_is_lost_when_cells_move(self) -> None:
        for name in OPERATIONS:
            with self.subTest(name):
                self.assert_finds_room(name, 10, "--gc=mark-compact", "--verify-heap")
