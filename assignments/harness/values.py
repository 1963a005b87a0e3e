"""Turns a case's matrices into arguments, and a result into matrices, as templates/harness.rs does for Rust."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

MOST_ENTRIES = 10_000


class Head(NamedTuple):
    w_q: np.ndarray
    w_k: np.ndarray
    w_v: np.ndarray


class Trouble(BaseException):
    """The fields of a `Trouble` in tools/classroom/check/troubles.rs. An answer's `except Exception` lets it pass."""

    def __init__(self, trouble: str, **fields: object) -> None:
        self.fields = {"trouble": trouble, **fields}


def matrices(line: str) -> Iterator[np.ndarray]:
    """`;` stands between them. Each is its rows, its columns, and its entries."""
    for text in line.split(";"):
        rows, columns, *entries = text.split()
        yield np.array(entries, dtype=float).reshape(int(rows), int(columns))


def argument(kind: str, inputs: Iterator[np.ndarray]) -> Any:
    """`kind` is the argument's type in Rust."""
    first = next(inputs)
    if kind == "usize":
        return int(first.item())
    if kind == "f32":
        return first.item()
    if kind == "&[usize]":
        return [int(each) for each in first.flat]
    if kind == "&Head":
        return Head(first, next(inputs), next(inputs))
    if kind == "&[Head]":
        return [argument("&Head", inputs) for _ in range(int(first.item()))]
    if kind == "&dyn Fn(&Matrix) -> Matrix":
        return lambda x: np.maximum(first @ x, 0)
    if kind == "&dyn Fn(&[usize]) -> Matrix":
        return lambda tokens: first[:, np.cumsum(tokens, dtype=int) % first.shape[1]]
    return first


def is_unchanged(now: Any, before: Any) -> bool:
    if isinstance(before, (list, tuple)):
        return len(now) == len(before) and all(map(is_unchanged, now, before))
    return callable(before) or np.array_equal(now, before)


def written(result: Any, kind: str) -> str:
    """In the form that `matrices` reads. `kind` is the result's type in Rust."""
    if result is None:
        raise Trouble("nothing")
    if kind.startswith("("):
        count = kind.count("Matrix")
        if not isinstance(result, (tuple, list)) or len(result) != count:
            raise Trouble("count", wanted=count)
        return ";".join(written(each, "Matrix") for each in result)
    try:
        array = np.asarray(result)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise Trouble("type", found=type(result).__name__)
    if kind == "f32" and array.size == 1:
        array = array.reshape(())
    axes = {"f32": 0, "Vec<usize>": 1, "Matrix": 2}[kind]
    if array.ndim != axes or array.size > MOST_ENTRIES:
        raise Trouble("shape", found=str(array.shape), axes=array.ndim, wanted=axes)
    array = np.atleast_2d(array)
    return " ".join(map(str, [*array.shape, *array.astype(float).ravel().tolist()]))
