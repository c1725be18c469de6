"""What the test runners share: starting dyno, their common options and the closing count."""
import argparse
import itertools
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

ROOT = Path(__file__).resolve().parents[2]
GC_STRESS = "--gc-stress"
PROBE_INTERVAL = 2000
CAUSE_PREFIXES = ("SUMMARY", "dyno: internal", "dyno: crashed")


@dataclass(frozen=True)
class Outcome:
    """How a process ended. The status is negative for a signal and None for a time-out."""

    status: int | None
    stdout: str
    stderr: str

    def abnormal_end(self) -> str | None:
        """Why the process did not exit by itself, if it did not."""
        if self.status is None:
            return "TIMEOUT"
        if self.status >= 0:
            return None
        lines = self.stderr.strip().splitlines() or [""]
        cause = next((line for line in lines if line.startswith(CAUSE_PREFIXES)), lines[-1])
        return f"CRASH {signal.Signals(-self.status).name} {cause}".strip()


def run(command: Sequence[str | Path], timeout: float = 60, stdin: bytes = b"",
        cwd: Path | None = None) -> Outcome:
    try:
        process = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout,
                                 cwd=cwd)
    except subprocess.TimeoutExpired:
        return Outcome(None, "", "")
    return Outcome(process.returncode, process.stdout.decode(errors="replace"),
                   process.stderr.decode(errors="replace"))


def install_npm_packages(folder: Path, versions: dict[str, str]) -> None:
    wanted = [f"{name}@{version}" for name, version in versions.items()]
    stamp = folder / "installed"
    if stamp.exists() and stamp.read_text().split() == wanted:
        return
    folder.mkdir(parents=True, exist_ok=True)
    outcome = run(["npm", "install", "--prefix", folder, "--no-package-lock", "--no-audit",
                   "--no-fund", "--ignore-scripts", *wanted], 600)
    if outcome.status != 0:
        sys.exit(f"npm install failed: {outcome.abnormal_end() or outcome.stderr}")
    stamp.write_text("\n".join(wanted))


def list_plugins(dyno: list[str], flag: str) -> list[str]:
    listing = run([*dyno, "--list"])
    if listing.status != 0:
        sys.exit(f"dyno does not start: {listing.abnormal_end() or listing.stderr}")
    section = listing.stdout.partition(f"({flag}):")[2].partition("\n\n")[0]
    return re.findall(r"^  (\S+)", section, re.M)


def list_tier_sets(dyno: list[str]) -> list[str]:
    """A --tiers flag for each valid set."""
    listed = list_plugins(dyno, "--tiers")
    tiers = [tier for tier in ("interpreter", "baseline", "optimizing") if tier in listed]
    return [f"--tiers={','.join(subset)}" for size in range(1, len(tiers) + 1)
            for subset in itertools.combinations(tiers, size) if subset != ("optimizing",)]


def choose_gc_stress(command: Callable[[list[str]], list[str]], collections: int) -> str:
    """The flag under which a command collects about so often, or wherever a short one can."""
    with tempfile.NamedTemporaryFile() as log:
        probe = [f"{GC_STRESS}={PROBE_INTERVAL}", f"--events={log.name}"]
        finished = run(command(probe)).status == 0
        counted = json.loads(log.readlines()[-1])["collections"] if finished else 0
    return f"{GC_STRESS}={int((counted + 0.5) * PROBE_INTERVAL / collections) | 1}"


def program(path: str) -> Path:
    if not os.access(path, os.X_OK) or os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"{path} is not a program: build it first")
    return Path(path).absolute()


def make_parser(description: str | None) -> argparse.ArgumentParser:
    # By default a sanitizer exits 1, which would pass for an uncaught exception.
    for sanitizer in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        os.environ.setdefault(sanitizer, "abort_on_error=1:print_stacktrace=1")
    os.environ.setdefault("TSAN_OPTIONS", "halt_on_error=1")
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dyno", type=program, default=os.getenv("DYNO", f"{ROOT}/build/dyno"),
                        help="the program to test (default: $DYNO or build/dyno)")
    parser.add_argument("--flags", type=shlex.split, default=[],
                        help="more flags for dyno, as in --flags='--gc=semispace --no-lazy'")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)),
                        help="processes to run at once (default: one a core)")
    return parser


def finish(passed: int, failed: int) -> int:
    """Prints the line that scripts/test adds up, and returns the exit status."""
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)
