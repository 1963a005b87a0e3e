"""Runs students' functions on cases. It never sees the right outputs: tools/classroom/check/numpy.rs is the judge."""

from __future__ import annotations

import copy
import io
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from typing import Any

import numpy as np
from finale import translate
from loading import Function, Loaded, Script, is_theirs, place, script, stand_ins
from modules import Modules
from repairs import repairs
from statements import needed
from values import Trouble, argument, is_unchanged, matrices, written

MOST_PRINTED = 1 << 20
Json = dict[str, Any]


class Printed(io.StringIO):
    """A form feed follows each case's part."""

    def write(self, text: str) -> int:
        if self.tell() + len(text) > MOST_PRINTED:
            raise Trouble("flood")
        return super().write(text)


def outcome(loaded: Loaded, work: Callable[..., str], *arguments: Any) -> str | Json:
    try:
        return work(*arguments)
    except MemoryError:
        raise Trouble("memory") from None
    except Trouble as trouble:
        if trouble.fields["trouble"] == "flood":
            raise
        stray = loaded.stray_lines() if trouble.fields["trouble"] == "nothing" else None
        return (loaded.trouble(stray) if stray else trouble).fields
    except BaseException as error:
        return loaded.trouble(error).fields


def outputs(job: Json, statements: Script, solutions: dict[str, Function]) -> list[str | Json]:
    loaded = Loaded(statements, job["name"], stand_ins(statements, solutions))
    function = loaded.function()

    def one(case: str) -> str:
        inputs = matrices(case)
        before = {name: argument(kind, inputs) for name, kind in job["arguments"]}
        given = copy.deepcopy(before)
        result = written(function(*given.values()), job["result"])
        for name in given:
            if not is_unchanged(given[name], before[name]):
                raise Trouble("changed", name=name)
        return result

    found = []
    for case in job["cases"]:
        found.append(outcome(loaded, one, case))
        print(end="\f")
    return found


def finale(job: Json, scripts: list[Script]) -> list[str | Json]:
    functions: dict[str, Function] = {}
    for name, number in job["parts"]:
        loaded = Loaded(scripts[number], name, dict(functions))
        functions[name] = loaded.function()
    return [outcome(loaded, translate, SimpleNamespace(**functions), matrices(case)) for case in job["cases"]]


def reply(job: Json, scripts: list[Script], solutions: dict[str, Function]) -> Json:
    if job["task"] == "finale":
        return {"outputs": finale(job, scripts)}
    statements, earlier = scripts[job["parts"][0][1]], {name: solutions[name] for name in job["earlier"]}
    if job["is_teachers"]:
        earlier = {name: solution for name, solution in earlier.items() if not is_theirs(statements, name, solution)}
    if job["task"] == "run":
        return {"outputs": outputs(job, statements, earlier)}
    tried = []
    for old in needed(statements, job["name"], set(earlier)):
        for kind, line, new in repairs(old):
            changed = [new if each is old else each for each in statements]
            tried.append({"kind": kind, "at": place(old.file, line), "outputs": outputs(job, changed, earlier)})
    return {"repairs": tried}


def replies(request: Json) -> Iterator[str]:
    """One for each job."""
    solutions: dict[str, Any] = {"__name__": "solutions"}
    exec(compile(request["solutions"], "<solutions>", "exec", dont_inherit=True), solutions)
    sys.stdin = io.StringIO()
    if request["modules"]:
        sys.meta_path.append(Modules(request["modules"]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scripts = [script(cells) for cells in request["scripts"]]
        for job in request["jobs"]:
            printed, numpy = Printed(), dict(vars(np))
            with redirect_stdout(printed), redirect_stderr(printed), np.errstate(all="ignore"):
                try:
                    found = reply(job, scripts, solutions)
                except Trouble as trouble:
                    found = {"trouble": trouble.fields}
            # A slip such as `np.max = …` must not reach the next job, or the book's next check.
            vars(np).update(numpy)
            found["printed"] = [part[:3000] for part in printed.getvalue().split("\f")[:200]]
            # Rust refuses half a surrogate pair, even as an escape.
            text = json.dumps(found, ensure_ascii=False)
            yield text.encode(errors="replace").decode()
