"""Local time against zdump, on both sides of every change in every zone."""
import calendar
import json
import re
import time
import zoneinfo

from cli import DYNO, IS_SANITIZED, CommandTest

# Each change is [second, offset before, offset after, abbreviation after].
CHECK = """
const changes = JSON.parse(read("changes.json"));
const periods = changes.map(([start, , offset], i) =>
    ({ start, end: changes[i + 1]?.[0] ?? Infinity, offset }));
periods.unshift({ start: -Infinity, end: changes[0][0], offset: changes[0][1] });

function offsetOfLocal(local) {
    const holder = periods.find(p => p.start <= local - p.offset && local - p.offset < p.end);
    return (holder ?? periods.findLast(p => p.end + p.offset <= local)).offset;
}

function expect(actual, expected, second) {
    if (actual !== expected) print(`${new Date(second * 1000).toISOString()}: ${actual}, not ${expected}`);
}

function checkLocal(local) {
    const date = new Date(new Date(local * 1000).toISOString().slice(0, -1));
    expect(local - date / 1000, offsetOfLocal(local), local);
}

for (const [second, before, after, name] of [...changes, ...changes.toReversed()]) {
    expect(Math.round(new Date(second * 1000 - 1).getTimezoneOffset() * -60) || 0, before, second);
    expect(Math.round(new Date(second * 1000).getTimezoneOffset() * -60) || 0, after, second);
    const shown = /\\((.*)\\)/.exec(new Date(second * 1000))[1];
    expect(shown.replace("Coordinated Universal Time", "UTC"), name, second);
    for (const offset of [before, after, (before + after) >> 1]) {
        checkLocal(second + offset - 1);
        checkLocal(second + offset);
    }
}
"""

# Changes hours apart, which are undone or add up.
HECTIC = """
Zone Hectic 0:00 - AAA 2001 Mar 1 0:00u
            1:00 - BBB 2001 Mar 1 5:00u
            0:00 - AAA 2001 Mar 1 9:00u
            3:00 - CCC 2001 Mar 1 20:00u
           -2:00 - DDD 2001 Mar 2 10:00u
            0:00 - AAA
"""


class TimeZones(CommandTest):
    def changes(self, zone: str, years: str) -> list[tuple[int, int, int, str]]:
        dump = self.expect(0, "zdump", "-V", "-c", years, zone).stdout
        lines = [(calendar.timegm(time.strptime(moment)), name, int(offset)) for moment, name, offset
                 in re.findall(r"  (\w{3} .*) UT = .* (\S+) isdst=\d gmtoff=(\S+)", dump)]
        return [(after[0], before[2], after[2], after[1]) for before, after in zip(lines[::2], lines[1::2])]

    def check(self, zone: str, years: str = "1800,2045") -> int:
        changes = self.changes(zone, years)
        if changes:
            self.write("changes.json", json.dumps(changes))
            self.assertEqual(self.expect(0, "env", f"TZ={zone}", DYNO, "-e", CHECK).stdout, "", zone)
        return len(changes)

    def test_every_zone(self) -> None:
        step = 10 if IS_SANITIZED else 1  # Such a build is slow to start.
        zones = sorted(zoneinfo.available_timezones())[::step]
        self.assertGreater(sum(map(self.check, zones)), 20000 / step)

    def test_far_years(self) -> None:
        for zone in ("Europe/Dublin", "America/Nuuk", "Australia/Lord_Howe", "Asia/Jerusalem"):
            self.assertEqual(self.check(zone, "9990,9999"), 18)

    def test_rules_in_the_variable(self) -> None:
        for rule in ("CET-1CEST,M3.5.0,M10.5.0/3", "<-03>3<-02>,M10.1.6/24,M2.5.0/-1",
                     "AAA5:30:15BBB3,J59/1:30,J62", "AAA-9BBB,100/0,101/100"):
            self.assertEqual(self.check(rule, "1995,2005"), 20)

    def test_changes_in_quick_succession(self) -> None:
        for size in ("fat", "slim"):
            self.expect(0, "/usr/sbin/zic", "-b", size, "-d", size, self.write("hectic.zi", HECTIC))
            self.assertEqual(self.check(f"{self.folder}/{size}/Hectic"), 5)

    def offset(self, *settings: str) -> str:
        code = "write(new Date('2020-03-29T01:00Z').getTimezoneOffset())"
        return self.expect(0, "env", *settings, DYNO, "-e", code).stdout

    def test_ways_to_name_a_zone(self) -> None:
        for settings in (["TZ=:Europe/Vienna"], ["TZ=right/Europe/Vienna"], ["TZ=AAA-2"],
                         ["TZ=AAA-1BBB"], ["TZ=Vienna", "TZDIR=/usr/share/zoneinfo/Europe"]):
            self.assertEqual(self.offset(*settings), "-120", settings)

    def test_only_utc_is_called_universal(self) -> None:
        self.assertIn("GMT-0300 (UTC)", self.expect(0, "env", "TZ=UTC+3", DYNO, "-e", "print(Date())").stdout)

    def test_a_huge_file_is_not_read(self) -> None:
        with open(self.folder / "huge", "wb") as file:
            file.truncate(8 << 30)
        limit = [] if IS_SANITIZED else ["prlimit", f"--as={2 << 30}"]
        self.assertEqual(self.offset(f"TZ={self.folder}/huge", *limit), "0")

    def test_what_is_no_zone_means_utc(self) -> None:
        with open("/usr/share/zoneinfo/Europe/Vienna", "rb") as file:
            contents = file.read()
        broken = [self.folder / self.write(f"cut{size}", contents[:size]) for size in (0, 30, 50, 1000)]
        for zone in ("", "Nowhere/Land", "Europe", "/dev/zero", "AAA-99", "AAA-1BBB,M13.1.0,J1", *broken):
            self.assertEqual(self.offset(f"TZ={zone}"), "0", zone)
