"""Other engines in an experiment: the real ones that are installed, and stand-ins with known logs."""
import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from cli import DYNO, LAB
from cli.lab_test import QUICK, LabTest

ONCE = (*QUICK, "--invocations=1")
# Where scripts/install-deps puts it.
BUN = (Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
       / "dyno/bun/node_modules/@oven/bun-linux-x64/bin/bun")
INSTALLED = {name: program for name in ("node", "bun", "jsc", "js102", "qjs")
             if (program := shutil.which(name) or name == "bun" and shutil.which(str(BUN)))}

JAVASCRIPTCORE_LOG = """\
[GC<0x7f9f>: starting 0.030000ms]
[GC<0x7f9f>: START M 33823kb => EdenCollection, a=0kb 406+0 p=24.264000ms (max 24.264000)...]
[GC<0x7f9f>: M a=0kb => 900kb, p=0.182000ms (max 24.264000), cycle 30.000000ms END]
[GC<0x7f9f>: finalize 0.100000ms]
[GC<0x7f9f>: START M 50000kb => FullCollection, a=0kb 0+1 p=1.500000ms (max 24.264000)...]
"""
SPIDERMONKEY_LOG = """\
MajorGC: PID     Runtime        Timestamp  Reason               States FSNR   budget total  bgwrk
MinorGC: PID     Runtime        Timestamp  Reason               PRate  OldSz  NewSz  Dedup  total  mkVals
MinorGC:   27126 0x55fccb4da4b0   0.128000 OUT_OF_NURSERY        99.2%    256    256      0   7307      0
MinorGC:   27126 0x55fccb4da4b0   0.263000 ALLOC_TRIGGER         80.0%    256    256      0     53      0
MajorGC:   27126 0x55fccb4da4b0   0.264000 ALLOC_TRIGGER        1 -> 3             5     11      2
MajorGC:   27126 0x55fccb4da4b0 1000.500000 LAST_DITCH           0 -> 0 F N              216      2
MajorGC:   27126 0x55fccb4da4b0 1001.000000 DESTROY_RUNTIME      0 -> 0 F N               10      2
MajorGC:   27126 0x55fccb4da4b0 TOTALS:      10 slices:                                 320      6
"""
V8_TRACE = json.dumps({"traceEvents": [
    {"pid": 7, "tid": tid, "ph": phase, "cat": "v8", "name": name, "ts": start, "dur": duration, "tdur": 1}
    for tid, phase, name, start, duration in [
        (7, "X", "V8.DeserializeIsolate", 1000, 50), (7, "B", "MinorGC", 1990, 0),
        (7, "X", "V8.GCScavenger", 2000, 300), (8, "X", "V8.GCScavenger", 2500, 100),
        (7, "X", "V8.GCIncrementalMarking", 4100, 20), (7, "X", "V8.GCCompactor", 4000, 900),
        (7, "X", "V8.GCIncrementalMarking", 3000, 40)]]})


class PeerTest(LabTest):
    def log(self, configuration: int) -> list[dict[str, Any]]:
        path = self.folder / f"out/raw/b0-c{configuration}-i0.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()]

    def stand_in(self, name: str, script: str) -> str:
        (self.folder / self.write(name, f"#!/bin/sh\n{script}\n")).chmod(0o755)
        return f"./{name}"

    def run_on(self, peers: dict[str, str], *benchmarks: str, status: int = 0) -> list[dict[str, str]]:
        self.write("e.yaml", json.dumps({"benchmarks": benchmarks, "peers": peers or []}))
        self.expect(status, LAB, "run", "e.yaml", *ONCE)
        return self.rows("runs.csv")


class Peers(PeerTest):
    def logging(self, name: str, log: str) -> str:
        """Dyno, with another engine's name and log."""
        self.write(f"{name}.text", log)
        self.write("marks.js", "dynoLab.runFiles([], { printMark: printErr });")
        return self.stand_in(name, f"""
            for word; do case $word in
              --trace-event-file*) pattern=${{word#*=}}; cp {name}.text "${{pattern%\\$*}}1";;
              -* | *-shell.*) ;;
              *before.js) files="$word marks.js";;
              *) files="$files $word";;
            esac; done
            [ "$pattern" ] || cat {name}.text >&2
            exec {DYNO} $files""")

    def test_logs_become_pauses(self) -> None:
        peers = [self.logging("jsc", JAVASCRIPTCORE_LOG), self.logging("js102", SPIDERMONKEY_LOG),
                 self.logging("node", V8_TRACE), self.logging("qjs", "")]
        self.write("e.yaml", json.dumps({"benchmarks": self.write("empty.js", ""), "peers": peers}))
        self.expect(0, LAB, "run", "e.yaml", *ONCE)
        pauses = [[(pause["kind"], pause["start_ns"], pause["duration_ns"])
                   for pause in self.log(number) if pause["type"] == "pause"] for number in (1, 2, 3)]
        self.assertEqual(pauses, [
            [("eden", None, 24_264_000), ("eden", None, 182_000), ("full", None, 1_500_000)],
            [("minor", 128_000_000, 7_307_000), ("major", 253_000_000, 11_000_000),
             ("major", 1000_284_000_000, 216_000_000)],
            [("Scavenger", 2_000_000, 300_000), ("IncrementalMarking", 3_000_000, 40_000),
             ("Compactor", 4_000_000, 900_000)]])
        self.assertEqual([run["pauses"] for run in self.rows("runs.csv")], ["0", "3", "3", "3", ""])
        report = (self.folder / "out/report.html").read_text()
        for limit in "has no timestamps", "whole milliseconds", "marking steps", "QuickJS has no log":
            self.assertIn(limit, report)

    def test_a_log_that_is_cut_short_or_absent_gives_no_pauses(self) -> None:
        peers = {"a": self.logging("node-cut", V8_TRACE[:-60]),
                 "b": self.logging("node-off", '{"traceEvents": []}'),
                 "c": self.logging("js102-cut", SPIDERMONKEY_LOG.rsplit("MajorGC", 2)[0]),
                 "d": self.logging("jsc-off", ""),
                 "e": self.stand_in("jsc-lost", f'{self.logging("jsc", JAVASCRIPTCORE_LOG)} "$@" 2>lost\n'
                                                "status=$?; head -n 2 lost >&2; exit $status")}
        runs = self.run_on(peers, self.write("empty.js", ""))
        self.assertEqual([(run["status"], run["pauses"]) for run in runs[1:]], [("ok", "")] * 5)

    def test_pauses_are_placed_in_their_iterations(self) -> None:
        """The collections are forced: one in set-up, one in the third iteration, one in validate()."""
        self.write("a.js", """
            const collect = () => globalThis.Bun ? Bun.gc(true) : (globalThis.fullGC ?? gc)();
            class Benchmark {
              init() { this.kept = Array.from({ length: 1000 }, (_, i) => ({ i })); collect(); }
              runIteration(index) { if (index === 2) collect(); }
              validate() { collect(); }
            }""")
        peers = {name: program + " --expose-gc" * (name == "node")
                 for name, program in INSTALLED.items() if name != "qjs"}
        self.write("e.yaml", json.dumps({"benchmarks": "a.js", "flags": "--expose-gc", "peers": peers}))
        self.expect(0, LAB, "run", "e.yaml", *ONCE, "--iterations=4")
        for number, name in enumerate(peers, 1):
            log = self.log(number)
            iterations = [record for record in log if record["type"] == "iteration"]
            self.assertEqual([record["index"] for record in iterations], [0, 1, 2, 3], name)
            self.assertEqual(log[-1]["pauses"], sum(record["type"] == "pause" for record in log))
            places = [pause.get("iteration") if pause["start_ns"] is None else next(
                (each["index"] for each in iterations if 0 <= pause["start_ns"] + pause["duration_ns"] / 2
                 - each["start_ns"] <= each["duration_ns"]), None) for pause in log if pause.get("ends_full")]
            self.assertEqual(places, [None, 2, None], name)

    def test_a_peer_gets_its_variables(self) -> None:
        self.write("a.js", "print(read('/proc/self/environ').includes('COLOUR=red=ish'))")
        self.run_on({"red": f"A=1 COLOUR=red=ish {DYNO} --jitless"}, "a.js")
        printed = [(self.folder / f"out/raw/b0-c{number}-i0.txt").read_text() for number in (0, 1)]
        self.assertEqual(printed, ["false\n", "true\n"])

    def test_a_peer_must_run_all_its_files(self) -> None:
        peers = ["true", self.stand_in("first", f'exec {DYNO} "$1"'),
                 self.stand_in("apart", f'for file; do {DYNO} "$file"; done'),
                 self.stand_in("ends", f'for last; do :; done; exec {DYNO} "$1" "$last"'),
                 self.stand_in("careless", f"""exec {DYNO} -e 'for (const file of arguments)
                                                                try {{ load(file) }} catch {{}}' -- "$@" """)]
        self.write("e.yaml", json.dumps({"benchmarks": "wave-grid", "peers": peers}))
        complaints = self.expect(2, LAB, "run", "e.yaml", *ONCE).stderr
        self.assertEqual(complaints.count("must run all the files"), 4, complaints)
        self.assertIn("goes on after an uncaught exception", complaints)
        lazy = self.stand_in("lazy", f'case $1 in *before.js) set "$1";; esac; exec {DYNO} "$@"')
        runs = self.run_on({"lazy": lazy}, self.write("a.js", "1"), "wave-grid")
        self.assertEqual([run["status"] for run in runs], ["ok", "error"] * 2)

    def test_installed_peers_run_and_show_their_pauses(self) -> None:
        self.write("data.txt", "é")
        self.write("churn.js", """class Benchmark {
            async runIteration() {
              for (let i = 0; i < 3e4; i++) this.last = [i, i, i, i, i, i, i, i].concat(Array(120).fill(i));
              await new Promise((go) => setTimeout(go, 1));
            }
            validate() {
              return read("data.txt") === "é" && read("data.txt", "binary").byteLength === 2;
            } }""")
        self.write("e.yaml", json.dumps({"benchmarks": "churn.js", "peers": INSTALLED}))
        self.expect(0, LAB, "run", "e.yaml", *ONCE)
        for run in self.rows("runs.csv"):
            self.assertEqual(run["status"], "ok", run)
            self.assertEqual(int(run["process_pauses"] or 0) > 0, run["configuration"] != "qjs", run)

    def test_out_of_memory_is_told_from_a_crash(self) -> None:
        peer = self.stand_in("other", f"""case $1 in *driver.js) exec {DYNO} "$@";; esac
            echo 'FATAL ERROR: JavaScript heap out of memory'; echo ' 1: 0xb8 Abort'; exit 134""")
        self.expect(0, LAB, "run", self.write("empty.js", ""), f"--peer={peer}", *ONCE)
        self.assertEqual([run["status"] for run in self.rows("runs.csv")], ["ok", "out-of-memory"])

    def test_unknown_flag_is_a_mistake(self) -> None:
        peers = [f"{name} --noSuchFlag=1" for name in (*INSTALLED.values(), DYNO)]
        if "bun" in INSTALLED:
            peers.append(f"BUN_JSC_noSuchFlag=1 {INSTALLED['bun']}")
        self.write("e.yaml", json.dumps({"benchmarks": "wave-grid", "peers": peers}))
        complaints = self.expect(2, LAB, "run", "e.yaml", *ONCE).stderr
        self.assertEqual(complaints.count("does not start"), len(peers), complaints)
        self.assertEqual(len(re.findall("(?i)start: .*no-?Such-?Flag", complaints)), len(peers), complaints)
