"""What the fuzzers of programs and of functions share."""
import argparse
import re
import shlex
import signal
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from fuzz.configurations import Configurations, simpler_flags
from fuzz.grammar import Node
from fuzz.node import NodeServer
from fuzz.shrinking import shrink
from runner import Outcome, run

REFERENCE = ["--jitless", "--gc=nogc", "--heap=8M"]
REFERENCE_SECONDS = 1
# The flags are refused, the heap is too small, or the program gave up at a limit: see prelude.js.
NO_VERDICT = (2, 3, 9)
MOST_DRAWS = 10  # Of flags, for a run that has a verdict.
NODE = ["node"]  # In place of flags.


@dataclass(frozen=True)
class Failure:
    flags: list[str]
    symptom: str


def describe_end(outcome: Outcome) -> str:
    return outcome.abnormal_end() or f"exit status {outcome.status}"


class Fuzzer:
    """Compares a file under some flags with the reference, and shrinks and saves what differs."""

    fixed_flags = ["--ignore-unhandled-promises"]
    # With this much more processor time than the reference needs at most, a run has hung.
    configuration_seconds = 10

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.configurations = Configurations(str(options.dyno), options.flags)
        self.node: NodeServer | None = None
        self.tally: Counter[str] = Counter()
        self.deadline: float = time.monotonic() + options.minutes * 60

    def should_stop(self) -> bool:
        most_failures: int = self.options.max_failures
        return time.monotonic() > self.deadline or self.tally["failures"] >= most_failures

    def assertions(self, is_wanted: bool) -> list[str]:
        """The flag, if the user's choice says so or leaves it open."""
        choice = self.options.assert_types
        return ["--assert-types"] if choice == "always" or choice == "mostly" and is_wanted else []

    def command(self, flags: list[str], path: Path, seconds: int = 0) -> list[str]:
        seconds = seconds or (REFERENCE_SECONDS if flags == REFERENCE else self.configuration_seconds)
        return ["prlimit", "--core=0", f"--cpu={seconds}:{seconds + 1}", str(self.options.dyno),
                *flags, *self.fixed_flags, str(path)]

    def run(self, flags: list[str], path: Path) -> Outcome:
        return run(self.command(flags, path), timeout=300)

    def compare_with_node(self, path: Path, reference: Outcome) -> str | None:
        output = self.node.output(path.read_text()) if self.node else None
        if output is None or output == reference.stdout:
            return output and ""
        if self.options.arbiter and run([self.options.arbiter, path]).stdout == reference.stdout:
            self.tally["times that Node alone disagreed"] += 1
            return None
        return "Node prints something else"

    def symptom(self, flags: list[str], path: Path, reference: Outcome) -> str | None:
        """Empty if all is well, and None if that cannot be told."""
        if flags == REFERENCE:
            end = reference.abnormal_end() or ""
            return None if "SIGXCPU" in end else end
        if reference.status != 0:
            return None
        if flags == NODE:
            return self.compare_with_node(path, reference)
        outcome = self.run(flags, path)
        if outcome.status == -signal.SIGXCPU and "--verify-heap" in flags:
            return self.symptom([flag for flag in flags if flag != "--verify-heap"], path, reference)
        if outcome.status in NO_VERDICT:
            return None
        if outcome.status != 0:
            return describe_end(outcome)
        return "it prints something else" if outcome.stdout != reference.stdout else ""

    def shrink(self, program: Node, path: Path, failure: Failure) -> Failure:
        def recurs(source: str, flags: list[str]) -> bool:
            if time.monotonic() > deadline:
                return False
            path.write_text(source)
            symptom = self.symptom(flags, path, self.run(REFERENCE, path)) or ""
            return re.sub(r"\w*\d\w*", "", symptom) == re.sub(r"\w*\d\w*", "", failure.symptom)

        deadline = time.monotonic() + self.options.shrink_seconds
        flags = failure.flags
        while flags not in (NODE, REFERENCE) and (simpler := next(
                (less for less in simpler_flags(flags) if recurs(str(program), less)), None)):
            flags = simpler
        shrink(program, lambda source: recurs(source, flags))
        return Failure(flags, failure.symptom)

    def save(self, name: str, source: str, failure: Failure) -> Path:
        path: Path = self.options.out / f"{name}.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = [] if failure.flags == NODE else failure.flags
        path.write_text(f"// {failure.symptom}\n"
                        f"// Flags: {' '.join([*flags, *self.fixed_flags])}\n{source}")
        asks_node = self.node and failure.flags in (NODE, REFERENCE)
        expected = self.node.output(source) if self.node and asks_node else \
            self.run(REFERENCE, path).stdout
        path.with_suffix(".expected").write_text(expected or "")
        return path

    def announce(self, what: str, failure: Failure, saved: Path) -> None:
        command = NODE if failure.flags == NODE else ["dyno", *failure.flags, *self.fixed_flags]
        print(f"FAIL {what}: {failure.symptom}\n    {shlex.join(command)} {saved}", flush=True)

    def report(self) -> None:
        print(", ".join(f"{count} {what}" for what, count in list(self.tally.items())), flush=True)

    def campaign(self) -> int:
        """Tries all that the options ask for, and returns the number of comparisons."""
        raise NotImplementedError
