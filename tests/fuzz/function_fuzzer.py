"""Runs small functions, many in a process, and compares each tier with the interpreter."""
import argparse
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Iterator

from fuzz.configurations import PRINTING
from fuzz.function_source import SPOILS, FunctionSource, batch_text, realm_groups
from fuzz.fuzzer import NO_VERDICT, REFERENCE, Failure, Fuzzer, describe_end
from fuzz.grammar import Node
from runner import GC_STRESS, Outcome, run

BATCH_SIZE = 2000
BATCHES_A_REPORT = 100
# Besides its main run, this many of a batch's functions run with any flags at all, and a few with
# flags that print.
WILD_COUNT, PRINTED_COUNT = 60, 15
SHARE_WITHOUT_ASSERTIONS = 0.15
BATCH_REFERENCE = ["--jitless", "--heap=32M"]
# Processor time for one process. Whatever it leaves undone goes to another.
BATCH_SECONDS = 4
SET_ASIDE = "-"


@dataclass(frozen=True)
class Result:
    digest: str  # Or SET_ASIDE.
    tiers: str = ""
    crash: str = ""
    process_start: int = 0  # The index of the first function that its process ran.


class FunctionFuzzer(Fuzzer):
    fixed_flags = ["--allow-natives-syntax"]

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__(options)
        self.folder = tempfile.TemporaryDirectory()
        self.source = FunctionSource(options.dyno, Path(self.folder.name))

    def stand_alone(self, seed: int, count: int) -> Node:
        return self.source.stand_alone(seed, count)

    def run_batch(self, flags: list[str], path: Path, sources: list[str]) -> Outcome:
        path.write_text(batch_text(sources))
        process = subprocess.run(self.command(flags, path, BATCH_SECONDS), stdin=subprocess.DEVNULL,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        return Outcome(process.returncode, "", process.stderr.decode(errors="replace"))

    def results(self, flags: list[str], path: Path, sources: list[str]) -> Iterator[Result]:
        """One for each function, unless the flags are refused. A new process follows one that ends early."""
        done = 0
        while done < len(sources):
            start = done
            outcome = self.run_batch(flags, path, sources[start:])
            lines = [text[1:].partition(" ") for text in outcome.stderr.splitlines()
                     if text.startswith("=") and not text.startswith("==")]
            for digest, _, tiers in lines:
                yield Result(digest, tiers, process_start=start)
            done += len(lines)
            if outcome.status == 0 or not lines and outcome.status in NO_VERDICT[:1]:
                return
            # Only a function that has had all of the time to itself has hung.
            if outcome.status == -signal.SIGXCPU and lines and flags != BATCH_REFERENCE:
                continue
            is_at_limit = outcome.status in NO_VERDICT or (
                outcome.status == -signal.SIGXCPU and flags == BATCH_REFERENCE)
            yield Result(SET_ASIDE, crash="" if is_at_limit else describe_end(outcome),
                         process_start=start)
            done += 1

    def reproduce(self, seed: int, before: list[str], flags: list[str], path: Path
                  ) -> tuple[Node, Failure] | None:
        """Tries the function alone, and then after those that shared its realm."""
        realm_size = len(list(realm_groups([*before, ""]))[-1])
        for count in sorted({1, realm_size}):
            program = self.stand_alone(seed - count + 1, count)
            path.write_text(str(program))
            if symptom := self.symptom(flags, path, self.run(REFERENCE, path)):
                return program, Failure(flags, symptom)
        return None

    def fail(self, seed: int, sources: list[str], failure: Failure, path: Path) -> None:
        """`sources` are what the process ran, and end with that of the seed."""
        self.tally["failures"] += 1
        quiet = [flag for flag in failure.flags if flag not in " ".join(PRINTING).split()]
        flags = REFERENCE if quiet == BATCH_REFERENCE else quiet
        if found := self.reproduce(seed, sources[:-1], flags, path):
            program, failure = found
            failure = self.shrink(program, path, failure)
            text = str(program)
        else:
            failure = Failure(failure.flags, f"{failure.symptom}, but only at the end of this batch")
            text = batch_text(sources)
        self.announce(f"function {seed}", failure, self.save(f"function-{seed}", text, failure))

    def compare(self, first: int, sources: list[str], expected: list[Result], flags: list[str],
                path: Path) -> list[Result]:
        """Returns the results that agree."""
        agreeing = []
        for index, (result, wanted) in enumerate(zip(self.results(flags, path, sources), expected)):
            if wanted.digest == SET_ASIDE or result.digest == SET_ASIDE and not result.crash:
                continue
            if result.digest == wanted.digest:
                agreeing.append(result)
            elif not self.should_stop():
                failure = Failure(flags, result.crash or "it gives something else")
                self.fail(first + index, sources[result.process_start:index + 1], failure, path)
            if self.should_stop():
                break
        return agreeing

    def further_runs(self, random: Random, main: list[str]) -> Iterator[tuple[list[str], int]]:
        """Flags, and how many functions to run with them."""
        # Assertions are uses of values, and could hide a fault that depends on there being none.
        if self.options.assert_types == "mostly" and random.random() < SHARE_WITHOUT_ASSERTIONS:
            yield main, BATCH_SIZE
        wild = [f"{GC_STRESS}={random.choice((499, 1999))}" if flag == GC_STRESS else flag
                for flag in self.configurations.draw(random) if not flag.startswith("--heap=")]
        yield [*wild, *self.assertions(random.random() < 0.5)], WILD_COUNT
        yield [*main, *self.configurations.draw_printing(random), *self.assertions(True)], PRINTED_COUNT

    def reference(self, first: int, sources: list[str], path: Path) -> list[Result]:
        """Empties the sources that pass a limit, since other runs would only lose time on them."""
        expected = list(self.results(BATCH_REFERENCE, path, sources))
        for index, result in enumerate(expected):
            if result.crash and not self.should_stop():
                self.fail(first + index, sources[result.process_start:index + 1],
                          Failure(BATCH_REFERENCE, result.crash), path)
            if result.digest == SET_ASIDE:
                self.tally["set aside for passing a limit or throwing"] += 1
                sources[index] = SPOILS if SPOILS in sources[index] else ""
        return expected

    def try_batch(self, first: int) -> None:
        if self.should_stop():
            return
        count = min(BATCH_SIZE, self.options.seed + self.options.functions - first)
        random, path = Random(first), Path(self.folder.name) / f"{first}.js"
        sources = self.source.sources(first, count)
        self.tally["functions"] += count
        expected = self.reference(first, sources, path)
        main = self.draw_main_flags(random)
        agreeing = self.compare(first, sources, expected, [*main, *self.assertions(True)], path)
        compared = sum(result.tiers == "bo" for result in agreeing)
        self.tally["compared in all three tiers"] += compared
        self.tally["that missed a tier"] += len(agreeing) - compared
        for flags, count in self.further_runs(random, main):
            if not self.should_stop():
                agreeing = self.compare(first, sources[:count], expected, flags, path)
                self.tally["further comparisons"] += len(agreeing)
        path.unlink()
        if self.tally["functions"] % (BATCH_SIZE * BATCHES_A_REPORT) == 0:
            self.report()

    def draw_main_flags(self, random: Random) -> list[str]:
        """An option's value can be out of range."""
        while True:
            flags = self.configurations.draw_for_functions(random)
            if run([self.options.dyno, *flags, "-e", ""]).status == 0:
                return flags

    def campaign(self) -> int:
        seed = self.options.seed
        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(self.try_batch, range(seed, seed + self.options.functions, BATCH_SIZE)))
        self.report()
        return self.tally["compared in all three tiers"]
