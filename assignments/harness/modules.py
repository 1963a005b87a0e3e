"""Lets an answer import the student's other files. As in the answer's own, only definitions are run."""

from __future__ import annotations

import ast
import contextlib
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

from statements import statements

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.Try)


class Modules:
    """A finder and a loader, for `sys.meta_path`."""

    def __init__(self, pieces: dict[str, list[str]]) -> None:
        self.pieces = pieces

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.pieces else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for statement in statements(self.pieces[module.__name__], module.__name__):
            if isinstance(statement.node, DEFINITIONS) and isinstance(statement.code, CodeType):
                with contextlib.suppress(Exception, SystemExit):
                    exec(statement.code, vars(module))
