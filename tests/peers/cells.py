"""Compiles a notebook's cells without the kernel."""

import functools
import json
import re
import subprocess

from conftest import ROOT


def sources(notebook, kind):
    return ["".join(cell["source"]) for cell in json.loads(notebook.read_text())["cells"] if cell["cell_type"] == kind]


def answers(notebook):
    return re.findall(r"```rust\n(.*?)```", "".join(sources(notebook, "markdown")), re.S)


def program(cells):
    """Each cell opens a block, so that it can define a name again, as the kernel lets it."""
    body = "".join("{\n" + re.sub(r"^:.*", "", cell, flags=re.M) + "\n;\n" for cell in cells) + "}" * len(cells)
    return f"fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{body}\nOk(())\n}}\n"


@functools.cache
def library(features):
    """The flags with which rustc finds it."""
    line = [
        "cargo",
        "check",
        "--quiet",
        "--lib",
        "--no-default-features",
        "--features",
        features,
        "--message-format=json",
    ]
    messages = map(json.loads, subprocess.check_output(line, cwd=ROOT, text=True).splitlines())
    built = {each["target"]["name"]: each["filenames"][0] for each in messages if "filenames" in each}
    folders = {f"-Ldependency={(ROOT / file).parent}" for file in built.values()}
    return [*folders, f"--extern=transformer_steps={built['transformer_steps']}"]


def assert_compiles(cells, source):
    features = ",".join(re.findall(r'features = \["([\w-]+)"\]', cells[0]))
    source.write_text(program(cells))
    rustc = ["rustc", "--edition=2024", "--emit=metadata", "--cap-lints=allow", source, *library(features)]
    subprocess.run(rustc, cwd=source.parent, check=True)
