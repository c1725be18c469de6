"""The event log has the documented records, and they agree with each other."""
from cli import COLLECTORS, CommandTest, Event

CHURN = """
    const kept = [];
    for (let round = 0; round < 3; round++) {
      dyno.beginIteration();
      for (let i = 0; i < 200000; i++) kept[i % 1000] = { i, text: [i] };
      dyno.endIteration();
    }"""


def of_type(events: list[Event], name: str) -> list[Event]:
    return [event for event in events if event["type"] == name]


class EventLog(CommandTest):
    def test_time_goes_to_the_tier_that_runs(self) -> None:
        spin = "function spin() { let x = 0; for (let i = 0; i < 2e7; i++) x = (x * 3 ^ i) & 1023; } spin()"
        for level, tier in enumerate(("interpreter", "baseline", "optimizing")):
            end = self.events(0, "--time-tiers", "--predictable", f"--max-opt={level}", "-e", spin)[-1]
            times = end["running_ns"]
            self.assertLessEqual(sum(times.values()), end["cpu_ns"])
            del times["runtime"]
            self.assertEqual(max(times, key=times.get), tier)
        self.assertIsNone(self.events(0, "-e", "")[-1]["running_ns"])

    def test_run_record_says_what_ran_where(self) -> None:
        run = self.events(0, "--heap=32M", "--random-seed=9", "-e", "")[0]
        self.assertEqual((run["schema"], run["random_seed"]), (2, 9))
        self.assertEqual((run["options"]["heap"], run["heap_policy"]["name"]), (32 << 20, "pause-target"))
        self.assertIn("-fno-strict-aliasing", run["compiler_flags"])
        self.assertTrue(run["version"] and run["machine"]["kernel"] and run["machine"]["cores"])

    def test_pauses_never_overlap_and_add_up(self) -> None:
        for collector in set(COLLECTORS) - {"nogc"}:
            with self.subTest(collector):
                events = self.events(0, f"--gc={collector}", "--heap=8M", "-e", CHURN)
                pauses, end = of_type(events, "pause"), events[-1]
                collections = of_type(events, "collection")
                self.assertGreater(len(pauses), 1)
                time = events[0]["start_ns"]
                for pause in pauses:
                    self.assertLessEqual(time, pause["start_ns"])
                    self.assertLessEqual(pause["cpu_ns"], pause["duration_ns"])
                    self.assertTrue(pause["kind"] and pause["cause"] and pause["cycle"])
                    time = pause["start_ns"] + pause["duration_ns"]
                self.assertLessEqual(time, events[0]["start_ns"] + end["duration_ns"])
                durations = [pause["duration_ns"] for pause in pauses]
                self.assertEqual((end["pauses"], end["pause_ns"], end["longest_pause_ns"]),
                                 (len(durations), sum(durations), max(durations)))
                self.assertEqual(end["collections"], len(collections))
                # One concurrent cycle may free less than the program allocates meanwhile.
                before, after = ([sum(space[size] for space in event["spaces"].values())
                                  for event in collections] for size in ("before_bytes", "after_bytes"))
                self.assertGreater(max(before), min(after))
                self.assertLess(1 << 20, end["peak_heap_bytes"])
                self.assertLess(1 << 20, end["peak_resident_bytes"])

    def test_lazy_sweeping_is_logged_and_names_its_marking(self) -> None:
        sparse = "const kept = []; for (let i = 0; i < 1e6; i++) kept[i % 2e4 * (i % 7 == 0)] = { i };"
        for sweeping, is_logged in (("lazy", True), ("eager", False)):
            events = self.events(0, f"--gc=mark-sweep,sweeping={sweeping}", "--heap=8M", "-e", sparse)
            swept = {pause["cycle"] for pause in of_type(events, "pause") if pause["kind"] == "sweep"}
            self.assertEqual(bool(swept), is_logged)
            self.assertLessEqual(swept, {event["cycle"] for event in of_type(events, "collection")})

    def test_a_site_is_pretenured_only_while_its_cells_last(self) -> None:
        program = """class Node { constructor(next) { this.next = next; this.pair = [next, 1]; } }
            let list = null;
            const run = (count, keeps) => { while (count--) list = new Node(keeps ? list : null); };
            run(6e5, true); run(4e6, false);"""
        moved, cycles = {}, {}
        for policy in ("occupancy", "site"):
            flags = ("--predictable", "--gc=scavenger,nursery=1M", f"--promotion={policy}", "-e", program)
            collections = of_type(self.events(0, *flags), "collection")
            moved[policy] = sum(event["moved_bytes"] for event in collections)
            cycles[policy] = sum(event["kind"] == "full" for event in collections)
        self.assertLess(moved["site"], moved["occupancy"] / 3)
        self.assertLessEqual(cycles["site"], cycles["occupancy"] + 1)

    def collections_of(self, program: str, *flags: str) -> list[Event]:
        return of_type(self.events(0, "--predictable", "--verify-heap", *flags, "-e", program), "collection")

    def test_the_nursery_is_bypassed_only_while_cells_last(self) -> None:
        program = """let list = null;
            const run = (count, keeps) => { while (count--) list = { next: keeps ? list : null }; };
            run(1e5, true); run(2e6, false);"""
        copying, bypassing = (
            self.collections_of(program, "--gc=glide,nursery=128K",
                                f"--promotion=survival,longest-bypass={length}")
            for length in (0, 7))
        self.assertLess(sum(event["moved_bytes"] for event in bypassing),
                        sum(event["moved_bytes"] for event in copying) / 3)
        self.assertLess(bypassing[-1]["spaces"]["old"]["after_bytes"],
                        copying[-1]["spaces"]["old"]["after_bytes"] + (2 << 20))

    def test_a_bypass_fills_the_holes_between_survivors(self) -> None:
        program = """const kept = []; let last;
            for (let i = 0; i < 2e6; i++) { last = { i }; if (i % 200 == 0) kept.push(last); }
            if (kept.some(({ i }, index) => i != index * 200)) throw new Error("overwritten");"""
        flags = ("--predictable", "--heap-policy=proportional,minimum=2M", "--promotion=survival,bypass=0")
        self.assertLess(self.events(0, *flags, "-e", program)[-1]["peak_heap_bytes"], 16 << 20)

    def test_iterations(self) -> None:
        iterations = of_type(self.events(0, "-e", CHURN), "iteration")
        self.assertEqual([event["index"] for event in iterations], [0, 1, 2])
        self.assertLessEqual(iterations[0]["start_ns"] + iterations[0]["duration_ns"],
                             iterations[1]["start_ns"])

    def test_deopts_name_their_compile_and_position(self) -> None:
        name = 'odd "name"\\\n☃'
        self.write("hot.js", f"""const o = {{ [{name!r}]: 0, {name!r}(a) {{
            return a + 1; }} }}, f = Object.values(o)[0];
            for (let i = 0; i < 100000; i++) f(i);
            f({{}});""")
        events = self.events(0, "--predictable", "hot.js")
        compiles = {event["id"]: event for event in of_type(events, "compile")}
        deopt = next(event for event in of_type(events, "deopt") if event["function"] == name)
        self.assertEqual((deopt["script"], deopt["line"]), ("hot.js", 2))
        compiled = compiles[deopt["id"]]
        self.assertTrue(deopt["reason"] and compiled["reason"] and compiled["code_bytes"])
        self.assertLessEqual(compiled["installed_ns"], deopt["time_ns"])
        self.assertIn("optimizing", {event["tier"] for event in compiles.values()})

    def test_code_stops_relying_on_a_fact_that_keeps_changing(self) -> None:
        changes = {
            "property": "delete Point.prototype.z; Point.prototype.z = 1; return point.z;",
            "dictionary": "table.key = f; const found = table.key; delete table.key; return found;",
            "chain": "Object.setPrototypeOf(table, {z: 1}); return table.z;",
            "global": "delete globalThis.flag; flag = 1; return flag;",
            "constructor": "Point.prototype = {}; return new Point() instanceof Point;",
        }
        for name, body in changes.items():
            with self.subTest(name):
                code = f"""function Point() {{}}
                    const point = new Point(), table = {{a: 1, b: 2}};
                    delete table.a;
                    function f() {{ {body} }}
                    for (let i = 0; i < 20000; i++) f();"""
                events = self.events(0, "--tiering=v8,optimize=1,after-feedback=0,background=off",
                                     "-e", code)
                discards = [event for event in events if event["type"] == "discard"]
                self.assertLess(len(discards), 40)

    def test_every_way_of_ending_completes_the_log(self) -> None:
        cases = [("", 0, "ok"), ("throw 1", 1, "exception"), ("(", 1, "exception"),
                 ("quit()", 0, "ok"), ("setTimeout(() => [9].map(quit))", 9, "quit")]
        for code, status, name in cases:
            self.assertEqual(self.events(status, "-e", code)[-1]["status"], name)
