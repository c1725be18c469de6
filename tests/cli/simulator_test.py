"""dyno-lab record, simulate and tune."""
import csv
import json
import math
import re
import shutil
import statistics
from typing import Any

from cli import EXAMPLES, INSTALLED_LAB, LAB, InstalledTest, compiler

PROGRAM = """
    function hot(x) { let sum = 0; for (let i = 0; i < 10; i++) sum = (sum + x * i) | 0; return sum; }
    function lukewarm(x) { return x + 1; }
    Array.from({ length: 20 }, lukewarm);
    print(Array.from({ length: 30000 }, (_, i) => i).map(hot).length);"""
NEVER = "eager,baseline=1000000000"


class Simulator(InstalledTest):
    def record(self, *names: str) -> None:
        self.expect(0, LAB, "record", *[self.write(name, PROGRAM) for name in names], "--out=records")

    def simulate(self, *arguments: str) -> tuple[str, dict[str, dict[str, str]]]:
        """What is printed, and the rows by policy."""
        printed = self.expect(0, LAB, "simulate", "records", "--csv=out.csv", *arguments).stdout
        with open(self.folder / "out.csv", newline="", encoding="utf-8") as file:
            return printed, {row["policy"]: row for row in csv.DictReader(file)}

    def invent(self, calls: int, change_at: int = 0, index: int = 0) -> None:
        """Replaces a record by one function of 1,000 bytes. A call takes 400, 200 or 100 ns by tier,
        baseline code 1 ms and optimized code 2 ms, of which 1 ms is detached. Nothing else takes time."""
        def run(tier: int) -> dict[str, Any]:
            tiers = [0] * 15
            tiers[5 * tier:5 * tier + 5] = [calls * (tier < 2), calls * (400 >> tier), tier > 0,
                                            tier * 10 ** 6, (tier == 2) * 10 ** 6]
            return {"version": 1, "sample_interval_ns": 1, "functions": [
                {"key": 1, "name": "f", "bytes": 1000, "tiers": list(map(int, tiers))}]}
        runs = [run(tier) for tier in range(3)]
        runs[0]["trace"] = [number for start in range(0, calls, 100)
                            for number in [1, 0, -1, -1, -1] * (0 < start == change_at) + [0, 0, 100, 0, 0]]
        self.write(f"records/raw/b{index}-record.json",
                   json.dumps({"name": "ab"[index] + ".js", "reference_ms": calls * 1e-4 + 2, "runs": runs}))

    def test_times_and_oracle_of_an_invented_record(self) -> None:
        self.record("a.js")
        late = "eager,baseline=100000,optimize=100000"
        self.invent(10 ** 6)
        printed, rows = self.simulate(f"--tiering={NEVER}", f"--tiering={late}", "--explain")
        self.assertAlmostEqual(float(rows[NEVER]["simulated_ms"]), 400, delta=2)
        self.assertAlmostEqual(float(rows[late]["simulated_ms"]), 40 + 1 + 20 + 2 + 80, delta=1)
        # It optimizes at once, and interprets while the other thread works.
        self.assertAlmostEqual(float(rows[late]["oracle_ms"]), 100 + 1.1 + 1.4 * 0.75, delta=1)
        self.assertRegex(printed, r"\nf +too late")

        self.invent(1000)
        printed, rows = self.simulate("--tiering=eager", "--explain")
        self.assertAlmostEqual(float(rows["eager"]["oracle_ms"]), 0.4, delta=0.05)
        self.assertRegex(printed, r"\nf +in vain")

        self.invent(10 ** 6, change_at=200)
        printed, rows = self.simulate("--tiering=eager", "--explain")
        self.assertEqual((rows["eager"]["optimizing_compiles"], rows["eager"]["deopts"]), ("2", "1"))
        self.assertRegex(printed, r"\nf +too early")

    def test_a_published_simulation_needs_no_records(self) -> None:
        self.record("a.js")
        self.assertIn("simulate --out", self.expect(2, LAB, "publish", "records", "--out=paper").stderr)
        _, rows = self.simulate("--tiering=v8", f"--tiering={NEVER}", "--confirm=2", "--out=paper")
        shutil.rmtree(self.folder / "records")
        (self.folder / "paper/regret.csv").unlink()
        self.expect(0, LAB, "report", "paper")
        with open(self.folder / "paper/regret.csv", newline="", encoding="utf-8") as file:
            never = list(csv.DictReader(file))[1]
        self.assertAlmostEqual((1 + float(never["regret"])) * float(rows[NEVER]["oracle_ms"]) /
                               float(rows[NEVER]["simulated_ms"]), 1, 4)
        self.assertAlmostEqual(float(never["real_ratio"]) * float(rows["v8"]["real_ms"]) /
                               float(rows[NEVER]["real_ms"]), 1, 4)
        self.assertIn("<td>Compiler flags", (self.folder / "paper/report.html").read_text())

    def test_counts_and_decisions_match_the_engine(self) -> None:
        self.record("a.js")
        first_run = json.loads((self.folder / "records/raw/b0-record.json").read_text())["runs"][0]
        hot = next(index for index, function in enumerate(first_run["functions"])
                   if function["name"].startswith("hot "))
        trace = first_run["trace"]
        work = [trace[start + 2:start + 4] for start in range(0, len(trace), 5)
                if trace[start:start + 2] == [0, hot]]
        calls, trips = map(sum, zip(*work))
        self.assertAlmostEqual(calls, 30000, delta=25)
        self.assertAlmostEqual(trips, 10 * calls, delta=10)

        policy = "hotspot,calls=1000000,steps=1000000,back-edges=1000000"
        _, rows = self.simulate(f"--tiering={policy}")
        real = [event for event in self.events(0, f"--tiering={policy}", "a.js")
                if event["type"] == "compile"]
        self.assertEqual((int(rows[policy]["baseline_compiles"]), rows[policy]["optimizing_compiles"]),
                         (len(real), "0"))

    def test_hotspot_follows_loop_code_as_in_the_engine(self) -> None:
        self.write("a.js", "function f() { for (let i = 2e5; i--;); } for (let i = 50; i--;) f();")
        self.expect(0, LAB, "record", "a.js", "--out=records")
        real = [event["tier"] for event in self.events(0, "--tiering=hotspot", "--predictable", "a.js")
                if event["type"] == "compile"]
        row = self.simulate("--tiering=hotspot")[1]["hotspot"]
        self.assertEqual((row["baseline_compiles"], row["optimizing_compiles"]), ("1", "2"))
        self.assertEqual(real, ["baseline", "optimizing", "optimizing"])

    def test_columns_of_real_times_and_regret(self) -> None:
        """Real times are planted in the kept rounds. Student's t is from a table."""
        def interval(logs: list[float], t: float) -> list[float]:
            error = t * statistics.stdev(logs) / math.sqrt(len(logs))
            return [math.exp(statistics.mean(logs) + side * error) for side in (0, -1, 1)]

        def table(name: str) -> list[dict[str, str]]:
            with open(self.folder / name, newline="", encoding="utf-8") as file:
                return list(csv.DictReader(file))

        self.record("a.js", "b.js")
        self.invent(10 ** 6)
        self.invent(10 ** 5, index=1)
        options = "--tiering=eager", f"--tiering={NEVER}", "--confirm=3"
        self.simulate(*options)
        ratios = [2.0, 3.0, 5.0]
        for benchmark, reference_ms in enumerate((102, 12)):
            for path, ratio in zip(sorted(self.folder.glob(f"records/raw/b{benchmark}-*-?.json")), ratios,
                                   strict=True):
                # The machine runs at half the speed that it had while recording.
                path.write_text(json.dumps({"wall_ms": [20, 20 * ratio, 2 * reference_ms]}))
        self.simulate(*options, "--out=paper")
        rows = table("out.csv")
        self.assertEqual([(row["benchmark"], row["policy"]) for row in rows],
                         [(name, policy) for name in ("a.js", "b.js") for policy in ("eager", NEVER)])
        for row, real_ms in zip(rows, 2 * [10, 10 * 30 ** (1 / 3)]):
            self.assertAlmostEqual(float(row["real_ms"]) / real_ms, 1, 4)
        never = table("paper/regret.csv")[1]
        logs = [math.log(float(row["simulated_ms"]) / float(row["oracle_ms"])) for row in rows[1::2]]
        # Each benchmark has the same three ratios: half the variance of one, with four degrees of freedom.
        expected = [*(value - 1 for value in interval(logs, 12.7062)),
                    *interval(list(map(math.log, ratios)), 2.7764 / math.sqrt(2))]
        self.assertEqual(list(never), ["policy", "regret", "regret_low", "regret_high",
                                       "real_ratio", "real_ratio_low", "real_ratio_high"])
        for column, value in zip(list(never)[1:], expected):
            self.assertAlmostEqual(float(never[column]) / value, 1, 3, column)

    def test_a_round_times_the_policy_that_it_names(self) -> None:
        """A policy that sleeps takes at least that long, whatever the machine does."""
        self.record("a.js")
        self.compile(self.write("slow.c", (EXAMPLES / "backoff.c").read_text().replace(
            "DYNO_PLUGIN", """#include <unistd.h>
            __attribute__((constructor)) static void nap(int count, char **words) {
                while (count--) if (!strcmp(words[count], "--tiering=backoff")) usleep(300000);
            }
            DYNO_PLUGIN""")), "-shared", "-o", "slow.so")
        self.expect(0, INSTALLED_LAB, "simulate", "records", "--plugin=slow.so", "--tiering=v8",
                    "--tiering=backoff", "--confirm=3")
        rounds = [json.loads(path.read_text()) for path in self.folder.glob("records/raw/b0-*-?.json")]
        self.assertEqual([round["wall_ms"][1] >= 300 for round in rounds], 3 * [True])

    def test_a_busy_machine_is_reported_wherever_it_matters(self) -> None:
        def lab(load: int, *arguments: str) -> str:
            return self.expect(0, "env", f"LD_PRELOAD={self.folder}/load.so", f"LOAD={load}", LAB,
                               *arguments).stdout

        self.write("load.c", """#include <stdlib.h>
            int getloadavg(double *loads, int count) { *loads = atof(getenv("LOAD")); return 1; }""")
        self.expect(0, *compiler(), "-shared", "-fPIC", "load.c", "-o", "load.so")
        busy = "The machine was busy: its load averaged 9000.0 on"
        record = "record", self.write("a.js", PROGRAM), self.write("b.js", PROGRAM), "--out=records"
        self.assertNotIn("busy", lab(0, *record) + lab(9000, "simulate", "records"))
        self.assertRegex(lab(9000, "simulate", "records", "--tiering=v8", "--confirm=1"),
                         f"{busy}.*real runs")
        (self.folder / "records/raw/b0-record.json").unlink()
        for load, arguments in ((9000, record), (0, ("simulate", "records", "--out=paper")),
                                (0, ("tune", "records", "--tiering=v8", "--trials=1", "--confirm=0"))):
            self.assertEqual(re.findall(f"{busy}.* record of (.*?):", lab(load, *arguments)), ["a.js"])
        self.assertIn(busy, (self.folder / "paper/report.html").read_text())
        self.assertNotIn("busy", lab(0, "simulate", "records", "--only=b.js"))

    def test_every_policy_and_a_plugin(self) -> None:
        self.record("a.js")
        self.compile(EXAMPLES / "backoff.c", "-shared", "-o", "backoff.so")
        printed = self.expect(0, INSTALLED_LAB, "simulate", "records", "--plugin=backoff.so",
                              "--confirm=2").stdout
        for policy in ("backoff", "cost-benefit", "eager", "hotspot", "jsc", "payback", "random", "v8"):
            self.assertRegex(printed, rf"\n{policy} +\d+\.\d{{3}} +\d+\.\d{{3}} ")
        self.assertIn("The median error is", printed)

    def test_tune_mends_a_bad_setting(self) -> None:
        self.record("a.js", "b.js")
        for index in range(2):
            self.invent(10 ** 6, index=index)
        start = "eager,baseline=100000,optimize=100000"
        printed = self.expect(0, LAB, "tune", "records", f"--tiering={start}", "--search=baseline",
                              "--trials=60",
                              "--confirm=2", "--csv=out.csv").stdout
        self.assertRegex(printed,
                         r"Searched on: a.js\nWinner: --tiering=eager,optimize=100000,baseline=\d{1,4}\n")
        self.assertEqual(re.findall(r"^[ab].js", printed, re.M), ["b.js"])
        with open(self.folder / "out.csv", newline="", encoding="utf-8") as file:
            before, after = csv.DictReader(file)
        self.assertLess(float(after["simulated_ms"]), float(before["simulated_ms"]))
        self.assertGreater(float(after["real_ms"]), 0)

    def test_refusals(self) -> None:
        self.record("a.js")
        for arguments, words in {
            "simulate": "give a folder", "simulate records --tiering=v9": "did you mean 'v8'",
            "simulate records --only=b": "unknown record 'b'",
            "simulate records --confirm=x": "takes a number",
            "simulate records --trials=1": "does not take --trials",
            "simulate records --plugin=no.so": "no.so",
            "tune records": "--tiering=NAME", "tune records --tiering=v8": "another to hold out",
            "tune records --tiering=v8 --search=ose": "did you mean 'osr'",
            "record a.js --tiering=v8": "leave out --tiering=v8",
            "record a.js --gc=immix --gc=nogc": "one conf",
        }.items():
            self.assertIn(words.lower(), self.expect(2, LAB, *arguments.split()).stderr.lower())
        self.assertIn("oops", self.expect(1, LAB, "record", self.write("b.js", "throw Error('oops')"),
                                          "--out=b").stderr)
        self.assertIn("holds no records", self.expect(2, LAB, "simulate", "b").stderr)
        path = self.folder / "records/raw/b0-record.json"
        path.write_text(path.read_text().replace('"trace":[', '"trace":[0,999999,1,1,1,', 1))
        self.assertIn("is damaged", self.expect(2, LAB, "simulate", "records").stderr)
