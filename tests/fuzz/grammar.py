"""Reads the notation that grammar.txt describes, and holds the trees that are made from it."""
import re
from dataclasses import dataclass
from functools import cached_property

PLACEHOLDER = re.compile(r"(<\{.*?\}>|<\d?[=@:!]?[a-z][a-z:-]*>|<\d>)")


@dataclass
class Node:
    """A piece of a program. Shrinking replaces its parts."""

    category: str
    parts: list["str | Node"]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


def line(*parts: str | Node) -> Node:
    return Node("statement", [*parts, "\n"])


@dataclass(frozen=True)
class Production:
    theme: str
    context: str
    weight: float
    pieces: tuple[str, ...]  # Text and placeholders by turns.

    @cached_property
    def is_declaration(self) -> bool:
        return self.pieces[0].startswith(("let ", "const ", "var ")) or \
            self.pieces[0] == "" and self.pieces[1].startswith("<{let")

    @cached_property
    def nests(self) -> bool:
        return any(piece.startswith(("<block", "<body")) for piece in self.pieces[1::2])

    @cached_property
    def placeholders(self) -> list[str]:
        return [piece[1:-1] for piece in self.pieces[1::2]]

    @cached_property
    def scope_marks(self) -> list[list[str]]:
        """For each piece, its braces and arrows."""
        return [re.findall(r"[{}]|=>", piece) for piece in self.pieces]


def read_grammar(source: str) -> dict[str, list[Production]]:
    grammar: dict[str, list[Production]] = {}
    for text in re.sub(r"\n +", " ", source).splitlines():
        if heading := re.fullmatch(r"\[([a-z-]+) ([a-z]+) ?([a-z]*)\]", text):
            category, theme, context = heading.groups()
        elif text and not text.startswith("#"):
            weight, template = text.split("* ", 1) if re.match(r"[\d.]+\* ", text) else ("1", text)
            grammar.setdefault(category, []).append(
                Production(theme, context, float(weight), tuple(PLACEHOLDER.split(template))))
    return grammar
