"""Makes a function of a student's file, with right versions of the earlier exercises around it."""

from __future__ import annotations

import ast
import inspect
import re
import sys
import traceback
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from statements import Statement, binders, needed, statements
from values import Trouble

Function = Callable[..., Any]
Script = list[Statement]


def script(cells: list[list[str]]) -> Script:
    return [each for number, pieces in enumerate(cells) for each in statements(pieces, f"<cell {number}>")]


def place(file: str, line: int | None) -> list[int]:
    """A cell and a line."""
    return [int(file.strip("<cel >")), line or 1]


class Loaded:
    def __init__(self, script: Script, name: str, given: dict[str, Function]) -> None:
        self.script, self.name = script, name
        module = sys.modules["<answers>"] = ModuleType("<answers>")
        self.names = vars(module)
        # Jupyter has `display` without an import.
        self.names.update(np=np, display=print)
        # A statement that fails matters only once its name is missed.
        self.failures: dict[str, BaseException] = {}
        for statement in needed(script, name, set(given)):
            self.names.update(given)
            self.run(statement)
        self.names.update(given)

    def run(self, statement: Statement) -> None:
        try:
            if isinstance(statement.code, SyntaxError):
                self.names.pop(statement.function or "", None)
                raise statement.code
            exec(statement.code, self.names)
        except (Exception, SystemExit) as error:
            self.failures.update(dict.fromkeys(statement.binds, error))

    def function(self) -> Function:
        function: Function | None = self.names.get(self.name)
        if callable(function):
            return function
        raise self.trouble(self.failures[self.name]) if self.name in self.failures else Trouble("missing")

    def stray_lines(self) -> SyntaxError | None:
        """Of a body that lost its indent, so that the function ends early."""
        for statement in self.script[self.script.index(binders(self.script, self.name)[-1]) + 1 :]:
            if statement.function:
                break
            if isinstance(statement.code, SyntaxError) and "'return' outside" in statement.code.msg:
                return statement.code
        return None

    def trouble(self, error: BaseException) -> Trouble:
        missed = re.match(r"name '(\w+)'", str(error)) if isinstance(error, NameError) else None
        if missed:
            error = self.failures.get(missed[1]) or self.failures.get("*") or error
        if isinstance(error, SyntaxError) and str(error.filename).startswith("<cell "):
            return Trouble("syntax", message=error.msg, at=place(str(error.filename), error.lineno))
        if isinstance(error, NotImplementedError) and binders(self.script, self.name)[-1].is_starter:
            return Trouble("not_started")
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        theirs = [place(*frame) for frame in frames if frame[0].startswith("<cell ")]
        # With no frame of its own, it could not even be called.
        at = theirs[-1:] or [place(each.file, each.line) for each in binders(self.script, self.name)]
        # An ImportError ends with a path of the grader's machine.
        message = re.sub(r" \(.*\)$", "", str(error)) if isinstance(error, ImportError) else str(error)
        return Trouble(
            "raised", kind=type(error).__name__, message=" ".join(message[:1000].split()), at=at[-1] if at else None
        )


def is_theirs(script: Script, name: str, solution: Function) -> bool:
    """Whether the file uses this name for something other than the exercise."""
    nodes = [each.node for each in binders(script, name)[-1:]]
    taken = [[each.arg for each in node.args.args] for node in nodes if isinstance(node, ast.FunctionDef)]
    return bool(nodes) and list(inspect.signature(solution).parameters) not in taken


def stand_ins(script: Script, solutions: dict[str, Function]) -> dict[str, Function]:
    """The solutions. A call that Rust's types would refuse, as with one more argument, runs the student's own."""
    given: dict[str, Function] = {}

    def stand_in(name: str, solution: Function) -> Function:
        signature, earlier = inspect.signature(solution), dict(given)

        @cache
        def own() -> Function:
            is_begun = any(each.function == name and not each.is_starter for each in script)
            return Loaded(script, name, earlier).function() if is_begun else solution

        def call(*arguments: Any, **named: Any) -> Any:
            try:
                values = signature.bind(*arguments, **named).arguments
            except TypeError:
                return own()(*arguments, **named)
            matrices = [value for key, value in values.items() if signature.parameters[key].annotation is np.ndarray]
            fits = all(type(value) is np.ndarray and value.ndim == 2 for value in matrices)
            return (solution if fits else own())(*arguments, **named)

        return call

    for name, solution in solutions.items():
        given[name] = stand_in(name, solution)
    return given
