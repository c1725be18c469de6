"""However a run ends, its plug-ins are told."""
import signal
import subprocess

from cli import COLLECTORS, INSTALLED_DYNO, InstalledTest
from runner import ROOT

LAST_WORDS = "tier stopped\npolicy unloaded\ncollector stopped\ndestructor ran\n"
WORK = "const kept = []; for (let i = 0; i < 3e5; i++) kept[i % 3e4] = [i]; print('worked');"
HOARD = "for (let list = null;;) list = { list };"


class Shutdown(InstalledTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile(ROOT / "tests/plugins/farewell.c", "-shared", "-o", "farewell.so")

    def command(self, collector: str, *arguments: str) -> list[str]:
        return ["env", f"STOCK_COLLECTOR={collector}", str(INSTALLED_DYNO), "--plugin=farewell.so",
                "--gc=farewell", "--tiering=farewell", "--tiers=interpreter,farewell,optimizing",
                "--events=log.jsonl", *arguments]

    def test_every_ending_under_every_collector(self) -> None:
        for collector in COLLECTORS:
            for status, ending in ((0, ""), (7, "quit(7)"), (1, "throw 1"), (1, "Promise.reject(1)")):
                with self.subTest(collector=collector, ending=ending):
                    outcome = self.expect(status, *self.command(collector, "-e", WORK + ending))
                    self.assertEqual(outcome.stdout, "worked\n" + LAST_WORDS)
                    self.read_events(status)

    def test_a_full_heap(self) -> None:
        for collector in COLLECTORS:
            with self.subTest(collector):
                outcome = self.expect(3, *self.command(collector, "--predictable", "--heap=32M", "-e", HOARD))
                self.assertEqual(outcome.stdout, LAST_WORDS)

    def test_a_signal(self) -> None:
        command = self.command("glide", "-e", "printErr('ready'); setTimeout(() => {}, 1e6)")
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as process:
            assert process.stderr
            process.stderr.readline()
            process.terminate()
            printed, _ = process.communicate(timeout=60)
        self.assertEqual(process.returncode, -signal.SIGTERM)
        # A thread that gets no turn for a quarter of a second is taken to be stuck.
        if "far from any safepoint" not in str(self.read_events(128 + signal.SIGTERM)[-1]):
            self.assertEqual(printed, LAST_WORDS)
