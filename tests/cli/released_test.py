"""Folders, logs and experiment files that Dyno 0.1.0 wrote still open whole. They are in tests/released."""
import json
import shutil

from cli import DYNO, LAB
from cli.lab_test import LabTest
from cli.publish_test import read_columns
from runner import ROOT


class Released(LabTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "tests/released/0.1.0", self.folder, dirs_exist_ok=True,
                        copy_function=shutil.copyfile)
        for folder in self.folder, *self.folder.rglob("*/"):
            folder.chmod(0o755)

    def test_every_column_keeps_its_figures(self) -> None:
        for folder, count in ("raw", 7), ("published", 6), ("simulated", 1):
            written = {path: read_columns(path) for path in (self.folder / folder).glob("*.csv")}
            self.assertEqual(len(written), count)
            for path in written:
                path.unlink()
            printed = self.expect(0, LAB, "report", folder).stdout
            self.assertEqual("This folder has schema 1" in printed, folder != "simulated")
            self.assertNotIn("lack some figures", printed)
            for path, columns in written.items():
                rebuilt = read_columns(path)
                if path.name == "runs.csv":
                    self.assertEqual(rebuilt["warmup"], ["too few to tell"] * 6 + [""] * 6)
                    self.assertEqual(rebuilt["process_max_pause_ms"], columns["max_pause_ms"])
                    del columns["warmup"]
                self.assertEqual({name: rebuilt[name] for name in columns}, columns, path)

    def test_publishing_it_now_gives_what_publishing_it_then_did(self) -> None:
        self.expect(0, LAB, "publish", "raw", "--out=again")
        self.assertEqual(json.loads((self.folder / "again/plan.json").read_text())["schema"], 1)
        for name in "summary.csv", "counters.csv":
            then, now = (read_columns(self.folder / folder / name) for folder in ("published", "again"))
            self.assertEqual({column: now[column] for column in then}, then)

    def test_its_experiment_runs_again_but_takes_no_new_runs(self) -> None:
        self.expect(0, LAB, "run", "experiment.yaml", "--out=out")
        self.assertEqual({run["status"] for run in self.rows("runs.csv")}, {"ok"})
        self.assertRegex(self.expect(0, LAB, "compare", "published", "out", "--threshold=1e9").stdout,
                         "schemas 1 and 2")
        self.expect(0, LAB, "run", "raw", "--out=again", f"--dyno={DYNO}", "--invocations=1")
        (self.folder / "raw/raw/b0-c0-i1.json").unlink()
        self.assertIn("takes no more runs", self.expect(2, LAB, "run", "raw", f"--dyno={DYNO}").stderr)

    def test_its_logs_and_records_open(self) -> None:
        log = self.folder / "raw/raw/b0-c0-i0.jsonl"
        self.expect(0, LAB, "trace", log, "--out=trace.json")
        trace = json.loads((self.folder / "trace.json").read_text())
        self.assertEqual(sum(event.get("cat") == "pause" for event in trace["traceEvents"]),
                         log.read_text().count('"type":"pause"'))
        self.assertRegex(self.expect(0, LAB, "simulate", "records", "--tiering=eager").stdout, r"\neager +\d")
