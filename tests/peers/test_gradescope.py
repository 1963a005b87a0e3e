"""The autograder zip's two scripts, in a scratch folder."""

import json
import os
import shutil
import subprocess
import zipfile

from conftest import ROOT, steps
from homework import BOTH, edited, notebook, script, write


def test_setup_and_run_autograder(tmp_path):
    steps("assignment", "gradescope", "--set", 1, "--out", tmp_path / "autograder.zip")
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "source")
    environment = {**os.environ, "AUTOGRADER": str(tmp_path), "PATH": BOTH}

    def results():
        command = ["bash", tmp_path / "source/run_autograder"]
        subprocess.run(command, env={**environment, "CARGO_NET_OFFLINE": "true"}, check=True)
        return json.loads((tmp_path / "results/results.json").read_text())

    assert "tell your teacher" in results()["output"], "even with nothing installed there is a result"
    # The set-up then reuses the dependencies that `cargo test` built, and removes only the link.
    (ROOT / "target").mkdir(exist_ok=True)
    (tmp_path / "build").symlink_to(ROOT / "target")
    subprocess.run(["bash", tmp_path / "source/setup.sh"], env=environment, check=True)
    (tmp_path / "submission").mkdir()
    assert (results()["score"], "no exercise file" in results()["output"]) == (0, True)

    work = shutil.copytree(ROOT / "assignments/solutions", tmp_path / "submission/my work/src")
    (work / "alpha.rs").write_text((work / "alpha.rs").read_text().replace("softmax(&k.t().dot(q))", "loop {}"))
    graded = results()
    assert graded["score"] == 8
    assert [test["status"] for test in graded["tests"]] == ["passed", "passed", "failed", "passed", "passed"]

    (work.parent / "assignment.toml").write_text('language = "zh"\n')
    in_chinese = results()
    assert in_chinese["score"] == 8
    assert in_chinese["tests"][2]["output"].startswith("too slow\n运行超时\n")

    shutil.rmtree(work.parent)
    write(
        tmp_path / "submission/hw.ipynb",
        notebook("%matplotlib inline", script({"context": edited("context", "@", "*")})),
    )
    in_numpy = results()
    assert in_numpy["score"] == 9 and in_numpy["tests"][3]["output"].startswith("entry by entry\n")
