"""Random flags for dyno. The plug-ins and their options come from `dyno --list`."""
import itertools
import re
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Iterator

from runner import GC_STRESS, list_plugins, run

UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
# A program makes some hundreds of calls, so these are the settings under which it gets hot.
HOT_POLICIES = ("eager,baseline={early},optimize={late}",
                "v8,baseline=1,optimize={late},osr=3,after-feedback={early}")
# These leave in the interpreter whatever no native has compiled. The first keeps code in which a check
# has failed, so that one compilation meets many edge values. The second is the default, and discards it.
PATIENT_POLICY, HASTY_POLICY = "jsc,baseline=1000000000", "payback,baseline=1000000000"
PRINTING = ("--print-ir", "--print-ir --print-ir-format=dot", "--print-code", "--print-opt-code",
            "--trace-opt", "--trace-osr", "--trace-inlining", "--trace-deopt", "--trace-ic",
            "--print-feedback")


@dataclass(frozen=True)
class Option:
    name: str
    values: str
    default: str

    def random_value(self, random: Random) -> str:
        if "|" in self.values:
            return random.choice(self.values.split("|"))
        number, unit = re.split(r"(?=[KMG]?$)", self.default, 1)
        value = float(number) * UNITS[unit] * random.choice((1 / 256, 1 / 16, 1 / 2, 2, 3))
        return str(min(value, 1) if self.values == "NUMBER" and float(number) < 1 else
                   max(round(value), 1))


@cache
def read_options(listing: str, flag: str, plugin: str) -> list[Option]:
    """Those that have a default, and neither print nor take text."""
    section = listing.partition(f"({flag}):\n")[2].partition("\n\n")[0]
    entry = re.search(rf"^  {re.escape(plugin)} .*((?:\n      .*)*)", section, re.M)
    found = re.findall(r"^ +(\S+?)=(\S+) .*\(default (\S+)\)$", entry[1] if entry else "", re.M)
    return [Option(*fields) for fields in found
            if fields[1] != "TEXT" and not fields[0].startswith(("print", "trace"))]


class Configurations:
    """If `flags` load plug-ins, every configuration uses one of each kind that they bring."""

    def __init__(self, dyno: str, flags: list[str]) -> None:
        self.flags = flags
        self.listing = run([dyno, *flags, "--list"]).stdout
        self.names: dict[str, list[str]] = {}
        self.loaded: dict[str, list[str]] = {}
        for flag in re.findall(r"^\S.*\((--[\w-]+)\):$", self.listing, re.M):
            # Some need an option, such as a file to replay.
            self.names[flag] = [
                name for name in list_plugins([dyno, *flags], flag) if flag == "--tiers"
                or run([dyno, *flags, f"{flag}={name}", "-e", ""]).status != 2]
            built_in = list_plugins([dyno], flag)
            self.loaded[flag] = [name for name in self.names[flag] if name not in built_in]
        self.tier_sets = [
            tiers for size in (1, 2, 3)
            for tiers in itertools.combinations(self.names["--tiers"], size)
            if (not self.loaded["--tiers"] or set(tiers) & set(self.loaded["--tiers"]))
            and run([dyno, *flags, f"--tiers={','.join(tiers)}", "-e", ""]).status == 0]

    def with_options(self, random: Random, flag: str, plugin: str) -> str:
        share = random.choice((0, 0.1, 0.4))
        return ",".join([plugin, *(f"{option.name}={option.random_value(random)}"
                                   for option in read_options(self.listing, flag, plugin)
                                   if random.random() < share)])

    def draw(self, random: Random) -> list[str]:
        """Dyno may refuse them: a value can be out of range, or two options not go together."""
        tiers = random.choices(self.tier_sets,
                               [4 if "optimizing" in tiers else 1 for tiers in self.tier_sets])[0]
        hot = random.choice(HOT_POLICIES).format(early=random.choice((0, 1, 2, 5)),
                                                 late=random.choice((1, 3, 6, 10, 20, 50)))
        flags = [f"--tiers={','.join(self.with_options(random, '--tiers', tier) for tier in tiers)}",
                 f"--tiering={hot}"]
        for flag, names in self.names.items():
            share = {"--tiers": 0, "--gc": 1, "--tiering": 0.2}.get(flag, 0.3)
            if flag != "--tiers" and names and (self.loaded[flag] or random.random() < share):
                name = random.choice(self.loaded[flag] or names)
                flags.append(f"{flag}={self.with_options(random, flag, name)}")
        extras = {
            GC_STRESS: 0.4, "--verify-heap": 0.3, "--predictable": 0.5, "--no-lazy": 0.1,
            f"--deopt-stress={random.choice((3, 17, 101, 997))}": 0.25,
            f"--max-semi-space-size={random.choice((16, 64))}K": 0.5,
            f"--heap={random.choice((2, 4))}M": 0.2,
        }
        return [*flags, *(flag for flag, share in extras.items() if random.random() < share),
                *self.flags]

    def draw_for_functions(self, random: Random) -> list[str]:
        """With every tier, and nothing that is slow. Most have the default passes and collector."""
        most = max(map(len, self.tier_sets))
        tiers = []
        for tier in random.choice([tiers for tiers in self.tier_sets if len(tiers) == most]):
            tiers.append(self.with_options(random, "--tiers", tier) if random.random() < 0.4 else tier)
            if tier == "optimizing" and random.random() < 0.2:
                tiers.append("verify-graph=on")
        policy = PATIENT_POLICY if random.random() < 0.85 else HASTY_POLICY
        flags = [f"--tiers={','.join(tiers)}", f"--tiering={policy}"]
        for flag, names in self.names.items():
            if flag != "--tiers" and self.loaded[flag]:
                flags.append(f"{flag}={random.choice(self.loaded[flag])}")
            elif flag == "--gc" and random.random() < 0.25:
                flags.append(f"{flag}={random.choice(names)}")
        if random.random() < 0.15:
            flags.append(f"--deopt-stress={random.choice((7, 17, 101))}")
        return [*flags, *self.flags]

    def draw_printing(self, random: Random) -> list[str]:
        return " ".join(random.sample(PRINTING, 4)).split()


def simpler_flags(flags: list[str]) -> Iterator[list[str]]:
    """With a flag less, or with an option less."""
    for index, flag in enumerate(flags):
        yield flags[:index] + flags[index + 1:]
        for option in re.findall(r",[^,=]+=[^,]*", flag):
            yield [*flags[:index], flag.replace(option, "", 1), *flags[index + 1:]]
