"""Cuts a student's file into statements, and finds those that one function needs.

The rest is never run, so a stray print, a plot or a syntax error elsewhere costs nothing.
"""

from __future__ import annotations
import __future__

import ast
import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType


@dataclass(eq=False)
class Statement:
    # The name that its code is compiled under, which says what cell it is in.
    file: str
    line: int
    # Its text, if it cannot be parsed.
    node: ast.stmt | str

    @cached_property
    def code(self) -> CodeType | SyntaxError:
        node = self.node
        source = "\n" * (self.line - 1) + node if isinstance(node, str) else ast.Module([node], [])
        try:
            # An annotation may name a type that the file does not have.
            code: CodeType = compile(source, self.file, "exec", __future__.annotations.compiler_flag)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if isinstance(error, SyntaxError) and error.lineno:
                return error
            return SyntaxError(str(error), (self.file, self.line, 0, ""))
        return code

    @cached_property
    def function(self) -> str | None:
        """The name of the one that it defines."""
        if isinstance(self.node, str):
            return next(iter(re.findall(r"^def\s+(\w+)", self.node, re.M)), None)
        return self.node.name if isinstance(self.node, ast.FunctionDef) else None

    @cached_property
    def is_starter(self) -> bool:
        if not isinstance(self.node, ast.FunctionDef):
            return False
        body = self.node.body[ast.get_docstring(self.node) is not None :]
        return [ast.unparse(each) for each in body] == ["raise NotImplementedError"]

    @cached_property
    def binds(self) -> set[str]:
        if isinstance(self.node, str):
            return {self.function or "", *re.findall(r"^(?:class\s+)?(\w+)", self.node, re.M)}
        if isinstance(self.node, (ast.FunctionDef, ast.ClassDef)):
            return {self.node.name}
        return {name for node in ast.walk(self.node) for name in bound_by(node)}

    def wraps(self, name: str) -> bool:
        """As in `f = np.vectorize(f)`."""
        call = self.node.value if isinstance(self.node, ast.Assign) and name in self.binds else None
        return isinstance(call, ast.Call) and name in map(ast.unparse, call.args) and ast.unparse(call.func) != name

    @cached_property
    def uses(self) -> set[str]:
        return set() if isinstance(self.code, SyntaxError) else set(globals_of(self.code))


def bound_by(node: ast.AST) -> Iterator[str]:
    """Filling in `table[0]`, or calling `table.append`, counts as binding `table`."""
    if isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, (ast.Subscript, ast.Attribute)):
        fills = isinstance(node, ast.Attribute) and node.attr in ("append", "extend", "update", "add", "fill")
        root = re.split(r"\W", ast.unparse(node.value))[0] if fills or isinstance(node.ctx, ast.Store) else "np"
        if root not in ("np", "numpy"):
            yield root


def globals_of(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from globals_of(instruction.argval)


def parts(node: ast.stmt) -> list[ast.stmt]:
    """In `import torch, math`, the first must not take the second down with it."""
    return (
        [ast.copy_location(ast.Import([name]), node) for name in node.names] if isinstance(node, ast.Import) else [node]
    )


def parsed(text: str, file: str, line: int) -> list[Statement]:
    try:
        tree = ast.increment_lineno(ast.parse(text), line - 1)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [Statement(file, line, text)]
    return [Statement(file, node.lineno, part) for node in tree.body for part in parts(node)]


def statements(pieces: list[str], file: str) -> list[Statement]:
    """Those of one cell. The checker's cuts serve only where Python cannot read the whole."""
    found, line = parsed("".join(pieces), file, 1), 1
    if found and isinstance(found[0].node, str):
        found = []
        for piece in pieces:
            found += parsed(piece, file, line)
            line += piece.count("\n")
    return found


def binders(script: list[Statement], name: str) -> list[Statement]:
    """Of a function, only the last begun `def`: a notebook's test may go on to `alpha = alpha(k, q)`."""
    begun = [each for each in script if each.function == name and not each.is_starter]
    if not begun:
        return [each for each in script if name in each.binds]
    return [begun[-1], *(each for each in script[script.index(begun[-1]) :] if each.wraps(name))]


def needed(script: list[Statement], name: str, given: set[str]) -> list[Statement]:
    """In the file's order. `given` are the names that the checker supplies."""
    chosen, seen, wanted = set(), {name, "*", *given}, [name, "*"]
    while wanted:
        for statement in binders(script, wanted.pop()):
            chosen.add(statement)
            wanted += statement.uses - seen
            seen |= statement.uses
    return [each for each in script if each in chosen]
