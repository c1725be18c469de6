"""No thread's CPU time goes missing from the log. The witnesses are the kernel and a plug-in's known work."""
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from cli import DYNO, LAB, Event
from cli.event_log_test import of_type
from cli.lab_test import LabTest

# See tests/plugins/worker.c.
WORKER_FLAGS = (f"--plugin={DYNO.parent}/tests/worker-plugin.so", "--gc=with-worker")
JOB_NS, JOB_PAGES = 40_000_000, 3000
# One job in set-up, and then iterations of two, none and one.
JOBS = """
    let job = 0;
    read("job" + job++);
    for (const jobs of [2, 0, 1]) {
      dyno.beginIteration();
      for (let i = 0; i < jobs; i++) read("job" + job++);
      dyno.endIteration();
    }"""
GROW = "function grow() { for (let i = 0; i < 3e5; i++) kept.push({ i, list: [i] }); } const kept = [];"


class ThreadTest(LabTest):
    def make_jobs(self, count: int) -> None:
        for job in range(count):
            os.mkfifo(self.folder / f"job{job}")

    def run_jobs(self, worker: str, *flags: str, prefix: tuple[str, ...] = ()) -> list[Event]:
        """The three iterations of JOBS, and the end."""
        self.expect(0, *prefix, "env", f"WORKER={worker}", DYNO, *WORKER_FLAGS, "--events=log.jsonl", *flags,
                    "-e", JOBS)
        events = self.read_events()
        return [*of_type(events, "iteration"), events[-1]]

    @contextmanager
    def stopped(self, *command: str | Path) -> Iterator[int]:
        """Gives the id of a program while it is in read("stop"), and afterwards lets it finish."""
        os.mkfifo(self.folder / "stop")
        with subprocess.Popen(command, cwd=self.folder) as process:
            # Opening a pipe waits for the other end, which a program that has failed never opens.
            while True:
                try:
                    pipe = os.open(self.folder / "stop", os.O_WRONLY | os.O_NONBLOCK)
                    break
                except OSError:
                    self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.01)
            try:
                yield process.pid
            finally:
                os.close(pipe)
            _, status, self.usage = os.wait4(process.pid, 0)
        (self.folder / "stop").unlink()
        self.assertEqual(status, 0)


class CpuTime(ThreadTest):
    def test_collector_time_is_the_kernels_for_its_threads(self) -> None:
        for collector in ("glide", "orinoco", "concurrent"):
            with self.subTest(collector):
                with self.stopped(DYNO, f"--gc={collector}", "--events=log.jsonl", "--expose-gc", "-e",
                                  GROW + "grow(); grow(); gc(); read('stop'); gc('minor')") as pid:
                    times = [((task / "comm").read_text().strip(),
                              int((task / "schedstat").read_text().split()[0]))
                             for task in Path(f"/proc/{pid}/task").iterdir()]
                others = ("dyno", "dyno-compiler", "dyno-signals", "dyno-ticker")
                least = sum(time for name, time in times if name not in others)
                process_ns = (self.usage.ru_utime + self.usage.ru_stime) * 1e9 + 2000
                most = process_ns - sum(time for name, time in times if name in others)
                events = self.read_events()
                by_collection = sum(event["background_cpu_ns"] for event in of_type(events, "collection"))
                self.assertEqual("dyno-prefaulter" in dict(times), collector == "glide")
                self.assertTrue(0 < least <= by_collection <= most, (least, by_collection, most))
                self.assertTrue(by_collection <= events[-1]["background_collector_cpu_ns"] <= most)
                self.assertTrue(sum(time for _, time in times) <= events[-1]["cpu_ns"] <= process_ns)

    def test_iterations_have_the_work_that_was_done_in_them(self) -> None:
        self.make_jobs(4)
        for worker, field, other in (("role", "background_collector_cpu_ns", "unattributed_cpu_ns"),
                                     ("adopted", "background_collector_cpu_ns", "unattributed_cpu_ns"),
                                     ("bare", "unattributed_cpu_ns", "background_collector_cpu_ns"),
                                     ("early", "unattributed_cpu_ns", "background_collector_cpu_ns")):
            with self.subTest(worker):
                records = self.run_jobs(worker)
                self.assertEqual([round(record[field] / JOB_NS) for record in records], [2, 0, 1, 4])
                self.assertEqual([round(record[other] / JOB_NS) for record in records], [0] * 4)
                self.assertEqual([round(record["cpu_ns"] / JOB_NS) for record in records[:3]], [2, 0, 1])

    def test_lab_does_not_give_an_unknown_threads_time_to_the_program(self) -> None:
        self.make_jobs(2)
        self.write("b.js", "class Benchmark { runIteration(index) { read('job' + index); } }")
        self.write("e.yaml", f"benchmarks: b.js\nflags: {json.dumps(WORKER_FLAGS)}\nwarmup: 1")
        command = (str(LAB), "run", "e.yaml", "--invocations=1", "--iterations=2", "--out=out")
        self.expect(0, "env", "WORKER=role", *command)
        run, = self.rows("runs.csv")
        self.assertEqual([round(float(run[column]) * 1e6 / JOB_NS)
                          for column in ("collector_cpu_ms", "process_collector_cpu_ms")], [1, 2])
        self.assertEqual(run["unmeasured"], "")
        (self.folder / "out").rename(self.folder / "first")
        printed = self.expect(0, "env", "WORKER=bare", *command)
        run, = self.rows("runs.csv")
        self.assertEqual((run["collector_cpu_ms"], run["process_collector_cpu_ms"]), ("", ""))
        for text in (run["unmeasured"], printed.stdout, (self.folder / "out/report.html").read_text()):
            self.assertRegex(text, r"threads\s+without\s+a\s+role")


class Schema(LabTest):
    def test_trace_reads_earlier_schemas_and_no_later_one(self) -> None:
        events = self.events(0, "-e", "")
        for schema, status in ((1, 0), (2, 0), (3, 2)):
            events[0]["schema"] = schema
            self.write("log", "".join(json.dumps(event) + "\n" for event in events))
            errors = self.expect(status, LAB, "trace", "log", f"--out={schema}.json").stderr
            self.assertEqual("needs a newer dyno-lab" in errors, status != 0)

    def test_report_takes_no_figure_from_a_later_schema(self) -> None:
        self.write("b.js", "class Benchmark { runIteration() {} }")
        self.write("e.yaml", "benchmarks: b.js")
        self.expect(0, LAB, "run", "e.yaml", "--invocations=1", "--iterations=1", "--out=out")
        log = self.folder / "out/raw/b0-c0-i0.jsonl"
        log.write_text(log.read_text().replace('"schema":2', '"schema":3'))
        self.expect(0, LAB, "report", "out")
        run, = self.rows("runs.csv")
        self.assertEqual((run["pauses"], run["unmeasured"]), ("", "its event log needs a newer dyno-lab"))

    def test_peak_memory_is_not_that_of_the_process_before_exec(self) -> None:
        hold = "import os, sys; held = b'x' * (400 << 20); os.execv(sys.argv[1], sys.argv[1:])"
        self.expect(0, "python3", "-c", hold, DYNO, "--events=log.jsonl",
                    "-e", "new Uint8Array(50 << 20).fill(1)")
        self.assertTrue(50 << 20 < self.read_events()[-1]["peak_resident_bytes"] < 300 << 20)
