"""A student edits one line of a step, and every family changes with it."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from conftest import ROOT

FAMILIES = ["translator", "T5", "GPT-2", "Llama", "BERT"]
# Each edit doubles a matrix. One build holds them all, and the variable EDIT says which is on.
EDITS = {
    "dense": ("Ok(DenseWorking {", "let u = u * factor;"),
    "multi_head": ("let mixed =", "let c = c * factor;"),
    "alpha": ("softmax(&scores) //", "let scores = scores * factor;"),
    "encoder": ("Ok(EncoderBlockWorking::new", "let mut u = u; u.output *= factor;"),
}
PROGRAM = """//! Every family's logits.
use transformer_steps::{generate::*, prelude::*};

fn doubled<Model: Parameters>(mut model: Model) -> Model {
    let part = std::env::var("DOUBLED").unwrap();
    model.parameters_mut().into_iter().filter(|(name, _)| name.contains(&part)).for_each(|(_, mut w)| w *= 2.0);
    model
}

fn main() -> Result<(), Error> {
    let (source, ids) = ([5, 9, 4, 1], [7, 3, 16]);
    let all = [
        doubled(Translator::phrasebook(Direction::ChineseToEnglish)?.model).forward(&source, &ids)?.logits,
        doubled(Translator::load("t5")?.model).forward(&source, &ids)?.logits,
        doubled(Writer::load("language-models/gpt2")?.model).forward(&ids)?.logits,
        doubled(Writer::load("language-models/llama")?.model).forward(&ids)?.logits,
        doubled(Filler::load("language-models/bert-cased")?.model).forward(&ids)?.logits,
    ];
    println!("{:?}", all.map(Vec::from_iter));
    Ok(())
}
"""


@pytest.fixture(scope="module")
def logits(tmp_path_factory):
    copy = tmp_path_factory.mktemp("edited")
    for folder in ("src", "tools", "models", "locales", "benches", "examples", "tests/commands"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "Cargo.lock", copy)
    # Under the same version, cargo would take its build for that of this clone.
    (copy / "Cargo.toml").write_text(
        (ROOT / "Cargo.toml").read_text().replace('version = "0.1.0"', 'version = "0.1.0-edited"')
    )
    for step, (line, edit) in EDITS.items():
        path = copy / f"src/steps/{step}.rs"
        factor = f'let factor: f32 = if std::env::var("EDIT").unwrap() == "{step}" {{ 2.0 }} else {{ 1.0 }};'
        assert path.read_text().count(line) == 1, f"{path.name} has changed; choose another line to edit"
        path.write_text(path.read_text().replace(line, f"{factor} {edit} {line}"))
    (copy / "examples/edited.rs").write_text(PROGRAM)
    build = ["cargo", "build", "--quiet", "--offline", "--example", "edited", "--target-dir", ROOT / "target"]
    subprocess.run([*build, "--config", "profile.dev.package.transformer-steps.opt-level=0"], cwd=copy, check=True)

    def run(edit="none", doubled="none"):
        environment = {**os.environ, "EDIT": edit, "DOUBLED": doubled}
        said = subprocess.check_output(
            ROOT / "target/debug/examples/edited", cwd=ROOT / "tests/fixtures", env=environment
        )
        return dict(zip(FAMILIES, map(np.array, json.loads(said)), strict=True))

    return run


@pytest.mark.parametrize("step", EDITS)
def test_an_edit_changes_every_familys_logits(logits, step):
    before, after = logits(), logits(edit=step)
    assert [family for family in FAMILIES if abs(after[family] - before[family]).max() > 0.01] == FAMILIES


@pytest.mark.parametrize(("step", "weights"), [("multi_head", ".w_v."), ("dense", ".w_2.")])
def test_it_changes_them_as_doubling_the_weights_does(logits, step, weights):
    edited, doubled = logits(edit=step), logits(doubled=weights)
    # BERT's last dense layer has no W_2 to double.
    for family in FAMILIES[: -1 if step == "dense" else None]:
        np.testing.assert_allclose(edited[family], doubled[family], atol=1e-4, err_msg=family)
