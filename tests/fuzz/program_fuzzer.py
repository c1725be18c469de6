"""Runs whole programs, one in a process, under random configurations and under Node."""
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from fuzz.fuzzer import MOST_DRAWS, NODE, REFERENCE, Failure, Fuzzer
from fuzz.node import NodeServer
from fuzz.programs import make_program
from runner import GC_STRESS, Outcome, choose_gc_stress

PROGRAMS_A_REPORT = 5000
SHARE_WITH_ASSERTIONS = 0.75


class ProgramFuzzer(Fuzzer):
    def find_failure(self, seed: int, path: Path) -> Failure | None:
        reference = self.run(REFERENCE, path)
        if symptom := self.symptom(REFERENCE, path, reference):
            return Failure(REFERENCE, symptom)
        if reference.status != 0:
            self.tally["programs set aside for passing a limit or throwing"] += 1
            return None
        symptom = self.symptom(NODE, path, reference)
        self.tally["comparisons with Node"] += symptom is not None
        if symptom:
            return Failure(NODE, symptom)
        random = Random(seed)
        for _ in range(self.options.configurations):
            if failure := self.try_configuration(random, path, reference):
                return failure
        return None

    def try_configuration(self, random: Random, path: Path, reference: Outcome) -> Failure | None:
        for _ in range(MOST_DRAWS):
            flags = self.configurations.draw(random)
            flags += self.assertions(Random(str(flags)).random() < SHARE_WITH_ASSERTIONS)
            if GC_STRESS in flags:
                flags[flags.index(GC_STRESS)] = choose_gc_stress(
                    lambda probe: self.command(["--jitless", *probe], path),
                    random.choice((10, 30, 100)))
            symptom = self.symptom(flags, path, reference)
            if symptom is not None:
                self.tally["runs compared"] += 1
                return Failure(flags, symptom) if symptom else None
            self.tally["runs without a verdict"] += 1
        return None

    def try_seed(self, seed: int) -> None:
        if self.should_stop():
            return
        program = make_program(seed)
        with tempfile.NamedTemporaryFile(suffix=".js") as file:
            path = Path(file.name)
            path.write_text(str(program))
            self.tally["programs"] += 1
            if self.tally["programs"] % PROGRAMS_A_REPORT == 0:
                self.report()
            if failure := self.find_failure(seed, path):
                self.tally["failures"] += 1
                failure = self.shrink(program, path, failure)
                saved = self.save(f"seed-{seed}", str(program), failure)
                self.announce(f"seed {seed}", failure, saved)

    def campaign(self) -> int:
        options = self.options
        self.node = NodeServer(options.node) if options.node else None
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(self.try_seed, range(options.seed, options.seed + options.count)))
        if self.node:
            self.node.close()
        self.report()
        return self.tally["runs compared"] + self.tally["comparisons with Node"]
