"""What the lab's figures look like, read from the geometry of their SVG files."""
import csv
import html
import json
import re
import subprocess
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from cli import LAB
from cli.analysis_test import AnalysisTest, Run, collection
from cli.lab_test import Page

COLLECTORS = ("glide orinoco scavenger semispace mark-sweep mark-compact incremental concurrent immix "
              "refcount nogc V8 JSC SpiderMonkey").split()
LONG_NAMES = [f"generational,nursery={size}M,WWWW-threads=8,promotion=after-two-collections{tail}"
              for size in (1, 2, 4, 8) for tail in ("", ",and-then-some-more" * 3)]
WHITES = ("rgb(255,255,255)", "#FFFFFF")


@dataclass
class Marker:
    order: int
    x: float
    y: float
    shape: str
    colour: str


@dataclass
class Line:
    order: int
    points: list[tuple[float, float]]
    colour: str
    dashes: str


class Drawing:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        root = ElementTree.parse(path).getroot()
        self.size = float(root.attrib["width"]), float(root.attrib["height"])
        self.texts: list[tuple[str, float, float]] = []
        self.markers: list[Marker] = []
        self.lines: list[Line] = []
        for order, element in enumerate(root.iter()):
            place = re.match(r"translate\((.*?),(.*?)\)", element.get("transform", ""))
            text = element.find("{*}text")
            if place and text is not None:
                self.texts.append(("".join(text.itertext()), float(place[1]), float(place[2])))
            elif place and element.tag.endswith("use"):
                self.markers.append(Marker(order, float(place[1]), float(place[2]),
                                           element.attrib["{http://www.w3.org/1999/xlink}href"],
                                           element.attrib["color"].replace(" ", "")))
            elif element.tag.endswith("path") and "id" not in element.attrib:
                for part in element.attrib["d"].split("M")[1:]:
                    points = [(float(x), float(y)) for x, y in re.findall(r"([-\d.]+),([-\d.]+)", part)]
                    self.lines.append(Line(order, points, element.get("stroke", "").replace(" ", ""),
                                           element.get("stroke-dasharray", "")))
        self.markers = [marker for marker in self.markers if marker.colour not in WHITES]

    def marker_of(self, name: str) -> Marker | None:
        """The nearest that is level with the name: in the key, or in its row."""
        for text, x, y in self.texts:
            level = [marker for marker in self.markers if text == name and 0 < y - marker.y < 8]
            if level:
                return min(level, key=lambda marker: abs(marker.x - (x - 15)))
        return None

    def look_of(self, name: str) -> tuple[str, str] | None:
        marker = self.marker_of(name)
        return (marker.colour, marker.shape) if marker else None

    def horizontal_axis(self) -> tuple[float, float, float]:
        """Its left and right ends, and its height."""
        spans = [(max(one[1], other[1]), abs(one[0] - other[0]), min(one[0], other[0]))
                 for line in self.lines if line.colour == "black"
                 for one, other in zip(line.points, line.points[1:]) if one[1] == other[1]]
        y, length, left = max(span for span in spans if span[1] > 50)
        return left, left + length, y


# The browser measures the text, and prints what leaves its figure or runs into other text.
MEASURER = """<script>
  const faults = [];
  for (const figure of document.querySelectorAll('svg')) {
    const frame = figure.getBoundingClientRect(), name = figure.parentNode.id;
    const texts = [...figure.querySelectorAll('text')].filter((text) => text.textContent.trim());
    const boxes = texts.map((text) => text.getBoundingClientRect());
    boxes.forEach((box, index) => {
      const text = texts[index].textContent;
      if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 ||
          box.bottom > frame.bottom + 1) faults.push(`${name}: ${text} is clipped`);
      if (parseFloat(getComputedStyle(texts[index]).fontSize) / frame.width * 3.3 * 72 < 8)
        faults.push(`${name}: ${text} is under 8 points in a column`);
      if (boxes.slice(0, index).some((other) => box.left < other.right - 1 && other.left < box.right - 1 &&
                                                box.top < other.bottom - 3 && other.top < box.bottom - 3))
        faults.push(`${name}: ${text} runs into other text`);
    });
  }
  const measured = document.querySelectorAll('svg').length;
  document.body.textContent = JSON.stringify({measured, faults});
</script>"""

PAGE_MEASURER = """<iframe src="out/report.html" style="width: 1366px; height: 768px; border: 0" onload="
  contentDocument.querySelectorAll('details').forEach((details) => details.open = true);
  const boxes = [...contentDocument.images].map((image) => image.getBoundingClientRect());
  const distinct = (of) => new Set(boxes.map((box) => Math.round(of(box)))).size;
  document.body.textContent = JSON.stringify({
    widths: distinct((box) => box.width), heights: distinct((box) => box.height),
    columns: distinct((box) => box.left),
    staggered: boxes.some((one) => boxes.some((other) => one.top < other.top && other.top < one.bottom)),
  });"></iframe>"""


def runs(index: int, slowness: float = 1) -> list[Run]:
    return [Run([slowness * (50 + 7 * index + 2 * run)] * 2,
                [(10, 0.01 * (1 + index)), (30, 1 + index + run), (60, 2)], cpu=120,
                events=[collection(10, 9 + index, 2), collection(50, 12, 3)]) for run in range(3)]


def sweep(collectors: list[str], heaps: str) -> dict[str, list[Run]]:
    return {f"{name} {heap}": runs(index, 1 + place / 2)
            for index, name in enumerate(collectors) for place, heap in enumerate(heaps.split())}


class FigureTest(AnalysisTest):
    def drawings(self, pattern: str = "*") -> list[Drawing]:
        paths = sorted(self.folder.glob(f"out/figures/{pattern}.svg"))
        self.assertTrue(paths)
        return [Drawing(path) for path in paths]

    def browse(self, page: str) -> Any:
        self.write("page.html", page)
        shown = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
             f"--user-data-dir={self.folder}/profile", "--dump-dom", f"file://{self.folder}/page.html"],
            capture_output=True, text=True, timeout=300, check=True).stdout
        return json.loads(html.unescape(shown[shown.index("{"):shown.rindex("}") + 1]))


class Looks(FigureTest):
    def test_a_configuration_looks_the_same_wherever_others_are_missing(self) -> None:
        cells = {name: runs(index) for index, name in enumerate(COLLECTORS)}
        self.report({"a": cells, "b": cells | {"glide": [Run(status="crash")] * 3, "immix": [Run()] * 3}})
        looks = {name: [look for drawing in self.drawings() if (look := drawing.look_of(name))]
                 for name in COLLECTORS}
        for name, seen in looks.items():
            self.assertGreater(len(seen), 5, name)
            self.assertEqual(len(set(seen)), 1, name)
        for part in zip(*(seen[0] for seen in looks.values())):
            self.assertEqual(len(set(part)), len(COLLECTORS))
        self.assertIn("crash", self.drawn_text("b1-time"))

    def test_a_line_through_heap_sizes_looks_like_its_configurations(self) -> None:
        cells = sweep(COLLECTORS[:3], "4x 3x 2x")
        self.report({"a": cells, "b": cells}, "gc heap")
        curves, times, pauses = (self.drawings(name)[0] for name in ("mean-heap", "mean-time", "b0-pauses"))
        for label in cells:
            look = curves.look_of(label.split()[0])
            self.assertIsNotNone(look)
            self.assertEqual([times.look_of(label), pauses.look_of(label)], [look, look], label)
        samples = {(line.colour, line.dashes) for label in cells if (marker := pauses.marker_of(label))
                   for line in pauses.lines if line.colour == marker.colour and
                   all(abs(y - marker.y) < 0.1 and abs(x - marker.x) < 30 for x, y in line.points)}
        self.assertEqual(len(samples), len(cells))

    def test_markers_are_drawn_over_every_line_that_meets_them(self) -> None:
        cells = sweep(COLLECTORS[:8], "4x 2x")
        self.report({"a": cells, "b": cells}, "gc heap")
        met = 0
        for drawing in self.drawings("mean-*") + self.drawings("b0-memory"):
            for marker in drawing.markers:
                for line in drawing.lines:
                    xs, ys = zip(*line.points)
                    if (len(xs) == 2 and min(xs) - 1 < marker.x < max(xs) + 1 and
                            min(ys) - 1 < marker.y < max(ys) + 1):
                        met += 1
                        self.assertLess(line.order, marker.order, drawing.name)
        self.assertGreater(met, 50)


class Geometry(FigureTest):
    def check(self, cells: dict[str, list[Run]], varied: str = "gc") -> None:
        self.report({"a": cells, "b": cells}, varied)
        drawings = self.drawings()
        self.assertEqual(len({drawing.size for drawing in drawings}), 1)
        width, height = drawings[0].size
        self.assertLess(height, 1.3 * width)
        self.assertEqual(len({drawing.horizontal_axis()[1:] for drawing in drawings}), 1)
        self.check_room_for_data()
        for figure in ("b0-time", "b0-pauses", "b0-heap-timeline"):
            shown = "".join(text for drawing in self.drawings(f"{figure}*") for text, _, _ in drawing.texts)
            self.assertEqual([label for label in cells if label not in shown], [], figure)
        self.check_text()

    def check_room_for_data(self) -> None:
        for drawing in self.drawings():
            left, right, _ = drawing.horizontal_axis()
            self.assertGreater(right - left, 0.55 * drawing.size[0], drawing.name)

    def check_text(self) -> None:
        paths = [path for path in self.folder.glob("out/figures/*.svg") if not path.name.startswith("b1")]
        figures = "".join(f"<div id={path.stem}>{path.read_text().partition('?>')[2]}</div>"
                          for path in paths)
        self.assertEqual(self.browse(f"<meta charset=utf-8>{figures}{MEASURER}"),
                         {"measured": len(paths), "faults": []})

    def test_one_configuration(self) -> None:
        self.check({"dyno": runs(0, 30000)})

    def test_fourteen_configurations(self) -> None:
        self.check({name: runs(index) for index, name in enumerate(COLLECTORS)})
        self.assertEqual(self.browse(PAGE_MEASURER),
                         {"widths": 1, "heights": 1, "columns": 3, "staggered": False})

    def test_sixty_configurations(self) -> None:
        self.check(sweep([f"{name},threads=2" for name in COLLECTORS[:10]], "6x 4x 3x 2x 1.5x 1.25x"),
                   "gc heap")
        for drawing in self.drawings("b0-pauses*"):
            looks = [look for text, _, _ in drawing.texts if "threads" in text
                     if (look := drawing.look_of(text))]
            self.assertEqual(len(looks), 10)
            self.assertFalse([one for one, other in combinations(looks, 2) if one[1] == other[1]])

    def test_wide_letters_are_not_clipped(self) -> None:
        self.report({"b": {f"{'WM' * 14}-{index}": runs(index) for index in range(3)}})
        self.check_text()

    def test_long_names_leave_room_for_the_data(self) -> None:
        self.report({"b": {name: runs(index) for index, name in enumerate(LONG_NAMES[:2])}})
        self.check_room_for_data()

    def test_long_names(self) -> None:
        self.check({name: runs(index) for index, name in enumerate(LONG_NAMES)})


class Labels(FigureTest):
    def test_every_label_shows_as_it_is(self) -> None:
        shown = {f"a{chr(code)}1{chr(code)}{chr(code)}77": "" for code in range(32, 127)}
        shown |= dict.fromkeys(["design #1", "&#x41;", "&#x0;", "&amp;", "]]>", "\\U+0041", "@data", "$#",
                                "`touch hit`", "%s%n", "{/Symbol a}^2", "a\\", "é λ 漢 🙂"], "")
        shown = {label: label for label in shown} | {
            "a\x011": "a\\x011", "\x1b[2J": "\\x1B[2J", "a\x7f\x85": "a\\x7F\\x85", "a\uffff": "a\\uFFFF"}
        printed = self.expect(0, LAB, "report", self.make(
            {"b": {label: [Run(pauses=[(1, 1)])] for label in shown}}, varied="")).stdout
        self.assertTrue(self.drawings())
        expected = set(shown.values())
        for figure in ("b0-time*", "b0-pauses*"):
            texts = {text for drawing in self.drawings(figure) for text, _, _ in drawing.texts}
            self.assertEqual(expected - texts, set())
        page = Page((self.folder / "out/report.html").read_text()).text
        markdown = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1",
                          (self.folder / "out/tables/b0-summary.md").read_text())
        for text in (page, markdown, printed):
            self.assertEqual([label for label in expected if label not in text], [])
        with open(self.folder / "out/summary.csv", newline="", encoding="utf-8") as file:
            self.assertEqual([row["configuration"] for row in csv.DictReader(file)],
                             ["'" * label.startswith("@") + label for label in shown])
        latex = (self.folder / "out/tables/b0-summary.tex").read_text()
        for label in (r"a,1,{},77", r"a 1 {} 77", r"a\textbackslash{}x011", r"é \ensuremath{\lambda} "):
            self.assertIn(label, latex)
        self.assertEqual(list(self.folder.rglob("hit")), [])
