"""Runs small functions, many in a process, and compares each tier with the interpreter."""
import argparse
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Callable, Iterator, NamedTuple

from fuzz.configurations import PRINTING
from fuzz.function_source import SPOILS, FunctionSource, batch_text, realm_groups
from fuzz.fuzzer import MOST_DRAWS, NO_VERDICT, REFERENCE, Failure, Fuzzer, describe_end
from fuzz.grammar import Node
from runner import GC_STRESS, Outcome, run

BATCH_SIZE = 2000
FUNCTIONS_A_REPORT = 200000
BATCH_REFERENCE = ["--jitless", "--heap=32M"]
BATCH_SECONDS = 4  # Processor time for one process. What it leaves undone goes to another.
SET_ASIDE = "-"
# Besides its main run, a batch has some with slow flags, on this many of its functions.
WILD_COUNT, PRINTED_COUNT = 60, 20
# One batch in this many has such a run.
PRINTED_PERIOD, UNASSERTED_PERIOD = 4, 10


class Result(NamedTuple):
    process_start: int  # The index of the first function that its process ran.
    digest: str = SET_ASIDE
    has_missed_tier: bool = False
    crash: str = ""
    has_verdict: bool = True


@dataclass
class Batch:
    first_seed: int
    sources: list[str]
    path: Path
    expected: list[Result] = field(default_factory=list)
    failed: set[int] = field(default_factory=set)


class FunctionFuzzer(Fuzzer):
    fixed_flags = ["--allow-natives-syntax"]
    configuration_seconds = 2

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__(options)
        self.folder = tempfile.TemporaryDirectory()
        self.source = FunctionSource(options.dyno, Path(self.folder.name))

    def run_batch(self, flags: list[str], path: Path, sources: list[str]) -> Outcome:
        path.write_text(batch_text(sources))
        process = subprocess.run(self.command(flags, path, BATCH_SECONDS), stdin=subprocess.DEVNULL,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        return Outcome(process.returncode, "", process.stderr.decode(errors="replace"))

    def results(self, flags: list[str], path: Path, sources: list[str]) -> Iterator[Result]:
        """One for each function. When a process ends early, another takes the rest."""
        done = 0
        while done < len(sources):
            start = done
            outcome = self.run_batch(flags, path, sources[start:])
            # A sanitizer's lines start with two.
            lines = [text[1:].partition(" ") for text in outcome.stderr.splitlines()
                     if text.startswith("=") and not text.startswith("==")]
            results = [Result(start, digest, bool(missed)) for digest, _, missed in lines]
            is_late = outcome.status == -signal.SIGXCPU
            if outcome.status in NO_VERDICT or is_late and not lines and flags == BATCH_REFERENCE:
                results.append(Result(start, has_verdict=False))
            elif outcome.status == 0:
                assert len(results) == len(sources) - start
            # Only a function that has had all of the time to itself has hung.
            elif not is_late or not lines:
                # A crash after the last function is charged to that one.
                del results[len(sources) - start - 1:]
                results.append(Result(start, crash=describe_end(outcome)))
            yield from results[:len(sources) - start]
            done += len(results)

    def reproduce(self, seed: int, before: list[str], flags: list[str], path: Path
                  ) -> tuple[Node, Failure] | None:
        """Tries the function alone, and then after those that shared its realm."""
        realm_size = len(list(realm_groups([*before, ""]))[-1])
        for count in sorted({1, realm_size}):
            program = self.source.stand_alone(seed - count + 1, count)
            path.write_text(str(program))
            if symptom := self.symptom(flags, path, self.run(REFERENCE, path)):
                return program, Failure(flags, symptom)
        return None

    def fail(self, batch: Batch, index: int, result: Result, flags: list[str]) -> None:
        if index in batch.failed or self.should_stop():
            return
        batch.failed.add(index)
        self.tally["failures"] += 1
        seed, symptom = batch.first_seed + index, result.crash or "it gives something else"
        print(f"Shrinking function {seed}: {symptom}", file=sys.stderr, flush=True)
        sources = batch.sources[result.process_start:index + 1]
        quiet = REFERENCE if flags == BATCH_REFERENCE else \
            [flag for flag in flags if flag not in " ".join(PRINTING).split()]
        if found := self.reproduce(seed, sources[:-1], quiet, batch.path):
            program, failure = found
            failure = self.shrink(program, batch.path, failure)
            text = str(program)
        else:
            failure = Failure(flags, f"{symptom}, but only as the last of this batch")
            text = batch_text(sources)
        self.announce(f"function {seed}", failure, self.save(f"function-{seed}", text, failure))

    def run_reference(self, batch: Batch) -> None:
        """Empties the sources that pass a limit, since other runs would only lose time on them."""
        batch.expected = list(self.results(BATCH_REFERENCE, batch.path, batch.sources))
        for index, result in enumerate(batch.expected):
            if result.crash:
                self.fail(batch, index, result, BATCH_REFERENCE)
            if result.digest == SET_ASIDE:
                self.tally["set aside for passing a limit or throwing"] += 1
                batch.sources[index] = SPOILS if SPOILS in batch.sources[index] else ""

    def compare(self, batch: Batch, flags: list[str], count: int = BATCH_SIZE) -> list[Result]:
        """Returns the results that agree."""
        agreeing = []
        for index, result in enumerate(self.results(flags, batch.path, batch.sources[:count])):
            expected = batch.expected[index].digest
            if not result.has_verdict:
                self.tally["runs without a verdict"] += 1
            elif result.crash or expected not in (SET_ASIDE, result.digest):
                self.fail(batch, index, result, flags)
                if self.should_stop():
                    break
            elif expected != SET_ASIDE:
                agreeing.append(result)
        return agreeing

    def accepted(self, draw: Callable[[], list[str]]) -> list[str]:
        """A drawn value can be out of range, or two options may not go together."""
        for _ in range(MOST_DRAWS * MOST_DRAWS):
            flags = draw()
            if (trial := run([self.options.dyno, *flags, "-e", ""])).status not in NO_VERDICT:
                return flags
        sys.exit(f"dyno refuses every configuration: {trial.stderr.strip()}")

    def draw_wild(self, random: Random) -> list[str]:
        """As for a whole program, but a batch needs more room and passes many more safepoints."""
        return [f"{GC_STRESS}={random.choice((499, 1999))}" if flag == GC_STRESS else flag
                for flag in self.configurations.draw(random)
                if not flag.startswith("--heap=") or flag in self.options.flags]

    def further_runs(self, batch: Batch, random: Random, main: list[str]
                     ) -> Iterator[tuple[list[str], int]]:
        """Flags, and how many functions to run with them."""
        number = batch.first_seed // BATCH_SIZE
        # Assertions change the code, and could hide a fault.
        if self.options.assert_types == "mostly" and number % UNASSERTED_PERIOD == 0:
            yield main, BATCH_SIZE
        wild = self.accepted(lambda: self.draw_wild(random))
        yield [*wild, *self.assertions(random.random() < 0.5)], WILD_COUNT
        if number % PRINTED_PERIOD == 0:
            printing = self.configurations.draw_printing(random)
            yield [*main, *printing, *self.assertions(True)], PRINTED_COUNT

    def try_batch(self, first_seed: int) -> None:
        if self.should_stop():
            return
        count = min(BATCH_SIZE, self.options.seed + self.options.functions - first_seed)
        batch = Batch(first_seed, self.source.sources(first_seed, count),
                      Path(self.folder.name) / f"{first_seed}.js")
        self.tally["functions"] += count
        started = self.tally["functions"]
        self.run_reference(batch)
        random = Random(first_seed)
        main = self.accepted(lambda: self.configurations.draw_for_functions(random))
        agreeing = self.compare(batch, [*main, *self.assertions(True)])
        missed = sum(result.has_missed_tier for result in agreeing)
        self.tally["compared in every tier"] += len(agreeing) - missed
        self.tally["that missed a tier"] += missed
        for flags, count in self.further_runs(batch, random, main):
            if not self.should_stop():
                agreeing = self.compare(batch, flags, count)
                self.tally["further comparisons"] += len(agreeing)
        batch.path.unlink()
        if started % FUNCTIONS_A_REPORT == 0 and started < self.options.functions:
            self.report()

    def campaign(self) -> int:
        seed = self.options.seed
        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(self.try_batch, range(seed, seed + self.options.functions, BATCH_SIZE)))
        self.report()
        return self.tally["compared in every tier"]
