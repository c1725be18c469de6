"""Other engines in an experiment: the real ones that are installed, and stand-ins with known logs."""
import json
import shutil
from typing import Any

from cli import DYNO, LAB
from cli.lab_test import QUICK, LabTest

ONCE = (*QUICK, "--invocations=1")
INSTALLED = [name for name in ("node", "jsc", "js102", "qjs") if shutil.which(name)]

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
    {"pid": 7, "tid": tid, "ph": phase, "name": name, "ts": start, "dur": duration, "tdur": 1}
    for tid, phase, name, start, duration in [
        (7, "X", "V8.DeserializeIsolate", 1000, 50), (7, "B", "MinorGC", 1990, 0),
        (7, "X", "V8.GCScavenger", 2000, 300), (8, "X", "V8.GCScavenger", 2500, 100),
        (7, "X", "V8.GCIncrementalMarking", 4100, 20), (7, "X", "V8.GCCompactor", 4000, 900),
        (7, "X", "V8.GCIncrementalMarking", 3000, 40)]]})


class Peers(LabTest):
    def log(self, configuration: int) -> list[dict[str, Any]]:
        path = self.folder / f"out/raw/b0-c{configuration}-i0.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()]

    def stand_in(self, name: str, script: str) -> str:
        (self.folder / self.write(name, f"#!/bin/sh\n{script}\n")).chmod(0o755)
        return f"./{name}"

    def test_logs_become_pauses(self) -> None:
        self.write("trace.json", V8_TRACE)
        peers = [
            self.stand_in("jsc", f"printf %s '{JAVASCRIPTCORE_LOG}' >&2"),
            self.stand_in("js102", f"printf %s '{SPIDERMONKEY_LOG}' >&2"),
            self.stand_in("node", 'case $2 in --trace*) p=${2#*=}; cp trace.json "${p%\\$*}1";; esac'),
            self.stand_in("qjs", "")]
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
        peer = self.stand_in("other", """case $1 in *driver.js) exit;; esac
            echo 'FATAL ERROR: JavaScript heap out of memory'; echo ' 1: 0xb8 Abort'; exit 134""")
        self.expect(0, LAB, "run", self.write("empty.js", ""), f"--peer={peer}", *ONCE)
        self.assertEqual([run["status"] for run in self.rows("runs.csv")], ["ok", "out-of-memory"])

    def test_unknown_flag_is_a_mistake(self) -> None:
        peers = [f"{name} --noSuchFlag=1" for name in (*INSTALLED, DYNO)]
        self.write("e.yaml", json.dumps({"benchmarks": "wave-grid", "peers": peers}))
        complaints = self.expect(2, LAB, "run", "e.yaml", *ONCE).stderr
        self.assertEqual(complaints.count("does not start"), len(peers), complaints)
