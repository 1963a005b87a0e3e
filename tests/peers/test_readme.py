"""The README's commands work as typed, beside a clone's own files."""

import re
import shlex
import shutil

from conftest import ROOT, steps


def commands(name):
    lines = re.findall(r"^transformer-steps (.*)", (ROOT / name).read_text(encoding="utf-8"), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def test_each_command_works(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    english, chinese = commands("README.md"), commands("README.zh.md")
    assert [[word for word in command if word not in ("--language", "zh")] for command in chinese] == english
    # Not every mirror has the Chinese BERT, whose own test says when it is skipped.
    said = [steps(*command, cwd=tmp_path).stdout for command in english if "bert-base-chinese" not in str(command)]
    assert said[1] == "J'ai un chat.\n"
