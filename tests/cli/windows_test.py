"""What the lab's figures are of, and what it says where they are missing or rest on too little."""
import json
import random
import re
from pathlib import Path

from cli import LAB, Event
from cli.analysis_test import MS, START, AnalysisTest, Run, collection
from cli.lab_test import CHURN, QUICK

# Each of its iterations is one collection. Its set-up has five, of a heap that is then dropped.
COLLECTS = """
    class Benchmark {
      constructor() {
        const large = Array.from({ length: 100000 }, () => ({}));
        for (let i = 0; i < 5; i++) gc();
      }
      runIteration() { gc(); }
    }"""


def iterated(*spans: tuple[float, float], pauses: list[tuple[float, float]], background: float = 0) -> Run:
    """Its iterations are (start, length), on one thread beside the collector's."""
    events: list[Event] = [{"type": "iteration", "index": index, "start_ns": START + round(start * MS),
                            "duration_ns": round(length * MS), "cpu_ns": round((length + background) * MS),
                            "background_collector_cpu_ns": round(background * MS)}
                           for index, (start, length) in enumerate(spans)]
    return Run([length for _, length in spans], pauses, wall=200, cpu=200, events=events)


class Windows(AnalysisTest):
    def test_set_up_and_warm_up_are_beside_the_timed_iterations(self) -> None:
        self.write("e.yaml", f"benchmarks: {self.write('b.js', COLLECTS)}\ninvocations: 1\nwarmup: 2\n"
                   "flags: [--gc=semispace, --expose-gc, --heap-policy=fixed]")
        for iterations, is_warned in (4, True), (5, False):
            printed = self.expect(0, LAB, "run", "e.yaml", f"--iterations={iterations}", "--out=out").stdout
            self.assertEqual(self.column("runs.csv", "full_collections"), [iterations - 2])
            self.assertEqual(self.column("runs.csv", "process_full_collections"), [iterations + 5])
            self.assertEqual("Too few full collections" in printed, is_warned)
            (self.folder / "out").rename(self.folder / f"out{iterations}")

    def test_a_script_that_is_not_iterated_is_timed_whole(self) -> None:
        self.write("whole.js", "gc(); dyno.beginIteration(); gc(); dyno.endIteration()")
        self.expect(0, LAB, "run", "whole.js", "--gc=semispace", "--expose-gc", *QUICK)
        [row] = self.rows("summary.csv")
        self.assertEqual((row["window"], row["full_collections"], row["partial_runs"]), ("process", "2", "0"))

    def test_iterations_are_put_end_to_end(self) -> None:
        # The timed ones last 20 ms each, and their pauses meet where they are joined.
        run = iterated((60, 20), (100, 20), (150, 20), background=5,
                       pauses=[(0, 55), (65, 9), (116, 4), (130, 8), (150, 6)])
        self.expect(0, LAB, "report", self.make({"b": {"a": [run]}}, schema=2, warmup=1))
        figures = {"max_pause_ms": 6, "process_max_pause_ms": 55, "wall_overhead": 1.3333,
                   "cpu_overhead": 1.6667}
        self.assertEqual({name: self.column("summary.csv", name)[0] for name in figures}, figures)
        self.assertEqual(self.column("runs.csv", "collection_share"), [0.6667])
        curve = dict(zip(self.column("utilization.csv", "window_ms"), self.column("utilization.csv", "mmu")))
        self.assertEqual([curve[window] for window in (10, 20, 30, 50)], [0, 0.5, 0.6667, None])
        self.assertEqual(self.column("pauses.csv", "iteration"), [None, 0, 1, None, 2])
        self.assertEqual(self.column("pauses.csv", "timed"), [0, 0, 1, 0, 1])

    def test_mean_heap_is_of_the_timed_iterations(self) -> None:
        # The heap grows by 1 MiB in each millisecond.
        run = iterated((10, 10), (40, 10), (80, 10), pauses=[])
        run.events.append(collection(100, 99, 0) | {"duration_ns": 0})
        self.expect(0, LAB, "report", self.make({"b": {"a": [run]}}, schema=2, warmup=1))
        self.assertEqual([self.column("runs.csv", f"{window}mean_heap_bytes") for window in ("", "process_")],
                         [[65 << 20], [50 << 20]])

    def test_iterations_that_the_benchmark_marks_itself_are_not_taken_for_the_timed_ones(self) -> None:
        self.write("b.js", "class Benchmark { constructor() { dyno.beginIteration(); dyno.endIteration(); } "
                   "runIteration() { gc(); } }")
        printed = self.expect(0, LAB, "run", "b.js", "--expose-gc", *QUICK).stdout
        self.assertIn("its log marks 3 iterations, where 2 were run", printed)
        self.assertEqual(self.column("summary.csv", "pauses"), [None])


class Gaps(AnalysisTest):
    def test_each_kind_of_damage_is_told_by_report_publish_and_compare(self) -> None:
        self.write("churn.js", f"{CHURN} print('some output')")
        self.expect(0, LAB, "run", "churn.js", "--gc=semispace", "--heap=4M", *QUICK, "--invocations=3")
        log, output = (self.folder / f"out/raw/b0-c0-i1.{suffix}" for suffix in ("jsonl", "txt"))
        whole = log.read_text()
        self.assertNotIn("lack some figures", self.expect(0, LAB, "report", "out").stdout)
        damages: list[tuple[Path, str | None, str]] = [
            (log, None, "it has no event log"),
            (log, "", "its event log stops short"),
            (log, whole[:len(whole) // 2], "its event log stops short"),
            (log, whole[:-1], "its event log stops short"),
            (log, whole[whole.index("\n") + 1:], "its event log lacks some records"),
            (log, re.sub('{"type":"pause".*\n', "", whole, count=1), r"its event log has \d+ of its \d+"),
            (output, None, "its output, which holds any request times, is missing or cut short"),
            (output, "", "its output, which holds any request times, is missing or cut short")]
        for path, text, reason in damages:
            original = path.read_text()
            path.unlink()
            if text is not None:
                path.write_text(text)
            for command in "report out", "publish out --out=paper", "report paper", "compare paper out":
                self.assertRegex(self.expect(0, LAB, *command.split()).stdout,
                                 f"1 of the 3 finished runs of churn.js .* b0-c0-i1, {reason}", command)
            self.assertEqual([bool(run["unmeasured"]) for run in self.rows("runs.csv")], [False, True, False])
            self.assertEqual(self.column("summary.csv", "partial_runs"), [1])
            self.assertRegex((self.folder / "out/report.html").read_text(), reason)
            path.write_text(original)

    def test_request_times_that_were_never_filled_in(self) -> None:
        self.write("b.js", """class Benchmark {
            times = new Float64Array(4);
            runIteration() { this.times[0] = performance.now(); this.times[1] = this.times[0] + 7; }
            requestTimes() { return this.times; } }""")
        self.assertIn("request times are not a start and an end",
                      self.expect(0, LAB, "run", "b.js", *QUICK).stdout)
        self.assertEqual(self.column("summary.csv", "median_simple_latency_ms"), [7])


class Methods(AnalysisTest):
    def test_a_change_of_pace_is_no_queue_within_100_ms(self) -> None:
        # A thousand requests take 2 ms each, and then a thousand take 1 ms.
        ends = [*range(0, 2000, 2), *range(2000, 3001)]
        times = " ".join(f"{start * MS} {end * MS}" for start, end in zip(ends, ends[1:]))
        self.report({"b": {"a": [Run(output=f"dyno-lab requests: 0 {times}\n")]}})
        self.assertAlmostEqual(self.column("summary.csv", "max_metered_latency_ms")[0] or 0, 501.25, 1)
        self.assertEqual(self.column("summary.csv", "p90_metered_100ms_latency_ms"), [2])

    def test_collection_shares_are_averaged_geometrically(self) -> None:
        def runs(mean_heap: int, percent: float) -> list[Run]:
            cycle = collection(100, 2 * mean_heap - 1, 0, percent) | {"duration_ns": 0}
            return [Run(events=[cycle], cpu=10000)] * 2

        # The second policy halves one benchmark's large share, and doubles the other's small one.
        def cells(share: float, factor: float) -> dict[str, list[Run]]:
            return {"old,room=1": runs(10, 4 * share), "old,room=2": runs(20, share),
                    "new,room=1": runs(10, 4 * share * factor), "new,room=2": runs(20, share * factor)}

        self.assertRegex(self.report({"a": cells(1000, 0.5), "b": cells(10, 2)}, varied="heap-policy"),
                         r"\nnew +2 of 2 +~?1.000 +1.000 to 1.000 +~?1.000 +1.000 to 1.000\n")
        self.assertEqual([list(row.values())[1] for row in self.rows("figures/mean-balance.csv")[:2]],
                         ["400", "100"])

    def test_a_slowdown_is_never_called_flat(self) -> None:
        noise = random.Random(1)
        for count in 10, 20, 40:
            runs = [Run([noise.gauss(125 if 2 * index >= count else 100, spread) for index in range(count)])
                    for spread in (1, 3, 6, 12) for _ in range(10)]
            printed = self.report({"b": {"a": runs}})
            self.assertEqual({run["warmup"] for run in self.rows("runs.csv")},
                             {"slowdown", "too few to tell"})
            self.assertEqual("too few to tell whether" in printed, count == 10)


class OpenLoop(AnalysisTest):
    def arrivals(self, run: str) -> list[int]:
        times = " ".join(re.findall(r"requests: \d+ (.*)", (self.folder / f"out/raw/{run}.txt").read_text()))
        return [round((int(time) - int(times.split()[0])) / 1000) for time in times.split()[::2]]

    def test_every_configuration_gets_the_same_schedule(self) -> None:
        self.write("e.yaml", json.dumps({
            "benchmarks": [{"script": name, "size": 1, "rates": [5000, 10000], "seconds": 0.02}
                           for name in ("shop-server", "search-server")],
            "vary": {"max-opt": [2, 0]}, "peers": "node"}))
        self.expect(0, LAB, "run", "e.yaml", *QUICK)
        self.assertEqual({run["status"] for run in self.rows("runs.csv")}, {"ok"})
        plotted = [tuple(row.values())[:2] for row in self.rows("figures/b2-p99.9-by-rate.csv")]
        self.assertEqual(sorted(plotted), sorted((row["rate"], row["run_p99.9_latency_ms"])
                                                 for row in self.rows("summary.csv")[6:]))
        first = self.arrivals("b1-c0-i0")
        for other in "b1-c1-i1", "b1-c2-i0", "b3-c0-i0":
            for one, another in zip(first, self.arrivals(other), strict=True):
                self.assertAlmostEqual(one, another, delta=1)
        # Gaps are exponential: about 1 - 1/e of them are under their mean of 100 microseconds.
        self.assertEqual(len(first), 200)
        self.assertAlmostEqual(sum(end - start < 100 for start, end in zip(first, first[1:])), 126, delta=15)

    def test_a_server_that_cannot_keep_up_is_named(self) -> None:
        self.write("slow.js", """class Benchmark {
            async serveRequest() { for (const end = performance.now() + 1; performance.now() < end; ); } }""")
        self.write("e.yaml", "benchmarks: {script: slow.js, rates: 10000, seconds: 0.005, arrivals: even}")
        self.assertRegex(self.expect(0, LAB, "run", "e.yaml", *QUICK).stdout,
                         "came faster than they were served.*: slow.js at 10000/s.")
        self.assertGreaterEqual(self.column("summary.csv", "max_open_loop_latency_ms")[0] or 0, 45)

    def test_the_finding_is_of_the_highest_rate_that_all_sustain(self) -> None:
        def runs(time: float, latency: float) -> list[Run]:
            return [Run([time], output=f"dyno-lab requests: 0 0 {round(latency * noise * MS)}\n")
                    for noise in (1, 1.5, 2)]

        self.make({f"s at {rate}/s": {"a": runs(1000, 1), "b": runs(time, rate)}
                   for rate, time in ((2, 1000), (4, 1000), (8, 1100))})
        plan = json.loads((self.folder / "out/plan.json").read_text())
        for benchmark, rate in zip(plan["experiment"]["benchmarks"], (2, 4, 8)):
            benchmark["parameters"] = json.dumps({"load": {"rate": rate, "seconds": 1, "sweep": "s"}})
        self.write("out/plan.json", json.dumps(plan))
        printed = self.expect(0, LAB, "report", "out").stdout
        self.assertIn("a has the least tail latency on s at 4/s: its 99.9th percentile is 0.250", printed)
        self.assertIn("s at 8/s under b.", printed)

    def test_mistakes(self) -> None:
        for keys, words in {"rates: [fast]": "a rate takes a number", "rates: []": "needs a list of 'rates'",
                            "seconds: 2": "needs a list of 'rates'", "rates: [5, 5]": "two benchmarks",
                            "rates: 0.1": "make 0 requests", "rates: 1e8": "from 1 to 10000000",
                            "rates: 9, arrivals: poison": "poisson"}.items():
            self.write("e.yaml", f"benchmarks: {{script: shop-server, {keys}}}")
            self.assertIn(words, self.expect(2, LAB, "run", "e.yaml", "--dry-run").stderr)
        self.write("e.yaml", "benchmarks: {script: wave-grid, size: 1, rates: 10}")
        self.assertIn("needs a method serveRequest()", self.expect(1, LAB, "run", "e.yaml", *QUICK).stdout)


class Unlike(AnalysisTest):
    def test_pauses_are_compared_in_a_window_that_both_have(self) -> None:
        def folder(name: str, schema: int, timed_pause: float) -> str:
            runs = [iterated((100, 20 + run), pauses=[(0, 50), (105, timed_pause)]) for run in range(2)]
            return self.make({"b": {"a": runs}}, name, schema=schema)

        released, old, new = folder("released", 1, 1), folder("old", 2, 1), folder("new", 2, 2)
        self.assertRegex(self.expect(0, LAB, "compare", old, new).stdout, r" 2.00 +~?1.000 +within")
        self.assertRegex(self.expect(0, LAB, "compare", released, new).stdout,
                         r"(?s) ~?1.000 +- +within.*schemas 1 and 2")

    def test_start_up_is_not_compared_with_an_iteration(self) -> None:
        same = [Run([10]), Run([11])]
        old = self.make({"b": {"a": [Run([], wall=4), Run([], wall=4.1)]}, "c": {"a": same}}, "old")
        new = self.make({"b": {"a": [Run([20]), Run([20.1])]}, "c": {"a": same}}, "new")
        printed = self.expect(0, LAB, "compare", old, new).stdout
        self.assertRegex(printed, r"a: b( +-){6} +unlike: only one was iterated")
        self.assertNotIn("mean of", printed)

    def test_other_sizes_are_not_compared(self) -> None:
        for size in 1, 2:
            self.write("e.yaml", f"benchmarks: {{script: wave-grid, size: {size}}}")
            self.expect(0, LAB, "run", "e.yaml", *QUICK, f"--out=size{size}")
        self.assertIn("unlike: the size or load differs",
                      self.expect(2, LAB, "compare", "size1", "size2").stdout)
