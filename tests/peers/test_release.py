"""Programs written against a release keep working: its API, its prelude and its notebooks' cells."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT

TARGET = ROOT / "target"
# The notebooks' build, and the one that has everything.
FEATURES = ["", "cli"]


def cargo(command, features, *arguments, crate=ROOT, **environment):
    line = ["cargo", command, "--quiet", "--lib", "--no-default-features", "--features", features, *arguments]
    environment = {**os.environ, "CARGO_TARGET_DIR": str(TARGET), **environment}
    return subprocess.check_output(line, cwd=crate, env=environment, text=True)


@pytest.fixture(scope="module", params=FEATURES)
def apis(request, release, tmp_path_factory):
    """rustdoc's description of the release's API, and of today's."""
    paths = []
    for crate in (release, ROOT):
        shutil.rmtree(TARGET / "doc", ignore_errors=True)
        cargo("doc", request.param, "--no-deps", crate=crate, RUSTDOC=str(ROOT / ".ci/rustdoc-json"))
        paths.append(tmp_path_factory.mktemp("api") / "api.json")
        shutil.move(TARGET / "doc/transformer_steps.json", paths[-1])
    return paths


def test_the_api_holds_all_that_the_release_had(apis):
    old, new = apis
    compared = ["--baseline-rustdoc", old, "--current-rustdoc", new]
    subprocess.run(["cargo", "semver-checks", "--release-type", "minor", *compared], check=True)


def prelude(path):
    index = json.loads(path.read_text())["index"]

    def names(module):
        for item in (index[str(number)] for number in module["inner"]["module"]["items"]):
            use = item["inner"].get("use")
            if item["visibility"] != "public":
                continue
            if use and use["is_glob"]:
                yield from names(index[str(use["id"])])
            else:
                yield (use or item)["name"]

    return set(names(next(item for item in index.values() if item["name"] == "prelude")))


def test_the_prelude_gains_no_name(apis):
    """Beside another `use …::*` that has the same name, a new one is ambiguous, and the program stops compiling."""
    old, new = map(prelude, apis)
    assert {"softmax", "Translator", "array"} <= old
    assert new == old


def program(cells):
    """Each cell opens a block, so that it can define a name again, as the kernel lets it."""
    body = "".join("{\n" + re.sub(r"^:.*", "", cell, flags=re.M) + "\n;\n" for cell in cells) + "}" * len(cells)
    return f"fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{body}\nOk(())\n}}\n"


def test_the_cells_of_the_release_compile(release, tmp_path):
    notebooks = sorted((release / "notebooks").glob("*.ipynb"))
    assert len(notebooks) == 16
    for notebook in notebooks:
        cells = json.loads(notebook.read_text())["cells"]
        cells = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        features = ",".join(re.findall(r'features = \["(\w+)"\]', cells[0]))
        messages = map(json.loads, cargo("check", features, "--message-format=json").splitlines())
        built = {each["target"]["name"]: each["filenames"][0] for each in messages if "filenames" in each}
        folders = {f"-Ldependency={(ROOT / file).parent}" for file in built.values()}
        source = tmp_path / f"lesson_{notebook.name[:2]}.rs"
        source.write_text(program(cells))
        rustc = ["rustc", "--edition=2024", "--emit=metadata", "--cap-lints=allow", source, *folders]
        subprocess.run([*rustc, f"--extern=transformer_steps={built['transformer_steps']}"], cwd=tmp_path, check=True)
