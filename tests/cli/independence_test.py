"""Changing the collector, or where things lie in memory, changes nothing that the compilers do."""
import re
from typing import Any

from cli import COLLECTORS, IS_SANITIZED, CommandTest
from runner import ROOT

WORKLOADS = sorted((ROOT / "experiments/workloads").glob("*.js"))
ONE_ITERATION = """(async () => {
    const benchmark = new Benchmark({ iterationCount: 1 });
    await benchmark.init?.();
    await benchmark.prepareForNextIteration?.();
    await benchmark.runIteration(0);
})()"""

# Brings on full collections that the program does not ask for, under any collector but nogc.
CHURN = """const ring = Array(2e4);
    function churn() { for (let i = 0; i < 6e5; i++) ring[i % 2e4] = [i, i, i]; }"""
SMALL_HEAP = "--heap=8M"


def without_addresses(graph: str) -> str:
    """Numbers the addresses in order of appearance. A check of a callee has one in decimal."""
    numbers: dict[str, int] = {}
    return re.sub(r"0x(?!fff[0-9a-f]{13}\b)[0-9a-f]{5,}|(?<=#)\d{8,}(?=  \{)",
                  lambda match: f"@{numbers.setdefault(match[0], len(numbers))}", graph)


class Independence(CommandTest):
    def compilations(self, *arguments: str) -> list[Any]:
        """Each compilation and deoptimization, and then each optimized graph."""
        printed = self.output("--predictable", "--print-ir=barriers", "--events=log.jsonl", *arguments)
        decisions = [[event.get(key) for key in ("type", "function", "line", "tier", "osr", "reason")]
                     for event in self.read_events() if event["type"] in ("compile", "deopt", "discard")]
        return [*decisions, *map(without_addresses, printed.split("\n--- "))]

    def assert_alike(self, collectors: list[str], *arguments: str) -> list[Any]:
        first, *others = [self.compilations(f"--gc={collector}", *[SMALL_HEAP] * (
            collector != "nogc" and CHURN in arguments), *arguments) for collector in collectors]
        self.assertIn("after barriers", "".join(map(str, first)))
        for collector, other in zip(collectors[1:], others):
            for ours, theirs in zip(first, other):
                self.assertEqual(ours, theirs, f"{collectors[0]} and {collector} differ")
            self.assertEqual(len(first), len(other), f"{collectors[0]} and {collector} differ")
        return first

    def test_graphs_of_the_workloads(self) -> None:
        for index, workload in enumerate(WORKLOADS):
            # Under a sanitizer, each workload takes its turn with two of the collectors.
            collectors = (2 * COLLECTORS)[index % len(COLLECTORS):][:2] if IS_SANITIZED else COLLECTORS
            with self.subTest(workload.name):
                self.assert_alike(collectors, str(workload), "-e", ONE_ITERATION)

    def test_aliases_of_shapes_and_globals(self) -> None:
        names = [f"g{index}" for index in range(40)]
        stores = "".join(f"g{index} = g0 + g1 + kept[{index % 12}].first;" for index in range(2, 40))
        source = f"""var {", ".join(f"{name} = 0" for name in names)};
            const make = key => {{ const o = {{ [key]: 1 }}; o.first = 1; return o; }};
            const kept = Array.from({{ length: 12 }}, (_, i) => {{
                for (let n = 0; n < 99; n++) make(`garbage ${{i}} ${{n}}`);
                return gc(), make("k" + i);
            }});
            kept.forEach((_, i) => make("k" + i).other = 1);
            function f(fresh) {{
                {stores}
                fresh.added = 1;
                return {"+".join(f"kept[{index}].first" for index in range(12))};
            }}
            for (let i = 0; i < 3000; i++) g0 = g1 = i, f({{}});"""
        # The same collector twice, for the addresses that change from one run to the next.
        self.assert_alike([*COLLECTORS, COLLECTORS[0]], "--expose-gc", "-e", source)

    def assert_unmoved_by_collections(self, before: str, after: str) -> None:
        """What `before` leaves is garbage when `after` runs, which nogc alone has not collected."""
        self.assert_alike(["nogc", "semispace", "mark-sweep", "incremental"],
                          "-e", CHURN, "-e", before, "-e", "churn()", "-e", after)

    def test_a_collected_shape_is_still_unstable(self) -> None:
        self.assert_unmoved_by_collections("Object.assign(JSON.parse('{\"a\":1,\"b\":2}'), { c: 3 })", """
            function f(o) { const a = o.a; Math.hypot.call(0, o); return a + o.b; }
            const o = JSON.parse('{"a":1,"b":2}');
            for (let i = 0; i < 5000; i++) f(o);""")

    def test_a_collected_transition_still_keeps_a_shape_shared(self) -> None:
        for count, fill in ((40, "o[key] = 1"), (200, "Object.defineProperty(o, key, plain)")):
            with self.subTest(count):
                stores = "".join(f"o.k{index} = 1;" for index in range(count))
                self.assert_unmoved_by_collections(f"Function('const o = {{}}; {stores}')()", f"""
                    const plain = {{ value: 1, writable: true, enumerable: true, configurable: true }};
                    function make() {{
                        const o = {{}};
                        for (let i = 0; i < {count}; i++) {{ const key = "k" + i; {fill}; }}
                        return o;
                    }}
                    const f = o => o.k{count - 1}, all = Array.from({{ length: 8 }}, make);
                    for (let i = 0; i < 9000; i++) f(all[i & 7]);""")

    def test_a_living_transition_outlasts_the_history(self) -> None:
        self.assertEqual(self.output("--allow-natives-syntax", "-e", """
            const model = {};
            Function("o", Array.from({ length: 40 }, (_, i) => `o.k${i} = 1;`).join(""))(model);
            for (let i = 0; i < 700; i++)
                JSON.parse(`{${Array.from({ length: 120 }, (_, j) => `"${i} ${j}": 1`)}}`);
            const copy = {};
            for (const key in model) copy[key] = model[key];
            print(%HaveSameMap(model, copy));"""), "true\n")

    def test_a_collected_symbol_shifts_no_hash(self) -> None:
        accesses = "".join(f"o[keys[{index}]] = o[keys[{index % 3}]];" for index in range(3, 30))
        self.assert_unmoved_by_collections("Symbol.for('gone')", f"""
            Symbol.for('gone');
            const keys = Array.from({{ length: 30 }}, () => Symbol()), o = {{}};
            keys.forEach(key => o[key] = 1);
            function f(o) {{ {accesses} }}
            for (let i = 0; i < 3000; i++) f(o);""")

    def test_a_callee_that_is_garbage(self) -> None:
        for result in ("n", "1"):
            before = f"function f(n) {{ return n ? (() => {result})() : 0; }} f(1);"
            self.assert_unmoved_by_collections(before, "for (let i = 0; i < 9000; i++) f(0);")

    def test_such_a_callee_keeps_no_variables_alive(self) -> None:
        """The list would take 96 MB."""
        self.output("--predictable", "--gc=mark-sweep", "--events=log.jsonl", "-e", """let last;
            function start() { const first = last = {}; (() => first)(); }
            start();
            for (let i = 0; i < 3e6; i++) last = last.next = {};""")
        self.assertLess(self.read_events()[-1]["peak_heap_bytes"], 48e6)

    def test_such_a_callee_goes_when_asked_or_when_memory_is_short(self) -> None:
        """Each function's one closure holds 1.6 MB."""
        source = """const all = Array.from({ length: 40 }, (_, i) => Function(
                `const f = () => 0; last = new WeakRef(f.big = Array(2e5).fill(${i})); f();`));
            const next = i => i < all.length && (all[i](), setTimeout(next, 0, i + 1));
            next(0);
            setTimeout(() => { gc(); print(last.deref()); }, 1000);"""
        for collector in sorted(set(COLLECTORS) - {"nogc"}):
            self.assertEqual(self.output(f"--gc={collector}", "--predictable", "--expose-gc", "--heap=32M",
                                         "--verify-heap", "-e", source), "undefined\n")

    def test_code_is_discarded_in_one_order(self) -> None:
        self.assert_unmoved_by_collections("""
            var limit = 1;
            const heat = f => { for (let i = 0; i < 2000; i++) f(i); return f; };
            const make = n => heat((0, eval)(`(function f${n}(x) { return x + limit; })`));
            const all = [0, 1, 2, 3, 4].map(make);
            all[1]("a string, which makes garbage of its optimized code");""", "limit = 2")

    def test_a_little_cold_code_is_never_flushed_unasked(self) -> None:
        source = "function seldom() {} seldom(), churn(), churn(), churn(), seldom();"
        for collector in ("semispace", "mark-sweep", "glide"):
            printed = self.output(f"--gc={collector}", SMALL_HEAP, "--print-bytecode",
                                  "--print-filter=seldom", "-e", CHURN, "-e", source)
            self.assertEqual(printed.count("Return"), 1, collector)
