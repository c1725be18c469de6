"""Makes a program from a seed and grammar.txt.

A program defines globals and functions, and then runs in phases. Each phase calls the functions until
they are hot. Between phases and during them something changes that compiled code may have relied on,
and from phase to phase more of the arguments have the wrong type.
"""
import random
import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from fuzz.grammar import Node, Production, line, read_grammar

FOLDER = Path(__file__).parent
VARIABLE_SIGN = re.compile(r"([=@:!])")
PRIMITIVES = ("int", "num", "str", "bool")
# Every type has a variable from the start, so that any production can be expanded anywhere.
FIRST_VARIABLES = {
    "int": "3", "num": "1.5", "bool": "true", "str": '"text"', "any": "null",
    "obj": "new Point(1, 2)", "arr": "[1, 2, 3, 4]", "typed": "new Int32Array(8)",
    "map": "new Map()", "weak": "new WeakMap()", "fn": "x => x + 1 | 0", "callee": "x => x",
    "class": "Point", "generator": "function* (x) { for (let i = 0; i < 3; i++) x = yield x; }",
    "iterator": "generator0(1)",
}
BLOCK_DEPTH = 3
GRAMMAR = read_grammar((FOLDER / "grammar.txt").read_text())
THEMES = sorted({production.theme for listed in GRAMMAR.values() for production in listed})
PRELUDE = (FOLDER / "prelude.js").read_text().rstrip().split("\n\n")[1:]


def recurs(production: Production) -> bool:
    return any(name in GRAMMAR and name != "small" for name in production.placeholders)


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    is_assignable: bool


@dataclass(frozen=True)
class Scope:
    variables: list[Variable] = field(default_factory=list)
    contexts: frozenset[str] = frozenset()
    block_depth: int = 0

    def inner(self) -> "Scope":
        return Scope(list(self.variables), self.contexts, self.block_depth)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0
        self.confusion = self.random.choice((0, 0, 0.005, 0.02))  # The chance of a wrong type.
        self.expression_depth = self.random.choice((1, 2, 2, 3))
        share = self.random.choice((0.2, 0.4, 0.8))
        themes = {theme: self.random.choice((1, 1, 3)) * (self.random.random() < share)
                  for theme in THEMES}
        themes["meddling"] = 1
        self.cumulative_weights = {
            category: list(accumulate(
                production.weight * (1 if production.theme == "core" else
                                     themes[production.theme] * self.random.choice((0, 1, 1, 1, 4)))
                for production in productions))
            for category, productions in GRAMMAR.items()}

    def choose_production(self, category: str, scope: Scope, depth: int) -> Production:
        """Deep in an expression or in blocks, prefers productions that end there."""
        weights = self.cumulative_weights[category]
        for attempt in range(1000):
            production = GRAMMAR[category][bisect(weights, self.random.random() * weights[-1])]
            if production.context and production.context not in scope.contexts:
                continue
            if attempt > 50 or not (production.nests and scope.block_depth >= BLOCK_DEPTH or
                                    depth > self.expression_depth and recurs(production)):
                return production
        raise ValueError(f"no production of {category} fits")

    def choose_variable(self, scope: Scope, type: str, to_assign: bool) -> str:
        """Prefers the latest, which are local."""
        names = [variable.name for variable in scope.variables
                 if variable.type == type and (variable.is_assignable or not to_assign)]
        return names[-1 - int(self.random.expovariate(0.6)) % len(names)]

    def expand(self, category: str, scope: Scope, depth: int = 0) -> Node:
        if category in PRIMITIVES and self.random.random() < self.confusion:
            return Node(category, ["(", self.expand("any", scope, depth + 1), ")"])
        production = self.choose_production(category, scope, depth)
        node, inner = Node(category, []), scope.inner()
        numbered: dict[str, str] = {}
        declared: list[Variable] = []
        outside_braces: list[int] = []  # How many variables were in scope at each open brace.
        for index, piece in enumerate(production.pieces):
            if index % 2:
                node.parts.append(self.fill(piece[1:-1], inner, depth, numbered, declared))
                continue
            node.parts.append(piece)
            for token in production.scope_marks[index]:
                if token == "}":
                    del inner.variables[outside_braces.pop():]
                    continue
                if token == "{":
                    outside_braces.append(len(inner.variables))
                # What a declaration itself declares comes into scope only after it.
                waiting = 1 if category == "definition" else len(declared) * production.is_declaration
                inner.variables.extend(declared[waiting:])
                del declared[waiting:]
        if production.is_declaration:
            scope.variables.extend(declared)
        return node

    def fill(self, placeholder: str, scope: Scope, depth: int, numbered: dict[str, str],
             declared: list[Variable]) -> str | Node:
        if placeholder[0] == "{":
            return self.random.choice(placeholder[1:-1].split())
        if placeholder in GRAMMAR:
            return self.expand(placeholder, scope, depth + 1)
        if placeholder.isdigit():
            return numbered[placeholder]
        if placeholder.startswith(("block", "body")):
            kind, _, context = placeholder.partition(":")
            return self.body(scope, context) if kind == "body" else self.block(scope, context)
        number, sign, type = VARIABLE_SIGN.split(placeholder)
        if sign in "=@":
            numbered[number] = self.choose_variable(scope, type, sign == "@")
        else:
            self.names += 1
            numbered[number] = f"{type}{self.names}"
            declared.append(Variable(numbered[number], type, sign == ":"))
        return numbered[number]

    def statements(self, category: str, scope: Scope, least: int, most: int) -> list[Node]:
        return [line(self.expand(category, scope))
                for _ in range(self.random.randint(least, most))]

    def block(self, outer: Scope, context: str) -> Node:
        scope = Scope(list(outer.variables), outer.contexts | {context}, outer.block_depth + 1)
        if context == "phase":
            return Node("block", ["\n", *self.statements("hot-call", scope, 2, 4)])
        return Node("block", ["\n", *self.statements("statement", scope, 1, 3)])

    def body(self, outer: Scope, context: str) -> Node:
        is_small = outer.block_depth > 0 or context == "method"
        scope = Scope(list(outer.variables), frozenset({context}),
                      max(outer.block_depth + 1, 2) if is_small else 1)
        statements = self.statements("statement", scope, *((0, 2) if is_small else (3, 9)))
        own = scope.variables[len(outer.variables):]
        # Values that nothing looks at prove nothing, but looking at objects makes them escape.
        statements += [line(f"see({variable.name});") for variable in own
                       if self.random.random() < (0.6 if variable.type in PRIMITIVES else 0.2)]
        return Node("block", ["\n", *statements, line("return ", self.expand("int", scope), ";")])

    def change(self, outer: Scope) -> Node:
        scope = replace(outer.inner(), block_depth=1)
        if self.random.random() < 0.5:
            return guarded(self.expand("change", scope))
        scope.variables.extend([Variable("object", "obj", False), Variable("array", "arr", False)])
        return line(f"schedule({self.random.randint(1, 30)}, (object, array) => {{ ",
                    self.expand("change", scope), " });")

    def program(self) -> Node:
        scope = Scope([Variable(f"{type}0", type, True) for type in FIRST_VARIABLES])
        parts = [line(paragraph) for paragraph in PRELUDE]
        parts += [line(f"var {type}0 = {value};") for type, value in FIRST_VARIABLES.items()]
        # Nothing catches an exception here, so these stay simple and have the right types.
        confusion, depth = self.confusion, self.expression_depth
        self.confusion = self.expression_depth = 0
        parts += self.statements("global", scope, 3, 8)
        self.confusion, self.expression_depth = confusion, depth
        parts += self.statements("definition", scope, 2, 5)
        for _ in range(self.random.randint(3, 6)):
            parts += [line(self.expand("phase", replace(scope, block_depth=1))),
                      line("print(digest);")]
            parts += [self.change(scope) for _ in range(self.random.randint(1, 3))]
            self.confusion += 0.04
        parts += [guarded(f"see({variable.name}, 3);") for variable in scope.variables
                  if variable.type in (*PRIMITIVES, "any", "obj", "arr", "typed")]
        parts += [line("kept.forEach(value => see(value));"), line("print(digest);"),
                  line("setTimeout(() => print(digest));")]
        return Node("block", [*parts])


def guarded(statement: str | Node) -> Node:
    return line("try { ", statement, " } catch (error) { caught(error); }")


def make_program(seed: int) -> Node:
    return Generator(seed).program()
