"""Compiles a notebook's cells without the kernel."""

import json
import os
import re
import subprocess

from conftest import ROOT

TARGET = ROOT / "target"


def cargo(command, features, *arguments, crate=ROOT, **environment):
    line = ["cargo", command, "--quiet", "--lib", "--no-default-features", "--features", features, *arguments]
    environment = {**os.environ, "CARGO_TARGET_DIR": str(TARGET), **environment}
    return subprocess.check_output(line, cwd=crate, env=environment, text=True)


def sources(notebook, kind):
    return ["".join(cell["source"]) for cell in json.loads(notebook.read_text())["cells"] if cell["cell_type"] == kind]


def program(cells):
    """Each cell opens a block, so that it can define a name again, as the kernel lets it."""
    body = "".join("{\n" + re.sub(r"^:.*", "", cell, flags=re.M) + "\n;\n" for cell in cells) + "}" * len(cells)
    return f"fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{body}\nOk(())\n}}\n"


def assert_compiles(cells, source):
    features = ",".join(re.findall(r'features = \["([\w-]+)"\]', cells[0]))
    messages = map(json.loads, cargo("check", features, "--message-format=json").splitlines())
    built = {each["target"]["name"]: each["filenames"][0] for each in messages if "filenames" in each}
    folders = {f"-Ldependency={(ROOT / file).parent}" for file in built.values()}
    source.write_text(program(cells))
    rustc = ["rustc", "--edition=2024", "--emit=metadata", "--cap-lints=allow", source, *folders]
    subprocess.run([*rustc, f"--extern=transformer_steps={built['transformer_steps']}"], cwd=source.parent, check=True)
