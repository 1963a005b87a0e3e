"""Small changes to a wrong answer. If the checker finds one of them right, it can name the mistake and its line."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from itertools import chain, combinations, islice

from statements import Statement

MOST_TRIES = 16
REDUCTIONS = ("sum", "mean", "max", "min", "amax", "amin", "var", "std", "norm")


def kind_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return None if isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant) else "product"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in REDUCTIONS:
        return None if any(keyword.arg == "keepdims" for keyword in node.keywords) else "keepdims"
    return None


def mend(node: ast.AST) -> None:
    if isinstance(node, ast.BinOp):
        node.op = ast.MatMult()
    elif isinstance(node, ast.Call):
        node.keywords.append(ast.keyword("keepdims", ast.Constant(True)))


def repairs(statement: Statement) -> Iterator[tuple[str, int, Statement]]:
    """Each one's kind, its first line, and the changed function. The smallest come first."""
    if isinstance(statement.node, str):
        return
    for kind in ("product", "keepdims"):
        sites = [at for at, node in enumerate(ast.walk(statement.node)) if kind_of(node) == kind]
        some = chain.from_iterable(combinations(sites, count) for count in range(1, len(sites)))
        for chosen in [*islice(some, MOST_TRIES), tuple(sites)] if sites else []:
            function = copy.deepcopy(statement.node)
            nodes = [node for at, node in enumerate(ast.walk(function)) if at in chosen and isinstance(node, ast.expr)]
            for node in nodes:
                mend(node)
            changed = Statement(statement.file, statement.line, ast.fix_missing_locations(function))
            yield kind, min(node.lineno for node in nodes), changed
