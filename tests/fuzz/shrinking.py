"""Makes a failing program as small as it will go while it still fails."""
from typing import Callable, Iterator

from fuzz.grammar import Node

SIMPLEST = {"int": "1", "num": "1", "any": "1", "index": "0", "bool": "true", "str": '""',
            "obj": "({})", "arr": "[]", "fn": "(x => x)", "key": '"a"',
            "operand": "1", "selector": "1", "result": "1", "maybe": "1", "condition": "true",
            "near-index": "0", "source": "1", "other": "1",
            "builtin": "1", "num-builtin": "1", "any-builtin": "1",
            "new-obj": "({})", "new-arr": "[]"}
STATEMENTS = ("statement", "simple", "loop", "switch", "arm", "merge")


def children(node: Node) -> list[Node]:
    return [part for part in node.parts if isinstance(part, Node)]


def replacements(node: Node) -> Iterator[list[str | Node]]:
    """What might stand for the node, the smallest first."""
    if node.category in SIMPLEST:
        yield [SIMPLEST[node.category]]
        for child in children(node):
            if child.category in SIMPLEST:
                yield [child]
    elif node.category in STATEMENTS:
        yield [";"]
        for child in children(node):
            if child.category == "block":
                yield [child]
            elif child.category in SIMPLEST:
                yield ["see(", child, ");"]


class Shrinker:
    def __init__(self, program: Node, still_fails: Callable[[str], bool]) -> None:
        self.program = program
        self.still_fails = still_fails

    def attempt(self, node: Node, parts: list[str | Node]) -> bool:
        if len(str(Node("", parts))) >= len(str(node)):
            return False
        original, node.parts = node.parts, parts
        if self.still_fails(str(self.program)):
            return True
        node.parts = original
        return False

    def remove_statements(self, block: Node) -> None:
        """In runs that halve in length, from the end, since later ones depend on earlier ones."""
        length = max(len(block.parts) // 4, 1)
        while length:
            for end in range(len(block.parts), 0, -length):
                self.attempt(block, block.parts[:max(end - length, 0)] + block.parts[end:])
            length //= 2

    def simplify(self, node: Node) -> None:
        if node.category == "block":
            self.remove_statements(node)
        while any(self.attempt(node, parts) for parts in replacements(node)):
            pass
        for child in reversed(children(node)):
            self.simplify(child)


def shrink(program: Node, still_fails: Callable[[str], bool]) -> None:
    shrinker, length = Shrinker(program, still_fails), 0
    while length != len(str(program)):
        length = len(str(program))
        shrinker.simplify(program)
