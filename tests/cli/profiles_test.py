"""Each kind of profile is read by an outside tool, which must find what the script has planted."""
import json
import os
import re
import signal
import subprocess
import threading
from collections import Counter
from pathlib import Path
from typing import Any

from cli import COLLECTORS, DYNO, LAB, CommandTest
from runner import install_npm_packages

READERS = {"speedscope": "1.25.0", "heap-snapshot-toolkit": "1.1.3", "@paulirish/trace_engine": "0.0.72"}
READERS_FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dyno/readers"
INSTALLING = threading.Lock()
TIERS = ("interpreter", "baseline", "optimizing")

# Nearly all of the time is on line 2, under a builtin that C calls back from.
HOT = """function mix(x) {
  x = x * 31 % 1000003; x = x * 37 % 1000033; x = x * 41 % 1000037; x = x * 43 % 1000039; return x + 1;
}
function spin() { let x = 1; for (let i = 0; i < 20000; i++) x = mix(x); return x; }
function outer() { return "a".replace(/a/, spin); }
for (const end = performance.now() + 150, turns = [0]; performance.now() < end || turns[0]++ < 40;) outer();
"""

LEAK = """class Leaked { constructor(index) { this.index = index; this.text = "item " + index; } }
class Passing { constructor(index) { this.index = index; } }
const registry = { entries: [] };
let latest;
function keep(index) { registry.entries.push(new Leaked(index)); }
function drop(index) { latest = new Passing(index); }
function work(count) { for (let i = 0; i < count; i++) { keep(i); for (let j = 0; j < 9; j++) drop(j); } }
"""


class ProfileTest(CommandTest):
    def read(self, reader: str, *files: str) -> Any:
        with INSTALLING:
            install_npm_packages(READERS_FOLDER, READERS)
        script = Path(__file__).with_name("readers.mjs")
        outcome = self.expect(0, "node", script, READERS_FOLDER / "node_modules", reader, *files)
        return json.loads(outcome.stdout)

    def load(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())


def heaviest(stacks: dict[str, float], containing: str = "") -> list[str]:
    return max((stack for stack in stacks if containing in stack), key=stacks.__getitem__).split(";")


class CpuProfile(ProfileTest):
    def test_speedscope_shows_the_hot_function_in_each_tier(self) -> None:
        self.write("hot.js", HOT)
        for level, tier in enumerate(TIERS):
            self.output(f"--cpu-prof-name={tier}.cpuprofile", f"--max-opt={level}", "--predictable", "hot.js")
        for tier, [profile] in zip(TIERS, self.read("speedscope", *(f"{tier}.cpuprofile" for tier in TIERS))):
            with self.subTest(tier):
                stack = heaviest(profile["stacks"], "mix [")
                inlined = ", inlined" if tier == "optimizing" else ""
                self.assertRegex(";".join(stack), rf"^main \[C\];.*;\(anonymous\) \[\w+\];outer \[[^;]*\];"
                                                  rf"(\w+ \[C\];)+spin \[{tier}\];mix \[{tier}{inlined}\]")
                self.assertRegex(";".join(stack), r"outer.*replace\w* \[C\].*spin")

    def test_devtools_shows_the_hot_line(self) -> None:
        self.write("hot.js", HOT)
        message = self.error(0, "--cpu-prof", "--cpu-prof-interval=500", "--predictable", "hot.js")
        [path] = self.folder.glob("dyno-*.cpuprofile")
        self.assertIn(path.name, message)
        nodes = self.read("devtools-profile", path.name)
        hot = max(nodes, key=lambda node: float(node["self"]) * ("[optimizing" in node["name"]))
        self.assertEqual((hot["name"], hot["url"], hot["line"]),
                         ("mix [optimizing, inlined]", f"file://{self.folder}/hot.js", 1))
        self.assertEqual(max(hot["lines"], key=lambda line: int(line["ticks"]))["line"], 2)

    def test_any_instruction_may_be_sampled(self) -> None:
        self.write("busy.js", """
            function* numbers(count) { for (let i = 0; i < count; i++) yield i; }
            function fail(depth) { if (depth) return 1 + fail(depth - 1); throw depth; }
            const bound = ((a, b, c) => a + b + (c ?? 0)).bind(null, 1);
            const proxy = new Proxy(bound, {});
            let total = 0;
            for (let turn = 0; turn < 150; turn++) {
              try { fail(300); } catch { total++; }
              total += [...numbers(50)].sort((a, b) => b - a).map(bound).reduce((a, b) => proxy(a, b) % 99);
              total += eval(`(x => x + ${turn})`)(/(a|b)+c/.exec("ab".repeat(40) + "c").index);
            }
            print(total);""")
        expected = self.output("busy.js")
        profilers = "--cpu-prof-name=p", "--cpu-prof-interval=100", "--heap-prof-name=h", "--time-tiers"
        for flags in "--jitless", "--tiering=eager --deopt-stress=40", "--gc=semispace --gc-stress=900":
            with self.subTest(flags):
                self.assertEqual(self.output(*profilers, *flags.split(), "busy.js"), expected)
                profile = self.load("p")
                hits = Counter({node["id"]: node["hitCount"] for node in profile["nodes"]})
                self.assertEqual(Counter(profile["samples"]), hits)

    def test_every_ending_leaves_a_profile(self) -> None:
        odd_name = r"""Object.values({
            "a\"\n\ud800"() { for (const end = Date.now() + 99; Date.now() < end;); } })[0]();"""
        for status, ending in (1, "throw 1"), (7, "quit(7)"), (3, "for (const all = [];;) all.push({})"):
            self.error(status, "--cpu-prof-name=p", "--cpu-prof-interval=100", "--heap=8M",
                       "-e", odd_name + ending)
            self.assertIn('a"\n', [node["callFrame"]["functionName"][:3] for node in self.load("p")["nodes"]])

    def test_interrupted_in_a_regular_expression(self) -> None:
        code = 'printErr("started"); function stuck() { /(a*)*\\1b/.test("a".repeat(60)); } stuck()'
        with subprocess.Popen([DYNO, "--cpu-prof-name=p", "-e", code], cwd=self.folder,
                              stderr=subprocess.PIPE) as process:
            assert process.stderr
            process.stderr.readline()
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.load("p")["nodes"][0]["callFrame"]["functionName"], "(root)")

    def test_bad_files_and_values(self) -> None:
        for flag in "--cpu-prof-name", "--heap-prof-name":
            outcome = self.expect(2, DYNO, f"{flag}=missing/p", "-e", "print('ran')")
            self.assertRegex(outcome.stderr, "cannot write the .* profile missing/p: No such file")
            self.assertEqual(outcome.stdout, "")
            self.assertIn("No space left", self.error(2, f"{flag}=/dev/full", "-e", ""))
        self.assertIn("cpu-prof-interval", self.error(2, "--cpu-prof-interval=1", "-e", ""))
        self.assertIn("heap-prof-interval", self.error(2, "--heap-prof-interval=0", "-e", ""))


class Crash(ProfileTest):
    def test_the_mixed_stack_is_printed(self) -> None:
        self.write("crash.js", """function inner(waits) {
              (waits ? printErr : Boolean)("waiting"); return Atomics.wait(cell, 0, waits ? 0 : 1, 60000); }
            function middle(waits) { return inner(waits) + 1; }
            const cell = new Int32Array(new SharedArrayBuffer(4));
            for (let i = 0; i < 20000; i++) middle(false);
            "a".replace(/a/, function callback() { return middle(true); });""")
        for level, tier in enumerate(TIERS):
            command = [str(DYNO), f"--max-opt={level}", "--predictable", "crash.js"]
            with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as process:
                assert process.stderr
                process.stderr.readline()
                while Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2][0] != "S":
                    self.assertIsNone(process.poll())
                process.send_signal(signal.SIGABRT)
                report = process.stderr.read()
                self.assertEqual(process.wait(), -signal.SIGABRT)
                self.assertRegex(report, r"(?s)^dyno: crashed with SIGABRT\n.*wait.*\[C\]\n"
                                         r"    at inner \(crash.js:2\) \[\w+(, inlined)?\]\n"
                                         r"    at middle \(crash.js:3\) \[\w+\]\n"
                                         r"    at callback \(crash.js:6\) \[interpreter\]\n"
                                         r".*replace.*\[C\]\n    at \(anonymous\) \(crash.js:6\).*at main ")


class Perf(ProfileTest):
    def test_perf_names_and_annotates_generated_code(self) -> None:
        self.write("hot.js", HOT)
        perf = ["perf", "--buildid-dir", str(self.folder / "cache")]
        self.expect(0, *perf, "record", "-q", "-e", "cpu-clock:u", "-k", "mono", "--no-bpf-event",
                    "-o", "raw", DYNO, "--perf-prof", "--predictable", "hot.js")
        [dump] = self.folder.glob("jit-*.dump")
        self.addCleanup(os.remove, f"/tmp/perf-{dump.stem[4:]}.map")
        self.expect(0, *perf, "inject", "--jit", "-i", "raw", "-o", "injected")
        name = f"optimizing:spin ({self.folder}/hot.js:4:1)"
        for data in "raw", "injected":
            report = self.expect(0, *perf, "report", "-q", "--stdio", "--sort=symbol", "-i", data).stdout
            self.assertIn(name, next(line for line in report.splitlines() if "hot.js" in line))
        listing = self.expect(0, *perf, "annotate", "--stdio", "-l", "-i", "injected", "-s", name).stdout
        # By line, since which one instruction gets the most samples is a matter of chance.
        totals = re.findall(r"(?m)^ +(\d+\.\d\d) +(hot\.js:\d+)$", listing)
        self.assertEqual(max(totals, key=lambda total: float(total[0]))[1], "hot.js:2")
        self.assertRegex(listing, r"\bimul\b")


class HeapSnapshot(ProfileTest):
    def test_devtools_finds_the_leak_and_what_holds_it(self) -> None:
        self.write("leak.js", LEAK + """
            class Captured {} class Annotation {} class Forgotten {} class Sparse {}
            globalThis.getter = (() => { const secret = new Captured(); return () => secret; })();
            const notes = (() => new WeakMap([[registry, new Annotation()], [{}, new Forgotten()]]))();
            const table = { 1e9: new Sparse() }, bytes = new ArrayBuffer(1 << 20);
            const odd = { "\\"\\n\\0\\ud800": "x".repeat(5000) + registry, [Symbol()]: Symbol() };
            work(1000); dyno.writeHeapSnapshot(arguments[0] + "-1");
            work(500); print(dyno.writeHeapSnapshot(arguments[0] + "-2"));""")
        for collector in COLLECTORS:
            self.assertEqual(self.output(f"--gc={collector}", "--verify-heap", "leak.js", "--", collector),
                             f"{collector}-2\n")
        snapshots = self.read("devtools-heap", *(f"{name}-{n}" for name in COLLECTORS for n in (1, 2)))
        for collector, second in zip(COLLECTORS, snapshots[1::2]):
            with self.subTest(collector):
                classes = second["classes"]
                self.assertEqual((classes["Leaked"]["count"], classes["Passing"]["count"]), (1500, 1))
                self.assertEqual(second["gains"]["Leaked"], [500, 0])
                self.assertEqual(classes["Leaked"]["path"][:2], ["registry", "entries"])
                self.assertGreater(classes["Leaked"]["retained"], classes["Leaked"]["self"])
                self.assertEqual(classes["Captured"]["path"], ["getter", "context", "secret"])
                self.assertEqual(classes["Annotation"]["path"], ["registry", "value in WeakMap"])
                self.assertEqual(classes["Sparse"]["path"], ["table", "1000000000"])
                self.assertGreater(classes["ArrayBuffer"]["self"], 1 << 20)
                self.assertNotIn("Forgotten", list(classes))

    def test_running_out_of_memory(self) -> None:
        self.write("leak.js", LEAK + "for (let i = 0; ; i++) keep(i);")
        runs = [(f"--gc={collector}", "--max-opt=2") for collector in COLLECTORS]
        runs += [("--gc=nogc", "--max-opt=0"), ("--gc=nogc", "--max-opt=1")]
        for index, flags in enumerate(runs):
            self.error(3, f"--heap-snapshot-name={index}", "--heap=1500K", *flags, "leak.js")
        for flags, snapshot in zip(runs, self.read("devtools-heap", *map(str, range(len(runs))))):
            with self.subTest(flags):
                classes = snapshot["classes"]
                self.assertGreater(classes["Leaked"]["count"], 1000)
                self.assertEqual(max(classes, key=lambda name: int(classes[name]["self"])), "Leaked")

    def test_names_and_errors(self) -> None:
        names = self.output("-e", "print(dyno.writeHeapSnapshot(), dyno.writeHeapSnapshot())").split()
        self.assertEqual(names, sorted(path.name for path in self.folder.glob("dyno-*.heapsnapshot")))
        self.assertIn("TypeError", self.error(1, "-e", "dyno.writeHeapSnapshot(1)"))
        self.assertIn("cannot write no/s: No such", self.error(1, "-e", "dyno.writeHeapSnapshot('no/s')"))
        self.assertIn("No space left", self.error(1, "-e", "dyno.writeHeapSnapshot('/dev/full')"))


class AllocationProfile(ProfileTest):
    def sites(self, *flags: str) -> dict[str, Any]:
        """The sites of `new Leaked` and `new Passing`."""
        self.error(0, "--heap-prof-name=p.heapprofile", "--expose-gc", *flags, "leak.js")
        return {site["function"]: site for site in reversed(self.load("p.heapprofile")["sites"])
                if site["kind"] == "Object"}

    def test_counts_are_exact_in_every_tier_and_collector(self) -> None:
        self.write("leak.js", LEAK + "work(1000); latest = null; gc(); gc();")
        tiers = ["--max-opt=0", "--tiers=baseline", "--tiering=eager"]
        runs = [(f"--gc={collector}", tiers[index % 3]) for index, collector in enumerate(COLLECTORS)]
        for flags in runs + [(flag,) for flag in tiers]:
            with self.subTest(flags):
                sites = self.sites("--heap-prof-interval=1", "--verify-heap", "--predictable", *flags)
                kept, dropped = sites["keep"], sites["drop"]
                self.assertEqual([(site["line"], site["cells"]) for site in (kept, dropped)],
                                 [(5, 1000), (6, 9000)])
                self.assertEqual((kept["live_bytes"], dropped["live_bytes"]), (kept["allocated_bytes"], 0))
                collects = flags[0] != "--gc=nogc"
                self.assertEqual(kept["survived_twice_bytes"], kept["allocated_bytes"] * collects)
                self.assertLess(dropped["survived_bytes"], dropped["allocated_bytes"] / 20)

    def test_samples_estimate_the_truth(self) -> None:
        self.write("leak.js", LEAK + "work(50000);")
        for collector in COLLECTORS:
            with self.subTest(collector):
                sites = self.sites("--heap-prof-interval=2K", "--predictable", f"--gc={collector}")
                self.assertAlmostEqual(sites["keep"]["cells"] / 50000, 1, delta=0.15)
                self.assertAlmostEqual(sites["drop"]["cells"] / 450000, 1, delta=0.05)
                self.assertEqual(sites["keep"]["live_bytes"], sites["keep"]["allocated_bytes"])

    def test_speedscope_shows_the_leak(self) -> None:
        self.write("leak.js", LEAK + """function hoard() { return new ArrayBuffer(3e6); }
                                        work(50000); const big = hoard();""")
        for shown in "allocated", "live":
            table = self.error(0, f"--heap-prof-name={shown}.heapprofile", f"--heap-prof-shows={shown}",
                               "--heap-prof-interval=8K", "--predictable", "leak.js")
        self.assertRegex(table.splitlines()[1], r" 2930 .* 2930 +ArrayBuffer in hoard \(.*leak.js:8:")
        [allocated], [live] = self.read("speedscope", "allocated.heapprofile", "live.heapprofile")
        self.assertEqual(heaviest(allocated["stacks"])[-2:],
                         ["work [optimizing]", "drop [optimizing, inlined]"])
        self.assertEqual(heaviest(live["stacks"])[-1], "hoard [interpreter]")
        self.assertIn("keep [optimizing, inlined]", heaviest(live["stacks"], "work"))


class Trace(ProfileTest):
    def test_speedscope_shows_a_track_for_each_thread(self) -> None:
        self.write("hot.js", "dyno.beginIteration();" + HOT + LEAK + "work(200000); dyno.endIteration();")
        events = self.events(0, "--gc=concurrent", "hot.js")
        self.assertEqual(self.expect(0, LAB, "trace", "log.jsonl").stdout, "log.trace.json\n")
        [profiles] = self.read("speedscope", "log.trace.json")
        tracks = {re.sub(r".*, (\S+) \(tid.*", r"\1", profile["name"]):
                  {re.sub(r" \{[^;]*", "", stack): time for stack, time in profile["stacks"].items()}
                  for profile in profiles}
        threads = {event["thread"] for event in events if event["type"] == "task"}
        self.assertEqual(set(tracks), threads | {"JavaScript"})
        self.assertIn("compile spin [optimizing]", tracks["dyno-compiler"])
        self.assertIn("run;iteration 0;compile mix [baseline]", tracks["JavaScript"])
        self.assertIn("run;iteration 0;step pause", tracks["JavaScript"])
        trace = self.load("log.trace.json")["traceEvents"]
        self.assertEqual([round(event["dur"] * 1000) for event in trace if event["cat"] == "pause"],
                         [event["duration_ns"] for event in events if event["type"] == "pause"])

    def test_odd_and_bad_logs(self) -> None:
        self.events(0, "--expose-gc", "-e", "gc()")
        log = (self.folder / "log.jsonl").read_bytes()
        self.write("cut.jsonl", b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n")[:-20])
        self.expect(0, LAB, "trace", "cut.jsonl", "--out", "cut.json")
        self.assertIn("full pause", [event["name"] for event in self.load("cut.json")["traceEvents"]])
        self.write("broken.jsonl", log.replace(b"\n", b"\n?", 1))
        self.write("script.js", "print(1)")
        cases = {"broken.jsonl": "line 2 of broken.jsonl is not a record", "script.js": "not an event log",
                 "missing": "cannot read missing", "": "takes one",
                 "log.jsonl --out=./log.jsonl": "would replace"}
        for arguments, message in cases.items():
            self.assertIn(message, self.expect(2, LAB, "trace", *arguments.split()).stderr)
        self.assertEqual(list(self.folder.glob("*trace*")), [])
