"""A fixed heap holds all that the collector needs, as the kernel sees it, or is refused."""
import csv
import re
import sys
import unittest
from pathlib import Path

from cli import COLLECTORS, DYNO, IS_SANITIZED, LAB, CommandTest
from runner import ROOT

MIB = 1 << 20
COLLECTING = [name for name in COLLECTORS if name != "nogc"]
VARIANTS = ["glide,barrier=card", "scavenger,barrier=field-logging,threads=3", "orinoco,threads=3",
            "mark-compact,threads=3", "immix,young=sticky", "refcount,barrier=field-logging"]

HUGE_PAGE_MODES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
HUGE_PAGE_MODE = re.findall(r"\[(\w+)]", HUGE_PAGE_MODES.read_text())[0] if HUGE_PAGE_MODES.exists() else None
HAS_HUGE_PAGES = HUGE_PAGE_MODE in ("always", "madvise")

# The most that was resident, less what files and machine code take at the end.
PRINT_ANONYMOUS_PEAK = r"""{
    const status = read("/proc/self/status"), kib = name => status.match(name + ":\\s*(\\d+)")[1];
    print((kib("VmHWM") - kib("RssFile") - kib("RssShmem")) * 1024) }"""

# The kernel adds up resident pages in batches for each processor, so one run's peak differs from the
# next by this much. It also counts the stacks and malloc's gaps, which are outside the heap.
KERNEL_ALLOWANCE = MIB

# Each program first fills the heap with garbage that has grown old, as a long run would.
LITTER = """function litter(mebibytes) {
    const ring = Array(2e4);
    for (let i = 0; i < mebibytes * 2 ** 13; i++) ring[i % 2e4] = [i, i, i, i, i, i, i, i];
}"""

# With the size of a heap in which the live cells have ample room, in MiB.
AIMED_AT_LISTS = {
    "a deep graph": (48, """let list = null;
        for (let i = 0; i < 1e5; i++) list = { a: {}, b: {}, next: list, c: {}, d: {} };
        litter(60);
        let count = 0;
        for (; list; list = list.next) count += !list.a.x && !list.d.x;
        if (count !== 1e5) throw Error(count)"""),
    "a wide graph": (48, """let all = Array.from({ length: 4e5 }, (_, i) => ({ i }));
        litter(60);
        if (all.some((item, i) => item.i !== i)) throw Error();
        all = null, litter(10)"""),
    "stores without allocation": (48, """const all = Array.from({ length: 3e5 }, () => ({ x: {} && 0 }));
        for (let round = 0; round < 6; round++) {
            litter(10);
            const young = { round };
            for (let i = 0; i < all.length; i++) all[i].x = young;
        }
        litter(4);
        if (all.some(item => item.x.round !== 5)) throw Error()"""),
    "one store over a huge array": (24, """const all = Array(8e5).fill({});
        for (let round = 0; round < 6; round++) litter(7), all.fill({ round });
        litter(4);
        if (all.some(item => item.round !== 5)) throw Error()"""),
    "a chain of ephemerons": (40, """const map = new WeakMap, first = {};
        { const keys = Array.from({ length: 9e4 }, () => ({}));
          keys.reduce((key, next) => (map.set(key, next), next), first);
          keys.length = 0 }
        litter(50);
        let count = 0;
        for (let key = first; key = map.get(key);) count++;
        if (count !== 9e4) throw Error(count)"""),
    "cells, then buffers, then cells": (24, """litter(30);
        for (const size of [100, 5e3, 3e5]) {
            const ring = Array(Math.ceil(4e6 / (size + 200)));
            for (let i = 0; i < 8 * ring.length; i++) ring[i % ring.length] = new Uint8Array(size).fill(1);
            ring.length = 0, litter(20);
        }"""),
}

# Each takes a sixth of the heap or so at once, whatever garbage there is at that moment.
LARGE_ALLOCATIONS = {
    "array": "const a = []; while (a.length < 8e5) a.push(a.length)",
    "map": "const m = new Map; while (m.size < 15e4) m.set(m.size, 0)",
    "rope": "let s = ''; for (let i = 0; i < 8e3; i++) s += piece; s.charCodeAt(7)",
    "join": "Array(8e3).fill(piece).join()",
    "stringify": "JSON.stringify(Array(8e3).fill(piece))",
    "replace": "'x'.repeat(8e3).replaceAll('x', piece).charCodeAt(7)",
    "case": "''.padEnd(8e6, 'ab').toUpperCase()",
    "parse": "JSON.parse('[' + '1,'.repeat(1e6) + '1]')",
    "buffer": "new Uint8Array(1e7).fill(1)",
}


class Contents(CommandTest):
    def assert_stays_within(self, heap: int, *arguments: str) -> None:
        """Without the optimizer, whose scratch space is outside the heap."""
        output = self.output(f"--heap={heap}", "--max-opt=1", "--events=log.jsonl", *arguments,
                             "-e", PRINT_ANONYMOUS_PEAK)
        self.assertLessEqual(self.read_events()[-1]["peak_heap_bytes"], heap)
        if not IS_SANITIZED:
            idle = int(self.output("-e", PRINT_ANONYMOUS_PEAK))
            self.assertLessEqual(int(output) - idle, heap + KERNEL_ALLOWANCE)

    def test_work_lists_and_remembered_sets_are_inside(self) -> None:
        collectors = ["orinoco,threads=3", "glide,barrier=card"] if IS_SANITIZED else COLLECTING + VARIANTS
        for name, (mebibytes, code) in AIMED_AT_LISTS.items():
            for collector in collectors:
                with self.subTest(name, collector=collector):
                    heap = mebibytes * MIB * (2 if collector == "semispace" else 1)
                    self.assert_stays_within(heap, f"--gc={collector}", "-e", LITTER, "-e", code)

    @unittest.skipIf(IS_SANITIZED, "takes too long")
    def test_workloads_near_their_minimum_heaps(self) -> None:
        run = "{ const benchmark = new Benchmark; benchmark.runIteration(), benchmark.validate() }"
        minimums = {("binary-trees", "orinoco"): 9, ("binary-trees", "mark-compact"): 7,
                    ("lru-cache", "glide"): 22, ("shop-server", "semispace"): 28,
                    ("weak-annotations", "immix"): 15, ("column-table", "refcount"): 32}
        for (name, collector), mebibytes in minimums.items():
            for multiple in (1.25, 2):
                with self.subTest(name, collector=collector, multiple=multiple):
                    self.assert_stays_within(int(multiple * mebibytes * MIB), f"--gc={collector}",
                                             str(ROOT / f"experiments/workloads/{name}.js"), "-e", run)

    def test_what_does_not_fit_beside_the_live_cells_ends_the_run(self) -> None:
        grow = "const a = []; while (a.length < 8e5) a.push(0); quit(0)"
        for collector in COLLECTORS:
            with self.subTest(collector):
                self.assertIn("--heap", self.error(3, f"--gc={collector}", "--heap=10M", "-e", grow))

    @unittest.skipUnless(HAS_HUGE_PAGES, "the system has none")
    def test_huge_pages_are_inside(self) -> None:
        for collector in ("glide", "semispace", "mark-compact", "immix"):
            with self.subTest(collector):
                self.assert_stays_within(13 * MIB, "--huge-pages", f"--gc={collector}",
                                         "-e", LITTER + "litter(20), new Uint8Array(6e6).fill(1), litter(9)")

    @unittest.skipIf(IS_SANITIZED, "takes too long")
    def test_large_allocations_find_room(self) -> None:
        for name, code in LARGE_ALLOCATIONS.items():
            for collector in ("glide", "mark-compact"):
                with self.subTest(name, collector=collector):
                    self.output("--heap=48M", f"--gc={collector}", "-e", LITTER, "-e", f"""
                        const piece = "y".repeat(1000);
                        for (let i = 0; i < 6; i++) litter(35 - 6 * i), (() => {{ {code} }})()""")


class Refusals(CommandTest):
    def figure(self, pattern: str, *command: str | Path) -> str:
        """The size that the refusal says would do."""
        complaint = self.expect(2, *command, "-e", "").stderr
        self.assertRegex(complaint, pattern)
        return complaint.split()[-1]

    def test_a_heap_that_is_too_small_for_what_was_named(self) -> None:
        for flag in ("--gc=glide,nursery=3M", "--gc=immix,young=sticky,nursery=3M",
                     "--gc=orinoco,evacuate=1M", "--min-semi-space-size=3", "--max-semi-space-size=3",
                     "--max-old-space-size=8", "--initial-old-space-size=8"):
            with self.subTest(flag):
                name = flag.split(",")[-1]
                least = self.figure(f"--heap=8M is too small for {name}", DYNO, "--heap=8M", flag)
                self.output(f"--heap={least}", flag, "-e", "")

    def test_the_size_does_for_all_the_flags_together(self) -> None:
        for flags in (["--gc=orinoco,evacuate=1M,nursery=2M"],
                      ["--min-semi-space-size=3", "--initial-old-space-size=8"]):
            with self.subTest(flags):
                least = self.figure("is too small", DYNO, "--heap=200K", *flags)
                self.output(f"--heap={least}", *flags, "-e", "")

    def test_a_heap_that_is_too_small_for_the_engine(self) -> None:
        for collector in COLLECTORS:
            for flag in ("--heap", "--max-old-space-size"):
                with self.subTest(collector, flag=flag):
                    least = self.figure("too small for the engine", DYNO, f"--gc={collector}", f"{flag}=200K")
                    self.output(f"--gc={collector}", f"{flag}={least}", "-e", "print(1)")
        self.assertIn("heap must be at least", self.error(2, "--heap=0", "-e", ""))

    def test_other_sizes_that_cannot_be_had(self) -> None:
        self.figure("too small for a nursery", DYNO, "--gc=glide,nursery=1K")
        self.figure("more than --max-old", DYNO, "--initial-old-space-size=9", "--max-old-space-size=8")
        for flag in ("--max-old-space-size", "--initial-old-space-size", "--max-semi-space-size"):
            with self.subTest(flag):
                self.figure("is more than", DYNO, f"{flag}=1000000G")

    @unittest.skipIf(IS_SANITIZED, "needs the ordinary allocator")
    def test_a_heap_that_the_system_cannot_give(self) -> None:
        for cause, limit, heap in (("memory of this machine", "--cpu=60", "1000000G"),
                                   ("ulimit -v", f"--as={700 * MIB}", "200M"),
                                   ("ulimit -d", f"--data={100 * MIB}", "200M")):
            with self.subTest(cause):
                most = self.figure(cause, "prlimit", limit, DYNO, f"--heap={heap}")
                self.expect(0, "prlimit", limit, DYNO, f"--heap={most}", "-e", "")

    def test_the_lab_takes_a_refused_heap_for_too_small(self) -> None:
        self.write("e.yaml", "benchmarks: empty.js\nflags: ['--gc=scavenger,nursery=5M']\n"
                   "vary: {heap: [0.5x, 2x]}\ninvocations: 1\n")
        self.write("empty.js", "")
        lab = ("env", f"XDG_CACHE_HOME={self.folder}", LAB)
        self.assertRegex(self.expect(0, *lab, "minheap", "e.yaml").stdout, r" 20\.\d\d\n")
        self.expect(0, *lab, "run", "e.yaml", "--out=out")
        small, ample = csv.DictReader((self.folder / "out/runs.csv").read_text().splitlines())
        self.assertEqual((small["status"], ample["status"]), ("out-of-memory", "ok"))
        self.assertIn("is too small for nursery=5M", small["detail"])


@unittest.skipIf(IS_SANITIZED, "a sanitizer has mappings of its own")
class PageSize(CommandTest):
    def large_mappings(self, *flags: str) -> list[tuple[int, list[str]]]:
        """Of each with over 3 MiB resident: its KiB in huge pages, and the kernel's flags."""
        maps = self.output(*flags, "-e", """let kept;
            for (let i = 0; i < 3e5; i++) kept = [kept, i];
            print(read("/proc/self/smaps"))""")
        fields = re.findall(r"Anonymous: +(\d+).*?AnonHugePages: +(\d+).*?VmFlags: ([^\n]*)", maps, re.S)
        return [(int(huge), names.split()) for resident, huge, names in fields
                if int(resident) > 3072]

    @unittest.skipUnless(HAS_HUGE_PAGES, "the system has none")
    def test_one_flag_decides_for_every_collector(self) -> None:
        for collector in COLLECTORS:
            with self.subTest(collector):
                # "nh" holds even where the system's mode is `always`.
                cells = self.large_mappings(f"--gc={collector}")
                self.assertEqual({(huge, "nh" in names) for huge, names in cells}, {(0, True)})
                cells = self.large_mappings(f"--gc={collector}", "--huge-pages=on")
                self.assertEqual({"hg" in names for _, names in cells}, {True})

    def test_the_log_has_the_flag_and_the_mode(self) -> None:
        run = self.events(0, "-e", "")[0]
        self.assertIs(run["options"]["huge-pages"], False)
        self.assertEqual(run["machine"]["transparent_huge_pages"], HUGE_PAGE_MODE)

    def test_a_request_that_the_system_does_not_grant_is_refused(self) -> None:
        without_huge_pages = """import ctypes, os, sys
PR_SET_THP_DISABLE = 41
ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
os.execv(sys.argv[1], sys.argv[1:])"""
        outcome = self.expect(2, sys.executable, "-c", without_huge_pages, DYNO, "--huge-pages", "-e", "")
        self.assertIn("the system grants this process none", outcome.stderr)
