"""The scripts that measure the manual's figures, on shells whose answers are made up."""
import json

from cli import CommandTest
from runner import ROOT

# Its Nth run has a pause of 100 ms in set-up, and then one of the Nth of these lengths.
PAUSING_SHELL = """#!/usr/bin/env python3
import json, pathlib, sys
runs = pathlib.Path("runs")
runs.write_text((runs.read_text() if runs.exists() else "") + "x")
ms = [9, 1, 3, 8, 2][len(runs.read_text()) % 5]
pauses = [{"type": "pause", "start_ns": start, "duration_ns": length * 10**6, "cpu_ns": length * 10**6}
          for start, length in ((1, 100), (9, ms))]
events = [*pauses, {"type": "iteration", "start_ns": 5},
          {"type": "end", "peak_heap_bytes": 0, "longest_pause_ns": 10**8}]
pathlib.Path(sys.argv[1].split("=")[1]).write_text("".join(json.dumps(event) + "\\n" for event in events))
print(ms)
"""


class Scripts(CommandTest):
    def program(self, name: str, text: str) -> str:
        (self.folder / self.write(name, text)).chmod(0o755)
        return f"./{name}"

    def test_pauses_are_medians_of_what_follows_the_building(self) -> None:
        printed = self.expect(0, ROOT / "scripts/measure-pauses", self.program("shell", PAUSING_SHELL)).stdout
        self.assertEqual([row.split()[4:] for row in printed.splitlines()[1:]],
                         [["3.00"] * 4 + ["100.00"]] * 6)

    def test_speed_is_a_ratio_of_the_suites_own_scores(self) -> None:
        def shell(name: str, **scores: float) -> str:
            tests = {test: {"metrics": {"Score": {"current": [score]}}} for test, score in scores.items()}
            return self.program(name, f"#!/bin/sh\necho '{json.dumps({'JetStream3.0': {'tests': tests}})}'")

        printed = self.expect(0, ROOT / "scripts/score-suite", "jetstream", ".", shell("first", a=80, b=10),
                              shell("bun", a=10, b=20), "--only", "a", "b").stdout
        self.assertIn("Speed against ./bun: 2.00; lowest 0.50, on b", printed)
