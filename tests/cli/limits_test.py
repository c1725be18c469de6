"""Past a limit comes an error, never a crash or a hang; and a run can always be stopped."""
import json
import signal
import subprocess
import unittest

from cli import COLLECTORS, DYNO, IS_SANITIZED, TIER_SETS, CommandTest
from runner import ROOT, Outcome


class Interrupts(CommandTest):
    def interrupt(self, number: signal.Signals, code: str, *flags: str) -> dict[str, object]:
        """Sends the signal once the program has started on `code`, and returns the log's end."""
        start = "for (let i = 0; i < 3e4; i++) this.kept = [i]; print('out'); printErr('ready');"
        command = ["env", "--default-signal", str(DYNO), "--events=log.jsonl", *flags,
                   "-e", start + code]
        with subprocess.Popen(command, cwd=self.folder, text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            assert process.stdout and process.stderr
            self.addCleanup(process.kill)
            self.assertEqual(process.stderr.readline(), "ready\n")
            with self.assertRaises(subprocess.TimeoutExpired):
                process.wait(0.05)
            process.send_signal(number)
            self.assertEqual(process.wait(120), -number)
            self.assertEqual(process.stdout.read(), "out\n")
        events = list(map(json.loads, (self.folder / "log.jsonl").read_text().splitlines()))
        end: dict[str, object] = events[-1]
        self.assertEqual((end["type"], end["status"], end["exit_status"]),
                         ("end", "interrupted", 128 + number))
        self.assertEqual(end["pauses"], sum(event["type"] == "pause" for event in events))
        return end

    def test_loops_stop_at_a_safepoint_in_every_tier(self) -> None:
        for tiers in TIER_SETS:
            with self.subTest(tiers):
                end = self.interrupt(signal.SIGINT, "for (;;);", tiers, "--tiering=eager")
                self.assertEqual(end["counters_reason"], "none were asked for")

    def test_each_signal_stops_a_program_that_collects_or_waits(self) -> None:
        self.interrupt(signal.SIGTERM, "for (;;) kept = [1, 2];", "--heap=2M")
        self.interrupt(signal.SIGHUP, "setTimeout(print, 1e7)")
        self.interrupt(signal.SIGINT, "(function f() { Promise.resolve().then(f); })()")

    def test_work_with_no_safepoint_stops_too(self) -> None:
        backtracking = "const r = /^(a+)+\\1b/; r.test('x'.repeat(9999)); r.test('a'.repeat(80))"
        for code, flag in ((backtracking, "--no-jitless"), (backtracking, "--jitless"),
                           ("read('/dev/stdin')", "--jitless")):
            with self.subTest(code, flag=flag):
                self.interrupt(signal.SIGTERM, code, flag)


@unittest.skipIf(IS_SANITIZED, "needs the ordinary allocator")
class Memory(CommandTest):
    def capped(self, status: int, mebibytes: int, *arguments: str) -> Outcome:
        return self.expect(status, "prlimit", f"--as={mebibytes << 20}", "--cpu=60", DYNO, *arguments)

    def test_runaway_program_exits_3_within_the_address_space(self) -> None:
        hog = "const all = []; for (;;) all.push(new Array(5000).fill(0));"
        for collector in COLLECTORS:
            with self.subTest(collector):
                self.assertRegex(self.capped(3, 700, f"--gc={collector}", "-e", hog).stderr,
                                 r"out of memory: .*(room|limit)")

    def test_too_few_addresses_are_named_as_the_cause(self) -> None:
        self.assertIn("ulimit -v", self.capped(2, 700, "--heap=2G", "-e", "").stderr)
        self.assertIn("address space", self.capped(3, 120, "-e", "").stderr)

    def test_code_that_does_not_fit_stays_in_a_lower_tier(self) -> None:
        self.write("many.js", """
            const body = "x = x * 3 + a[x & 1] | 0;".repeat(500), kept = [];
            for (let i = 0; i < 400; i++) kept.push(Function("x", "a", `${body} return ${i}`));
            print(kept.reduce((sum, f) => sum + f(1, [1, 2]), 0));""")
        flags = ("--gc=mark-sweep", "--heap=100M", "--flush-age=0", "--tiering=eager,baseline=0",
                 "many.js")
        self.assertIn("machine code", self.capped(3, 700, "--tiers=baseline", *flags).stderr)
        self.assertEqual(self.capped(0, 700, "--max-opt=1", *flags).stdout, "79800\n")

    def test_new_code_and_shapes_run_in_flat_memory(self) -> None:
        flags = ("--tiering=eager", "--heap=4M", str(ROOT / "tests/soak.js"))
        resident = list(map(int, self.capped(0, 2000, *flags, "--", "8000").stdout.split()))
        self.assertLess(resident[-1] - resident[3], 2048, resident)

    def test_pages_taken_ahead_of_promotion_fit_in_the_heap(self) -> None:
        churn = "const a = Array(1e5); for (let i = 0; i < 1e6; i++) a[i % 1e5] = { i, s: [i, i] }"

        def peak(prefault: str) -> int:
            self.capped(0, 2000, f"--gc=glide,nursery=4M,prefault={prefault}", "--heap=32M",
                        "--events=log.jsonl", "-e", churn)
            end = json.loads((self.folder / "log.jsonl").read_text().splitlines()[-1])
            return int(end["peak_resident_bytes"])

        self.assertLess(peak("on"), peak("off") + (8 << 20))


class Limits(CommandTest):
    def assert_all_throw(self, error: str, *cases: str) -> None:
        for case in cases:
            with self.subTest(case):
                code = f"const N = 150000; try {{ {case} }} catch (error) {{ write(error.name) }}"
                outcome = self.expect(0, "prlimit", "--cpu=60", DYNO, "--heap=256M", "-e", code)
                self.assertEqual(outcome.stdout, error)

    def test_nesting(self) -> None:
        self.assert_all_throw(
            "RangeError", "eval('Object' + '.constructor'.repeat(N))", "eval('try {'.repeat(N))",
            "eval('class A extends ('.repeat(N))", "eval('function f() {'.repeat(N))",
            "JSON.parse('['.repeat(N) + ']'.repeat(N), (key, value) => value)",
            "const o = { toJSON: () => [o] }; JSON.stringify(o)",
            "const a = []; a[0] = a; a.flat(Infinity)")
        self.assert_all_throw("SyntaxError", "RegExp('('.repeat(401) + ')'.repeat(401))",
                              "RegExp('['.repeat(401) + ']'.repeat(401), 'v')",
                              "RegExp('(a)'.repeat(32768))")

    def test_sizes(self) -> None:
        self.assert_all_throw(
            "RangeError", "'a'.repeat(2 ** 29 - 23)", "for (let s = 'a'; ;) s += s",
            "Array(2 ** 32 - 1).join('ab')", "JSON.stringify(Array(2 ** 32 - 1))", "Array(2 ** 32)",
            "Array(2 ** 32 - 1).push(1)", "new ArrayBuffer(2 ** 32)", "1n << 2n ** 30n",
            "3n ** 2n ** 31n", "Math.max(...Array(250001))", "Math.max.apply(0, { length: 2 ** 32 })",
            "/^(?:(a)|b)*$/.test('ab'.repeat(3e7))")
        self.assert_all_throw("SyntaxError", "eval(`Object(${'0,'.repeat(65536)})`)",
                              "Function(Array.from(Array(32001), (_, i) => 'p' + i), '')")

    def test_recursion_through_builtins(self) -> None:
        self.assert_all_throw(
            "RangeError", "const o = { toString: () => `${o}` }; `${o}`",
            "const o = { toJSON: () => JSON.stringify(o) }; JSON.stringify(o)",
            "const p = new Proxy({}, { get: () => p.x }); p.x",
            "let p = {}; for (let i = 0; i < N; i++) p = new Proxy(p, {}); p.x",
            "(function f() { [1, 2].sort(f); })()", "(function f() { 'a'.replace(/a/, f); })()",
            "(function f() { eval('f()'); })()", "(function* g() { yield* g(); })().next()",
            "class A { x = new A(); } new A()")

    def test_endless_prototype_chains(self) -> None:
        cycle = "const o = {}; Object.setPrototypeOf(o, new Proxy(o, {})); "
        walks = ("o.x", "o instanceof Array", "for (const key in o);", "[].isPrototypeOf(o)",
                 "({}).__lookupGetter__.call(o, 'x')")
        self.assert_all_throw("RangeError", *(cycle + walk for walk in walks))

    def test_what_real_programs_need_is_below_the_limits(self) -> None:
        self.assertEqual(self.output("-e", """
            const depth = n => n && depth(n - 1) + 1;
            print(depth(20000), eval('('.repeat(500) + 1 + ')'.repeat(500)),
                  Math.max(...Array(250000).keys()), RegExp('('.repeat(399) + ')'.repeat(399)).test(''),
                  JSON.stringify(JSON.parse('['.repeat(1e5) + ']'.repeat(1e5))).length)"""),
                         "20000 1 249999 true 200000\n")
