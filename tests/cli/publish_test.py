"""dyno-lab publish, and the studies that it has published in results/."""
import csv
import json
import re
import shutil
from pathlib import Path

from cli import DYNO, LAB
from cli.lab_test import CHURN, QUICK, LabTest
from runner import ROOT


def read_columns(path: Path) -> dict[str, list[str]]:
    """With numbers to six digits."""
    text = re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.6g}", path.read_text())
    return {name: values for name, *values in zip(*csv.reader(text.splitlines()))}


class Publishing(LabTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("churn.js", CHURN)
        self.write("fails.js", "read(new Error().stack)")
        self.write("e.yaml", "benchmarks: [churn.js, fails.js]\nflags: --heap=4M\n"
                   "vary: {gc: [semispace, mark-sweep]}")
        self.expect(0, LAB, "run", "e.yaml", *QUICK)

    def assert_nothing_private(self, name: str) -> None:
        for path in (self.folder / name).rglob("*.*"):
            for private in f"{self.folder}/", f"{DYNO.parent}/", f"{ROOT}/", "my secrets":
                self.assertNotIn(private.encode(), path.read_bytes(), path)

    def test_paths_that_were_typed_are_disguised(self) -> None:
        scripts = [self.folder / self.write(f"my secrets/{name}/a.js", "1") for name in "12"]
        self.expect(0, LAB, "run", *scripts, f"--peer={DYNO} --jitless", "--invocations=1", "--out=raw")
        self.assertIn("left out", self.expect(0, LAB, "publish", "raw", "--out=paper").stderr)
        self.assert_nothing_private("paper")
        shutil.rmtree(self.folder / "out")
        (self.folder / "paper").rename(self.folder / "out")
        names = {f"{run['benchmark']} {run['configuration']}" for run in self.rows("runs.csv")}
        self.assertTrue(all(re.fullmatch(r"folder-\w+/a.js (dyno|folder-\w+/dyno --jitless)", name)
                            for name in names), names)

    def test_publishing_again_leaves_nothing_stale(self) -> None:
        self.expect(0, LAB, "run", self.write("a.js", "1"), "--invocations=1", "--out=other")
        for source, copy in ("out", "[a]"), ("other", "[a]"), ("other", "b"):
            self.expect(0, LAB, "publish", source, f"--out={copy}")
        again, fresh = ({path.name for path in (self.folder / copy).rglob("*")} for copy in ("[a]", "b"))
        self.assertEqual(again, fresh)

    def test_copy_has_the_same_figures_and_nothing_private(self) -> None:
        originals = {name: self.rows(name) for name in ("summary.csv", "means.csv", "utilization.csv")}
        self.assertIn(str(self.folder), (self.folder / "out/runs.csv").read_text())
        (self.folder / "out").rename(self.folder / "raw")
        self.expect(0, LAB, "publish", "raw", "--out=out")
        for name, rows in originals.items():
            for before, after in zip(rows, self.rows(name), strict=True):
                for column, value in before.items():
                    if after[column] != value:
                        self.assertAlmostEqual(float(after[column]) / float(value), 1, 2, (name, column))
        self.assert_nothing_private("out")
        self.assertRegex(self.rows("runs.csv")[0]["host"], "^host-[0-9a-f]{4}$")
        self.assertEqual(self.rows("runs.csv")[0]["heap_bytes"], str(4 << 20))
        self.assertIn("within the noise", self.expect(0, LAB, "compare", "raw", "out").stdout)

    def test_nothing_is_overwritten_but_an_earlier_publication(self) -> None:
        self.write("paper/README.md", "mine")
        self.write("notes/runs.csv", "mine")
        for _ in range(2):
            self.expect(0, LAB, "publish", "out", "--out=paper")
        for arguments, words in {"publish out --out=out": "is not published",
                                 "publish out --out=notes": "holds runs.csv",
                                 "publish paper --out=paper": "published already",
                                 "publish out": "and --out", "run paper": "takes no runs"}.items():
            shutil.copy(self.folder / "churn.js", self.folder / "paper")
            shutil.copy(self.folder / "fails.js", self.folder / "paper")
            self.assertIn(words, self.expect(2, LAB, *arguments.split()).stderr)
        for name in "paper/README.md", "notes/runs.csv":
            self.assertEqual((self.folder / name).read_text(), "mine")
        digests = json.loads((self.folder / "paper/digests.json").read_text())
        for damaged in digests[1:], digests[::-1], [digest | {"runs": []} for digest in digests]:
            self.write("paper/digests.json", json.dumps(damaged))
            self.assertIn("does not match the plan", self.expect(2, LAB, "report", "paper").stderr)


class Studies(LabTest):
    def test_committed_data_opens_and_gives_the_committed_figures(self) -> None:
        """This also keeps published folders opening in later releases."""
        for study in sorted(ROOT.glob("results/*/README.md")):
            copy = self.folder / study.parent.name
            shutil.copytree(study.parent, copy, ignore=shutil.ignore_patterns("figures", "tables", "*.csv"))
            for plan in copy.rglob("plan.json"):
                self.expect(0, LAB, "report", plan.parent)
            for figure in re.findall(r'src="(.*?)"', study.read_text()):
                self.assertTrue((copy / figure).exists() and (study.parent / figure).exists(), figure)
            for table in [*copy.rglob("means.csv"), *copy.rglob("regret.csv")]:
                if table.parent.name != "figures":
                    rebuilt, committed = map(read_columns, (table, study.parent / table.relative_to(copy)))
                    self.assertEqual({name: rebuilt[name] for name in committed}, committed, table)
        self.assertTrue((self.folder / "pauses/report.html").exists())
