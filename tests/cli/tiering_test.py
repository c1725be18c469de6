"""Tiering policies in the engine, replay, and --predictable."""
import json
import re
from typing import Any

from cli import COLLECTORS, DYNO, LAB, CommandTest, Event
from runner import list_plugins

POLICIES = [name for name in list_plugins([str(DYNO)], "--tiering") if name != "replay"]

# It has hot calls, a hot loop, garbage that survives, and a change of types.
MIXED = """
    function add(a, b) { return a + b; }
    function pair(i) { return { left: [i], right: add(i, 1) }; }
    function fill(kept, count) { for (let i = 0; i < count; i++) kept[i % 5000] = pair(i); }
    const kept = [];
    let total = 0;
    for (let round = 0; round < 4; round++) fill(kept, 20000);
    for (let i = 0; i < 90000; i++) total = add(total, i < 70000 ? 1 : 0.5);
    print(total, kept[7].right);"""


def without_times(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: without_times(member) for key, member in value.items()
            if not key.endswith("_ns") and key != "peak_resident_bytes"}


def decisions(events: list[Event]) -> list[tuple[str, str, bool]]:
    return [(event["function"], event["tier"], event["osr"]) for event in events
            if event["type"] == "compile" and event["reason"] != "feedback changed"]


class Policies(CommandTest):
    def first_call(self, policy: str, tier: str, source: str = "function f(x) { return x + 1; }") -> int:
        """The call of `f` at which the policy asks for the tier."""
        self.output(f"--tiering={policy}", "--predictable", "--record-decisions=d",
                    "--tiers=interpreter,baseline,optimizing,inlining=off",
                    "-e", source + "for (var i = 0; i < 9000; i++) f(i);")
        lines = [line.split() for line in (self.folder / "d").read_text().splitlines()]
        return next(int(line[2]) for line in lines if line[:2] == [tier, "1"])

    def test_published_thresholds(self) -> None:
        self.assertEqual((self.first_call("v8", "baseline"), self.first_call("v8", "optimize")), (8, 408))
        # 500 points at 15 a call. The factor for so small a function is between 0.9 and 1.1.
        self.assertEqual(self.first_call("jsc", "baseline"), 34)
        self.assertIn(self.first_call("jsc", "optimize") - 34, range(60, 74))
        # The first checks past 200 calls, and past 5,000 more.
        self.assertEqual(self.first_call("hotspot", "baseline"), 256)
        self.assertEqual(self.first_call("hotspot", "optimize"), 256 + 5 * 1024)

    def test_a_function_with_loop_code_is_compiled_whole_at_its_next_call(self) -> None:
        source = "function f() { for (let i = 0; i < 200000; i++); }"
        for policy in ("hotspot", "jsc", "v8"):
            for calls, expected in (("f()", [True]), ("f(), f(), f()", [True, False])):
                events = self.events(0, f"--tiering={policy}", "--predictable", "-e", source + calls)
                self.assertEqual([osr for name, tier, osr in decisions(events)
                                  if (name, tier) == ("f", "optimizing")], expected, policy)

    def test_hotspot_compiles_a_running_loop_first(self) -> None:
        events = self.events(0, "--tiering=hotspot,min-calls=100,steps=40000", "--predictable",
                             "--tiers=interpreter,baseline,optimizing,filter=f", "-e",
                             "function f(n) { while (n--); } for (let i = 0; i < 400; i++) f(1); f(1e5);")
        self.assertEqual([osr for _, tier, osr in decisions(events) if tier == "optimizing"][0], True)

    def test_payback_prices_rise_with_demand(self) -> None:
        self.output("--predictable", "--record-decisions=d", "-e", "for (let n = 0; n < 100; n++) {"
                    "const f = Function('x', `return x + ${n}`); for (let i = 0; i < 500; i++) f(i); }")
        lines = [line.split() for line in (self.folder / "d").read_text().splitlines()]
        calls = [int(line[2]) for line in lines if line[0] == "baseline" and line[1] != "0"]
        self.assertEqual((len(calls), calls), (100, sorted(calls)))
        self.assertGreater(calls[-1], 2 * calls[0])

    def test_jsc_keeps_code_through_exits(self) -> None:
        events = self.events(0, "--tiering=jsc", "--predictable",
                             "--tiers=interpreter,optimizing,inlining=off", "-e",
                             "function f(x) { return x + 1; }"
                             "var a = Array(300).fill(1, 0, 150).fill('', 150);"
                             "Array.from(a, f)")
        kinds = [event["type"] for event in events if event.get("function") == "f"]
        self.assertEqual(kinds, ["compile"] + 100 * ["deopt"] + ["discard"])

    def test_the_timer_finds_a_running_loop(self) -> None:
        events = self.events(0, "--tiering=cost-benefit", "--allow-natives-syntax", "-e",
                             "(function f() { while (!(%GetOptimizationStatus(f) & 1 << 11)); })()")
        self.assertIn(("f", "optimizing", True), decisions(events))

    def test_random_follows_its_seed(self) -> None:
        self.assertEqual(len({self.first_call(f"random,seed={seed},skip=0,steps=1000", "baseline")
                              for seed in (1, 2, 1)}), 2)


class Predictable(CommandTest):
    def check(self, *flags: str) -> None:
        logs = [[without_times(event) for event in
                 self.events(0, "--predictable", "--max-semi-space-size=1", "--initial-old-space-size=1",
                             *flags,
                             self.write("mixed.js", MIXED))[1:]] for _ in range(2)]
        self.assertEqual(json.dumps(logs[0], indent=0), json.dumps(logs[1], indent=0), flags)
        self.assertIn("optimizing", [event.get("tier") for event in logs[0]], flags)
        self.assertEqual(logs[0][-1]["collections"] > 0, "--gc=nogc" not in flags, flags)

    def test_every_collector_and_tiering_policy(self) -> None:
        for collector in COLLECTORS:
            for policy in POLICIES:
                self.check(f"--gc={collector}", f"--tiering={policy}")

    def test_every_other_policy(self) -> None:
        for flag in ("--heap-policy", "--promotion"):
            for policy in list_plugins([str(DYNO)], flag):
                self.check(f"{flag}={policy}", *["--heap=8M"] * (policy == "fixed"))


class Replay(CommandTest):
    def test_repeats_each_policy_under_another_collector(self) -> None:
        self.write("mixed.js", MIXED)
        for policy in POLICIES:
            with self.subTest(policy):
                recorded = self.events(0, f"--tiering={policy}", "--predictable", "--record-decisions=d",
                                       "mixed.js")
                replayed = self.events(0, "--tiering=replay,file=d", "--gc=immix", "mixed.js")
                self.assertEqual(sorted(decisions(replayed)), sorted(decisions(recorded)))

    def test_makes_background_compilation_repeatable(self) -> None:
        self.output("--record-decisions=d", self.write("mixed.js", MIXED))
        self.write("d", b"\xef\xbb\xbf" + (self.folder / "d").read_bytes().replace(b"\n", b"\r\n"))
        runs = [decisions(self.events(0, "--tiering=replay,file=d", f"--gc={collector}", "mixed.js"))
                for collector in ("semispace", "concurrent")]
        self.assertEqual(runs[0], runs[1])
        self.assertIn("optimizing", [tier for _, tier, _ in runs[0]])

    def test_fails_on_another_program_unless_that_is_tolerated(self) -> None:
        self.output("--record-decisions=d", "-e", "1")
        self.assertRegex(self.error(2, "--tiering=replay,file=d", self.write("mixed.js", MIXED)),
                         r"mixed.js:\d+:\d+\) is hot, but not in d: the program or Dyno has changed")
        self.assertEqual(decisions(self.events(0, "--tiering=replay,file=d,tolerate=0", "-e", MIXED)), [])

    def test_fails_if_one_script_has_changed(self) -> None:
        other = "function g(x) { return x * 2; } for (let i = 0; i < 9000; i++) g(i);"
        files = self.write("mixed.js", MIXED), self.write("other.js", other)
        self.output("--record-decisions=d", *files)
        for edited, words in ((other + " ", "is hot"), (other.replace("* 2", "* 3"), "is hot"),
                              (other.replace("9000", "0009"), "of which 2 never ran"),
                              (other.replace("9000", "9") + "quit(0)", "of which 2 never ran")):
            self.write("other.js", edited)
            self.assertIn(words, self.error(2, "--tiering=replay,file=d", "--events=log.jsonl", *files))
            self.assertEqual(self.read_events(2)[-1]["status"], "bad-usage")

    def test_accepts_moved_scripts_cold_additions_and_files_without_hashes(self) -> None:
        recorded = decisions(self.events(0, "--predictable", "--record-decisions=d",
                                         self.write("a.js", MIXED)))
        first_version = (self.folder / "d").read_text().replace("decisions 2", "decisions 1")
        self.write("old", re.sub(r"(?m)^(start \d+ \d+) \d+$|^end$", r"\1", first_version))
        for file in ("d", "old"):
            replayed = self.events(0, f"--tiering=replay,file={file}", self.write("moved.js", MIXED),
                                   "-e", "for (let i = 0; i < 100; i++) (() => i)();")
            self.assertEqual(sorted(decisions(replayed)), sorted(recorded))

    def test_refuses_a_file_that_was_cut_short(self) -> None:
        self.output("--predictable", "--record-decisions=d", self.write("mixed.js", MIXED))
        whole = (self.folder / "d").read_text()
        self.write("d", whole[:whole.rindex("\noptimize") + 1])
        self.assertIn("d is cut short", self.error(2, "--tiering=replay,file=d", "mixed.js"))

    def test_the_lab_reports_a_stale_file(self) -> None:
        self.output("--record-decisions=d", self.write("mixed.js", MIXED))
        command = LAB, "run", "mixed.js", f"--tiering=replay,file={self.folder / 'd'}", "--invocations=1"
        self.expect(0, *command, "--out=fresh")
        self.write("mixed.js", MIXED + "// Edited.")
        self.expect(1, *command, "--out=stale")
        self.assertRegex((self.folder / "stale/runs.csv").read_text(), ",error,.*is hot, but not in")

    def test_refusals(self) -> None:
        self.write("bad", "dyno decisions 1\nstart 5 1\noptimize 1 2 3\n")
        for flag, words in {"--tiering=replay": "give file=FILE",
                            "--tiering=replay,file=none": "cannot read none",
                            "--tiering=replay,file=bad": "bad:3:",
                            "--record-decisions=no/d": "cannot write no/d",
                            "--record-run=/dev/full": "No space"}.items():
            self.assertIn(words, self.error(2, flag, "-e", "1"))
