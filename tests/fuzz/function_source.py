"""Gets small functions from functions/generator.js, which dyno's interpreter runs."""
import json
import re
import sys
from pathlib import Path
from typing import Container, Iterator

from fuzz.grammar import Node, Production, line, read_grammar
from runner import run

FOLDER = Path(__file__).with_name("functions")
HARNESS, BATCH, FIXTURES = ((FOLDER / f"{name}.js").read_text()
                            for name in ("harness", "batch", "fixtures"))
SPOILS = "/* spoils */"
FUNCTIONS_A_REALM = 100
FROM_INTRINSICS = re.compile("^argument|builtin$")
Grammar = dict[str, list[Production]]


def uses_only(production: Production, categories: Container[str], grammar: Grammar) -> bool:
    return all(name in categories or name not in grammar for name in production.placeholders)


def finite_categories(grammar: Grammar) -> set[str]:
    """Those whose every expansion ends, such as the constants."""
    finite: set[str] = set()
    while more := {category for category in grammar.keys() - finite if all(
            uses_only(production, finite, grammar) for production in grammar[category])}:
        finite |= more
    return finite


def ending_productions(grammar: Grammar) -> Grammar:
    """For each category, those to use once a function is large enough. One is always allowed."""
    ending = {category: grammar[category] for category in finite_categories(grammar)}
    while len(ending) < len(grammar):
        ended = set(ending)
        for category in grammar.keys() - ended:
            found = [production for production in grammar[category]
                     if uses_only(production, ended, grammar)]
            # A call of a builtin keeps its arguments, which end by themselves.
            if (len(found) == len(grammar[category]) if FROM_INTRINSICS.search(category) else
                    any(production.theme == "core" and not production.context for production in found)):
                ending[category] = found
        if len(ending) == len(ended):
            raise ValueError(f"no production ends {', '.join(grammar.keys() - ended)}")
    return ending


def grammar_as_json(grammar: Grammar) -> str:
    """An alias is only another category's name, and so adds nothing to a function's size."""
    ending = ending_productions(grammar)
    return json.dumps({category: [
        {"theme": production.theme, "context": production.context, "weight": production.weight,
         "pieces": production.pieces, "ends": production in ending[category],
         "is_alias": production.pieces[::2] == ("", "")}
        for production in productions] for category, productions in grammar.items()})


def parse_marked(text: str) -> Node:
    open_nodes = [Node("block", [])]
    for piece in re.split("(\x01.*?\x02|\x03)", text):
        if piece.startswith("\x01"):
            node = Node(piece[1:-1], [])
            open_nodes[-1].parts.append(node)
            open_nodes.append(node)
        elif piece == "\x03":
            open_nodes.pop()
        elif piece:
            open_nodes[-1].parts.append(piece)
    return open_nodes[0]


def realm_groups(sources: list[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for source in sources:
        group.append(source)
        if SPOILS in source or len(group) == FUNCTIONS_A_REALM:
            yield group
            group = []
    if group:
        yield group


def batch_text(sources: list[str]) -> str:
    groups = json.dumps(list(realm_groups(sources)))
    return f"{HARNESS}\n{BATCH}\nrunBatch({json.dumps(FIXTURES)}, {groups});\n"


class FunctionSource:
    def __init__(self, dyno: Path, folder: Path) -> None:
        self.dyno = dyno
        self.grammar_path = folder / "grammar.json"
        builtins = self.run_script("intrinsics.js")
        grammar = read_grammar((FOLDER / "grammar.txt").read_text() + builtins)
        self.grammar_path.write_text(grammar_as_json(grammar))

    def run_script(self, name: str, *arguments: object) -> str:
        outcome = run([self.dyno, "--jitless", "--allow-natives-syntax", FOLDER / name, "--",
                       *map(str, arguments)], timeout=600)
        if outcome.status != 0:
            sys.exit(f"{name} failed: {outcome.abnormal_end() or outcome.stderr}")
        return outcome.stdout

    def sources(self, seed: int, count: int, *mode: str) -> list[str]:
        return self.run_script("generator.js", self.grammar_path, seed, count, *mode).split("\f")[:-1]

    def stand_alone(self, seed: int, count: int) -> Node:
        """A program that runs these functions in one realm, and prints what each call shows."""
        fixtures = [line(paragraph) for paragraph in FIXTURES.rstrip().split("\n\n")[1:]]
        functions = [parse_marked(source) for source in self.sources(seed, count, "marked")]
        return Node("", [HARNESS, "\n", Node("block", [*fixtures]), "\n", Node("block", [*functions])])
