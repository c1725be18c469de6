"""Each optimization changes the graph as it should, and the same check fails when it is off."""
import re
from dataclasses import dataclass

from cli import DYNO, CommandTest

FAULTY = f"--plugin={DYNO.parent / 'tests/faulty-plugin.so'}"


@dataclass(frozen=True)
class Case:
    """`f` of the source, compiled after some calls, has `count` matches of `pattern` in its final
    graph, or only in that graph's loops."""

    source: str
    call: str
    pattern: str
    count: int = 0
    in_loops: bool = False
    options: str = ""  # Turns off what would do the same work.


SUM = "function f(o, n) { let s = 0; for (let i = 0; i < n; i++) s = s + o.x | 0; return s; }"
CASES = {
    "inlining": [
        Case("const g = x => x + 1; function f(x) { return g(x); }", "f(1)", r"= Call"),
        Case("class P { constructor(x) { this.x = x; } get y() { return this.x; } }"
             "function f(x) { return new P(x).y; }", "f(1)", r"= Call"),
    ],
    "builtins": [
        Case("function f(x) { return Math.sqrt(x); }", "f(2)", "Float64Sqrt", 1),
        Case("function f(a) { a.push(1); return a.pop(); }", "f([1])", r"= Call\["),
    ],
    "constants": [
        Case("var k = 12345; function f(x) { return x + k; }", "f(1)", "#12345", 1),
        Case("const a = new Int32Array(9); function f(i) { return a[i]; }", "f(1)", "LoadField"),
    ],
    "stable-shapes": [
        Case("function f(o) { o.x; opaque(); return o.x; }", "f({x: 1})", "CheckShape", 1),
    ],
    "peeling": [Case(SUM, "f({x: 1}, 3)", "CheckShape|LoadField", 0, True, ",hoisting=off")],
    "unboxing": [
        Case("function f(n) { let s = 0.5; for (let i = 0; i < n; i++) s += i; return s; }",
             "f(3)", "= Tag", 0, True),
    ],
    "escape": [
        Case("function f(x) { const p = {x, y: 2}; p.y = x; return p; }", "f(1)", "StoreField",
             options=",scalars=off"),
        Case("function f(x) { const p = {x, y: 2}; opaque(); return p.x; }", "f(1)", "Allocate"),
    ],
    "scalars": [
        Case("function f(n) { const p = {s: 0}; for (let i = 0; i < n; i++) p.s += i; return p.s }",
             "f(3)", "Allocate|StoreField"),
    ],
    "redundancy": [
        Case("function f(a, b) { return (a ^ b) + (a ^ b); }", "f(1, 2)", "Int32Xor", 1),
        Case("function f(o, x) { o.x = x; return o.x; }", "f({x: 1}, 2)", "LoadField"),
    ],
    "threading": [
        Case("const g = (a, b) => a > 0 && b > 0; function f(a, b) { return g(a, b) ? a : b; }",
             "f(1, 2) + f(0, 1) + f(1, 0)", ":bool = Phi"),
    ],
    "hoisting": [Case(SUM, "f({x: 1}, 3)", "CheckShape|LoadField", 0, True, ",peeling=off")],
    "truncation": [
        Case("function f(a, b) { return a + b | 0; }", "f(1, 2)", "WithOverflow"),
        Case("function f(a, b) { return a + b | 0; }", "f(2147483647, 2)", "Float64"),
    ],
    "ranges": [
        Case("function f(a) { let s = 0; for (let i = 0; i < a.length; i++) s ^= a[i]; return s; }",
             "f([1, 2, 3])", "CheckBounds|WithOverflow", 0, True),
        Case("function f(a, b) { return (a & 255) * (b & 255); }", "f(1, 2)", "WithOverflow"),
    ],
    "dead-code": [
        Case("function f(a, b) { a ^ b; return a; }", "f(1, 2)", "Int32Xor"),
        Case("function f(a, o) { const t = typeof a; opaque(); return o.x ? t.length : 0; }",
             "f(1, {x: 0})", "= TypeOf"),
    ],
    "barriers": [
        Case("function f(o) { const p = {x: 0}; o.x = p; p.x = o; }", "f({x: {}})",
             r"StoreField\S* unbarriered", 1),
    ],
}


def program(source: str, call: str) -> str:
    return f"""{source}
        function opaque() {{}}
        %NeverOptimizeFunction(opaque);
        %PrepareFunctionForOptimization(f);
        for (let round = 0; round < 12; round++) {call};
        %OptimizeFunctionOnNextCall(f);
        print("result", {call});"""


def loops_of(graph: str) -> str:
    """A loop's blocks run from its header to the second predecessor of that."""
    blocks = re.split(r"^(?=b\d)", graph, flags=re.M)[1:]
    loops = re.findall(r"^b(\d+) loop from b\d+ b(\d+)", graph, re.M)
    assert loops, graph
    return "".join("".join(blocks[int(first):int(last) + 1]) for first, last in loops)


class Optimizations(CommandTest):
    def compile(self, case: Case, options: str, *flags: str) -> tuple[int, str]:
        """The number of matches, and what the compiled code gave."""
        printed = self.output(
            "--allow-natives-syntax", "--predictable", "--print-ir", "--print-filter=f", *flags,
            f"--tiers=interpreter,optimizing{case.options}{options}",
            self.write("case.js", program(case.source, case.call)))
        graphs, _, result = printed.rpartition("result")
        graph = graphs[[*re.finditer(r"^b0\b", graphs, re.M)][-1].start():]
        graph = re.sub(r"\{@.*|.* Assert.*", "", graph)
        return len(re.findall(case.pattern, loops_of(graph) if case.in_loops else graph)), result

    def test_every_switch_has_a_case(self) -> None:
        options = self.output("--list").partition("\n  optimizing ")[2].partition("\n\n")[0]
        switches = set(re.findall(r"^    +([\w-]+)=(?:on|off)\b", options, re.M))
        self.assertEqual(switches - {"verify-graph"}, set(CASES))

    def test_each_works_and_is_missed_when_off(self) -> None:
        for switch, cases in CASES.items():
            for case in cases:
                with self.subTest(switch, source=case.source):
                    count, result = self.compile(case, "")
                    self.assertEqual(count, case.count)
                    count_without, result_without = self.compile(case, f",{switch}=off")
                    self.assertNotEqual(count_without, case.count)
                    self.assertEqual(result, result_without)

    def test_assertions_do_not_hold_them_back(self) -> None:
        for switch, cases in CASES.items():
            for case in cases:
                with self.subTest(switch, source=case.source):
                    self.assertEqual(self.compile(case, "", "--assert-types")[0], case.count)

    def test_inlining_keeps_to_its_limits(self) -> None:
        body = " + ".join(["x"] * 40)
        case = Case(f"const g = x => {body}; function f(x) {{ return g(x); }}", "f(1)", "= Call")
        for options, calls in ("", 0), (",inline-size=100", 1), (",inline-budget=10", 1):
            self.assertEqual(self.compile(case, options)[0], calls, options)


class BaselineOptions(CommandTest):
    SOURCE = """function f(o) { return o.x; }
        for (let i = 0; i < 3; i++) f({x: 1});
        %CompileBaseline(f);
        for (let i = 0; i < 30; i++) f({y: 1, x: 1});"""

    def run_baseline(self, options: str, flag: str) -> str:
        return self.output("--allow-natives-syntax", "--predictable", flag, "--print-filter=f",
                           f"--tiers=interpreter,baseline{options}",
                           self.write("case.js", self.SOURCE))

    def test_guards_exit_only_if_it_speculates(self) -> None:
        self.assertIn("reason: a guard failed", self.run_baseline("", "--print-code"))
        self.assertNotIn("reason: a guard failed",
                         self.run_baseline(",speculate=off", "--print-code"))

    def test_code_is_replaced_when_its_patience_ends(self) -> None:
        self.assertIn("discarding f", self.run_baseline(",patience=1", "--trace-deopt"))
        self.assertNotIn("discarding f", self.run_baseline(",patience=100000", "--trace-deopt"))


class PlantedBeliefs(CommandTest):
    """--assert-types stops a program at what the compiler wrongly believed."""

    def complaint(self, fault: str, source: str, warm: str, edge: str) -> str:
        script = self.write("case.js", f"{program(source, warm)} {edge};")
        flags = ["--allow-natives-syntax", "--assert-types"]
        self.output(*flags, script)
        return self.error(-6, *flags, FAULTY, f"--passes=faulty,fault={fault}", script)

    def test_type(self) -> None:
        complaint = self.complaint("type", "function f(o) { return o.x + 1; }", "f({x: 1})",
                                   "f({x: 'text'})")
        self.assertRegex(complaint, r'optimized code of f \(.*case.js:1:1\).* is int32\..*"text"')

    def test_shape(self) -> None:
        complaint = self.complaint("shape", "function f(o) { return o.x + o.y; }",
                                   "f({x: 1, y: 2})", "f({y: 1, x: 2})")
        self.assertIn("has a shape among", complaint)

    def test_shape_across_a_call(self) -> None:
        source = """function f(o, g) { o.x; g(o); return o.x; }
                    const grow = o => { o.y = 1; }, idle = [() => {}, () => 0];
                    grow({x: 1});"""
        complaint = self.complaint("call-effects", source, "f({x: 1}, idle[0]) + f({x: 1}, idle[1])",
                                   "f({x: 1}, grow)")
        self.assertIn("has a shape among", complaint)

    def test_removed_load(self) -> None:
        complaint = self.complaint("field-alias", "function f(a, b) { a.x; b.x = 2; return a.x; }",
                                   "f({x: 1}, {x: 1})", "const o = {x: 1}; f(o, o)")
        self.assertIn("holds the other at byte", complaint)

    def test_watched_facts(self) -> None:
        """A store with no shape check changes a method, and fires no watchpoint."""
        edge = """const holder = {m() {}}, heir = Object.create(holder), read = o => [o, o.m];
                  for (let i = 0; i < 3; i++) read(heir);
                  COMPILE(read); read(heir); f(holder, 5); read(heir)"""
        for tier, native in (("baseline", "%CompileBaseline"),
                             ("optimized", "%OptimizeFunctionOnNextCall")):
            complaint = self.complaint("shape", "function f(o, x) { o.x = x; }", "f({x: 1}, 2)",
                                       edge.replace("COMPILE", native))
            self.assertRegex(complaint, f"{tier} code of read .* has or inherits the other")

    def test_range(self) -> None:
        complaint = self.complaint("range", "function f(a) { return a.length; }",
                                   "f(Array(2 ** 30))", "f(Array(2 ** 31))")
        self.assertIn("is an int32 from 0 to 2147483647", complaint)

    def test_bounds(self) -> None:
        complaint = self.complaint("bounds", "function f(a, i) { return a[i]; }", "f([1, 2], 1)",
                                   "f([1, 2], 50)")
        self.assertIn("is a cell that reaches past", complaint)

    def test_baseline_code(self) -> None:
        """The optimized store breaks an array of int32s, which baseline code then trusts."""
        edge = """const read = a => a[0], numbers = [1];
                  for (let i = 0; i < 3; i++) read(numbers);
                  %CompileBaseline(read); f(numbers, "text"); %DeoptimizeFunction(f);
                  if (%HasSmiElements(numbers)) read(numbers)"""
        complaint = self.complaint("shape", "function f(a, x) { a[0] = x; }", "f([{}], {})", edge)
        self.assertRegex(complaint, r'baseline code of read .* is int32\..*"text"')

    def test_cold_first_block(self) -> None:
        complaint = self.complaint("cold-entry", "function f() {}", "f()", "")
        self.assertIn("breaks a rule: the prologue falls into the first block", complaint)
