"""Finds the programs' messages: the first argument of each `t!(…)` in Rust, and of each `t(…)` elsewhere."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

CALL = r'(?<![\w.])t!?\(\s*((?:"(?:\\.|[^\\"])*"\s*\+?\s*)+)'
STRING = r'"(?:\\.|[^\\"])*"'


def in_source(path: Path) -> Iterator[str]:
    source = re.sub(r"^\s*//.*", "", path.read_text("utf-8"), flags=re.M).split("#[cfg(test)]\nmod tests")[0]
    for strings in re.findall(CALL, source, re.S):
        # In Rust a backslash joins a line to the next.
        yield "".join(json.loads(re.sub(r"\\\n\s*", "", each)) for each in re.findall(STRING, strings, re.S))
