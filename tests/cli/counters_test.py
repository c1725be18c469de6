"""--counters and the lab's `counters`. Software events are real, and hardware ones are simulated."""
import ctypes
import json
import os
import signal
import struct
import subprocess
import sys
from pathlib import Path

from cli import DYNO, LAB, Event
from cli.event_log_test import of_type
from cli.lab_test import CHURN, QUICK, LabTest
from cli.threads_test import GROW, JOB_NS, JOB_PAGES, WORKER_FLAGS, ThreadTest

FAULTS, CLOCK, SWITCHES = "perf::PAGE-FAULTS", "perf::TASK-CLOCK", "perf::CONTEXT-SWITCHES"
# See tests/plugins/simulated_pmu.c. With the second, PAPI and libpfm take the processor for a Skylake.
SIMULATED = ("env", f"LD_PRELOAD={DYNO.parent}/tests/simulated-pmu.so")
SKYLAKE = (*SIMULATED, "LIBPFM_FORCE_PMU=skl")
WITHOUT_CAPABILITIES = ("setpriv", "--bounding-set=-perfmon,-sys_admin") if os.geteuid() == 0 else ()
AS_NOBODY = ("setpriv", "--reuid=65534", "--inh-caps=+dac_override", "--ambient-caps=+dac_override")
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")

# The log is written as it fills, so the last loop ends once the compiler thread has done a job.
WORK = """
    function work() { for (let i = 0; i < 1000; i++) globalThis.last = [i]; }
    for (let i = 0; i < 500; i++) work();
    gc();
    for (let i = 0; i < 1e4 && !read("log.jsonl").includes('"tier":"optimizing"'); i++) { work(); gc(); }"""
SLEEP = "for (let i = 0; i < 100; i++) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);"


def kernel_lets_users_count() -> bool:
    software, size, page_faults, without_kernel = 1, 64, 2, 1 << 5
    event = struct.pack("IIQ24xQ16x", software, size, page_faults, without_kernel)
    file = ctypes.CDLL(None).syscall(298, event, 0, -1, -1, ctypes.c_long(0))  # perf_event_open
    if file >= 0:
        os.close(file)
    return bool(file >= 0)


def count_of(record: Event, event: str, **keys: str | None) -> int:
    return sum(account["counters"][event] for account in record["counters_by_activity"]
               if keys.items() <= account.items())


class CounterTest(ThreadTest):
    def setUp(self) -> None:
        super().setUp()
        self.require(kernel_lets_users_count(), "the kernel allows no counting")

    def require(self, condition: bool, otherwise: str) -> None:
        if not condition:
            print(f"Not tested on this machine: {self.id()} ({otherwise})", file=sys.stderr)
            self.skipTest(otherwise)

    def count(self, events: str, *arguments: str, prefix: tuple[str, ...] = ()) -> list[Event]:
        self.expect(0, *prefix, DYNO, f"--counters={events}", "--events=log.jsonl", *arguments)
        log = self.read_events()
        for event, total in log[-1]["counters"].items():
            self.assertEqual(total is None, event in log[-1]["counters_unavailable"])
        for record in (*of_type(log, "iteration"), log[-1]):
            for event, total in record["counters"].items():
                parts = [account["counters"][event] for account in record["counters_by_activity"]]
                self.assertEqual(total or 0, sum(part or 0 for part in parts))
        return log


class Threads(CounterTest):
    def test_counts_go_to_threads_and_phases(self) -> None:
        log = self.count(CLOCK, "--gc=scavenger", "--expose-gc", "-e", WORK)
        phases = {phase for record in log for phase in record.get("phases_ns", ())}
        self.assertLessEqual(
            {("main", "program", None), ("main", "compilation", "bytecode"),
             ("main", "compilation", "baseline"), ("dyno-compiler", "compilation", "optimizing"),
             *(("main", "collection", phase) for phase in phases)},
            {(each["thread_name"], each["activity"], each["phase"])
             for each in log[-1]["counters_by_activity"] if each["counters"][CLOCK]})

    def test_page_faults_are_the_kernels_with_and_without_prefaulting(self) -> None:
        program = GROW + """
            const faults = () => Number(read("/proc/self/stat").split(" ")[9]);
            const seen = [faults()];
            dyno.beginIteration();
            seen.push(faults()); grow(); grow(); seen.push(faults());
            dyno.endIteration();
            print(...seen, faults());"""
        for prefault in ("on", "off"):
            with self.subTest(prefault):
                before, begun, ending, after = map(int, self.output(
                    f"--gc=glide,prefault={prefault}", f"--counters={FAULTS}", "--events=log.jsonl", "-e",
                    program).split())
                events = self.read_events()
                iteration, = of_type(events, "iteration")
                counted = iteration["counters"][FAULTS]
                self.assertTrue(0.98 * (ending - begun) <= counted <= 1.02 * (after - before))
                self.assertLessEqual(counted, events[-1]["counters"][FAULTS])
                self.assertEqual(count_of(events[-1], FAULTS, activity="collection", phase="prefault") > 0,
                                 prefault == "on")
                self.assertLess(count_of(iteration, FAULTS, activity="unattributed"), (ending - begun) / 20)

    def test_a_plugins_thread_is_counted_however_it_starts(self) -> None:
        self.make_jobs(4)
        for worker, activity in (("role", "collection"), ("adopted", "collection"),
                                 ("bare", "unattributed"), ("early", "unattributed")):
            with self.subTest(worker):
                records = self.run_jobs(worker, f"--counters={FAULTS},{CLOCK}")
                for record, jobs in zip(records, (2, 0, 1, 4), strict=True):
                    self.assertAlmostEqual(count_of(record, FAULTS, activity=activity), jobs * JOB_PAGES,
                                           delta=150)
                    self.assertGreaterEqual(count_of(record, CLOCK, activity=activity), 0.9 * jobs * JOB_NS)

    def test_threads_may_end_while_counters_are_read(self) -> None:
        program = "for (let i = 0; i < 3000; i++) { dyno.beginIteration(); dyno.endIteration(); }"
        end = self.count(f"{FAULTS},{CLOCK},perf::MINOR-FAULTS", *WORKER_FLAGS, "-e", program,
                         prefix=("env", "WORKER=many"))[-1]
        self.assertEqual(end["counters_unavailable"], {})

    def test_hardware_events_are_null_if_a_thread_went_uncounted(self) -> None:
        self.make_jobs(4)
        event = "perf::INSTRUCTIONS"
        for worker in ("role", "adopted", "bare", "early"):
            with self.subTest(worker):
                first, *_, end = self.run_jobs(worker, f"--counters={event},{FAULTS}", prefix=SIMULATED)
                self.assertGreater(end["counters"][FAULTS], 4 * JOB_PAGES)
                if worker in ("role", "adopted"):
                    self.assertAlmostEqual(first["counters"][event], 2 * JOB_PAGES, delta=150)
                else:
                    self.assertEqual((first["counters"][event], end["counters"][event]), (None, None))
                    self.assertIn("without a role", end["counters_unavailable"][event])

    def test_counts_survive_a_signal_far_from_any_safepoint(self) -> None:
        os.mkfifo(self.folder / "never")
        with subprocess.Popen([DYNO, f"--counters={FAULTS}", "--events=log.jsonl", "-e", "read('never')"],
                              cwd=self.folder) as process, open(self.folder / "never", "w"):
            process.send_signal(signal.SIGTERM)
            process.wait()
        self.assertGreater(self.read_events(128 + signal.SIGTERM)[-1]["counters"][FAULTS], 0)


class Availability(CounterTest):
    def test_context_switches_are_the_kernels(self) -> None:
        with self.stopped(DYNO, f"--counters={SWITCHES}", "--events=log.jsonl", "-e", SLEEP + "read('stop')"):
            pass
        end = self.read_events()[-1]
        self.require(end["counters_include_kernel"], "the kernel's work may not be counted")
        self.assertTrue(90 <= end["counters"][SWITCHES] <= self.usage.ru_nvcsw + self.usage.ru_nivcsw)

    def test_without_privilege_the_programs_own_events_are_counted(self) -> None:
        self.require(PARANOID.read_text().strip() == "2", "perf_event_paranoid is not 2")
        for prefix in (WITHOUT_CAPABILITIES, AS_NOBODY) if os.geteuid() == 0 else ((),):
            with self.subTest(prefix):
                end = self.count(f"{SWITCHES},{FAULTS},perf::CPU-MIGRATIONS", "-e", SLEEP, prefix=prefix)[-1]
                self.assertFalse(end["counters_include_kernel"])
                self.assertGreater(end["counters"][FAULTS], 0)
                self.assertEqual(set(end["counters_unavailable"]), {SWITCHES, "perf::CPU-MIGRATIONS"})
                self.assertIn("CAP_PERFMON", end["counters_unavailable"][SWITCHES])
        self.write("e.yaml", f"benchmarks: {self.write('churn.js', CHURN)}\ncounters: ['{FAULTS}']")
        self.expect(0, *WITHOUT_CAPABILITIES, LAB, "run", "e.yaml", *QUICK)
        self.assertIn("s work in 2 of 2 runs", (self.folder / "out/report.html").read_text())

    def test_time_on_another_kind_of_core_makes_hardware_events_null(self) -> None:
        self.require(len(os.sched_getaffinity(0)) > 1, "it has one core")
        own, other, *_ = os.sched_getaffinity(0)
        event = "perf::CYCLES"
        with self.stopped(*SIMULATED, f"SIMULATED_CORE={own}", "taskset", "-c", str(own), DYNO,
                          f"--counters={event},{CLOCK}", "--events=log.jsonl", "-e", """
                for (const stops of [false, true]) {
                  dyno.beginIteration();
                  if (stops) read("stop");
                  dyno.endIteration();
                }""") as pid:
            os.sched_setaffinity(pid, {other})
        events = self.read_events()
        records = (*of_type(events, "iteration"), events[-1])
        self.assertEqual([record["counters"][event] is None for record in records], [False, True, True])
        self.assertTrue(all(record["counters"][CLOCK] for record in records))
        self.assertIn("hybrid", events[-1]["counters_unavailable"][event])

    def test_presets_are_made_of_native_events(self) -> None:
        """Their formulas are A, A + B, A - B and A + 4 B, and each native event counts the same."""
        self.write("own.csv", "CPU,skl\n"
                   "EVENT,WEIGHED,DERIVED_INFIX,N0+N1*4,INST_RETIRED:ANY_P,L1D:REPLACEMENT\n"
                   "EVENT,RATIO,DERIVED_POSTFIX,N0|N1|/|,INST_RETIRED:ANY_P,L1D:REPLACEMENT\n")
        for single, derived, factor in (("PAPI_L1_DCM", "PAPI_L1_TCM", 2), ("PAPI_BR_CN", "PAPI_BR_TKN", 0),
                                        ("PAPI_TOT_INS", "WEIGHED", 5)):
            end = self.count(f"{single},{derived},RATIO", "-e", "",
                             prefix=(*SKYLAKE, "PAPI_USER_EVENTS_FILE=own.csv"))[-1]
            self.assertGreater(end["counters"][single], 0)
            self.assertEqual(end["counters"][derived], factor * end["counters"][single])
            self.assertEqual(end["counters_unavailable"],
                             {"RATIO": "cannot be added: it is not a sum of counts"})

    def test_each_unavailable_event_has_its_reason(self) -> None:
        reasons = self.count("PAPI_TOT_CYC,nonsense,PAPI_TOT_INS,PAPI_L1_DCM,PAPI_FXU_IDL,INST_RETIRED:cpu=0",
                             "-e", "", prefix=SKYLAKE)[-1]["counters_unavailable"]
        expected = {"nonsense": "no such event", "PAPI_L1_DCM": "too many events",
                    "PAPI_FXU_IDL": "for this processor", "INST_RETIRED:cpu=0": "not counted by thread"}
        self.assertEqual(reasons.keys(), expected.keys())
        for event, reason in expected.items():
            self.assertIn(reason, reasons[event])

    def test_real_hardware_events_are_counted_or_have_a_reason(self) -> None:
        end = self.count("PAPI_TOT_CYC,PAPI_TOT_INS,perf::INSTRUCTIONS", "-e", "")[-1]
        self.assertNotIn(0, end["counters"].values())
        for event, reason in end["counters_unavailable"].items():
            print(f"Not tested on this machine: {event} ({reason})", file=sys.stderr)

    def test_papi_is_loaded_only_when_asked_for(self) -> None:
        maps = "print(read('/proc/self/maps').includes('papi'))"
        self.assertEqual(self.output("-e", maps), "false\n")
        counted = self.expect(0, DYNO, f"--counters={FAULTS},x", "-e", maps)
        self.assertEqual(counted.stdout, "true\n")
        self.assertRegex(counted.stderr, FAULTS + r".*\n +main +program +\d+\n(.*\n)*x is unavailable")


class InTheLab(CounterTest):
    def test_misspelt_preset_is_a_mistake(self) -> None:
        self.write("e.yaml", "benchmarks: wave-grid\ncounters: [PAPI_TOT_CYCC, PAPI_L2_DCM]")
        message = self.expect(2, LAB, "run", "e.yaml", "--dry-run").stderr
        self.assertRegex(message, "e.yaml:2: .*mean 'PAPI_TOT_CYC'")
        self.assertEqual(message.count("e.yaml:"), 1)

    def test_counts_are_of_the_timed_iterations_with_the_process_beside_them(self) -> None:
        """Three jobs in set-up, one in warm-up, and one in each of two timed iterations."""
        self.make_jobs(6)
        self.write("b.js", """let job = 0;
            class Benchmark {
              init() { while (job < 3) this.runIteration(); }
              runIteration() { read("job" + job++); }
            }""")
        self.write("e.yaml", f"benchmarks: b.js\nwarmup: 1\nflags: {list(WORKER_FLAGS)}\n"
                   f"vary: {{max-opt: [1]}}\ncounters: ['{FAULTS}', '{CLOCK}']")
        self.expect(0, "env", "WORKER=role", LAB, "run", "e.yaml", *QUICK, "--iterations=3")
        rows = {row["window"]: row for row in self.rows("counters.csv") if row["thread"] == "worker"}
        table = (self.folder / "out/tables/b0-counters.md").read_text()
        for window, jobs in (("timed", 2), ("process", 6)):
            row = rows[window]
            self.assertEqual([row[key] for key in ("benchmark", "configuration", "activity", "phase")],
                             ["b.js", "max-opt=1", "collection", ""])
            faults, time = float(row[FAULTS]), float(row[CLOCK])
            self.assertAlmostEqual(faults, jobs * JOB_PAGES, delta=150)
            wall_ms = max(float(run["wall_ms"]) for run in self.rows("runs.csv"))
            self.assertTrue(0.9 * jobs * JOB_NS <= time <= wall_ms * 1e6)
            self.assertAlmostEqual(float(row["faults per ms"]), faults / time * 1e6, 3)
            self.assertRegex(table, rf"max-opt=1: collection *\| *{window} *\| *{faults:.0f} ")
        self.assertLess(table.index("| timed"), table.index("| process"))

    def test_lab_splits_events_over_runs_and_derives_rates(self) -> None:
        self.write("churn.js", CHURN)
        self.write("e.yaml", "benchmarks: churn.js\nflags: [--predictable, --heap=4M]\n"
                   "counters: [PAPI_TOT_CYC, PAPI_TOT_INS, PAPI_FXU_IDL,"
                   " PAPI_BR_MSP, PAPI_BR_CN, PAPI_TLB_DM]")
        command = (*SKYLAKE, str(LAB), "run", "e.yaml", *QUICK)
        self.assertIn("e.yaml:3: these counters need 3 invocations", self.expect(2, *command).stderr)
        self.expect(0, *command, "--invocations=4")
        rows = self.rows("counters.csv")
        self.assertLessEqual({"program", "collection", "compilation"}, {row["activity"] for row in rows})
        row, = (row for row in rows if (row["window"], row["activity"]) == ("process", "program"))
        self.assertEqual((float(row["branch miss %"]), row["PAPI_FXU_IDL"]), (100, ""))
        instructions = float(row["PAPI_TOT_INS"])
        self.assertAlmostEqual(float(row["PAPI_TLB_DM"]) / instructions, 2, delta=0.4)
        for rate, value in (("IPC", instructions / float(row["PAPI_TOT_CYC"])),
                            ("data TLB MPKI", 1000 * float(row["PAPI_TLB_DM"]) / instructions)):
            self.assertAlmostEqual(float(row[rate]) / value, 1, 3)
        self.assertIn("no such event for this processor", (self.folder / "out/report.html").read_text())

    def test_lab_gives_no_count_from_another_kind_of_core(self) -> None:
        self.require(len(os.sched_getaffinity(0)) > 1, "it has one core")
        own, other, *_ = os.sched_getaffinity(0)
        self.write("e.yaml", f"benchmarks: {self.write('churn.js', CHURN)}\n"
                   f"counters: ['{FAULTS}', 'perf::CYCLES', 'perf::INSTRUCTIONS']")
        self.expect(0, *SIMULATED, f"SIMULATED_CORE={own}", "taskset", "-c", str(other),
                    LAB, "run", "e.yaml", *QUICK, "--invocations=1")
        self.assertEqual({(row["perf::CYCLES"], row["IPC"], bool(row[FAULTS]))
                          for row in self.rows("counters.csv")}, {("", "", True)})
        self.assertIn("not counted in full", (self.folder / "out/report.html").read_text())


class Rates(LabTest):
    def test_each_rate_follows_from_its_events(self) -> None:
        presets = {"PAPI_TOT_INS": 4000, "PAPI_TOT_CYC": 1600, "PAPI_L1_DCM": 100, "PAPI_L1_DCA": 2000,
                   "PAPI_L2_DCM": 30, "PAPI_L2_DCA": 120, "PAPI_L2_TCM": 48, "PAPI_L2_TCA": 160,
                   "PAPI_L3_TCM": 24, "PAPI_L3_TCA": 60, "PAPI_BR_MSP": 7, "PAPI_BR_CN": 350,
                   "PAPI_TLB_DM": 12}
        natives = {"perf::INSTRUCTIONS": 900, "perf::CYCLES": 600, "perf::CACHE-MISSES": 11,
                   "perf::CACHE-REFERENCES": 50, "perf::BRANCH-MISSES": 8, "perf::BRANCHES": 200,
                   FAULTS: 140, CLOCK: 2_000_000}
        self.write("e.yaml", f"benchmarks: {self.write('b.js', 'class Benchmark { runIteration() {} }')}")
        self.expect(0, LAB, "run", "e.yaml", "--invocations=1", "--iterations=1", "--out=out")
        path = self.folder / "out/raw/b0-c0-i0.jsonl"
        log = [json.loads(line) for line in path.read_text().splitlines()]
        for counts, rates in (
                (presets, {"IPC": 2.5, "L1 data miss %": 5, "L2 data miss %": 25, "L2 miss %": 30,
                           "L3 miss %": 40, "branch miss %": 2, "L1 data MPKI": 25, "L3 MPKI": 6,
                           "data TLB MPKI": 3}),
                (natives, {"IPC": 1.5, "cache miss %": 22, "branch miss %": 4, "faults per ms": 70})):
            for record in (*of_type(log, "iteration"), log[-1]):
                record.update(counters=counts, counters_by_activity=[
                    {"thread": 0, "thread_name": "main", "activity": "program", "counters": counts}])
            path.write_text("".join(json.dumps(record) + "\n" for record in log))
            self.expect(0, LAB, "report", "out")
            rows = self.rows("counters.csv")
            self.assertEqual([row["window"] for row in rows], ["timed", "process"])
            for row in rows:
                self.assertEqual({name: float(text) for name, text in list(row.items())[6:]}, counts | rates)
