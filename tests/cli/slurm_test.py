"""dyno-lab --slurm, on a cluster of two nodes that the test starts on the loopback interface."""
import getpass
import json
import os
import socket
import subprocess
import time
from typing import Callable

from cli import LAB
from cli.lab_test import LabTest

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port={ports[1]}
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port={ports[2]}
PartitionName=all Nodes=one,two Default=YES
"""

# Runs take no time, but for the second round, which waits until the test opens the gate.
GATED_ENGINE = """#!/bin/sh
case "$*" in *-i1.jsonl*) while [ ! -e gate ]; do sleep 0.05; done;; esac
exec '{dyno}' "$@"
"""

# Stand-ins for the commands of several clusters, which would need a database. As in Slurm, squeue
# knows only SLURM_CLUSTERS, passes over one of a list that is down, and obeys SQUEUE_PARTITION.
COMMANDS_OF_CLUSTERS = """#!/usr/bin/env python3
import os, sys
from pathlib import Path
here, is_sbatch = Path(__file__).parent, sys.argv[0].endswith("sbatch")
clusters = os.environ.get("SLURM_CLUSTERS", is_sbatch and os.environ.get("SBATCH_CLUSTERS") or "home")
for argument in sys.argv:
    if argument.startswith(("--clusters=", "--cluster=")):
        clusters = argument.partition("=")[2]
up = [name for name in clusters.split(",") if not (here / f"down-{name}").exists()]
if not up:
    sys.exit("error: Unable to contact slurm controller")
if is_sbatch:
    with open(here / "jobs", "a") as jobs:
        print(up[-1], file=jobs)
    print("sbatch: a warning", f"7;{up[-1]}" if "--parsable" in sys.argv else "Submitted", sep="\\n")
elif "SQUEUE_PARTITION" not in os.environ and set(up) & set((here / "jobs").read_text().split()):
    print(sys.argv[sys.argv.index("--format") + 1])
"""


def free_ports(count: int) -> list[int]:
    servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [server.getsockname()[1] for server in servers]
    for server in servers:
        server.close()
    return ports


class ClusterTest(LabTest):
    def start_cluster(self) -> None:
        folder = self.folder / "cluster"
        (folder / "state").mkdir(parents=True)
        self.write("cluster/slurm.conf",
                   CONFIGURATION.format(folder=folder, user=getpass.getuser(), ports=free_ports(3)))
        self.write("cluster/munge.key", os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        self.on_cluster = ["env", f"SLURM_CONF={folder}/slurm.conf"]
        self.start("/usr/sbin/munged", "--foreground", "--force", f"--socket={folder}/munge.socket",
                   *(f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")))
        self.wait_until((folder / "munge.socket").exists)
        self.start("/usr/sbin/slurmctld", "-D")
        self.wait_until(lambda: "Running as primary" in self.logs())
        for node in ("one", "two"):
            self.start("/usr/sbin/slurmd", "-D", "-N", node)
        self.addCleanup(self.cancel_jobs)

    def start(self, *command: str) -> subprocess.Popen[bytes]:
        with open(self.folder / "cluster/output.log", "ab") as log:
            process = subprocess.Popen([*self.on_cluster, *command], cwd=self.folder, stdout=log,
                                       stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def logs(self) -> str:
        return "".join(log.read_text() for log in self.folder.glob("cluster/*.log"))

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            if time.monotonic() > deadline:
                self.fail(self.logs())
            time.sleep(0.1)

    def cancel_jobs(self) -> None:
        self.expect(0, *self.on_cluster, "scancel", "--partition=all")
        self.wait_until(lambda: not self.expect(0, *self.on_cluster, "squeue", "--noheader").stdout)


class Slurm(ClusterTest):
    def test_job_array_survives_cancelling_and_killing(self) -> None:
        self.start_cluster()
        self.write("engine", GATED_ENGINE.format(dyno=LAB.with_name("dyno")))
        (self.folder / "engine").chmod(0o755)
        self.write("e.yaml", json.dumps({
            "benchmarks": [self.write("a.js", "1"), self.write("b.js", "2")], "invocations": 2,
            "vary": {"gc": ["semispace", "mark-sweep"]}, "slurm": "--time=10"}))
        out = "=it's \"50%j\", $(touch hit) `touch hit`"
        command = [str(LAB), "run", "e.yaml", "--slurm", "--dyno=./engine", "--out", out]
        raw = self.folder / out / "raw"

        submitter = self.start(*command)
        self.wait_until(lambda: len(list(raw.glob("*-i1.txt"))) == 2)
        self.cancel_jobs()
        self.assertEqual(submitter.wait(), 1)
        first_round = {path: path.read_text() for path in raw.glob("b*.json")}
        self.assertEqual(len(first_round), 4)

        submitter = self.start(*command)
        self.wait_until(lambda: self.logs().count("The jobs go on") == 2)
        submitter.kill()
        submitter.wait()
        submitter = self.start(*command)
        self.wait_until(lambda: "already queued" in self.logs())
        self.write("gate", "")
        self.assertEqual(submitter.wait(), 0, self.logs())

        self.assertEqual({path: path.read_text() for path in first_round}, first_round)
        hosts = [{json.loads(path.read_text())["host"] for path in raw.glob(f"b{benchmark}-*.json")}
                 for benchmark in (0, 1)]
        self.assertCountEqual(hosts, [{"one"}, {"two"}])
        (self.folder / out).rename(self.folder / "out")
        self.assertEqual([run["status"] for run in self.rows("runs.csv")], ["ok"] * 8)
        self.assertEqual(list(self.folder.rglob("hit")), [])

    def check_ending(self, out: str, cause: str, *commands: list[str]) -> None:
        """The commands are given while the task is in its second round."""
        self.start_cluster()
        self.write("engine", GATED_ENGINE.format(dyno=LAB.with_name("dyno")))
        (self.folder / "engine").chmod(0o755)
        self.write("e.yaml", json.dumps({"benchmarks": self.write("a.js", "1"), "invocations": 2,
                                         "slurm": ["--time=10", "--chdir=/", "--output=/dev/null"]}))
        submitter = self.start(str(LAB), "run", "e.yaml", "--slurm", "--dyno=./engine", f"--out={out}")
        self.wait_until(lambda: list((self.folder / out).glob("raw/*-i1.txt")))
        for command in commands:
            self.expect(0, *self.on_cluster, *command)
        self.wait_until(lambda: submitter.poll() is not None)
        self.assertEqual(submitter.returncode, 1)
        for text in (self.logs(), (self.folder / out / "report.html").read_text()):
            self.assertIn(f"a.js: Slurm {cause}", text)

    def test_time_limit_is_reported(self) -> None:
        self.check_ending("50%j", "cancelled its task at the time limit",
                          ["scontrol", "update", "JobId=1", "EndTime=now+2"])

    def test_memory_limit_is_reported(self) -> None:
        """This cluster enforces no such limit, so the test sends what slurmd would."""
        self.check_ending("50%j\\a", "stopped its task for exceeding its memory limit",
                          ["scontrol", "notify", "1", "Exceeded job memory limit"], ["scancel", "1"])


class OtherClusters(LabTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("sbatch", "squeue"):
            (self.folder / self.write(f"bin/{name}", COMMANDS_OF_CLUSTERS)).chmod(0o755)
        self.write("a.js", "1")

    def submit(self, out: str, options: list[str], *environment: str) -> str:
        """What the lab says until it begins to wait, or ends."""
        self.write("e.yaml", json.dumps({"benchmarks": "a.js", "slurm": options}))
        command = ["env", f"PATH={self.folder}/bin:{os.environ['PATH']}", *environment,
                   str(LAB), "run", "e.yaml", "--slurm", "--out", out]
        said = ""
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              text=True) as lab:
            for line in lab.stderr or ():
                said += line
                if "scancel" in line:
                    lab.kill()
        return said

    def jobs(self) -> list[str]:
        return (self.folder / "bin/jobs").read_text().split()

    def test_jobs_are_found_where_they_were_sent(self) -> None:
        ways: list[tuple[list[str], list[str]]] = [
            (["--clusters=far"], []), (["--clusters=near", "--cluster=far"], ["SLURM_CLUSTERS=near"]),
            ([], ["SBATCH_CLUSTERS=far"]), ([], ["SBATCH_CLUSTERS=near", "SLURM_CLUSTERS=far"]),
            (["--clusters=far"], ["SQUEUE_PARTITION=other"])]
        for index, (options, environment) in enumerate(ways):
            self.write("bin/jobs", "")
            self.assertRegex(self.submit(f"out{index}", options, *environment),
                             r"scancel --name=dyno-lab-\w+ --clusters=far\n")
            self.assertIn("already queued", self.submit(f"out{index}", options, *environment))
            self.assertIn("already queued", self.submit(f"out{index}", []))
            self.assertEqual(self.jobs(), ["far"])

    def test_nothing_is_submitted_while_a_queue_does_not_answer(self) -> None:
        self.write("bin/jobs", "")
        self.submit("out", ["--clusters=near,far"])
        self.write("bin/down-far", "")
        self.assertIn("squeue failed: error: Unable", self.submit("out", ["--clusters=near,far"]))
        self.assertIn("not an option for sbatch", self.submit("out", ["-Mnear"]))
        self.assertEqual(self.jobs(), ["far"])
