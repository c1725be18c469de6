"""Garbage of every kind is freed, and no resource runs out while a collection would help."""
import unittest

from cli import COLLECTORS, DYNO, IS_SANITIZED, CommandTest

COLLECTING = [f"--gc={name}" for name in COLLECTORS if name != "nogc"]

# Each keeps next to nothing alive, but makes many times the heap of something that the engine has a
# table or a cache for.
NAMES = {
    "stored": "let o; for (let i = 0; i < 1e5; i++) (o = {})['k' + i] = i",
    "absent": "const o = new (class extends Map {}); for (let i = 0; i < 1e5; i++) o['k' + i]",
}
CHURN = NAMES | {
    "symbols": "const o = {}; for (let i = 0; i < 1e5; i++) o[Symbol()], 'text'[Symbol()]",
    "registered symbols": "for (let i = 0; i < 1e5; i++) Symbol.for('k' + i)",
    "inherited": """const p = {}, o = Object.create(p);
        for (let i = 0; i < 1e5; i++) p['k' + i] = i, o['k' + i], delete p['k' + i]""",
    "names in source": "for (let i = 0; i < 4e4; i++) Function('o', 'o.k' + i)({})",
    "globals": "for (let i = 0; i < 4e4; i++) (0, eval)(`var k${i}; k${i}`), delete this['k' + i]",
    "code that makes code": """var source = '() => (0, eval)(source)';
        for (let i = 0, f = eval(source); i < 4e4; i++) f = f()""",
    "a chain of call sites": """const make = () => Function('next', 'next?.()'), first = make();
        for (let i = 0, f = first, next; i < 4e4; i++, f = next) f(next = make())""",
    "templates": "for (let i = 0; i < 4e4; i++) eval('String.raw`' + i + '`')",
    "large patterns": "for (let i = 0; i < 200; i++) RegExp('a'.repeat(4e4) + i)",
    "handled rejections": """const first = Promise.reject(); (async () => {
        for (let i = 0; i < 2e5; i++) await Promise.reject(i).catch(() => {});
        first.catch(() => {}) })()""",
    "tables under an idle iterator": """const map = new Map([[0, 0]]), keys = map.keys();
        for (let i = 1; i < 1e6; i++) map.set(i, i), map.delete(i - 1);
        if (keys.next().value !== 999999) throw Error()""",
    "realms": """for (let i = 0; i < 1000; i++) {
        const realm = Realm.create(); Realm.eval(realm, '[1].map(String)'); Realm.dispose(realm) }""",
}

RUN_ONCE = """
    const body = i => `o => { let sum = 0; for (const n of [o.a, o.b]) sum += Math.max(n, ${i});
                              return { sum, text: [sum, o.a].join() }; }`;
    const all = (0, eval)(`[${Array.from({ length: 5000 }, (_, i) => body(i))}]`);
    const runAll = () => all.reduce((sum, f) => sum + f({ a: 1, b: 2 }).sum, 0);"""

WRITABLE_MEBIBYTES = r"""
    for (let i = 0; i < 1e5; i++) this.kept = [i];
    const ranges = [...read("/proc/self/maps").matchAll(/^(\w+)-(\w+) (.w..|...s)/gm)];
    print(ranges.reduce((sum, [, a, b]) => sum + parseInt(b, 16) - parseInt(a, 16), 0) / 2 ** 20)"""


class Tables(CommandTest):
    def test_no_table_keeps_garbage(self) -> None:
        for name, code in CHURN.items():
            with self.subTest(name):
                self.output("--heap=4M", "-e", code)

    def test_names_are_freed_by_every_collector(self) -> None:
        for collector in COLLECTING:
            with self.subTest(collector):
                self.output(collector, "--heap=4M", "-e", "{%s} {%s}" % tuple(NAMES.values()))

    def test_a_table_that_has_emptied_leaves_its_room_to_the_program(self) -> None:
        self.output("--heap=32M", "--gc=mark-sweep", "-e", """
            (() => { Array.from({ length: 1e5 }, (_, i) => Symbol.for("k" + i)); })();
            new ArrayBuffer(30 << 20)""")

    def test_garbage_earns_the_heap_no_room(self) -> None:
        programs = {
            "weak keys": "const map = new WeakMap; for (let i = 0; i < 2e6; i++) map.set(Symbol(), i)",
            "patterns": "for (let i = 0; i < 6e4; i++) RegExp('a' + i).test('a')",
            "held values": """const registry = new FinalizationRegistry(() => {});
                (function add(left) {
                    for (let i = 0; i < 500; i++) registry.register({}, Array(80));
                    if (left) setTimeout(add, 0, left - 1);
                })(400)""",
        }
        for name, code in programs.items():
            with self.subTest(name):
                events = self.events(0, "--predictable", "--max-semi-space-size=1",
                                     "--heap-policy=proportional,factor=4,minimum=2M", "-e", code)
                sizes = [sum(space["before_bytes"] for space in event["spaces"].values())
                         for event in events if event["type"] == "collection"]
                self.assertLess(max(sizes), 24 << 20)

    def test_small_pieces_of_external_memory_pace_a_cycle(self) -> None:
        code = """const ring = Array(2000), kept = Array.from({ length: 1e5 }, () => []);
            for (let i = 0; i < 4e4; i++) ring[i % 2000] = new ArrayBuffer(8000);"""
        for collector in ("glide", "incremental"):
            with self.subTest(collector):
                events = self.events(0, f"--gc={collector}", "--predictable", "-e", code)
                kinds = {event["kind"] for event in events if event["type"] == "pause"}
                self.assertEqual(kinds & {"step", "finish", "full"}, {"step"})

    def test_the_notes_on_machine_code_are_charged_while_it_lasts(self) -> None:
        code = """eval?.(`const f = Function("g", "g();".repeat(500));
            f(Date.now), gc(), COMPILE(f), f(Date.now), gc()`), gc()"""
        for native in ("%CompileBaseline", "%OptimizeFunctionOnNextCall"):
            with self.subTest(native):
                events = self.events(0, "--expose-gc", "--allow-natives-syntax", "--predictable",
                                     "-e", code.replace("COMPILE", native))
                before, during, after = [event["spaces"]["external"]["after_bytes"]
                                         for event in events if event["type"] == "collection"]
                code_bytes = sum(event["code_bytes"] for event in events if event["type"] == "compile")
                self.assertGreater(during - before, code_bytes + 500 * 4)
                self.assertEqual(after, before)

    def test_every_unhandled_rejection_is_still_reported_in_order(self) -> None:
        self.assertIn("number 70", self.error(1, "-e", """
            const all = Array.from({ length: 100 }, (_, i) => Promise.reject("number " + i));
            all.forEach((promise, i) => i == 70 || i == 90 || promise.catch(() => {}));
            for (let i = 0; i < 300; i++) Promise.reject().catch(() => {});"""))


class Flushing(CommandTest):
    def live_bytes(self, *arguments: str) -> list[int]:
        """What the pinned space holds after each call of gc()."""
        events = self.events(0, "--expose-gc", *arguments)
        return [event["spaces"]["pinned"]["after_bytes"] for event in events
                if event["type"] == "collection" and event["cause"] == "requested"]

    def test_functions_that_ran_once_lose_their_code_at_the_given_age(self) -> None:
        code = RUN_ONCE + "gc(); runAll(); for (let i = 0; i < 8; i++) gc();"
        for flags, survived in (((), 2), (("--flush-age=7",), 4), (("--flush-age=0",), 8),
                                (("--predictable",), 2), (("--predictable", "--flush-age=7"), 4)):
            with self.subTest(flags):
                before, *after = self.live_bytes("--heap=64M", *flags, "-e", code)
                self.assertGreater(min(after[:survived]), 5 * before)
                self.assertLess(max(after[survived:], default=0), 1.2 * before)

    def test_cycles_flush_too(self) -> None:
        code = RUN_ONCE + """gc(); runAll(); const ring = Array(2e4);
            for (let i = 0; i < 6e6; i++) ring[i % 2e4] = [i]; gc();"""
        for collector in ("incremental", "concurrent"):
            with self.subTest(collector):
                before, after = self.live_bytes(f"--gc={collector}", "--heap=32M", "-e", code)
                self.assertLess(after, 1.2 * before)

    def test_cold_code_brings_on_a_collection_if_garbage_dies_young(self) -> None:
        code = RUN_ONCE + "gc(); runAll(); for (let i = 0; i < 4e5; i++) this.last = Array(200); gc();"
        for collector in ("glide", "scavenger", "refcount"):
            with self.subTest(collector):
                before, after = self.live_bytes(f"--gc={collector}", "--initial-old-space-size=200",
                                                "-e", code)
                self.assertLess(after, 1.2 * before)

    def test_the_collector_changes_no_compilation_of_a_predictable_run(self) -> None:
        code = """function seldom() {}
            const ring = Array(2e4);
            const churn = () => { for (let i = 0; i < 1e6; i++) ring[i % 2e4] = [i]; };
            seldom(), churn(), seldom();
            print("asking");
            gc(), gc(), gc();
            seldom();"""
        for collector in COLLECTING:
            with self.subTest(collector):
                parses = self.output(collector, "--predictable", "--heap=6M", "--expose-gc",
                                     "--print-bytecode", "--print-filter=seldom", "-e", code)
                self.assertEqual([part.count("Return") for part in parses.split("asking")], [1, 1])

    def test_code_is_flushed_before_the_heap_is_full(self) -> None:
        code = RUN_ONCE + "print(runAll(), runAll())"
        self.assertEqual(self.output("--heap=6M", "--flush-age=200", "-e", code), "24995004 24995004\n")
        self.assertIn("out of memory", self.error(3, "--heap=6M", "--flush-age=0", "-e", code))

    def test_a_function_that_keeps_coming_back_is_kept(self) -> None:
        parses = self.output("--expose-gc", "--print-bytecode", "--print-filter=seldom", "-e", """
            function seldom() {}
            for (let i = 0; i < 300; i++) { if (i % 5 == 0) seldom(); gc(); }""")
        self.assertEqual(parses.count("Return"), 2)

    def test_a_profile_names_a_function_that_was_compiled_twice(self) -> None:
        self.output("--expose-gc", "--flush-stress=1", "--heap-prof-interval=1",
                    "--heap-prof-name=heap", "--cpu-prof-name=cpu", "-e",
                    "function again() { return [] } again(); gc(); this.kept = again()")
        self.assertIn('"again"', (self.folder / "heap").read_text())


@unittest.skipIf(IS_SANITIZED, "needs the ordinary allocator")
class Resources(CommandTest):
    def limited(self, status: int, limit: str, *arguments: str) -> str:
        kind, mebibytes = limit.split("=")
        outcome = self.expect(status, "prlimit", f"--{kind}={int(mebibytes) << 20}", DYNO, *arguments)
        return outcome.stdout + outcome.stderr

    def peak_mebibytes(self, *arguments: str) -> float:
        return float(self.events(0, *arguments)[-1]["peak_resident_bytes"]) / 2 ** 20

    def test_a_start_commits_little(self) -> None:
        others = ["--gc=glide,barrier=card", "--extra-barrier=field-logging", "--stack-size=1G",
                  "--cpu-prof-name=profile", "--record-run=run"]
        for flag in [f"--gc={name}" for name in COLLECTORS] + others:
            with self.subTest(flag):
                self.assertLess(float(self.output(flag, "-e", WRITABLE_MEBIBYTES)), 64)

    def test_the_heap_stays_within_what_the_system_commits(self) -> None:
        garbage = """const ring = Array(5e4), buffers = Array(10);
            for (let i = 0; i < 3e6; i++) ring[i % 5e4] = [i, i, i, i];
            for (let i = 0; i < 500; i++) buffers[i % 10] = new ArrayBuffer(1 << 20);"""
        hog = "const all = []; for (;;) all.push(new Array(5000).fill(0));"
        for collector in COLLECTING:
            with self.subTest(collector):
                self.limited(0, "data=160", collector, "--heap-policy=fixed,size=1G", "-e", garbage)
                self.assertRegex(self.limited(3, "data=160", collector, "-e", hog),
                                 "out of memory: .*ulimit -d")

    def test_the_stack_is_committed_as_it_grows(self) -> None:
        deep = ("--stack-size=1G", "-e", "const depth = n => n && depth(n - 1) + 1; print(depth(N))")
        self.assertEqual(self.limited(0, "data=100", "-e", "N = 2e5", *deep), "200000\n")
        self.assertIn("out of memory", self.limited(3, "data=100", "-e", "N = 1e8", *deep))

    def test_dead_code_makes_room_for_new_code(self) -> None:
        code = """const body = "x = x * 3 + a[x & 1] | 0;".repeat(500);
            for (let i = 0; i < 400; i++) Function("x", "a", `${body} return ${i}`)(1, [1, 2]);"""
        for collector in ("glide", "mark-sweep", "immix"):
            with self.subTest(collector):
                self.limited(0, "as=1000", f"--gc={collector}", "--heap=80M", "--tiers=baseline",
                             "-e", code)

    def test_so_does_the_code_of_functions_that_are_not_running(self) -> None:
        code = """const body = "x = x * 3 + a[x & 1] | 0;".repeat(500), kept = [];
            while (kept.length < 200) kept.push(Function("x", "a", body)), kept.at(-1)(1, [1, 2]);"""
        for flags in (("--gc=mark-sweep",), ("--flush-age=200",), ("--predictable",)):
            with self.subTest(flags):
                self.limited(0, "as=1000", *flags, "--heap=80M", "--tiers=baseline", "-e", code)

    def test_the_optimizer_can_start_when_code_memory_is_full(self) -> None:
        self.assertEqual(self.limited(0, "as=700", "--gc=mark-sweep", "--heap=100M", "--flush-age=0",
                                      "--allow-natives-syntax", "-e", """const kept = [];
            for (const [count, size] of [[400, 500], [400, 10], [4000, 0]])
                for (let i = 0; i < count; i++) {
                    const f = Function("x", "a", "x = x * 3 + a[x & 1] | 0;".repeat(size));
                    f(1, [1, 2]), %CompileBaseline(f), kept.push(f);
                }
            const last = x => x + 1;
            %OptimizeFunctionOnNextCall(last);
            print(last(1))"""), "2\n")

    def test_cleared_timers_take_no_memory(self) -> None:
        self.assertLess(self.peak_mebibytes("--heap=4M", "-e", """const first = setTimeout(print, 1e5);
            for (let i = 0; i < 2e6; i++) clearTimeout(setTimeout(print, 1e6));
            clearTimeout(first)"""), 32)

    def test_a_resizable_buffer_takes_nothing_for_its_maximum(self) -> None:
        self.assertLess(self.peak_mebibytes("-e", """for (let i = 0; i < 1e5; i++)
            new ArrayBuffer(1024, { maxByteLength: 1 << (14 + i % 10) }).resize(2048)"""), 64)
        self.limited(0, "as=1000", "-e", """const kept = [];
            for (let i = 0; i < 1e5; i++) kept.push(new ArrayBuffer(8, { maxByteLength: 1 << 30 }));
            for (const buffer of kept.slice(0, 200)) buffer.resize(1 << 20), buffer.resize(8);""")

    def test_long_keys_take_no_low_addresses(self) -> None:
        events = self.events(0, "--expose-gc", "-e", """const kept = Object.create(null);
            for (let i = 0; i < 2e4; i++) kept["x".repeat(1000) + i] = 1; gc()""")
        last = [event for event in events if event["type"] == "collection"][-1]
        self.assertLess(last["spaces"]["pinned"]["after_bytes"], 2 << 20)
