"""Answers to the exercises, right and wrong, in both languages, and the command that checks them."""

import csv
import json
import os
import re
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

from conftest import BINARY, ROOT

EXERCISES = tomllib.loads((ROOT / "assignments/exercises.toml").read_text())["exercise"]
NAMES = [exercise["name"] for exercise in EXERCISES]
EVERY_SET = ["--set", "1,2,3,4,5,6"]
IN_RUST, IN_NUMPY = (
    tomllib.loads((ROOT / f"tests/fixtures/near-misses{end}.toml").read_text()) for end in ("", "-numpy")
)
HEADER, *FUNCTIONS = re.split(r"(?m)^(?=def )", (ROOT / "assignments/solutions/answers.py").read_text())
SOLUTIONS = dict(zip(NAMES, FUNCTIONS, strict=True))
# This Python has NumPy, and no Rust lies beside it.
NO_RUST = str(Path(sys.executable).parent)
BOTH = NO_RUST + os.pathsep + os.environ["PATH"]
SET_ONE = {
    "project": "def project(w, x): return w @ x",
    "softmax": "def softmax(scores): e = np.exp(scores - scores.max(0)); return e / e.sum(0)",
    "alpha": "def alpha(k, q): return softmax(k.T @ q)",
    "context": "def context(v, alpha): return v @ alpha",
    "attention": "def attention(head, x, y): return context(head.w_v @ x, alpha(head.w_k @ x, head.w_q @ y))",
}


def assignment(*arguments, path=NO_RUST, code=None, cwd=None):
    environment = {**os.environ, "PATH": path, "TRANSFORMER_STEPS_HOME": str(ROOT / "target/tmp")}
    command = [BINARY, "assignment", *map(str, arguments)]
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, check=False)
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done


def checked(place, *options, path=NO_RUST):
    """What is said of each exercise."""
    done = assignment("check", place, "--json", *(options or [*EVERY_SET, "--seed", 0]), path=path)
    assert done.stdout, done.stderr
    return {test["name"]: test["output"] for test in json.loads(done.stdout)["tests"]}


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def grade(folder, *options, path=NO_RUST):
    assignment("grade", "class", "--out", "out", "--overwrite", *options, cwd=folder, path=path, code=0)
    return {row["name"]: row for row in table(folder / "out/gradebook.csv")}


def graded(file, folder):
    """The mark for set 1, if a student hands in this file."""
    write(folder / "class/20260001-张三.py", file.read_bytes())
    write(folder / "roster.csv", "学号,姓名\n20260001,张三\n")
    (row,) = grade(folder, "--set", 1, "--roster", "roster.csv").values()
    assert (row["id"], row["status"]) == ("20260001", "graded"), row
    return row["score"]


def names_of(said):
    return {name: text.split("\n")[0] for name, text in said.items()}


def with_body(name, body):
    return SOLUTIONS[name].split("\n")[0] + "\n" + textwrap.indent(body, "    ") + "\n\n\n"


def edited(name, old, new, count=1):
    signature, body = SOLUTIONS[name].split("\n", 1)
    assert old in body, (name, old)
    return f"{signature}\n{body.replace(old, new, count)}"


def script(functions=None):
    """The solutions, with these functions in place of theirs."""
    return HEADER + "".join((SOLUTIONS | (functions or {})).values())


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def notebook(*cells, language="python"):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4})


def rounds(each):
    """From a list for each exercise, every exercise's first, then every exercise's second, and so on."""
    return [{name: all[n] for name, all in each.items() if n < len(all)} for n in range(max(map(len, each.values())))]


def known_mistakes():
    """Rounds of each mistake's name, and the function that makes it."""

    def made(name, mistake):
        return mistake["name"], edited(name, mistake["numpy"]["right"], mistake["numpy"]["wrong"], -1)

    return rounds({each["name"]: [made(each["name"], mistake) for mistake in each["mistakes"]] for each in EXERCISES})


def near_misses():
    """Rounds of each miss in Rust and in NumPy."""

    def both(name, in_rust, in_numpy):
        top, body = (ROOT / f"assignments/solutions/{name}.rs").read_text().split(" {\n", 1)
        return f"{top} {{\n{body.replace(*in_rust, 1)}", edited(name, *in_numpy)

    pairs = {name: zip(IN_RUST[name]["wrong"], IN_NUMPY[name]["wrong"], strict=True) for name in NAMES}
    return rounds({name: [both(name, *pair) for pair in all] for name, all in pairs.items()})
