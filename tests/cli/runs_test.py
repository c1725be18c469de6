"""One run of dyno-lab: what is measured, when it is ok, why it failed and what it read."""
import json
import re
import shutil

from cli import DYNO, IS_SANITIZED, LAB
from cli.lab_test import QUICK
from cli.peers_test import INSTALLED, ONCE, PeerTest

Cases = dict[str, tuple[str, str]]


class RunTest(PeerTest):
    def check(self, cases: Cases, peers: dict[str, str]) -> None:
        """Each file's text, and a pattern for its "STATUS DETAIL" under every engine."""
        files = [self.write(name, text) for name, (text, _) in cases.items()]
        for run in self.run_on(peers, *files, self.write("fine.js", "")):
            with self.subTest(run["benchmark"], engine=run["configuration"]):
                pattern = cases.get(run["benchmark"], ("", "ok"))[1]
                self.assertRegex(f"{run['status']} {run['detail']}", f"^(?:{pattern})")
                self.assertNotIn("survived", run["detail"])


class Memory(RunTest):
    def test_peak_is_the_kernels_figure_for_the_program_alone(self) -> None:
        """Reading the stand-in's trace makes the lab larger than any of the engines."""
        self.write("a.js", """const kept = new Uint8Array(3e6).fill(1);
                              print(read("/proc/self/status").match(/VmHWM:.*/)[0]);""")
        self.write("trace", json.dumps({"traceEvents": [{"a": [], "b": {}}] * 250_000}))
        large = self.stand_in("node", f"""case $2 in
            --trace*) pattern=${{2#*=}}; cp trace "${{pattern%\\$*}}1"; shift 2;; esac
            shift; exec {DYNO} "$@" """)
        peers = {"large": large} | {name: INSTALLED[name] for name in ("node", "bun") if name in INSTALLED}
        self.write("e.yaml", json.dumps({"benchmarks": "a.js", "peers": peers}))
        self.expect(0, LAB, "run", "e.yaml", *ONCE, "--invocations=2")
        for path in self.folder.glob("out/raw/b0-c*.json"):
            reported = json.loads(path.read_text())["peak_resident_bytes"] / 1024
            witnessed = int(re.findall(r"VmHWM:\s*(\d+)", path.with_suffix(".txt").read_text())[0])
            # A process goes on growing a little after it has looked, and much more under a sanitizer.
            self.assertGreater(reported, witnessed * 0.9, path)
            self.assertLess(reported, witnessed * (2 if IS_SANITIZED else 1.15), path)

    def test_time_holds_nothing_of_the_labs(self) -> None:
        """A fork and an exec cost time for each page that the parent has written to."""
        self.write("a.js", r"""const parent = read("/proc/self/status").match(/PPid:\s*(\d+)/)[1];
                               print(read(`/proc/${parent}/status`).match(/RssAnon:\s*(\d+)/)[1]);""")
        self.run_on({}, "a.js")
        self.assertLess(int((self.folder / "out/raw/b0-c0-i0.txt").read_text()), 256)


class Proof(RunTest):
    def test_modules_are_iterated(self) -> None:
        self.write("my #1/part.mjs", "export const step = await Promise.resolve(21);")
        body = """{ count = 0; runIteration() { this.count += step; }
                    validate() { print("counted", this.count); } }"""
        files = [self.write(f"my #1/{number}.mjs", f'import {{ step }} from "./part.mjs";\n{text}')
                 for number, text in enumerate([
                     f"export class Benchmark {body}",
                     f"await new Promise((go) => setTimeout(go, 1)); export default class {body}",
                     f"globalThis.Benchmark = class {body}"])]
        runs = self.run_on(INSTALLED, *files)
        self.assertEqual({(run["status"], run["detail"]) for run in runs}, {("ok", "")})
        self.assertEqual([path.read_text() for path in self.folder.glob("out/raw/*.txt")],
                         ["counted 42\n"] * len(runs))

    def test_a_benchmark_that_is_not_iterated_is_an_error(self) -> None:
        unreached = "error the class Benchmark cannot be reached"
        self.write("other.mjs", "export class Benchmark { runIteration() {} }")
        self.check({
            "misspelt.js": ("class Benchmark { helper() {} runIteraton() {} }",
                            r"error .*runIteraton\(\). Did you mean runIteration"),
            "unlike.js": ("class Benchmark { go() { new Benchmark(Benchmark.f()); } static f() {} }",
                          "error .*no runIteration.*: go"),
            "static.js": ("class Benchmark { static runIteration() {} }", "error .*without static"),
            "generator.js": ("class Benchmark { *runIteration() {} }", "error .*is a generator"),
            "object.js": ("const Benchmark = { runIteration() {} }", "error Benchmark is not a class"),
            "hidden.js": ("{ class Benchmark { runIteration() {} } }", unreached),
            "renamed.js": ("class Bench { runIteration() {} }", unreached),
            "common.js": ("if (globalThis.module) module.exports = class Benchmark { runIteration() {} }",
                          unreached),
            "private.mjs": ("class Benchmark { runIteration() {} }", unreached + ".*export it"),
            "imported.mjs": ("import { Benchmark } from './other.mjs'", unreached),
            "indirect.mjs": ("import './other.mjs'", unreached),
            "instance.mjs": ("class B { runIteration() {} }; export default new B()", "error .*not a class"),
            "default.mjs": ("export default class { runiteration() {} }", "error .*Did you mean"),
            "quits.js": ("class Benchmark { runIteration() {} }; quit(0)",
                         r"error quit\(\) was called before"),
            "override.js": ("class A { runIteration() {} } class Benchmark extends A { runIteraton() {} }",
                            "error .*Did you mean runIteration"),
            "unchecked.js": ("class A { validate() {} runIteration() {} }"
                             "class Benchmark extends A { valdiate(count) {} }",
                             "error .*Did you mean validate"),
            "chained.js": ("class A { initialize() {} runIteration() {} }"
                           "class Benchmark extends A { initialize() { super.initialize() } }",
                           "error .*Did you mean init"),
            "made.js": ("{ class Benchmark { runIteration() {} f() { this.runIteration() } };"
                        "new Benchmark() }", unreached),
            "stuck.js": ("class Benchmark { runIteration() { return new Promise(() => {}); } }",
                         "error .*never settles"),
            "short.js": ("class Benchmark { runIteration() { Array.prototype.push = () => {}; } }",
                         "error 0 iterations were timed, not 2"),
        }, {})

    def test_a_misspelt_method_does_not_drop_its_check(self) -> None:
        self.check({f"{wrong}.js": (f"class Benchmark {{ runIteration() {{}} {wrong}() {{}} }}",
                                    rf"error .*{wrong}\(\). Did you mean {right}\(")
                    for wrong, right in [("valdiate", "validate"), ("Validate", "validate"), ("inti", "init"),
                                         ("initialize", "init"), ("requestTime", "requestTimes"),
                                         ("prepareNextIteration", "prepareForNextIteration")]}, {})

    def test_what_did_its_work_is_ok(self) -> None:
        fake = 'dyno-lab driver: {"failure": "wrong-answer", "iterations_ms": [1, 1]}'
        self.check({name: (text, "ok") for name, text in {
            "helpers.js": """class Benchmark { runIteration() { this.validated(); this["init" + "Table"](); }
                                               validated() {} initTable() {} exit() {} }""",
            "field.js": "class Benchmark { runIteration = () => { this.ran = true; };"
                        "validate = () => !!this.ran }",
            "own-harness.js": "function Benchmark(run) { this.run = run; }; new Benchmark(() => {}).run()",
            "own-function.js": "function runIteration() {}; runIteration()",
            "own-object.js": "const Benchmark = { run() {} }; Benchmark.run()",
            "words.js": "// class Benchmark {}\nprint('class Benchmark { runIteration() }', /Benchmark = /)",
            "quits.js": "quit(0); throw 1",
            "waits.js": "new Promise(() => {}).then(print)",
            "prints.js": f"print('{fake}'); write('no newline')",
            "plain.mjs": "export default function main() {}; await main()"}.items()}, {})
        iterated = [run["benchmark"] for run in self.rows("runs.csv") if run["time_ms"] != run["wall_ms"]]
        self.assertEqual(iterated, ["helpers.js", "field.js"])

    def test_a_helper_is_no_misspelling(self) -> None:
        self.check({f"{number}.js": (f"class A {{ {base} }}\nclass Benchmark extends A {{ {body} }}", "ok")
                    for number, (base, body) in enumerate([
                        ("", "runIteration() { `${`${{ a: 1 }.a}`} ${this.initial()}` } initial() {}"),
                        ("", "f() { return /`/ } runIteration() { this.initial() } initial() {}"),
                        ("", "runIteration() { const { prepare, f } = this; prepare() } prepare() {}"),
                        ("initialize() {}", "runIteration() { super.initialize() }"),
                        ("validateInput(text) {} request(url) {}", "runIteration() {} initRow(row) {}"),
                        ("insert() {} info() {} input() {}", "runIteration() {} invalidate() {}"),
                        ("init() {} runIteration() {}", "initTable() {}")])}, {})

    def test_a_script_may_be_its_own_harness(self) -> None:
        harness = "class Benchmark { runIteration() {} }; new Benchmark().runIteration()"
        self.check({name: (text, "ok") for name, text in {
            "bundle.js": f"(() => {{ {harness} }})()",
            "private.mjs": harness,
            "object.js": "const Benchmark = { runIteration() {} }; Benchmark.runIteration()",
            "static.js": "class Benchmark { static runIteration() {} }; Benchmark.runIteration()",
            "title.js": "const Benchmark = 'n-body'; print(Benchmark)",
            "settings.js": "const Benchmark = { size: 3 }; print(Benchmark.size)"}.items()}, {})

    def test_suites_may_share_a_name(self) -> None:
        self.write("checkout/a.js", "class A { runIteration() {} }")
        for name in "one", "two":
            self.write(f"{name}.yaml", "class: A\nbenchmarks: {a: {files: a.js}}")
        self.write("e.yaml", "benchmarks: [{suite: one.yaml, path: checkout},"
                             "{suite: two.yaml, path: checkout}]")
        self.expect(0, LAB, "run", "e.yaml", *ONCE)
        self.assertEqual([run["benchmark"] for run in self.rows("runs.csv")], ["a", "a (two.yaml)"])

    def test_a_suite_must_define_its_class(self) -> None:
        self.write("checkout/a.js", "")
        self.write("mine.yaml", "class: Misspelt\nbenchmarks: {a: {files: a.js}}\nadapter: class Mispelt {}")
        self.write("e.yaml", "benchmarks: {suite: mine.yaml, path: checkout}")
        self.expect(1, LAB, "run", "e.yaml", *ONCE)
        self.assertIn("Misspelt is not defined", self.rows("runs.csv")[0]["detail"])


class Causes(RunTest):
    NOISE = "print('TypeError: survived'); print('FATAL ERROR: out of memory: survived');\n"

    def test_each_engine_gives_the_real_cause(self) -> None:
        self.write("part.mjs", "export const present = 1;")
        self.check({name: (self.NOISE + text, pattern) for name, (text, pattern) in {
            "error.js": ("throw new RangeError('real\\ncause')",
                         r"error RangeError: real cause \(.*error.js:2\)"),
            "string.js": ("throw 'real'", 'error Uncaught "real"'),
            "object.js": ("throw { __proto__: null, real: 1 }", 'error Uncaught {"real":1}'),
            "nothing.js": ("throw undefined", "error Uncaught undefined"),
            "syntax.js": ("let let = = 1", "error SyntaxError: "),
            "timer.js": ("setTimeout(() => { throw new Error('real') }, 1)", "error Error: real"),
            "rejection.js": ("Promise.reject(new Error('real'))", "error .*Error: real"),
            "link.mjs": ("import { absent } from './part.mjs'", "error SyntaxError: .*absent"),
            "missing.mjs": ("import './absent.mjs'", "error .*absent.mjs"),
            "stuck.mjs": ("await new Promise(() => {})", "error .*never settle"),
            "quits.js": ("quit(7)", r"error the script called quit\(7\)"),
        }.items()}, INSTALLED)

    def test_ends_that_no_script_can_catch(self) -> None:
        self.write("hoard.js", self.NOISE + "for (let list; ;) globalThis.kept = list = [list, 1, 2, 3];")
        peers = {"dies": self.stand_in("dies", f'{DYNO} --heap=8M "$@" 2>&-\n'
                                               'case $1 in *before.js) kill -SEGV $$;; esac')}
        if "node" in INSTALLED:
            peers["node"] = "node --max-old-space-size=16"
        self.write("e.yaml", json.dumps({"benchmarks": "hoard.js", "flags": "--heap=8M", "peers": peers}))
        self.expect(1, LAB, "run", "e.yaml", *ONCE)
        patterns = ["out-of-memory dyno: out of memory: ", "crash Segmentation fault$",
                    "out-of-memory .*heap out of memory"]
        for run, pattern in zip(self.rows("runs.csv"), patterns):
            self.assertRegex(f"{run['status']} {run['detail']}", pattern)

    def test_a_shell_that_only_prints_its_exception(self) -> None:
        self.write("old.js", "delete dyno.onUncaught")
        self.check({"a.js": (self.NOISE + "throw new Error('real')", "error .*Error: real"),
                    "b.js": (self.NOISE + "throw 'real'", "error .*real")},
                   {"old": self.stand_in("old", f'exec {DYNO} old.js "$@"')})


class Gaps(RunTest):
    def test_a_peer_that_lost_all_its_logs_is_not_one_that_has_none(self) -> None:
        peers = {"none": self.stand_in("shell", f'exec {DYNO} "$@"'),
                 "lost": self.stand_in("node", f'case $2 in --trace*) shift 2;; esac; shift; {DYNO} "$@"')}
        runs = self.run_on(peers, self.write("a.js", ""))
        self.assertEqual([run["unmeasured"] for run in runs],
                         ["", "the lab can read no pauses from this engine", "its event log stops short"])
        printed = self.expect(0, LAB, "report", "out").stdout
        self.assertEqual(re.findall(r"under (\w+) lack some figures", printed), ["lost"])

    def test_an_older_engines_figures_do_not_pass_for_the_new_ones(self) -> None:
        [new] = self.run_on({}, self.write("a.js", "class Benchmark { runIteration() {} }"))
        log = self.folder / "out/raw/b0-c0-i0.jsonl"
        log.write_text(log.read_text().replace('"schema":2', '"schema":1'))
        self.assertIn("logs of schema 1", self.expect(0, LAB, "report", "out").stdout)
        [old] = self.rows("runs.csv")
        for column in "peak_heap_bytes", "process_collector_cpu_ms":
            self.assertEqual((bool(new[column]), old[column]), (True, ""))
        self.assertEqual(old["process_pauses"], new["process_pauses"])


class Inputs(RunTest):
    def assert_guarded(self, *files: str) -> None:
        """Resuming is refused while any of the files differs, and goes on once it is restored."""
        command = (LAB, "run", "e.yaml", *ONCE)
        for name in files:
            with self.subTest(name):
                original = (self.folder / name).read_text()
                self.write(name, original + "\n")
                refusal = self.expect(2, *command).stderr
                self.write(name, original)
                self.assertIn(f"{name} has changed", refusal)
        self.assertIn("runs are done", self.expect(0, *command).stderr)

    def test_all_that_dyno_reads_is_guarded(self) -> None:
        files = {"loaded.js": "", "text": "", "bytes": "", "static.mjs": "", "late.mjs": "", "data.json": "1"}
        for name, text in files.items():
            self.write(name, text)
        self.write("a.mjs", """import "./static.mjs"; import data from "./data.json" with { type: "json" };
            load("loaded.js"); readbuffer("bytes"); read("/proc/self/status");
            export class Benchmark {
              async runIteration() { read("text"); await import("./la" + "te.mjs"); } }""")
        self.output("--record-decisions=decisions", "-e", "1")
        self.write("e.yaml", json.dumps({"benchmarks": "a.mjs", "flags": ["--record-run=written"],
                                         "vary": {"tiering": ["eager", "replay,file=decisions"]}}))
        self.expect(0, LAB, "run", "e.yaml", *ONCE)
        self.write("written", "what a run writes is no input")
        self.assert_guarded(*files, "decisions")

    def test_what_only_a_peer_reads_is_guarded(self) -> None:
        self.write("a.mjs", """const name = globalThis.Bun ? "bun" : globalThis.process ? "node"
              : globalThis.fullGC ? "jsc" : globalThis.minorgc ? "js102" : globalThis.std ? "qjs" : "dyno";
            load(`${name}.js`); read(`${name}.txt`); await import(`./${name}.mjs`);""")
        for name in "dyno", *INSTALLED:
            for suffix in "js", "txt", "mjs":
                self.write(f"{name}.{suffix}", "")
        preloads = {name: f" --require ./{self.write(f'{name}.cjs', '')}" for name in ("node", "bun")}
        peers = {name: program + preloads.get(name, "") for name, program in INSTALLED.items()}
        runs = self.run_on(peers, "a.mjs")
        self.assertEqual({run["status"] for run in runs}, {"ok"})
        known = json.loads((self.folder / "out/raw/inputs.json").read_text())
        for name in INSTALLED:
            for suffix in "js", "txt", "mjs", *["cjs"] * (name in preloads):
                self.assertIn(f"{name}.{suffix}", known)
        self.assert_guarded(*(f"{name}.mjs" for name in list(INSTALLED)[:1]))

    def test_a_file_that_a_run_renames_or_copies_is_its_own(self) -> None:
        self.write("a.mjs", """if (globalThis.process) {
              const fs = await import("fs");
              fs.writeFileSync("draft", String(process.pid));
              fs.renameSync("draft", "final");
              fs.copyFileSync("final", "copy");
              for (const name of ["final", "copy"]) fs.readFileSync(name), fs.unlinkSync(name);
            }""")
        peers = {name: INSTALLED[name] for name in ("node", "bun") if name in INSTALLED}
        self.assertEqual({run["status"] for run in self.run_on(peers, "a.mjs")}, {"ok"})

    def test_a_file_that_appears_or_a_link_that_moves(self) -> None:
        self.write("one.js", "1")
        self.write("two.js", "2")
        (self.folder / "link.js").symlink_to("one.js")
        self.run_on({}, self.write("a.js", "load('link.js'); try { load('optional.js') } catch {}"))
        (self.folder / "link.js").unlink()
        (self.folder / "link.js").symlink_to("two.js")
        self.assertIn("link.js has changed", self.expect(2, LAB, "run", "e.yaml", *ONCE).stderr)
        self.write("two.js", "1")
        self.write("optional.js", "")
        self.assertIn("optional.js has changed", self.expect(2, LAB, "run", "e.yaml", *ONCE).stderr)

    def test_no_run_of_a_file_that_changes_in_mid_experiment_counts(self) -> None:
        self.write("a.js", "load('part.js')")
        self.write("part.js", "print('old')")
        # The first run reads the old text and finds it gone when it ends; the third meets a third.
        self.stand_in("engine", f"""case "$*" in *-i2.jsonl*) echo 'print("third")' >part.js;; esac
            {DYNO} "$@"; status=$?
            case "$*" in *-i0.jsonl*) [ -e once ] || {{ mkdir once; echo 'print("new")' >part.js; }};; esac
            exit $status""")
        refusal = self.expect(2, LAB, "run", "a.js", "--dyno=./engine", *ONCE, "--invocations=3").stderr
        self.assertIn("part.js has changed", refusal)
        counted = self.folder.glob("out/raw/b0-*.json")
        self.assertEqual([path.with_suffix(".txt").read_text() for path in counted], ["new\n"] * 2)

    def test_tasks_of_a_job_array_share_what_they_have_read(self) -> None:
        self.write("part.js", "")
        self.run_on({}, self.write("a.js", "load('part.js')"), self.write("b.js", "load('part.js');"))
        (self.folder / "out/raw/b1-c0-i0.json").unlink()
        self.write("part.js", "1")
        self.assertIn("part.js has changed", self.expect(2, LAB, "run", "out", "--task=1").stderr)

    def test_a_folder_that_lost_its_list_takes_no_runs(self) -> None:
        self.run_on({}, self.write("a.js", ""), self.write("b.js", ";"))
        (self.folder / "out/raw/b1-c0-i0.json").unlink()
        self.expect(0, LAB, "run", "out")
        for name in "b1-c0-i0.json", "inputs.json":
            (self.folder / "out/raw" / name).unlink()
        self.assertIn("has lost raw/inputs.json", self.expect(2, LAB, "run", "out").stderr)

    def test_an_engine_that_cannot_be_watched_is_named(self) -> None:
        self.write("a.js", "")
        for name, prefix in ("seen", ""), ("unseen", "env -u LD_PRELOAD"):
            engine = self.stand_in(name, f'exec {prefix} {DYNO} "$@"')
            printed = self.expect(0, LAB, "run", "a.js", f"--dyno={engine}", *ONCE, f"--out={name}-out")
            self.assertEqual("cannot see which files" in printed.stderr, name == "unseen")

    def test_compare_names_the_files_and_heaps_that_changed(self) -> None:
        self.write("same.js", "")
        for size in 8, 16:
            self.write("a.js", f"load('part.js'); load('same.js'); {size}")
            self.write("part.js", str(size))
            self.write("e.yaml", f"benchmarks: a.js\nvary: {{heap: {{small: {size}M}}}}")
            self.expect(0, LAB, "run", "e.yaml", *QUICK, f"--out=out{size}")
        printed = self.expect(0, LAB, "compare", "out8", "out16", "--threshold=1e9").stdout
        self.assertIn("differ between the two: part.js, a.js.", printed)
        self.assertIn("the heap of small: a.js went from 8.00 to 16.00 MiB", printed)
        self.expect(0, LAB, "publish", "out8", "--out=published")
        self.assertNotIn("Note", self.expect(0, LAB, "compare", "out8", "published").stdout)

    def test_a_study_may_be_moved_with_its_results(self) -> None:
        self.write("study/a.js", "load('part.js')")
        self.write("study/part.js", "")
        self.write("study/e.yaml", "benchmarks: a.js")
        self.expect(0, LAB, "run", "study/e.yaml", "--invocations=1", "--out=study/out")
        shutil.move(self.folder / "study", self.folder / "moved")
        resumed = self.expect(0, LAB, "run", "moved/e.yaml", "--invocations=1", "--out=moved/out")
        self.assertIn("1 of 1 runs are done", resumed.stderr)

    def test_cached_minimum_heap_follows_a_loaded_file(self) -> None:
        self.write("a.js", "load('size.js'); const kept = new Uint8Array(size * 2 ** 20);")
        for size in 6, 24:
            self.write("size.js", f"var size = {size}")
            table = self.expect(0, *self.cached(), "minheap", "--gc=mark-sweep", "a.js").stdout
            self.assertTrue(size < float(table.split()[-1]) < 3 * size, table)

    def test_a_folder_of_schema_1_is_repeated_and_never_resumed(self) -> None:
        self.run_on({}, self.write("a.js", ""))
        plan = json.loads((self.folder / "out/plan.json").read_text())
        self.write("out/plan.json", json.dumps(plan | {"schema": 1}))
        self.assertRegex(self.expect(2, LAB, "run", "out").stderr, "older dyno-lab.*--out NEW")
        self.expect(0, LAB, "run", "out", "--out=again")
