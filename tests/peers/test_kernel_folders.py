"""Which build folder a notebook's kernel gets."""

import importlib.util
import os
import shutil

from conftest import ROOT


def test_the_lessons_on_language_models_share_a_build_but_never_a_folder_in_use(tmp_path, monkeypatch):
    scripts = shutil.copytree(ROOT / "tools/lab", tmp_path / "tools")
    monkeypatch.syspath_prepend(scripts)
    kernel = importlib.util.module_from_spec(importlib.util.spec_from_file_location("kernel", scripts / "kernel.py"))
    kernel.__spec__.loader.exec_module(kernel)
    (kernel.TEMPLATE / "target").mkdir(parents=True)
    monkeypatch.chdir(ROOT / "notebooks")

    first = kernel.folder_for("17-subwords.ipynb", b"built")
    (first / "target/tokenizers.rlib").touch()
    building = kernel.try_lock(first / "target/.cargo-lock")
    during = kernel.folder_for("18-drop-the-encoder.ipynb", b"built")
    os.close(building)
    folders = [
        first,
        during,
        kernel.folder_for("19-gpt-2.ipynb", b"built"),
        kernel.folder_for("15-a-real-model.ipynb", b"built"),
    ]
    assert len(set(folders)) == 4
    assert [(folder / "target/tokenizers.rlib").exists() for folder in folders] == [True, False, True, False]
    assert kernel.try_lock(first / "target/.cargo-lock")
