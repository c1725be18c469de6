"""The sentences at the top of a report, on made-up results whose truth is known."""
import math
import random
import re
from typing import Sequence

from cli.analysis_test import AnalysisTest, Run, timed

# Student's two-sided 95% point for two degrees of freedom, from a printed table.
T_2 = 4.303


def paused(*lengths: float) -> list[Run]:
    return [Run([10], [(1, length)] if length else []) for length in lengths]


def around(level: float, factors: Sequence[float] = (0.99, 1, 1.01)) -> list[Run]:
    return timed(*(level * factor for factor in factors))


class Findings(AnalysisTest):
    def findings(self, cells: dict[str, dict[str, list[Run]]], varied: str = "gc") -> list[str]:
        self.report(cells, varied)
        page = (self.folder / "out/report.html").read_text()
        return re.findall("<li>(.*)</li>", page[page.index("class=findings"):page.index("</ul>")])

    def test_a_baseline_that_wins_is_given_its_margin(self) -> None:
        spread = math.exp(0.01)
        found = self.findings({"b": {"stock": timed(80, 80, 80), "worst": timed(400, 400, 400),
                                     "mine": around(100, (1 / spread, 1, spread))}})
        low, high = (0.8 * math.exp(sign * T_2 * 0.01 / math.sqrt(3)) for sign in (-1, 1))
        self.assertEqual(found[:2], [
            "stock is fastest: its time is 0.800 times that of the next, mine "
            f"(95% interval {low:.3f} to {high:.3f}).",
            "worst took the most time: 5.00 times that of the baseline, stock (95% interval 5.00 to 5.00)."])

    def test_a_tie_has_no_winner(self) -> None:
        found = self.findings({"b": {"stock": timed(100, 100, 100), "one": around(50),
                                     "two": around(50.1, (1.01, 1, 0.99))}})
        self.assertRegex(found[0], "^one took the least time, but cannot be told from two. "
                                   "Its time is 0.500 times that of the baseline, stock")

    def test_an_edge_within_the_noise_does_not_displace_the_baseline(self) -> None:
        found = self.findings({"b": {"stock": timed(100, 100, 100), "mine": around(99.5),
                                     "slow": timed(200, 200, 200)}})
        self.assertRegex(found[0], r"^stock is among the fastest, and cannot be told from mine\. ")

    def test_no_difference_comes_with_the_least_that_would_have_shown(self) -> None:
        def first_finding(slowdown: float) -> str:
            mine = around(100 * slowdown, [math.exp(step) for step in (-0.02, 0, 0.02)])
            return self.findings({"b": {"stock": timed(100, 100, 100), "mine": mine}})[0]

        self.assertAlmostEqual(math.exp(T_2 * 0.02 / math.sqrt(3)), 1.051, 3)
        self.assertEqual(first_finding(1.05), "No difference in time is beyond the noise. "
                                              "It would have taken one of about 5.1% to stand out.")
        self.assertRegex(first_finding(1.052), "^stock is fastest")

    def test_pauses_come_first_if_only_they_differ(self) -> None:
        cells = {"stop": paused(8, 8, 8), "steps": paused(2, 2, 2), "never": paused(0, 0, 0)}
        found = self.findings({"large": cells, "small": cells | {"steps": paused(0, 1, 0)}})
        self.assertRegex(found[0], "^steps has the shortest pauses on large, of the 2 that always paused: "
                                   "its longest pause in a run is 0.250 times that of the baseline, stop")
        self.assertRegex(found[1], "^No difference in time")

    def test_collectors_meet_in_the_heaps_that_all_of_them_fit(self) -> None:
        full = [Run(status="out-of-memory")] * 3
        found = self.findings({"b": {"a 4x": around(10), "a 2x": around(40), "a 1x": around(900),
                                     "b 4x": around(20), "b 2x": around(45), "b 1x": full}}, "gc heap")
        self.assertRegex(found[0], "^a is fastest, in heaps of 4x and 2x: its time is 0.667 times that of b ")

    def test_little_data_gives_small_claims(self) -> None:
        self.assertRegex(self.findings({"b": {"a": timed(10), "b": timed(5)}})[0],
                         r"^One invocation cannot tell .* b took the least time: 0.500 times .*, a\.$")
        self.assertEqual(self.findings({"b": {"a": timed(12, 12)}})[0],
                         "a: its time is 12.0 ms (95% interval 12.0 to 12.0).")

    def test_noise_alone_seldom_has_a_winner(self) -> None:
        """In each experiment the chance of one is at most 5%, though it has 28 pairs."""
        noise = random.Random(1)
        found = [self.findings({"b": {f"c{index}": timed(*(noise.gauss(100, 3) for _ in range(4)))
                                      for index in range(8)}})[0] for _ in range(12)]
        self.assertGreaterEqual(sum(first.startswith("No difference in time is") for first in found), 11)
