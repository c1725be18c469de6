"""The flags that print and trace. tests/run-packages compares trees and tokens with other parsers'."""
import json
import re
import xml.etree.ElementTree as ElementTree
from typing import Any

from cli import COLLECTORS, TIER_SETS, CommandTest
from runner import ROOT

NATIVES = "--allow-natives-syntax"
OPTIMIZED = """
function square(x) { return x * x; }
function kept(x) { return x; }
function hot(holder, count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += square(i);
  holder.list = [kept(sum)];
}
%NeverOptimizeFunction(kept);
%PrepareFunctionForOptimization(hot);
hot({list: null}, 5); hot({list: null}, 5);
%OptimizeFunctionOnNextCall(hot);
hot({list: null}, 5);
hot({other: 1, list: null}, 5);
"""
EVERY_FLAG = ["--print-tokens", "--print-ast", "--print-scopes", "--print-bytecode", "--print-feedback",
              "--print-ir=lowering", "--print-code", "--print-opt-code", "--trace-parse", "--trace-ic",
              "--trace-maps", "--trace-opt", "--trace-osr", "--trace-inlining", "--trace-deopt", "--trace-gc"]


class Source(CommandTest):
    def tree(self, *arguments: str) -> Any:
        return json.loads(self.output("--parse-only", "--print-ast", *arguments))

    def test_parse_only_runs_nothing_but_reports_errors(self) -> None:
        module = self.write("a.mjs", "import './missing.mjs'; print(1)")
        self.assertEqual(self.output("--parse-only", "-e", "print(1)", module), "")
        self.assertIn("SyntaxError", self.error(1, "--parse-only", "--print-ast", "-e", "() => { 1 1 }"))

    def test_text_stays_text(self) -> None:
        name = self.write("a.js", '\ufeff"\\ud800\\0\\"é😀";\r\n`a\r\nb`')
        first, second = self.tree(name)["body"]
        self.assertEqual(first["expression"]["value"], '\ud800\0"é😀')
        self.assertEqual(second["expression"]["quasis"][0]["value"]["cooked"], "a\nb")

    def test_tokens_that_are_newer_than_esprima(self) -> None:
        printed = self.output("--parse-only", "--print-tokens", "-e", "(class { #a = b?.c ?? 1n })")
        self.assertEqual([(token["type"], token["value"]) for token in json.loads(printed)[3:10]],
                         [("PrivateIdentifier", "#a"), ("Punctuator", "="), ("Identifier", "b"),
                          ("Punctuator", "?."), ("Identifier", "c"), ("Punctuator", "??"), ("Numeric", "1n")])

    def test_a_tree_too_deep_to_print_is_an_error(self) -> None:
        name = self.write("chain.js", "a" + "+a" * 500000)
        self.assertIn("RangeError", self.error(1, "--parse-only", "--print-tokens", name))

    def test_bytecode_has_constants_and_handlers(self) -> None:
        printed = self.output("--print-bytecode", "--print-bytecode-filter=f", "-e",
                              "function f(a) { try { return a.name + 1.5; } catch { return 0; } } f({})")
        self.assertRegex(printed, r'Parameter count 2\n(?s:.*) 31 E> .* GetNamedProperty a0, \[0:"name"\]')
        self.assertRegex(printed, r'Constant pool \(size = 2\)\n +0: "name"\n +1: 1.5\n'
                                  r"Handler Table .*\n.*\n  \( +0, +\d+\)  -> +\d+\n")


class Feedback(CommandTest):
    def test_every_kind_of_site(self) -> None:
        source = "function f(o, g) { return [o.x + 1, g(), {y: Math}]; }" \
                 "f({x: 1.5}, Date); f({z: 0, x: ''}, Date); quit()"
        for tiers in TIER_SETS:
            printed = self.output(tiers, "--print-feedback", "--print-filter=f", "-e", source)
            self.assertRegex(printed, r"=> polymorphic\n.*\{x\} .x: load in-object.*\n.*\{z, x\} .x: .*\n"
                                      r".*=> number, string\n.*=> monomorphic, calls Date, count 2\n"
                                      r'.*"Math".*=> monomorphic\n.*=> 0x\w+ \{y\}\n.*=> PACKED_ANY\n')

    def test_a_watchpoint_empties_a_site(self) -> None:
        printed = self.output("--trace-ic", "--print-filter=f", "-e",
                              "class A { m() {} } function f(a) { a.m; } f(new A); A.prototype.m = 1")
        self.assertEqual(re.findall(r"\w+ -> \w+", printed),
                         ["uninitialized -> monomorphic", "monomorphic -> uninitialized"])

    def test_spaces_have_the_names_of_the_event_log(self) -> None:
        source = "var all = [{}, 'atom', new Array(1e5).join('ab')]; for (const x of all) %DebugPrint(x);" \
                 "gc(); gc(); for (const x of all) %DebugPrint(x)"
        for collector in set(COLLECTORS) - {"nogc"}:
            with self.subTest(collector):
                printed = self.output(NATIVES, "--expose-gc", f"--gc={collector}", "--events=log.jsonl",
                                      "-e", source)
                spaces = next(event["spaces"] for event in self.read_events() if "spaces" in event)
                named = re.findall(r"\] in (.*) space", printed)
                self.assertEqual([name in spaces for name in named], [True] * 6, named)


class Compilers(CommandTest):
    def printed(self, *flags: str) -> str:
        return self.output(NATIVES, "--gc=scavenger", *flags, self.write("hot.js", OPTIMIZED))

    def test_traces_give_reasons_and_positions(self) -> None:
        printed = self.printed("--trace-opt", "--trace-inlining", "--trace-deopt")
        for pattern in (r"\[inlining square into hot \(hot.js:6:42\), depth 1, reason: ",
                        r"\[not inlining kept into hot \(hot.js:7:18\), reason: %NeverOptimizeFunction",
                        r"\[compiled hot \(hot.js:4:1\), optimizing code \d+, reason: %OptimizeFunction",
                        r"\[deoptimizing hot .* at 7:\d+, reason: wrong shape"):
            self.assertRegex(printed, pattern)

    def test_code_is_annotated(self) -> None:
        optimized = self.printed("--print-opt-code", "--print-filter=hot")
        for pattern in (r"; hot.js:2: function square.*\n.*; @\d+ Mul a0.*inlined",
                        r"\bimul\b", r"call .*; kept\n",
                        r"; write barrier: object-logging\n", r"; heap_barrier\n",
                        r"; deopt exit of n\d+, reason: wrong shape.*\n.*call .*; stub deoptimize"):
            self.assertRegex(optimized, pattern)
        baseline = self.printed("--print-code", "--print-filter=hot", "--tiers=baseline", "--tiering=v8")
        for pattern in (r"; hot.js:7: holder.list = ", r'; @\d+ SetNamedProperty a0, \[\d:"list"\]',
                        r"; write barrier", r"; vm.stack_limit\n"):
            self.assertRegex(baseline, pattern)
        self.assertEqual(set(re.findall(r"--- baseline code \d+ for (\w+)", baseline)), {"hot"})

    def test_graph_after_chosen_passes(self) -> None:
        printed = self.printed("--print-ir=@(building|ranges)", "--print-filter=hot")
        self.assertEqual(re.findall(r"--- graph \d+ of hot \(hot.js:4:1\) after (\w+)", printed),
                         ["building", "ranges"])
        self.assertIn("unboxing, escape", self.error(2, "--print-ir=nothing", "-e", "1"))

    def test_graphviz_draws_the_graph(self) -> None:
        name = self.write('"a\\N&lt;.js', OPTIMIZED)
        flags = [NATIVES, "--print-ir=ranges", "--print-filter=hot", name]
        drawn = self.expect(0, "dot", "-Tsvg", stdin=self.output("--print-ir-format=dot", *flags))
        self.assertEqual(drawn.stderr, "")
        svg = ElementTree.fromstring(drawn.stdout)
        texts = [" ".join((text.text or "").split()) for text in svg.iterfind(".//{*}text")]
        self.assertIn(f"of hot ({name}:4:1) after ranges", texts[0])
        listing = self.output(*flags)
        blocks = re.findall(r"^b\d+.*", listing, re.M)
        self.assertCountEqual([text for text in texts if re.match(r"b\d", text)], blocks)
        self.assertEqual(len(svg.findall(".//{*}g[@class='edge']")),
                         sum(block.partition(" to")[2].count("b") for block in blocks))
        self.assertTrue(any("Int32Mul" in text for text in texts))


class Together(CommandTest):
    def test_gc_lines_have_the_form_of_v8s(self) -> None:
        printed = self.output("--trace-gc", "--expose-gc", "--gc=orinoco", "-e", "gc({type: 'minor'}); gc()")
        line = r"^\[\d+:0x\w+\] +\d+ ms: (\S+) [\d.]+ \([\d.]+\) -> [\d.]+ \([\d.]+\) MB, [\d.]+ / 0.00 ms " \
               r"\(average mu = [\d.]+, current mu = [\d.]+\) requested;"
        self.assertEqual(re.findall(line, printed, re.M), ["Scavenge", "Mark-Compact"])

    def test_looking_changes_no_answer(self) -> None:
        files = [str(ROOT / "tests/js" / name) for name in ("harness.js", "tiers/assumptions.js")]
        flags = ["--expose-gc", "--tiering=eager", "--predictable", "--allow-natives-syntax"]
        printed = self.output(*flags, *EVERY_FLAG, *files)
        self.assertEqual(re.findall(r"^ok .*\n", printed, re.M), self.output(*flags, *files).splitlines(True))
