"""Every column of the lab's CSV files, against a witness that shares no code with it.

One real experiment runs witness/benchmark.js. A column of single runs and pauses must agree with what
that program is by construction, or lie between two readings of the kernel's clocks, which holds however
slow the machine is. The other columns are worked out again from those, by the methods in witness/.
The test fails if a file has a column that nothing here has checked. The columns of counters.csv and
regret.csv are checked in counters_test.py and simulator_test.py.
"""
import json
import math
import os
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean
from threading import Event, Thread
from typing import Any, Sequence

from cli import IS_SANITIZED, LAB, InstalledTest
from cli.lab_test import LabTest
from cli.witness import Span, bmu, geometric_mean, metered, mmu, percentile

WITNESS = Path(__file__).parent / "witness"
MIB = 1 << 20
HEAP, BUFFER = 128 * MIB, 16 * MIB
SIZES = {"one": 1, "three": 3, "load at 2000/s": 1}
PACED = ["one", "three"]
POLICIES = ["witness,sleep=1", "witness,sleep=3"]
INVOCATIONS, ITERATIONS, WARMUP = 3, 4, 2
PERCENTS = {"median": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "p99.99": 99.99, "max": 100}
WINDOWS = ["", "process_"]

# The clocks of wall and CPU time may differ by a few parts in ten thousand, and by their rounding.
SLACK_MS = 0.02

EXPERIMENT = {
    "benchmarks": [{"script": str(WITNESS / "benchmark.js"), "name": "one", "size": 1},
                   {"script": str(WITNESS / "benchmark.js"), "name": "three", "size": 3},
                   {"script": str(WITNESS / "benchmark.js"), "name": "load", "size": 1,
                    "rates": 2000, "seconds": 0.05, "arrivals": "even"}],
    "flags": ["--plugin=witness.so", "--gc=semispace", f"--heap={HEAP}", "--predictable", "--expose-gc",
              "--allow-natives-syntax", "--tiers=interpreter,optimizing",
              "--tiering=v8,optimize=1000000,osr=1000000"],
    "vary": {"heap-policy": POLICIES},
    "invocations": INVOCATIONS, "iterations": ITERATIONS, "warmup": WARMUP}


class Row:
    """A row of a CSV file, which notes each column that is checked."""

    def __init__(self, test: "Columns", file: str, fields: dict[str, str]) -> None:
        self.test, self.file, self.fields = test, file, fields

    def __getitem__(self, column: str) -> float:
        return float(self.fields[column])

    def says(self, column: str, text: str) -> None:
        self.test.checked[self.file].add(column)
        self.test.assertEqual(self.fields[column], text, f"{self.file}: {column}")

    def lies(self, column: str, least: float, most: float) -> None:
        self.test.checked[self.file].add(column)
        self.test.assertTrue(least <= self[column] <= most,
                             f"{self.file}: {column} is {self[column]}, not {least} to {most}")

    def equals(self, column: str, value: float | None) -> None:
        if value is None:
            self.test.assertEqual(self.fields[column], "", f"{self.file}: {column}")
        else:
            error = 1e-5 * (1 + abs(value))
            self.lies(column, value - error, value + error)

    def estimates(self, name: str, unit: str, *samples: Sequence[float]) -> None:
        for part, value in zip(("", "_low", "_high"), geometric_mean(*samples)):
            self.lies(f"{name}{part}{unit}", value * (1 - 1e-3), value * (1 + 1e-3))

    def distributes(self, prefix: str, name: str, sample: Sequence[float], *which: str) -> None:
        for label in which or PERCENTS:
            self.equals(f"{prefix}{label}_{name}_ms", percentile(sample, PERCENTS[label]) if sample else None)


@dataclass
class Run:
    row: Row
    pauses: list[Row]
    facts: dict[str, Any]  # What the benchmark printed.
    policy: list[list[float]]  # The wall and CPU time of the policy's part of each full pause.
    iterations: list[Span]  # From the event log, in milliseconds since the start.
    requests: list[list[Span]]  # As the driver printed them, for each timed iteration.

    def pauses_in(self, window: str) -> list[Row]:
        return [pause for pause in self.pauses if window or pause["timed"]]

    def lengths_in(self, window: str) -> list[float]:
        return [pause["duration_ms"] for pause in self.pauses_in(window)]

    def spans_in(self, window: str) -> list[Span]:
        """On a clock that runs only in the window."""
        def elapsed(moment: float) -> float:
            return moment if window else sum(min(max(moment - start, 0), end - start)
                                             for start, end in self.iterations[WARMUP:])
        return [(elapsed(pause["start_ms"]), elapsed(pause["start_ms"]) + pause["duration_ms"])
                for pause in self.pauses_in(window)]

    def costs(self, window: str, clock: str) -> tuple[float, float]:
        """The total, and the distilled cost."""
        total, collection = {"wall": ("window_ms", "total_pause_ms"),
                             "cpu": ("window_cpu_ms", "collector_cpu_ms")}[clock]
        return self.row[window + total], self.row[window + total] - self.row[window + collection]

    def latencies(self) -> list[float]:
        return [end - start for requests in self.requests for start, end in requests]


class Columns(LabTest, InstalledTest):
    def table(self, file: str, **key: object) -> list[Row]:
        """The rows that have this key, whose columns count as checked if it selects any."""
        if file not in self.tables:
            self.tables[file] = self.rows(file)
        rows = [Row(self, file, fields) for fields in self.tables[file]
                if all(fields[column] == str(value) for column, value in key.items())]
        self.checked[file].update(key if rows else ())
        return rows

    def read_run(self, benchmark: str, policy: str, invocation: int) -> Run:
        key = {"benchmark": benchmark, "configuration": policy, "invocation": invocation}
        stem = f"b{list(SIZES).index(benchmark)}-c{POLICIES.index(policy)}-i{invocation}"
        output = (self.folder / f"out/raw/{stem}.txt").read_text()
        log = [json.loads(line) for line in (self.folder / f"out/raw/{stem}.jsonl").open()]
        requests: dict[str, list[Span]] = defaultdict(list)
        for iteration, *times in map(str.split, re.findall("dyno-lab requests: (.*)", output)):
            requests[iteration] += [(int(start) / 1e6, int(end) / 1e6)
                                    for start, end in zip(times[::2], times[1::2])]
        origin = log[0]["start_ns"]
        iterations = [((event["start_ns"] - origin) / 1e6,
                       (event["start_ns"] + event["duration_ns"] - origin) / 1e6)
                      for event in log if event["type"] == "iteration"]
        [row] = self.table("runs.csv", **key)
        return Run(row, self.table("pauses.csv", **key), json.loads(re.findall("benchmark: (.*)", output)[0]),
                   [json.loads(times) for times in re.findall("policy: (.*)", output)],
                   iterations, list(requests.values()))

    def run_experiment(self) -> None:
        self.compile(WITNESS / "policy.c", "-shared", "-o", "witness.so")
        self.write("e.yaml", json.dumps(EXPERIMENT))
        self.loads, has_ended = [os.getloadavg()[0]], Event()

        def watch_load() -> None:
            while not has_ended.wait(0.1):
                self.loads.append(os.getloadavg()[0])

        Thread(target=watch_load, daemon=True).start()
        self.addCleanup(has_ended.set)
        start = time.monotonic()
        self.expect(0, LAB, "run", "e.yaml", "--out=out")
        self.elapsed_ms = 1000 * (time.monotonic() - start)
        self.loads.append(os.getloadavg()[0])
        self.runs = {cell: [self.read_run(*cell, invocation) for invocation in range(INVOCATIONS)]
                     for cell in product(SIZES, POLICIES)}

    def check_pauses(self, run: Run) -> None:
        full = [pause for pause in run.pauses if pause.fields["kind"] != "sweep"]
        for cycle, (pause, call, (wall, cpu)) in enumerate(
                zip(full, run.facts["collections"], run.policy, strict=True), 1):
            pause.says("status", "ok")
            pause.says("kind", "full")
            pause.says("cause", "requested")
            pause.equals("cycle", cycle)
            pause.equals("iteration", call["iteration"])
            pause.equals("timed", (call["iteration"] or 0) >= WARMUP)
            pause.lies("duration_ms", wall, call["after"] - call["before"])
            pause.lies("cpu_ms", cpu - SLACK_MS, pause["duration_ms"] - (wall - cpu) + SLACK_MS)
            origin = run.facts["collections"][0]
            pause.lies("start_ms", full[0]["start_ms"] + call["before"] - origin["after"],
                       full[0]["start_ms"] + call["after"] - wall - origin["before"])

    def check_times(self, run: Run) -> None:
        row, timed = run.row, run.facts["iterations"][WARMUP:]

        def bounds(clock: str) -> tuple[float, float]:
            return (sum(marks["last"][clock] - marks["first"][clock] for marks in timed) - SLACK_MS,
                    sum(marks["after"][clock] - marks["before"][clock] for marks in timed) + SLACK_MS)

        row.lies("time_ms", *(bound / len(timed) for bound in bounds("ms")))
        row.lies("window_ms", *bounds("ms"))
        row.lies("window_cpu_ms", *bounds("cpu"))
        row.lies("process_window_ms", run.facts["end"]["ms"] - run.facts["collections"][0]["before"],
                 row["wall_ms"])
        row.lies("process_window_cpu_ms", run.facts["end"]["cpu"] - SLACK_MS, row["cpu_ms"] + SLACK_MS)
        slept = sum(wall - cpu for wall, cpu in run.policy)
        row.lies("cpu_ms", run.facts["end"]["cpu"] - SLACK_MS, row["wall_ms"] - slept + SLACK_MS)
        others = sum(other.facts["end"]["ms"] for runs in self.runs.values()
                     for other in runs if other is not run)
        row.lies("wall_ms", run.facts["end"]["ms"], self.elapsed_ms - others)

    def check_collection(self, run: Run, window: str) -> None:
        row, lengths = run.row, run.lengths_in(window)
        calls = [call for call in run.facts["collections"] if window or (call["iteration"] or 0) >= WARMUP]
        row.equals(f"{window}full_collections", len(calls))
        row.equals(f"{window}pauses", len(lengths))
        row.equals(f"{window}total_pause_ms", sum(lengths))
        row.distributes(window, "pause", lengths, "median", "p99", "max")
        row.equals(f"{window}collector_cpu_ms", sum(pause["cpu_ms"] for pause in run.pauses_in(window)))
        row.equals("collection_share", row["collector_cpu_ms"] / (row["window_ms"] - row["total_pause_ms"]))

    def check_process_share(self, run: Run) -> None:
        """It runs from the start to the end of the last collection, during the last call of gc()."""
        last = [pause for pause in run.pauses if pause.fields["kind"] == "full"][-1]
        pauses = [pause for pause in run.pauses if pause["start_ms"] <= last["start_ms"]]
        cpu, paused = (sum(pause[column] for pause in pauses) for column in ("cpu_ms", "duration_ms"))
        call = run.facts["collections"][-1]
        least, most = (last["start_ms"] + length - paused
                       for length in (last["duration_ms"], call["after"] - call["before"]))
        run.row.lies("process_collection_share", cpu / most * (1 - 1e-5), cpu / least * (1 + 1e-5))

    def check_memory(self, run: Run) -> None:
        row = run.row
        row.equals("heap_bytes", HEAP)
        row.lies("peak_heap_bytes", BUFFER, BUFFER + 4 * MIB)
        row.lies("mean_heap_bytes", BUFFER, BUFFER + MIB)
        # The heap is taken to grow evenly from nothing until the first collection.
        first, last = run.pauses[0]["start_ms"], run.facts["collections"][-1]["before"]
        row.lies("process_mean_heap_bytes", BUFFER * (1 - first / last), BUFFER + MIB)
        # The kernel counts resident pages in batches, and a sanitizer needs memory to check for leaks.
        row.lies("peak_resident_bytes", run.facts["peakBytes"] - MIB,
                 run.facts["peakBytes"] + (64 if IS_SANITIZED else 2) * MIB)

    def check_labels(self, run: Run, policy: str) -> None:
        for column, text in {"status": "ok", "detail": "", "unmeasured": "", "heap-policy": policy,
                             "host": os.uname().nodename, "steady_from": ""}.items():
            run.row.says(column, text)
        run.row.says("warmup", "" if run.facts["replies"] else "too few to tell")
        nearest = min(self.loads, key=lambda load: abs(load - run.row["load"]))
        run.row.equals("load", nearest)

    def check_paced_requests(self, run: Run) -> None:
        for requests in run.requests:
            for (start, end), (made_start, made_end) in zip(requests, run.facts["requests"], strict=True):
                self.assertAlmostEqual(start - requests[0][0], made_start, 5)
                self.assertAlmostEqual(end - start, made_end - made_start, 5)

    def check_scheduled_requests(self, run: Run) -> None:
        """Each arrives half a millisecond after the last, and its reply is noted before the next starts."""
        replies = run.facts["replies"]
        self.assertEqual(len(replies), 100 * ITERATIONS)
        for iteration, requests in enumerate(run.requests, WARMUP):
            own = replies[100 * iteration:100 * (iteration + 1)]
            for index in range(1, 99):
                (arrival, end), (first_arrival, first_end) = requests[index], requests[0]
                self.assertAlmostEqual(arrival - first_arrival, index / 2, 5)
                self.assertTrue(own[index][1] - own[1][0] - 1e-5 <= end - first_end
                                <= own[index + 1][0] - own[0][1] + 1e-5)
                self.assertGreaterEqual(end - arrival, 15 - (index - 10) / 2 if 10 <= index < 40 else 0)

    def overheads(self, benchmark: str, policy: str, window: str, clock: str) -> list[float]:
        least = min(([run.costs(window, clock)[1] for run in self.runs[benchmark, other]]
                     for other in POLICIES), key=math.prod)
        return [run.costs(window, clock)[0] / cost for run, cost in zip(self.runs[benchmark, policy], least)]

    def ratios(self, benchmark: str, policy: str) -> list[float]:
        return [run.row["time_ms"] / baseline.row["time_ms"]
                for run, baseline in zip(self.runs[benchmark, policy], self.runs[benchmark, POLICIES[0]])]

    def check_comparisons(self, row: Row, benchmarks: list[str], policy: str) -> None:
        if policy == POLICIES[0]:
            row.equals("ratio", 1)
        else:
            row.estimates("ratio", "", *(self.ratios(name, policy) for name in benchmarks))
        for window, clock in product(WINDOWS, ("wall", "cpu")):
            row.estimates(f"{window}{clock}_overhead", "",
                          *(self.overheads(name, policy, window, clock) for name in benchmarks))

    def check_summary(self, benchmark: str, policy: str) -> None:
        [row] = self.table("summary.csv", benchmark=benchmark, configuration=policy)
        runs = self.runs[benchmark, policy]
        row.says("window", "timed")
        for column, count in {"ok_runs": INVOCATIONS, "failed_runs": 0, "partial_runs": 0,
                              "unsettled_runs": 0, "heap_bytes": HEAP}.items():
            row.equals(column, count)
        for column in "peak_resident_bytes", "peak_heap_bytes":
            row.equals(column, max(run.row[column] for run in runs))
        row.estimates("time", "_ms", [run.row["time_ms"] for run in runs])
        for label in "p99", "p99.9":
            row.estimates(f"run_{label}_latency", "_ms", [run.row[f"{label}_latency_ms"] for run in runs])
        latencies = [latency for run in runs for latency in run.latencies()]
        if benchmark not in PACED:
            row.equals("rate", 2000)
            row.distributes("", "open_loop_latency", latencies)
            for column in "ratio", "cpu_overhead", "max_simple_latency_ms", "max_metered_latency_ms":
                row.equals(column, None)
            return
        row.distributes("", "simple_latency", latencies)
        for name, smoothing in ("metered_latency", math.inf), ("metered_100ms_latency", 100):
            row.distributes("", name, metered(runs[0].facts["requests"], smoothing))
        for window in WINDOWS:
            for column in "pauses", "total_pause_ms", "full_collections":
                row.equals(window + column, fmean(run.row[window + column] for run in runs))
            row.distributes(window, "pause", [length for run in runs for length in run.lengths_in(window)])
            row.estimates(f"{window}run_max_pause", "_ms", [max(run.lengths_in(window)) for run in runs])
        self.check_comparisons(row, [benchmark], policy)

    def check_utilization(self, benchmark: str, policy: str) -> None:
        for index, row in enumerate(self.table("utilization.csv", benchmark=benchmark, configuration=policy)):
            row.equals("window_ms", (1, 1.5, 2, 3, 5, 7)[index % 6] * 10 ** (index // 6 - 2))
            for window, (name, method) in product(WINDOWS, {"mmu": mmu, "bmu": bmu}.items()):
                shares = [method(run.spans_in(window), run.row[f"{window}window_ms"], row["window_ms"])
                          for run in self.runs[benchmark, policy]
                          if run.row[f"{window}window_ms"] >= row["window_ms"]]
                row.equals(window + name, min(shares, default=None))

    def check_tiers(self, benchmark: str, policy: str) -> None:
        def figure(name: str) -> Row:
            [row] = self.table("tiers.csv", benchmark=benchmark, configuration=policy, figure=name)
            return row

        figure("optimizing compiles").equals("mean", SIZES[benchmark])
        figure("deopts").equals("mean", SIZES[benchmark])
        figure("optimizing compile ms").lies(
            "mean", 1e-3, fmean(run.facts["compileMs"] for run in self.runs[benchmark, policy]))

    def check_means(self, policy: str) -> None:
        [row] = self.table("means.csv", configuration=policy)
        row.says("benchmarks", "; ".join(PACED))
        self.check_comparisons(row, PACED, policy)
        for window in WINDOWS:
            row.equals(f"{window}max_pause_ms", max(max(run.lengths_in(window))
                                                    for name in PACED for run in self.runs[name, policy]))

    def test_every_column_has_a_witness(self) -> None:
        self.checked: dict[str, set[str]] = defaultdict(set)
        self.tables: dict[str, list[dict[str, str]]] = {}
        self.run_experiment()
        for (benchmark, policy), runs in self.runs.items():
            for run in runs:
                self.check_labels(run, policy)
                self.check_pauses(run)
                self.assertEqual(len(run.requests), ITERATIONS - WARMUP)
                run.row.distributes("", "latency", run.latencies(), "p99", "p99.9")
                if benchmark not in PACED:
                    self.check_scheduled_requests(run)
                    continue
                self.check_paced_requests(run)
                self.check_times(run)
                self.check_memory(run)
                self.check_process_share(run)
                for window in WINDOWS:
                    self.check_collection(run, window)
            self.check_summary(benchmark, policy)
        for benchmark, policy in product(PACED, POLICIES):
            self.check_utilization(benchmark, policy)
            self.check_tiers(benchmark, policy)
        for policy in POLICIES:
            self.check_means(policy)
        self.assertEqual({path.name: set(self.rows(path.name)[0]) for path in self.folder.glob("out/*.csv")},
                         dict(self.checked))
