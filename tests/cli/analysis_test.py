"""dyno-lab report and compare, on made-up results whose figures can be worked out by hand.

The folders are written as the first release wrote them. Leave that as it is: they must go on opening.
"""
import html
import json
import random
import re
import subprocess
from dataclasses import dataclass, field
from typing import Any, Sequence

from cli import LAB, Event
from cli.lab_test import LabTest, Page

MS = 1_000_000
START = 5_000_000 * MS


@dataclass
class Run:
    """Times are in milliseconds. Pauses are (start, length)."""

    iterations: Sequence[float] = (10,)
    pauses: Sequence[tuple[float, float]] = ()
    status: str = "ok"
    wall: float = 100
    cpu: float = 100
    events: list[Event] = field(default_factory=list)
    output: str = ""

    def log(self, schema: int = 1) -> list[Event]:
        pauses = [{"type": "pause", "start_ns": START + round(start * MS), "duration_ns": round(length * MS),
                   "cpu_ns": round(length * MS), "kind": "minor", "cause": 'a "type":"end", \\', "cycle": 1}
                  for start, length in self.pauses]
        return [{"type": "run", "schema": schema, "start_ns": START}, *pauses, *self.events,
                {"type": "end", "duration_ns": round(self.wall * MS), "cpu_ns": round(self.cpu * MS),
                 "deopts": 0, "events_dropped": 0}]


def collection(start: float, before: int, after: int, background: float = 0) -> Event:
    return {"type": "collection", "start_ns": START + round(start * MS), "duration_ns": MS,
            "background_cpu_ns": round(background * MS), "phases_ns": {"mark": 5},
            "spaces": {"old": {"before_bytes": before << 20, "after_bytes": after << 20},
                       "large": {"before_bytes": 1 << 20, "after_bytes": 1 << 20}}}


def timed(*times: float) -> list[Run]:
    return [Run([time]) for time in times]


class AnalysisTest(LabTest):
    def make(self, cells: dict[str, dict[str, list[Run]]], name: str = "out", varied: str = "gc",
             schema: int = 1, **settings: object) -> str:
        """`cells` has the runs of each configuration of each benchmark."""
        first = next(iter(cells.values()))
        self.write(f"{name}/plan.json", json.dumps({"schema": schema, "title": "", "experiment": {
            "benchmarks": [{"name": benchmark} for benchmark in cells], "varied": varied.split(),
            "configurations": [{"label": label, "values": label.split(), "peer": False} for label in first],
            "invocations": len(next(iter(first.values()))), "iterations": 1, "warmup": 0, "seed": 1,
            **settings}}))
        for benchmark, configurations in enumerate(cells.values()):
            for configuration, runs in enumerate(configurations.values()):
                for invocation, run in enumerate(runs):
                    stem = f"{name}/raw/b{benchmark}-c{configuration}-i{invocation}"
                    self.write(f"{stem}.json", json.dumps({
                        "status": run.status, "detail": "", "wall_ms": run.wall, "cpu_ms": run.cpu,
                        "peak_resident_bytes": 20 + configuration << 20, "iterations_ms": run.iterations}))
                    self.write(f"{stem}.jsonl",
                               "".join(json.dumps(event) + "\n" for event in run.log(schema)))
                    self.write(f"{stem}.txt", run.output)
        return name

    def report(self, cells: dict[str, dict[str, list[Run]]], varied: str = "gc") -> str:
        return self.expect(0, LAB, "report", self.make(cells, varied=varied)).stdout

    def column(self, name: str, column: str) -> list[float | None]:
        return [round(float(row[column]), 4) if row[column] else None for row in self.rows(name)]


class Figures(AnalysisTest):
    def test_pauses_and_utilization(self) -> None:
        many = [(index * 20, (index + 1) / 1000) for index in range(10_000)]
        self.report({"b": {"two": [Run(pauses=[(20, 10), (40, 10)]), Run(pauses=[(0, 1)])],
                           "many": [Run(pauses=many, wall=200_000)] * 2}})
        for column, values in {"median": [10, 5], "p99": [10, 9.9], "p99.99": [10, 9.999]}.items():
            self.assertEqual(self.column("summary.csv", f"{column}_pause_ms"), values)
        self.assertEqual(self.column("summary.csv", "total_pause_ms"), [10.5, 50005])
        curve = {row["window_ms"]: (round(float(row["mmu"]), 3), round(float(row["bmu"]), 3))
                 for row in self.rows("utilization.csv") if row["configuration"] == "two"}
        self.assertEqual([curve.get(window) for window in ("10", "20", "50", "100", "150")],
                         [(0, 0), (0.5, 0.333), (0.6, 0.6), (0.8, 0.8), None])
        self.assertEqual(list(self.rows("pauses.csv")[1].values())[4:10],
                         ["40", "10", "10", "minor", 'a "type":"end", \\', "1"])

    def test_latency_is_metered_within_each_iteration(self) -> None:
        # The starts span 12 ms, so the five requests would have arrived at 0, 3, 6, 9 and 12.
        output = "".join(f"dyno-lab requests: {iteration} {' '.join(str(time * MS) for time in times)}\n"
                         for iteration in (0, 1) for times in ([0, 1, 1, 10, 10, 11], [11, 12, 12, 13]))
        self.report({"b": {"a": [Run(output=output)]}})
        summary = self.rows("summary.csv")[0]
        self.assertEqual([summary[f"{which}_{kind}_latency_ms"] for kind in ("simple", "metered")
                          for which in ("median", "max")], ["1", "9", "3", "9"])

    def test_overhead_is_over_the_least_distilled_cost_of_the_same_tiers(self) -> None:
        # Distilled wall times are 80, 100 and 400, and CPU times 80, 50 and 400.
        self.report({"b": {
            "stop jit": [Run(pauses=[(0, 20)])],
            "concurrent jit": [Run(pauses=[(0, 10)], wall=110, cpu=150, events=[collection(0, 2, 1, 90)])],
            "stop interpreter": [Run(pauses=[(0, 20)], wall=420, cpu=420)]}}, varied="gc tiers")
        self.assertEqual(self.column("summary.csv", "wall_overhead"), [1.25, 1.375, 1.05])
        self.assertEqual(self.column("summary.csv", "cpu_overhead"), [2, 3, 1.05])

    def test_a_profiler_is_no_overhead_of_the_collector(self) -> None:
        self.report({"b": {"off": [Run()], "on": [Run(wall=200)]}}, varied="heap-prof")
        self.assertEqual(self.column("summary.csv", "wall_overhead"), [1, 1])

    def test_timelines_tiers_and_warmup(self) -> None:
        events = [collection(10, 7, 2), *({"type": "compile", "id": id, "tier": "fast", "duration_ns": 2 * MS,
                                           "installed_ns": time and START + time * MS}
                                          for id, time in enumerate((20, 30, None))),
                  {"type": "discard", "id": 0, "time_ns": START + 40 * MS}]
        printed = self.report({"b": {"a": [Run([30] * 4 + [10] * 16, events=events)]}})
        points = [[tuple(row.values())[:2] for row in self.rows(f"figures/b0-{name}-timeline.csv")]
                  for name in ("heap", "tier0")]
        self.assertEqual(points, [[("10", "8"), ("11", "3")],
                                  [("0", "0"), ("20", "1"), ("30", "2"), ("40", "1"), ("100", "1")]])
        self.assertEqual({row["figure"]: row["mean"] for row in self.rows("tiers.csv")},
                         {"fast compiles": "3", "fast compile ms": "6", "deopts": "0"})
        self.assertEqual([(run["warmup"], run["steady_from"]) for run in self.rows("runs.csv")],
                         [("warm-up", "4")])
        self.assertIn("not steady", printed)

    def test_baselines_line_keeps_the_intervals_of_its_other_points(self) -> None:
        cells = {"2x": timed(10, 11), "4x": timed(5, 6)}
        self.report({"a": cells, "b": cells}, varied="heap")
        self.assertEqual([bool(row["low"]) for row in self.rows("figures/mean-heap.csv")], [False, True])
        self.assertIn("yerrorbars", (self.folder / "out/figures/mean-heap.gp").read_text())

    def test_means_cover_what_finished_everywhere(self) -> None:
        crashes = [Run([1], status="crash")] * 2
        printed = self.report({"one": {"a": timed(10, 10), "b": timed(80, 80), "c": crashes},
                               "two": {"a": timed(10, 10), "b": timed(5, 5), "c": crashes},
                               "three": {"a": timed(10, 10), "b": timed(30) + crashes[:1], "c": crashes}})
        self.assertEqual(self.column("means.csv", "ratio"), [1, 2, None])
        self.assertEqual(self.column("summary.csv", "ratio")[6:], [1, 3, None])
        self.assertRegex(printed, "always finished: one, two.\n.*every benchmark: c.")

    def test_drift_between_rounds_cancels(self) -> None:
        failed = Run([1], status="crash")
        self.report({"b": {"a": timed(100, 400, 200, 50), "b": [*timed(110, 440), failed, *timed(55)]}})
        self.assertEqual([self.column("summary.csv", name)[1] for name in ("ratio_low", "ratio_high")],
                         [1.1, 1.1])

    def test_ratios_within_groups(self) -> None:
        cells = {"slow none": timed(100, 200), "slow card": timed(101, 202),
                 "fast none": timed(10, 20), "fast card": timed(11, 22)}
        folder = self.make({"a": cells, "b": cells}, varied="tiers extra-barrier", group_by="tiers")
        self.assertIn("is 0.909 times that of fast card", self.expect(0, LAB, "report", folder).stdout)
        self.assertEqual(self.column("means.csv", "ratio"), [1, 1.01, 1, 1.1])
        cells["slow none"] = [Run(status="timeout")] * 2
        self.expect(0, LAB, "report", self.make({"a": cells}, varied="tiers barrier", group_by="tiers"))
        self.assertEqual(self.column("means.csv", "ratio"), [None, None, 1, 1.1])

    def test_a_heap_that_is_too_small_costs_no_benchmark(self) -> None:
        full = [Run(status="out-of-memory")] * 2
        self.report({"a": {"4x": timed(10, 10), "2x": timed(20, 20), "1x": full},
                     "b": {"4x": timed(10, 10), "2x": timed(80, 80), "1x": timed(90, 90)},
                     "c": {"4x": full, "2x": full, "1x": full}}, varied="heap")
        self.assertEqual(self.column("means.csv", "ratio"), [1, 4, None])

    def test_policies_are_compared_at_equal_memory_and_at_equal_time(self) -> None:
        def runs(mean_heap: int, percent: float) -> list[Run]:
            """The heap grows evenly for 100 ms, and is collected in the background."""
            cycle = collection(100, 2 * mean_heap - 1, 0, percent) | {"duration_ns": 0}
            return [Run(events=[cycle], cpu=1000)] * 2

        # Time falls with the square of memory, and is a quarter as much under the second policy.
        cells = {"old,room=1": runs(10, 64), "old,room=2": runs(80, 1),
                 "new,room=1": runs(10, 16), "new,room=2": runs(20, 4), "new,room=3": runs(40, 1)}
        self.assertRegex(self.report({"a": cells, "b": cells}, varied="heap-policy"),
                         r"\nnew +3 of 3 +0.500 +0.500 to 0.500 +0.250 +0.250 to 0.250\n")
        self.assertEqual([tuple(row.values())[:2] for row in self.rows("figures/mean-balance.csv")[:2]],
                         [("20", "64"), ("160", "1")])

    def test_heap_balance_covers_only_what_the_log_shows(self) -> None:
        cycle = collection(10, 9, 1) | {"duration_ns": 40 * MS}
        late: Event = {"type": "pause", "start_ns": START + 60 * MS, "duration_ns": 9 * MS, "cpu_ns": 9 * MS}
        self.report({"b": {"a": [Run(pauses=[(10, 10)], events=[cycle, late])]}})
        self.assertEqual([self.column("runs.csv", name) for name in ("collection_share", "mean_heap_bytes")],
                         [[0.25], [None]])

    def test_findings_allow_for_the_number_of_comparisons(self) -> None:
        # Alone, "lucky" differs from "a" with p = 0.035.
        others = {f"same{index}": timed(101, 100, 99) for index in range(4)}
        cells = {"a": timed(100, 100, 100), "lucky": timed(96, 97, 98)}
        self.assertIn("lucky is fastest", self.report({"b": cells}))
        self.assertIn("No difference in time is beyond the noise",
                      self.report({"b": cells | others}))

    def test_damaged_and_newer_folders(self) -> None:
        self.make({"b": {"a": [Run(pauses=[(1, 1)])] * 3}})
        log = self.folder / "out/raw/b0-c0-i0.jsonl"
        log.write_bytes(log.read_bytes()[:90])
        (self.folder / "out/raw/b0-c0-i1.json").unlink()
        self.expect(0, LAB, "report", "out")
        self.assertEqual([(run["status"], run["pauses"]) for run in self.rows("runs.csv")],
                         [("ok", ""), ("not-run", ""), ("ok", "1")])
        self.make({"b": {"a": timed(1)}}, schema=3)
        self.assertIn("newer dyno-lab", self.expect(2, LAB, "report", "out").stderr)
        self.assertIn("not a results folder", self.expect(2, LAB, "report", ".").stderr)


class Compare(AnalysisTest):
    def noisy(self, name: str, seed: int, slowdown: float = 1) -> str:
        """Four benchmarks with 2% of noise, of which the last is slowed."""
        noise = random.Random(seed)
        return self.make({f"b{index}": {"a": timed(*(noise.gauss(100, 2) * factor for _ in range(10)))}
                          for index, factor in enumerate((1, 1, 1, slowdown))}, name)

    def test_slowdown_of_five_percent_is_a_regression(self) -> None:
        old, new = self.noisy("old", 1), self.noisy("new", 2, 1.05)
        printed = self.expect(1, LAB, "compare", old, new).stdout
        self.assertEqual(re.findall(r"a: (b\d).*SLOWER", printed), ["b3"])
        self.assertRegex(self.expect(0, LAB, "compare", new, old).stdout, "b3.*faster")
        self.expect(0, LAB, "compare", old, new, "--threshold=10")
        self.assertNotIn("faster", self.expect(0, LAB, "compare", old, self.noisy("same", 3)).stdout)

    def test_new_failures_and_too_little_data(self) -> None:
        old = self.make({"b": {"a": timed(1)}}, "old")
        failing = self.make({"b": {"a": [Run(status="timeout")]}}, "failing")
        self.assertIn("NOW FAILS: timeout", self.expect(1, LAB, "compare", old, failing).stdout)
        self.assertIn("two finished runs", self.expect(2, LAB, "compare", old, old).stderr)
        other = self.make({"other": {"a": timed(1)}}, "other")
        self.assertIn("share no benchmark", self.expect(2, LAB, "compare", old, other).stderr)


# Loads the report into a laptop's window, and prints what it looks like there.
INSPECTOR = """<iframe src="out/report.html" style="width: 1366px; height: 768px; border: 0" onload="
  const page = contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  all('details').forEach((details) => details.open = true);
  document.body.textContent = JSON.stringify({
    images: page.images.length,
    broken: all('img').filter((image) => !image.naturalWidth).length,
    shrunk: all('img').filter((image) => image.width < 0.85 * image.naturalWidth).length,
    scrolling: all('html, .scrolls').filter((box) => box.scrollWidth > box.clientWidth).length,
    finding: all('.findings li')[0].textContent,
    overviewEnd: all('.ratios')[0].getBoundingClientRect().bottom,
    failed: all('.ratios .failed').map((cell) => cell.textContent),
  });"></iframe>"""


class Presentation(AnalysisTest):
    def test_twelve_benchmarks_by_ten_collectors_fit_a_laptop(self) -> None:
        collectors = ("orinoco semispace scavenger,threads=2 mark-sweep mark-compact incremental concurrent "
                      "immix refcount nogc").split()
        cells = {f"expression-trees-{number}": {
            name: [Run([100 - 3 * index + run], [(10, 1 + index), (50, 2)]) for run in range(2)]
            for index, name in enumerate(collectors)} for number in range(12)}
        cells["expression-trees-3"]["nogc"][0].status = "out-of-memory"
        self.report(cells)
        self.write("inspector.html", INSPECTOR)
        shown = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
             f"--user-data-dir={self.folder}/profile", "--dump-dom", f"file://{self.folder}/inspector.html"],
            capture_output=True, text=True, timeout=300, check=True).stdout
        page: dict[str, Any] = json.loads(html.unescape(shown[shown.index("{"):shown.rindex("}") + 1]))
        self.assertRegex(page.pop("finding"), "^nogc is fastest .* 0.731 times that of the baseline, orinoco")
        self.assertLess(page.pop("overviewEnd"), 768)
        figures = [len(list(self.folder.glob(f"out/figures/*.{kind}")))
                   for kind in ("svg", "pdf", "csv", "gp")]
        self.assertEqual(figures, [page.pop("images")] * 4)
        self.assertEqual(page, {"broken": 0, "shrunk": 0, "scrolling": 0, "failed": ["out-of-memory"]})

    def test_names_stay_text(self) -> None:
        name = "[=1,\"<b>&`touch hit`$(touch hit)}#;\\input{x}_%^~|*\n@x'"
        self.report({name: {name: [Run(pauses=[(1, 1)], events=[collection(1, 2, 1)])] * 2}})
        self.assertNotIn("b", Page((self.folder / "out/report.html").read_text()).tags)
        for figure in ("time", "pauses", "heap-timeline"):
            self.assertIn(name.replace("\n", " "), self.drawn_text(f"b0-{figure}"))
        self.assertIn(r"{[}=1,\texttt{\char34}\textless{}b\textgreater{}\&\textasciigrave{}touch hit"
                      r"\textasciigrave{}\$(touch hit)\}\#;\textbackslash{}input\{x\}\_\%\textasciicircum{}"
                      r"\textasciitilde{}\textbar{}{*} @x\textquotesingle{} & 10.0 & ",
                      (self.folder / "out/tables/b0-summary.tex").read_text())
        self.assertIn(r"""| \[=1,"\<b\>\&\`touch hit\`\$(touch hit)}\#;\\input{x}\_%^\~\|\* \@x' | 10.0 |""",
                      (self.folder / "out/tables/b0-summary.md").read_text())
        self.assertEqual(list(self.folder.rglob("hit")), [])
