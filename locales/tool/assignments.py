"""Finds the words of `assignments/` that a student reads."""

import re
import tomllib
from collections.abc import Iterator

from pages import ROOT

FOLDER = ROOT / "assignments"


def texts() -> Iterator[str]:
    for exercise in tomllib.loads((FOLDER / "exercises.toml").read_text("utf-8"))["exercise"]:
        yield from (*exercise["hints"], *exercise.get("numpy_hints", {}).values())
        for mistake in exercise["mistakes"]:
            yield from (mistake["name"], mistake["advice"], mistake["numpy"].get("advice", mistake["advice"]))
    for each in tomllib.loads((FOLDER / "questions.toml").read_text("utf-8"))["set"]:
        yield from (each["title"], *each["to_think_over"])
        for question in each["predict"] + each["explain"]:
            yield from (question["ask"], *question["rubric"])
    # A run of comment lines is one text, without its slashes.
    for path in [*sorted(FOLDER.glob("solutions/*.rs")), FOLDER / "templates/lib.rs"]:
        for run in re.findall(r"(?:^//[/!].*\n)+", path.read_text("utf-8"), re.M):
            yield re.sub(r"^//[/!] ?", "", run, flags=re.M).rstrip()
