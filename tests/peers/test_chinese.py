"""The check that keeps the editions in step, and what the Chinese notebooks store."""

import base64
import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import polib
import pytest
from conftest import ROOT

LESSON, CATALOGUE = "notebooks/02-attention-weights.ipynb", "locales/zh/lessons/02.po"


@pytest.fixture
def copy(tmp_path):
    for folder in ("locales", "notebooks", "docs", "src", "tools", "assignments"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ROOT.glob("README*.md"):
        shutil.copy(file, tmp_path)
    return tmp_path


def tool(root, *arguments):
    run = subprocess.run([sys.executable, root / "locales/tool", *arguments], capture_output=True, text=True)
    return run.returncode, run.stdout


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("catalogue", "path", "old", "new", "fault"),
    [
        ("lessons/02", LESSON, "We want shares", "We need shares", "it has no Chinese"),
        ("lessons/02", LESSON, "[999.0]", "[998.0]", "is not what its English"),
        ("lessons/02", LESSON, "a verb asks for food", "a verb wants food", "the English has changed"),
        ("lessons/02", "notebooks/zh/02-attention-weights.ipynb", "小结", "总结", "is not what its English"),
        ("manual", "docs/lab.md", "3 GB", "4 GB", "it has no Chinese"),
        ("messages/lab", "tools/lab/tools.rs", "Waiting for", "Waits for", "it has no Chinese"),
        ("messages/lab", "tools/lab/stand_in.py", "Read on.", "Go on.", "it has no Chinese"),
        ("messages/lab", "locales/zh/messages/lab.po", "无法写入 {path}", "无法写入 {file}", "the placeholders differ"),
        ("messages/assignments", "assignments/exercises.toml", "First the scores", "Scores first", "it has no Chinese"),
    ],
)
def test_a_change_to_one_side_fails(copy, catalogue, path, old, new, fault):
    assert tool(copy, "check", catalogue) == (0, "")
    edit(copy / path, old, new)
    status, faults = tool(copy, "check", catalogue)
    assert status == 1 and fault in faults


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("54.6 / 56.6", "54.6 / 56.5", "the numbers differ"),
        (r"K^\top q_j", r"K q_j", "the formulas differ"),
        ("steps/alpha.rs)", "steps/dense.rs)", "the links differ"),
        ("。", ".", "needs a Chinese mark"),
        ("。** ", "。**", "needs a space outside it"),
    ],
)
def test_a_wrong_translation_fails(copy, old, new, fault):
    catalogue = polib.pofile(str(copy / CATALOGUE))
    for entry in catalogue:
        entry.msgstr = entry.msgstr.replace(old, new)
    catalogue.save()
    status, faults = tool(copy, "update", "lessons/02")
    assert status == 1 and fault in faults


def test_updating_keeps_the_earlier_chinese_but_does_not_pass_it(copy):
    (earlier,) = (entry.msgstr for entry in polib.pofile(str(copy / CATALOGUE)) if "We want shares" in entry.msgid)
    edit(copy / LESSON, "We want shares", "We need shares")
    assert tool(copy, "update", "lessons/02")[0] == tool(copy, "check", "lessons/02")[0] == 1
    assert [entry.msgstr for entry in polib.pofile(str(copy / CATALOGUE)).fuzzy_entries()] == [earlier]


def shown(cell):
    """What a cell printed, and the words on its pictures."""
    printed = "".join("".join(output.get("text", [])) for output in cell["outputs"])
    html = "".join("".join(output.get("data", {}).get("text/html", [])) for output in cell["outputs"])
    pictures = [base64.b64decode(data).decode() for data in re.findall(r'svg\+xml;base64,([^"]+)', html)]
    return printed, " ".join(word for svg in pictures for word in re.findall(r">([^<]+)</(?:text|tspan)>", svg))


def test_the_chinese_lesson_18_learns_to_write_chinese():
    cells = json.loads((ROOT / "notebooks/zh/18-drop-the-encoder.ipynb").read_text())["cells"]
    (run,) = (cell for cell in cells if "let language" in "".join(cell["source"]))
    (written,) = re.findall(r'2000.*?"(.+)"', shown(run)[0])
    assert len(re.findall("[一-鿿]", written)) > 50 and not re.search("[A-Za-z]", written.replace(r"\n", ""))


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("notebooks/*.ipynb")))
def test_both_editions_store_the_same_numbers(name):
    editions = [json.loads((ROOT / folder / name).read_text())["cells"] for folder in ("notebooks", "notebooks/zh")]
    for english, chinese in zip(*editions, strict=True):
        # From here on, each edition learns from text in its own language.
        if 'let language: &str = "English"' in "".join(english["source"]):
            break
        if english["cell_type"] != "code" or re.search(
            r"elapsed\(\)|\.seconds|\{progress\}", "".join(english["source"])
        ):
            continue
        for theirs, ours in zip(shown(english), shown(chinese), strict=True):
            numbers = [Counter(re.findall(r"[−-]?\d+(?:\.\d+)?", text)) for text in (theirs, ours)]
            assert numbers[0] == numbers[1], "".join(english["source"])
